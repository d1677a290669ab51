#include "support/column.hpp"

#include <algorithm>
#include <cmath>

using namespace test;

namespace {

Reals firsts_of(const Reals& keys, Indices offsets) {
    offsets.pop_back();
    return pick(keys, offsets);
}

/// In turn: short segments, mostly empty ones, long ones, whole tiles, and one giant among dwarfs.
Indices segment_offsets(std::size_t size, std::size_t turn) {
    Random random{turn};
    const std::size_t margin = turn % 2 * (size / 9), end = size - margin;
    Indices offsets{margin, margin};
    while (offsets.back() < end) {
        const std::size_t length = std::array<std::size_t, 5>{
            random() % 8, random() % 50 == 0 ? u64{200} : 0, random() % 9000, random() % 4 * 1024,
            offsets.size() == 5 ? size - size / 50 : 1}[turn % 5];
        offsets.push_back(std::min(end, offsets.back() + length));
    }
    offsets.resize(offsets.size() + turn % 3, end);
    return offsets;
}

} // namespace

TEST_CASE("runs are found for every type, and their values combined") {
    for (const Case& c : cases(GPUVEC_I32)) {
        CAPTURE(c);
        const Reals keys = run_values(c.type, c.size, c.turn);
        const Indices offsets = run_offsets(keys);
        const Reals firsts = firsts_of(keys, offsets);
        const Column by(c.type, keys, c.form);
        gpuvec_array *heads = nullptr, *totals = nullptr;
        succeed(gpuvec_runs(by, &heads, c.turn % 3 == 0 ? nullptr : &totals));
        check_column(Column(heads), c.type, firsts);
        if (totals)
            check_column(Column(totals), GPUVEC_I64, table<Real>(firsts.size(), [&](auto i) {
                             return offsets[i + 1] - offsets[i];
                         }));

        const int op = combiners[c.turn % 4], element = all_types[c.turn % 11];
        const int type = accumulator(op, element);
        const Reals values = exact_values(op, element, c.size, c.turn);
        succeed(gpuvec_reduce_by_key(op, type, by, Column(element, values, form_at(c.turn)), &heads,
                                     &totals));
        check_column(Column(heads), c.type, firsts);
        check_column(Column(totals), type, combine_segments(op, type, values, offsets));
    }
}

TEST_CASE("there may be one run, or as many as elements") {
    const std::size_t size = large_size();
    const gpu::vector<i64> x = gpu::iota(size);
    const auto n = static_cast<i64>(size);
    CHECK_ELEMENTS(gpu::run_lengths(x * 0).lengths, i64, n);
    CHECK_ELEMENTS(gpu::reduce_by_key(x * 0, x).values, i64, n * (n - 1) / 2);
    CHECK(gpu::run_lengths(x).lengths.to_host() == std::vector<i64>(size, 1));
    CHECK(gpu::reduce_by_key(x, x).values.to_host() == x.to_host());
}

TEST_CASE("NaNs form a run, and so do zeros, which the first of them stands for") {
    const gpu::vector<float> keys{-0.0F, 0.0F, test::nan, -test::nan, 1, 0.0F};
    const gpu::vector<u8> x{200, 100, 1, 2, 3, 4};
    CHECK_ELEMENTS(gpu::bit_cast<u32>(gpu::unique(keys)), u32, 0x80000000, 0x7fc00000, 0x3f800000,
                   0);
    CHECK_ELEMENTS(gpu::run_lengths(keys).lengths, i64, 2, 2, 1, 1);
    CHECK_ELEMENTS(gpu::reduce_by_key(keys, x).values, i64, 300, 3, 3, 4);
    CHECK_ELEMENTS(gpu::reduce_by_key<u8>(keys, x).values, u8, 44, 3, 3, 4);
    CHECK_ELEMENTS(gpu::reduce_by_key(keys, x, gpu::op::maximum).values, u8, 200, 2, 3, 4);
    CHECK_ERROR(gpu::reduce_by_key(keys, x.slice(0, 5)), size_mismatch, "sizes differ");
}

TEST_CASE("segments of any lengths are combined, for every type of value and offset") {
    for (const Case& c : cases(GPUVEC_F32))
        for (std::size_t k = 0; k < (c.is_small() ? 4 : 1); ++k) {
            const int op = combiners[c.is_small() || c.turn % 3 == 0 ? (c.turn + k) % 4 : 0];
            const int type = accumulator(op, c.type);
            const std::size_t turn = c.turn + k;
            INFO(c, ", op ", op);
            const Reals values = exact_values(op, c.type, c.size, turn);
            const Indices offsets = segment_offsets(c.size, turn);
            const Column at(index_type_at(turn, c.size), as_reals(offsets), form_at(turn / 5));
            check_column(
                result_of(gpuvec_segment_reduce, op, type, Column(c.type, values, c.form), at),
                type, combine_segments(op, type, values, offsets));
        }
}

TEST_CASE("an empty segment gives the identity, however many there are") {
    const gpu::vector<float> x{2, 3, 4};
    const gpu::vector<u8> offsets{1, 1, 3};
    CHECK_ELEMENTS(gpu::segment_sum(x, offsets), float, 0, 7);
    CHECK_ELEMENTS(gpu::segment_reduce<int>(x, offsets, gpu::op::multiply), int, 1, 12);
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, gpu::op::minimum), float, inf, 3);
    CHECK_ELEMENTS(gpu::segment_reduce(x, offsets, gpu::op::maximum), float, -inf, 4);
    CHECK_ELEMENTS(gpu::segment_sum(x, offsets.slice(0, 1)), float, );
    const std::size_t many = large_size();
    CHECK(gpu::segment_sum(x, gpu::iota(many + 1) / many * 3).to_host() ==
          table<float>(many, [&](auto i) { return i + 1 == many ? 9 : 0; }));
}

TEST_CASE("segments of one length, and of growing lengths, are found in every tile") {
    const auto size = static_cast<i64>(large_size());
    const gpu::vector<i64> x = gpu::iota(size);
    const auto check_offsets = [&](i64 count, const auto& offset) {
        const auto sums = table<i64>(count, [&](i64 i) {
            return (offset(i + 1) - offset(i)) * (offset(i + 1) + offset(i) - 1) / 2;
        });
        CHECK(gpu::segment_sum(x, gpu::vector<i64>(table<i64>(count + 1, offset))).to_host() ==
              sums);
    };
    for (const i64 length : {1, 5, 1024, 1025})
        check_offsets(size / length, [length](i64 i) { return i * length; });
    check_offsets(static_cast<i64>(std::cbrt(size)), [](i64 i) { return i * i * i; });
}

TEST_CASE("a CSR product is one line") {
    const std::size_t size = large_size(), width = 1000;
    const Indices rows = segment_offsets(size, 10);
    Random random{1};
    const auto columns = table<int>(size, [&](auto) { return random() % width; });
    const auto entries = table<double>(size, [&](auto) { return random() % 100; });
    std::vector<double> expected(rows.size() - 1);
    for (std::size_t row = 0; row < expected.size(); ++row)
        for (std::size_t i = rows[row]; i < rows[row + 1]; ++i)
            expected[row] += entries[i] * (columns[i] + 0.5);

    const gpu::vector<double> a(entries), x = gpu::iota<double>(width, 0.5);
    const gpu::vector<int> at(columns);
    const gpu::vector<std::size_t> offsets(rows);
    CHECK(gpu::segment_sum(a * gpu::gather(x, at), offsets).to_host() == expected);
}

TEST_CASE("the values of segments may be too long for a kernel") {
    const i64 size = is_simulated() ? 300 : 9001;
    CHECK_ELEMENTS(gpu::segment_sum(long_expression(gpu::iota(size)), gpu::vector<i64>{0, 4, size}),
                   i64, 6, size * (size - 1) / 2 - 6);
}

TEST_CASE("offsets that fall or pass the ends are reported") {
    for (const i64 size : {i64{5}, static_cast<i64>(large_size())}) {
        const gpu::vector<int> x(size, 1);
        for (const std::vector<i64>& offsets :
             std::vector<std::vector<i64>>{{0, 3, 2, size},
                                           {size, 0},
                                           {0, size + 1},
                                           {-1, 2},
                                           {-1},
                                           {size + 1},
                                           {0, i64{1} << 32, size},
                                           {INT64_MIN, INT64_MAX}}) {
            CAPTURE(offsets);
            check_fault([&] { gpu::segment_sum(x, gpu::vector<i64>(offsets)).to_host(); },
                        "offsets");
        }
        for (const i64 highest : {size, INT64_MAX}) {
            const gpu::vector<i64> jumbled = gpu::rng(1).integers<i64>(3000, 0, highest);
            check_fault([&] { gpu::segment_sum(x, jumbled).to_host(); }, "offsets");
        }
        gpu::vector<i64> one_falls = gpu::iota(size + 1);
        one_falls[size * 2 / 3] = 0;
        check_fault([&] { gpu::segment_sum(x, one_falls).to_host(); }, "offsets");
        CHECK_ELEMENTS(gpu::segment_sum(x, gpu::vector<i64>{size}), i64, );
        CHECK_ERROR(gpu::segment_sum(x, gpu::vector<i64>()), invalid_argument, "offsets");
    }
}

TEST_CASE("group_by orders keys of every type, and keeps each group's elements in order") {
    for (const Case& c : cases(GPUVEC_I32, 8192)) {
        CAPTURE(c);
        const Reals keys = run_values(c.type, c.size, c.turn);
        const Indices order = stable_order(keys, GPUVEC_ASCENDING);
        const Reals sorted = pick(keys, order);
        const Indices starts = run_offsets(sorted);
        gpuvec_array *distinct = nullptr, *indices = nullptr, *offsets = nullptr, *labels = nullptr;
        succeed(
            gpuvec_group_by(Column(c.type, keys, c.form), &distinct, &indices, &offsets, &labels));
        check_column(Column(labels), GPUVEC_U16, {});
        check_column(Column(distinct), c.type, firsts_of(sorted, starts));
        check_column(Column(indices), GPUVEC_I64, as_reals(order));
        check_column(Column(offsets), GPUVEC_I64, as_reals(starts));
    }
}

TEST_CASE("values are combined by label, for every type and operator") {
    for (const Case& c : cases(GPUVEC_F64, 1 << 16)) {
        CAPTURE(c);
        const int op = combiners[c.turn % 4];
        const std::size_t groups = std::array{1, 3, 40, 1025, 6144}[c.turn / 4 % 5];
        const Reals values = exact_values(op, c.type, c.size, c.turn);
        const int type = accumulator(op, c.type);
        Random random{c.turn};
        Reals labels, expected(groups, identity(op, type));
        for (const Real value : values) {
            // Half are in one group, and some in none.
            const u64 label = random() % 2 == 0 ? 0 : random() % 64 == 0 ? 8192 : random() % groups;
            labels.push_back(label);
            if (label < groups) expected[label] = combine(op, type, expected[label], value);
        }
        check_column(result_of(gpuvec_group_reduce, op, type, Column(c.type, values, c.form),
                               Column(GPUVEC_I64, positions(c.size)),
                               Column(GPUVEC_I64, Reals(groups + 1)),
                               Column(GPUVEC_U16, labels, form_at(c.turn / 3))),
                     type, expected);
    }
}

TEST_CASE("many keys in few groups give the same totals, on every run" *
          doctest::test_suite("large")) {
    constexpr int size = (1 << 22) + 77;
    gpu::rng random(5);
    const gpu::vector<float> x = random.uniform<float>(size);
    const std::vector<float> values = x.to_host();
    // Keys that are close together, far apart, and too many for a table.
    for (const auto& [count, spacing] : {std::pair{6144, 7}, {3, 1}, {50, 1 << 24}, {6145, 1}}) {
        CAPTURE(count);
        const gpu::vector<int> numbers = random.integers<int>(size, 0, count);
        std::vector<double> sums(count);
        std::vector<float> highs(count);
        std::vector<i64> counts(count);
        for (std::size_t i = 0; const int number : numbers.to_host()) {
            sums[number] += values[i];
            highs[number] = std::max(highs[number], values[i++]);
            ++counts[number];
        }
        const auto groups = gpu::group_by(numbers * spacing - 1000);
        CHECK(groups.sum<double>(x).to_host() == sums); // exact, since each has 24 bits
        CHECK(groups.max(x).to_host() == highs);
        CHECK(groups.sum(x >= 0).to_host() == counts);
        CHECK(groups.sum(x / 3.0).to_host() == groups.sum(x / 3.0).to_host());
    }
}

TEST_CASE("groups combine any column of the right length") {
    const auto groups = gpu::group_by(gpu::vector<int>{7, -1, 7, 3, -1, 7});
    const gpu::vector<u8> x{200, 1, 100, 5, 4, 3};
    CHECK(groups.size() == 3);
    CHECK_ELEMENTS(groups.keys(), int, -1, 3, 7);
    CHECK_ELEMENTS(groups.counts(), i64, 2, 1, 3);
    CHECK_ELEMENTS(groups.sum(x), i64, 5, 5, 303);
    CHECK_ELEMENTS(groups.product(x), i64, 4, 5, 60'000);
    CHECK_ELEMENTS(groups.min(x), u8, 1, 5, 3);
    CHECK_ELEMENTS(groups.max(x * 2), int, 8, 10, 400);
    CHECK_ELEMENTS(groups.mean(x), double, 2.5, 5, 101);
    CHECK_ERROR(groups.sum(x.slice(0, 5)), size_mismatch, "sizes differ");
    const auto& outliving = gpu::group_by(x % 2).offsets();
    CHECK_ELEMENTS(outliving, i64, 0, 3, 6);
    CHECK_ELEMENTS(gpu::group_by(gpu::vector<int>()).mean(gpu::vector<u8>()), double, );
}
