#include "support/column.hpp"

#include <algorithm>

using namespace test;

namespace {

constexpr std::array read_rules{GPUVEC_BOUNDARY_WRAP, GPUVEC_BOUNDARY_CLAMP, GPUVEC_BOUNDARY_FILL,
                                GPUVEC_BOUNDARY_CHECK};
constexpr std::array write_rules{GPUVEC_BOUNDARY_WRAP, GPUVEC_BOUNDARY_CLAMP, GPUVEC_BOUNDARY_SKIP,
                                 GPUVEC_BOUNDARY_CHECK};

/// The element that `index` means, or `size` for none.
std::size_t resolve(Real index, std::size_t size, int rule) {
    if (index >= 0 && index < size) return static_cast<std::size_t>(index);
    if (rule == GPUVEC_BOUNDARY_CLAMP) return index < 0 ? 0 : size - 1;
    if (rule != GPUVEC_BOUNDARY_WRAP) return size;
    const std::size_t rest = static_cast<u64>(index < 0 ? -index : index) % size;
    return index < 0 ? (size - rest) % size : rest;
}

/// Indices below `size`, and some from the whole of their type if the rule allows it.
Reals indices_for(int type, std::size_t count, std::size_t size, int rule, u64 seed) {
    Reals indices = awkward_values(type, count, seed);
    Random random{seed};
    for (Real& index : indices)
        if (rule == GPUVEC_BOUNDARY_CHECK || random() % 4 != 0) index = random() % size;
    return indices;
}

} // namespace

TEST_CASE("gather reads every type, with every type of index and every rule") {
    for (const Case& c : cases(GPUVEC_F32, 1 << 18))
        for (std::size_t k = 0; k < (c.is_small() ? 4 : 1); ++k) {
            const int rule = read_rules[(c.turn / 8 + k) % 4];
            const std::size_t size = 1 + c.size / 2;
            const int index_type = index_type_at(c.turn, size);
            INFO(c, ", rule ", rule, ", index type ", index_type);
            Reals values = random_values(c.type, size, c.turn);
            const Reals indices = indices_for(index_type, c.size, size, rule, c.turn);
            const Column gathered = result_of(gpuvec_gather, Column(c.type, values, c.form),
                                              Column(index_type, indices, form_at(c.turn / 2)),
                                              rule, Column::number(c.type, 1));
            values.push_back(1);
            check_column(gathered, c.type, table<Real>(c.size, [&](auto i) {
                             return values[resolve(indices[i], size, rule)];
                         }));
        }
}

TEST_CASE("gather is lazy, nests, and takes a scalar or a very long expression as its index") {
    const std::size_t size = is_simulated() ? 300 : 9001;
    const gpu::vector<i64> x = gpu::iota<i64>(size, 0, 10), backwards = size - 1 - gpu::iota(size);
    const Meter meter;
    const gpu::expr<i64> twice = gpu::gather(x, gpu::gather(backwards, backwards));
    CHECK((meter.kernels() == 0 && meter.allocations() == 0));
    CHECK((twice + 1).to_host() == table<i64>(size, [](auto i) { return 10 * i + 1; }));
    CHECK(gpu::gather(x, gpu::argmin(backwards)).get() == 10 * (size - 1));
    CHECK(gpu::gather(x, long_expression(backwards)).to_host() ==
          table<i64>(size, [&](auto i) { return 10 * (size - 1 - i); }));
    CHECK_ELEMENTS(gpu::gather(x, gpu::vector<int>{-1, 1}, gpu::boundary::fill(gpu::min(x) - 5)),
                   i64, -5, 10);
}

TEST_CASE("an index out of range in gather is reported once, wherever it is read") {
    const gpu::vector<int> x{1, 2, 3}, none;
    for (const std::size_t size : {std::size_t{2}, large_size()})
        for (const i64 bad : {i64{3}, i64{-17}, i64{1} << 32, i64{INT64_MIN}}) {
            gpu::vector<i64> indices(size);
            indices[size - 1] = bad;
            const std::string text = std::to_string(bad);
            check_fault([&] { gpu::gather(x, indices).to_host(); }, "index", text.c_str());
            check_fault([&] { gpu::sum(gpu::gather(x, indices)).get(); }, "index", text.c_str());
        }
    check_fault([&] { gpu::gather(x, gpu::vector<u64>{UINT64_MAX}).to_host(); }, "index", "-1");
    check_fault([&] { gpu::gather(none, x.slice(2, 1)).to_host(); }, "index", "3");
    CHECK_ERROR(gpu::gather(none, x, gpu::boundary::wrap), invalid_argument, "gather");
    CHECK_ERROR(gpu::gather(none, x, gpu::boundary::clamp), invalid_argument, "gather");
    CHECK_ELEMENTS(gpu::gather(none, x, gpu::boundary::fill(9)), int, 9, 9, 9);
    CHECK_ELEMENTS(gpu::gather(none, none, gpu::boundary::wrap), int, );
}

TEST_CASE("shift moves every type any distance") {
    for (const Case& c : cases(GPUVEC_I16, 8192)) {
        const auto n = static_cast<i64>(c.size);
        const i64 distance =
            std::array<i64, 8>{1, -1, 0, n / 3, -n, 2 * n + 5, INT64_MIN, INT64_MAX}[c.turn % 8];
        Reals values = random_values(c.type, c.size, c.turn);
        const Column x(c.type, values, c.form);
        values.push_back(1);
        for (std::size_t k = 0; k < (c.is_small() ? 3 : 1); ++k) {
            const int rule = read_rules[(c.turn + k) % 3];
            INFO(c, ", rule ", rule, ", distance ", distance);
            check_column(result_of(gpuvec_shift, x, distance, rule, Column::number(c.type, 1)),
                         c.type, table<Real>(c.size, [&](auto i) {
                             return values[resolve(static_cast<Real>(i) - distance, c.size, rule)];
                         }));
        }
    }
}

TEST_CASE("scatter and scatter_add write every type, and only inside their view") {
    for (const Case& c : cases(GPUVEC_I32, 1 << 16)) {
        const int rule = write_rules[c.turn / 3 % 4];
        const std::size_t size = c.turn % 2 == 0 ? 1 + c.size : 5;
        const int index_type = index_type_at(c.turn / 2, size);
        INFO(c, ", rule ", rule, ", index type ", index_type);
        const Reals indices = indices_for(index_type, c.size, size, rule, c.turn);
        const Reals before = exact_values(GPUVEC_OP_ADD, c.type, size, c.turn);
        // Equal indices get equal values, since any of them may win.
        const Reals by_place = exact_values(GPUVEC_OP_ADD, c.type, size + 1, ~c.turn);
        Reals values(c.size), written = before, added = before;
        for (std::size_t i = 0; i < c.size; ++i) {
            const std::size_t place = resolve(indices[i], size, rule);
            values[i] = by_place[place];
            if (place == size) continue;
            written[place] = values[i];
            added[place] = combine(GPUVEC_OP_ADD, c.type, added[place], values[i]);
        }
        const Column at(index_type, indices, form_at(c.turn)), x(c.type, values, c.form);
        const Column target(c.type, before, writable_form_at(c.turn));
        succeed(gpuvec_scatter(target.array(), at, x, rule));
        check_column(target, c.type, written);
        if (c.type == GPUVEC_BOOL) continue;
        const Column totals(c.type, before, writable_form_at(c.turn + 1));
        succeed(gpuvec_scatter_add(totals.array(), at, x, rule));
        check_column(totals, c.type, added);
    }
}

TEST_CASE("scatter_add takes what += takes, and wraps as that does") {
    gpu::vector<u8> counts{5, 0, 250};
    const gpu::vector<int> places{0, 1, 0};
    gpu::scatter_add(counts, places, -1);
    gpu::scatter_add(counts, places + 1, places + 256);
    CHECK_ELEMENTS(counts, u8, 3, 255, 251);
}

TEST_CASE("a scatter with a bad index still writes the others, and nothing outside") {
    gpu::vector<int> v(5);
    const gpu::vector<int> indices{0, -1, 2};
    check_fault([&] { gpu::scatter(v.slice(1, 3), indices, 7); }, "index", "-1");
    CHECK_ELEMENTS(v, int, 0, 7, 0, 7, 0);
    check_fault([&] { gpu::scatter_add(v.slice(1, 3), indices + 1, indices + 2); }, "index", "3");
    CHECK_ELEMENTS(v, int, 0, 8, 2, 7, 0);
    CHECK_ERROR(gpu::scatter(v, indices, v), size_mismatch, "sizes differ");
    gpu::scatter_add(v, indices, 10, gpu::boundary::skip);
    CHECK_ELEMENTS(v, int, 10, 8, 12, 7, 0);
}

TEST_CASE("rearranging a vector into itself reads it first, and spares earlier expressions") {
    const auto size = static_cast<int>(large_size());
    const gpu::vector<int> backwards = gpu::iota<int>(size, size - 1, -1);
    const std::vector<int> rising = table<int>(size, [](auto i) { return i; });
    gpu::vector<int> v(rising);
    v = gpu::gather(v, backwards);
    CHECK(v.to_host() == backwards.to_host());
    gpu::scatter(v, backwards, v);
    CHECK(v.to_host() == rising);
    v = gpu::shift(v, 1);
    CHECK(v.to_host() == table<int>(size, [](auto i) { return i == 0 ? 0 : i - 1; }));
    v = backwards;
    gpu::scatter_add(v, v, v);
    CHECK(v.to_host() == std::vector<int>(size, size - 1));

    v = backwards;
    const auto gathered = gpu::gather(v, backwards);
    gpu::scatter(v, backwards, 0);
    CHECK(gathered.to_host() == rising);
}

TEST_CASE("repeat, tile, diff and concat work for every type") {
    for (const Case& c : cases(GPUVEC_I32, 8192)) {
        if (c.size > 10'000 && c.type != GPUVEC_U8 && c.type != GPUVEC_F64) continue;
        CAPTURE(c);
        const Reals values = random_values(c.type, c.size, c.turn);
        const Column x(c.type, values, c.form);
        const std::size_t times = c.turn % 4;
        check_column(result_of(gpuvec_repeat, x, Column::number(GPUVEC_I32, times)), c.type,
                     table<Real>(c.size * times, [&](auto i) { return values[i / times]; }));
        check_column(result_of(gpuvec_tile, x, times), c.type,
                     table<Real>(c.size * times, [&](auto i) { return values[i % c.size]; }));

        Random random{c.turn};
        Indices counts;
        Reals expected;
        for (const Real value : values) {
            counts.push_back(random() % 100 == 0 ? 100 : random() % 3);
            expected.resize(expected.size() + counts.back(), value);
        }
        const Column each(index_type_at(c.turn, 100), as_reals(counts), form_at(c.turn));
        check_column(result_of(gpuvec_repeat, x, each), c.type, expected);

        const int wide = size_of(c.type) < 4 ? int{GPUVEC_I32} : c.type;
        check_column(result_of(gpuvec_diff, wide, x), wide,
                     table<Real>(std::max<std::size_t>(c.size, 1) - 1, [&](auto i) {
                         return combine(GPUVEC_OP_SUBTRACT, wide, values[i + 1], values[i]);
                     }));

        const std::array parts{x.operand(), Column::number(GPUVEC_I32, 1).operand(), x.operand()};
        check_column(result_of(gpuvec_concat, c.type, parts.data(), 3), c.type,
                     table<Real>(2 * c.size + 1, [&](auto i) {
                         return i == c.size ? 1 : values[i % (c.size + 1)];
                     }));
    }
}

TEST_CASE("rearranging chooses its type as arithmetic does, and refuses a bad count") {
    const gpu::vector<u8> x{5, 3, 200};
    CHECK_ELEMENTS(gpu::diff(x), int, -2, 197);
    CHECK_ELEMENTS(gpu::shift(x, -1), u8, 3, 200, 0);
    CHECK_ELEMENTS(gpu::shift(x, 1, gpu::boundary::wrap), u8, 200, 5, 3);
    CHECK_ELEMENTS(gpu::concat(x, gpu::vector<u8>(), gpu::min(x)), u8, 5, 3, 200, 3);
    CHECK_ELEMENTS(gpu::concat(0.5, x), double, 0.5, 5, 3, 200);
    CHECK_ELEMENTS(gpu::tile(x, 2) + gpu::repeat(x, 2), int, 10, 8, 203, 8, 203, 400);
    CHECK_ERROR(gpu::repeat(x, -1), invalid_argument, "repeat");
    CHECK_ERROR(gpu::repeat(x, gpu::vector<int>{2, -1, 2}), invalid_argument, "repeat");
    CHECK_ERROR(gpu::repeat(x, gpu::vector<int>{1, 1}), size_mismatch, "sizes differ");
}
