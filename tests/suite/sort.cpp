#include "support/column.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

using namespace test;

namespace {

/// Sorts in every way, with one payload of each width if `wide`.
void check_sorts(const Case& c, const Reals& values, int order, bool wide) {
    INFO(c, ", order ", order);
    const Indices indices = stable_order(values, order);
    const Reals expected = pick(values, indices);
    const Column x(c.type, values, c.form);
    check_column(result_of(gpuvec_sorted, x, order), c.type, expected);
    check_column(result_of(gpuvec_argsort, x, order), GPUVEC_I64, as_reals(indices));
    check_column(result_of(gpuvec_is_sorted, x, order), GPUVEC_BOOL,
                 {static_cast<Real>(std::ranges::is_sorted(indices))});
    check_column(x, c.type, values);

    std::vector<Column> payloads;
    std::vector<Reals> contents;
    std::vector<gpuvec_array*> arrays;
    for (std::size_t k = 0; k < (wide ? 4 : 1); ++k) {
        const int type =
            std::array{GPUVEC_U8, GPUVEC_I16, GPUVEC_F32, GPUVEC_U64}[(c.turn + k) % 4];
        contents.push_back(random_values(type, c.size, k));
        payloads.emplace_back(type, contents[k], writable_form_at(c.turn / 4 + k));
        arrays.push_back(payloads[k].array());
    }
    const Column keys(c.type, values, c.form == Form::lazy ? Form::plain : c.form);
    succeed(gpuvec_sort(keys.array(), arrays.data(), static_cast<int>(arrays.size()), order));
    check_column(keys, c.type, expected);
    for (std::size_t k = 0; k < payloads.size(); ++k)
        check_column(payloads[k], payloads[k].type(), pick(contents[k], indices));
    check_column(result_of(gpuvec_is_sorted, keys, order), GPUVEC_BOOL, {1});
}

/// One order on the host serves every prefix of the keys.
template <class T> void check_prefixes(int type, const Indices& sizes, int order) {
    const Reals values = awkward_values(type, std::ranges::max(sizes), 7);
    const auto host =
        table<T>(values.size(), [&](auto i) { return std::isnan(values[i]) ? 0 : values[i]; });
    const Indices whole = stable_order(Reals(host.begin(), host.end()), order);
    const gpu::vector<T> all(host);
    for (const std::size_t size : sizes) {
        CAPTURE(size);
        std::vector<int> indices;
        for (const std::size_t i : whole)
            if (i < size) indices.push_back(static_cast<int>(i));
        const auto expected = table<T>(size, [&](auto i) { return host[indices[i]]; });
        gpu::vector<T> alone = all.slice(0, size), keys = alone;
        gpu::vector<int> payload = gpu::iota<int>(size);
        gpu::sort(alone, static_cast<gpu::order>(order));
        gpu::sort_by_key(keys, payload, static_cast<gpu::order>(order));
        CHECK(alone.to_host() == expected);
        CHECK(keys.to_host() == expected);
        CHECK(payload.to_host() == indices);
    }
}

int order_at(std::size_t turn) { return turn % 2 == 0 ? GPUVEC_ASCENDING : GPUVEC_DESCENDING; }

} // namespace

TEST_CASE("sorts are stable for every type, in both directions, and stay inside their views") {
    for (const Case& c : cases(GPUVEC_F32, 256))
        check_sorts(c, awkward_values(c.type, c.size, c.turn), order_at(c.turn / 3), c.is_small());
}

TEST_CASE("sorts are right at every size") {
    Indices tiles;
    for (std::size_t size = 256; size < (is_simulated() ? 1600 : 26'000); size += 128)
        if (size % 256 == 0 || size % 384 == 0)
            for (const std::size_t beside : {size - 1, size, size + 1}) tiles.push_back(beside);
    check_prefixes<u32>(GPUVEC_U32, tiles, GPUVEC_ASCENDING);
    check_prefixes<u32>(GPUVEC_U32, threshold_sizes(), GPUVEC_DESCENDING);
    if (is_simulated()) return;
    check_prefixes<double>(GPUVEC_F64, tiles, GPUVEC_DESCENDING);
    check_prefixes<double>(GPUVEC_F64, threshold_sizes(1 << 18), GPUVEC_ASCENDING);
}

TEST_CASE("a GPU's large tiles carry columns of every width" * doctest::test_suite("gpu")) {
    const std::size_t size = is_simulated() ? 100 : 200 * 16'384 + 1;
    for (std::size_t turn = 0; const int type : {GPUVEC_U8, GPUVEC_F32, GPUVEC_I64}) {
        check_sorts({type, size - turn, Form::plain, turn}, random_values(type, size - turn, turn),
                    order_at(turn), true);
        ++turn;
    }
}

TEST_CASE("a GPU's keys alone are right round their own tiles" * doctest::test_suite("real gpu")) {
    Indices sizes;
    for (const std::size_t size : {132 * 2 * 6144, 200 * 11'264})
        for (const std::size_t beside : {size - 1, size, size + 1}) sizes.push_back(beside);
    check_prefixes<float>(GPUVEC_F32, sizes, GPUVEC_DESCENDING);
}

TEST_CASE("sorts of several stages share a GPU" * doctest::test_suite("real gpu")) {
    constexpr i64 copies = 301; // of each key, for four stages in a move
    const auto expected = table<std::uint16_t>(copies << 16, [](i64 i) { return i / copies; });
    std::vector<gpu::vector<std::uint16_t>> all;
    for (const int odd : {3, 257, 40'503, 65'535})
        all.emplace_back(gpu::cast<std::uint16_t>(gpu::iota(copies << 16) * odd % 65'536));
    const std::vector<gpu::stream> streams(all.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
        const gpu::stream_scope scope(streams[k]);
        gpu::sort(all[k]);
    }
    for (const auto& keys : all) {
        const std::vector<std::uint16_t> found = keys.to_host();
        const auto first = std::ranges::mismatch(found, expected).in1 - found.begin();
        INFO("first wrong: ", first, "; in order: ", std::ranges::is_sorted(found),
             "; the same when read again: ", keys.to_host() == found);
        CHECK(found == expected);
    }
}

TEST_CASE("keys that share digits are sorted by the others") {
    const std::size_t size = is_simulated() ? 1100 : 70'001;
    std::size_t turn = 0;
    for (const int type : {GPUVEC_U32, GPUVEC_I64}) {
        const u64 top = u64{0xff} << (8 * size_of(type) - 8);
        for (const u64 varying : {u64{0}, u64{0xff}, u64{0xffff}, u64{0xffffff}, u64{0x1ff0},
                                  u64{0xff00ff}, top, top | 1}) {
            CAPTURE(varying);
            Random random{varying};
            const u64 shared = type == GPUVEC_U32 ? 0 : 0x9234'5678'9abc'def0 & ~varying;
            const Reals values = table<Real>(
                size, [&](auto) { return wrapped(type, shared | (random() & varying)); });
            ++turn;
            check_sorts({type, size, Form::plain, turn}, values, order_at(turn / 3), false);
        }
    }
}

TEST_CASE("one key that differs from all the rest is noticed") {
    const std::size_t size = is_simulated() ? 4500 : (1 << 20) + 1;
    for (const std::size_t place : {std::size_t{0}, size / 2 + 1, size - 1}) {
        gpu::vector<int> v(size, 1 << 20);
        v[place] = 7;
        CHECK(gpu::is_sorted(v).get() == (place == 0));
        CHECK(gpu::argsort(v).slice(0, 2).to_host() ==
              std::vector<i64>{static_cast<i64>(place), place == 0});
        gpu::sort(v, gpu::descending);
        CHECK_ELEMENTS(v.slice(size - 2, 2), int, 1 << 20, 7);
    }
}

TEST_CASE("NaNs go last and zeros are equal, and each keeps its bits") {
    // 2, NaN, -0, -1, -NaN, inf, 0, a NaN with a payload
    const std::array<u32, 8> kinds{0x40000000, 0x7fc00000, 0x80000000, 0xbf800000,
                                   0xffc00000, 0x7f800000, 0,          0x7fc12345};
    for (const std::size_t size : {kinds.size(), large_size()})
        for (const int order : {GPUVEC_ASCENDING, GPUVEC_DESCENDING}) {
            std::vector<u32> expected;
            const auto ranks = order == GPUVEC_ASCENDING ? std::array{2, 4, 1, 0, 4, 3, 1, 4}
                                                         : std::array{1, 4, 2, 3, 4, 0, 2, 4};
            for (int rank = 0; rank <= 4; ++rank)
                for (std::size_t i = 0; i < size; ++i)
                    if (ranks[i % 8] == rank) expected.push_back(kinds[i % 8]);
            gpu::vector<float> v(
                table<float>(size, [&](auto i) { return std::bit_cast<float>(kinds[i % 8]); }));
            gpu::sort(v, static_cast<gpu::order>(order));
            CHECK(gpu::bit_cast<u32>(v).to_host() == expected);
        }
}

TEST_CASE("a sort leaves earlier expressions their old contents") {
    gpu::vector<int> keys{3, 1, 2, 1};
    gpu::vector<double> payload{0, 1, 2, 3};
    const auto before = keys + payload;
    const int* const storage = keys.data();
    gpu::sort_by_key(keys, payload);
    CHECK_ELEMENTS(before, double, 3, 2, 4, 4);
    CHECK_ELEMENTS(payload, double, 1, 3, 2, 0);
    CHECK(keys.data() == storage);

    const auto ascending = keys * 1;
    gpu::sort(gpu::reverse(keys));
    CHECK_ELEMENTS(keys, int, 3, 2, 1, 1);
    CHECK_ELEMENTS(gpu::sorted(ascending - keys, gpu::descending), int, 2, 1, -1, -2);
}

TEST_CASE("columns may interleave, but not overlap or differ in length") {
    gpu::vector<int> v{3, 30, 1, 10, 2, 20}, none;
    CHECK_ERROR(gpu::sort_by_key(v, gpu::reverse(v)), invalid_argument, "sort");
    CHECK_ERROR(gpu::sort_by_key(v.slice(0, 2), v.slice(2, 2), v.slice(3, 2)), invalid_argument,
                "sort");
    CHECK_ERROR(gpu::sort_by_key(v, none), size_mismatch, "sizes differ");
    CHECK_ELEMENTS(v, int, 3, 30, 1, 10, 2, 20);
    gpu::sort_by_key(v.strided(0, 2), v.strided(1, 2));
    CHECK_ELEMENTS(v, int, 1, 10, 2, 20, 3, 30);
    gpu::sort(none);
    CHECK(none.empty());
}

TEST_CASE("the most columns that a sort takes may all be views") {
    constexpr int rows = 50, cols = 33;
    const auto key_of = [](int row) { return row * 7 % rows; };
    gpu::matrix<int> m(table<int>(std::size_t{rows} * cols,
                                  [&](int i) { return key_of(i / cols) * cols + i % cols; }),
                       rows, cols);
    [&]<int... later>(std::integer_sequence<int, later...> /*columns*/) {
        gpu::sort_by_key(m.col(0), m.col(later + 1)...);
    }(std::make_integer_sequence<int, cols - 1>{});
    CHECK(m.to_host() == table<int>(m.size(), std::identity{}));
}

TEST_CASE("two views of one vector are refused only if they differ, and share an element") {
    gpu::vector<int> v(40, 0);
    Random random{5};
    for (int turn = 0; turn < 300; ++turn) {
        const int count = 2 + static_cast<int>(random() % 3);
        std::set<int> places;
        const auto any_view = [&] {
            const int first = 18 + static_cast<int>(random() % 4);
            const int stride = std::array{-6, -4, -1, 1, 2, 3, 5}[random() % 7];
            for (int i = 0; i < count; ++i) places.insert(first + i * stride);
            return v.slice(first, count, stride);
        };
        const auto keys = any_view(), values = any_view();
        const bool refused =
            error_of([&] { gpu::sort_by_key(keys, values); }).code() == gpu::errc::invalid_argument;
        const bool are_same = keys.data() == values.data() && keys.stride() == values.stride();
        CHECK(refused == (!are_same && std::ssize(places) < std::int64_t{2} * count));
    }
}

TEST_CASE("a sorted copy of a strided view takes no more memory than one of an expression") {
    const gpu::vector<int> v{5, 0, 3, 0, 4, 0};
    const auto allocations = [](const auto& x) {
        const Meter meter;
        CHECK_ELEMENTS(gpu::sorted(x), int, 3, 4, 5);
        return meter.allocations();
    };
    CHECK(allocations(v.strided(0, 2)) == allocations(v.strided(0, 2) + 0));
}

TEST_CASE("sorting works after a failed allocation") {
    CHECK_ERROR(gpu::sorted(gpu::iota(u64{1} << 47)), out_of_memory, "");
    CHECK_ELEMENTS(gpu::sorted(gpu::vector<int>{3, 1, 2}), int, 1, 2, 3);
    CHECK_ERROR(gpu::vector<u8>(u64{1} << 50), out_of_memory, "");
    CHECK_ELEMENTS(gpu::inclusive_scan(gpu::vector<int>{3, 1, 2}), i64, 3, 4, 6);
}

TEST_CASE("top_k gives the start of a sort, for every type") {
    for (const Case& c : cases(GPUVEC_I32, 8192)) {
        const int order = order_at(c.turn / 5);
        const u64 k = std::min<u64>(std::array<u64, 5>{1, 0, 33, c.size, c.size / 2}[c.turn % 5] +
                                        (c.size > 5000 ? 2 : 0),
                                    c.size);
        INFO(c, ", k ", k);
        const Reals values = awkward_values(c.type, c.size, c.turn);
        Indices expected = stable_order(values, order);
        expected.resize(k);
        gpuvec_array *best = nullptr, *indices = nullptr;
        succeed(gpuvec_top_k(Column(c.type, values, c.form), k, order, &best, &indices));
        check_column(Column(best), c.type, pick(values, expected));
        check_column(Column(indices), GPUVEC_I64, as_reals(expected));
    }
    CHECK_ERROR(gpu::top_k(gpu::iota(3), 4), invalid_argument, "gpu::top_k");
}

TEST_CASE("top_k finds a few among very many, whatever their order, ties and NaNs") {
    constexpr std::size_t most = 1000;
    for (std::size_t pattern = 0; pattern < 6; ++pattern) {
        const std::size_t size = is_simulated() ? 1500 : (1 << 20) + pattern * pattern * 1001;
        Random random{pattern};
        const auto host = table<float>(size, [&](std::size_t i) -> double {
            switch (pattern) {
            case 0: return random.real();
            case 1: return static_cast<double>(random() % 5);
            case 2: return static_cast<double>(i);
            case 3: return i % 2 == 0 ? 0.0 : -0.0;
            case 4: return i % 3 == 0 ? test::nan : random.real();
            default: return i % (size / 5) == 7 ? random.real() : test::nan;
            }
        });
        const gpu::vector<float> x(host);
        for (const gpu::order order : {gpu::ascending, gpu::descending}) {
            const float sign = order == gpu::ascending ? 1 : -1;
            auto expected = table<i64>(size, [](auto i) { return i; });
            std::ranges::partial_sort(expected, expected.begin() + most, {}, [&](i64 i) {
                return std::pair{std::isnan(host[i]) ? inf : sign * host[i], i};
            });
            for (const std::size_t k : {most, std::size_t{10}, std::size_t{1}}) {
                INFO("pattern ", pattern, ", sign ", sign, ", k ", k);
                expected.resize(k);
                const auto [values, indices] = gpu::top_k(x, k, order);
                CHECK(indices.to_host() == expected);
                CHECK(gpu::bit_cast<u32>(values).to_host() ==
                      table<u32>(k, [&](auto i) { return std::bit_cast<u32>(host[expected[i]]); }));
            }
        }
    }
}
