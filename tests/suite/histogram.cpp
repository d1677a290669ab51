#include "support/column.hpp"

#include <gpu/complex.hpp>

#include <algorithm>
#include <cmath>

using namespace test;

namespace {

struct Range {
    int type;
    Real low, high;
};

Reals counted(const Reals& values, int type, std::size_t bins, const Range& range) {
    Reals counts(bins);
    const bool exact = !is_floating(type) && !is_floating(range.type);
    const auto rounded = [type](Real end) {
        return type == GPUVEC_F32 ? static_cast<float>(end) : static_cast<double>(end);
    };
    const double low = rounded(range.low), high = rounded(range.high);
    for (const Real value : values) {
        const auto x = static_cast<double>(value);
        if (exact ? value == range.high : x == high) ++counts.back();
        if (exact && value >= range.low && value < range.high)
            ++counts[static_cast<Integer>(static_cast<u64>(value - range.low)) * bins /
                     static_cast<u64>(range.high - range.low)];
        if (!exact && x >= low && x < high)
            ++counts[std::min(bins - 1, static_cast<std::size_t>(
                                            (x - low) * static_cast<double>(bins) / (high - low)))];
    }
    return counts;
}

std::size_t bins_at(std::size_t turn) {
    return std::array{1, 7, 256, 1000, 4097, 13'000, 70'001}[turn % (is_simulated() ? 5 : 7)];
}

} // namespace

TEST_CASE("histograms are right for every type, range and number of bins") {
    const std::array<Range, 6> ranges{{{GPUVEC_I32, -100, 101},
                                       {GPUVEC_F64, -0.3, 200.7},
                                       {GPUVEC_I64, INT64_MIN, INT64_MAX},
                                       {GPUVEC_U64, 1, UINT64_MAX},
                                       {GPUVEC_I64, -2'000'000'011, 3'000'000'019},
                                       {GPUVEC_F64, -1e19, 1e19}}};
    for (const Case& c : cases(GPUVEC_F32)) {
        const Reals values = awkward_values(c.type, c.size, c.turn);
        const Column x(c.type, values, c.form);
        const std::size_t tries = c.is_small() && !is_simulated() ? ranges.size() : 1;
        for (std::size_t k = 0; k < tries; ++k) {
            // Of many values, most should fall inside.
            const std::size_t wide = size_of(c.type) == 8 ? 2 : 4;
            const Range& range = ranges[c.is_small()          ? (c.turn + k) % 6
                                        : is_floating(c.type) ? c.turn % 2
                                                              : wide];
            const std::size_t bins = bins_at(c.turn + 2 * k);
            INFO(c, ", ", bins, " bins from ", range.low);
            check_column(result_of(gpuvec_histogram, x, bins, Column::number(range.type, range.low),
                                   Column::number(range.type, range.high)),
                         GPUVEC_I64, counted(values, c.type, bins, range));
            if (!c.is_small()) continue;
            check_column(result_of(gpuvec_histogram_weighted, GPUVEC_I64, x,
                                   Column(GPUVEC_U8, Reals(c.size, 1)), bins,
                                   Column::number(range.type, range.low),
                                   Column::number(range.type, range.high)),
                         GPUVEC_I64, counted(values, c.type, bins, range));
        }
    }
}

TEST_CASE("bins hold their lower edge, and are exact for integers however wide the range") {
    const gpu::vector<float> x{0, -0.0F, 0.5F, 1, -1e-30F, test::nan, inf, -inf};
    CHECK_ELEMENTS(gpu::histogram(x, 2, 0, 1), i64, 2, 2);
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<i16>{-30000, -10000, 10000, 30000}, 4, -32768, 32767),
                   i64, 1, 1, 1, 1);
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<float>{0.7F, 0.7F, 0.9F}, 1, 0.7, 0.9), i64, 3);
    const i64 third = (i64{1} << 60) + 1;
    const gpu::vector<i64> edges{third - 1, third, 2 * third - 1, 2 * third, 3 * third};
    CHECK_ELEMENTS(gpu::histogram(edges, 3, 0, 3 * third), i64, 1, 2, 2);
    CHECK_ELEMENTS(
        gpu::histogram(gpu::vector<i64>{-1, INT64_MAX - 1, INT64_MAX}, 2, -1, UINT64_MAX), i64, 2,
        1);
    // Its distance from the low end rounds to the whole range.
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<double>{-1e-30}, 2, -1.0, 0.0), i64, 0, 1);
    const auto size = static_cast<i64>(large_size());
    CHECK_ELEMENTS(gpu::histogram(gpu::full<u8>(size, 200), 2, 0, 256), i64, 0, size);
}

// The expected counts are NumPy's.
TEST_CASE_TEMPLATE("the last bin holds its upper edge too", T, u8, i16, int, u64, gpu::half, float,
                   double) {
    const gpu::vector<T> x = gpu::cast<T>(gpu::vector<int>{1, 2, 3, 4, 4, 4});
    CHECK_ELEMENTS(gpu::histogram(x, 3, gpu::min(x), gpu::max(x)), i64, 1, 1, 4);
    CHECK_ELEMENTS(gpu::histogram(x, 3, 1.0, 4.0), i64, 1, 1, 4);
    CHECK_ELEMENTS(gpu::histogram(x, 2, 1, 3), i64, 1, 2);
    CHECK_ELEMENTS(gpu::histogram(x, 8, 2, 4), i64, 1, 0, 0, 0, 1, 0, 0, 3);
    CHECK_ELEMENTS(gpu::histogram(x, 2, -5, 1), i64, 0, 1);
    // A range of one value, as from the bounds of equal elements.
    CHECK_ELEMENTS(gpu::histogram(x, 3, 4, 4), i64, 0, 3, 0);
    CHECK_ELEMENTS(gpu::histogram(x, 4, gpu::max(x), gpu::max(x)), i64, 0, 0, 3, 0);
}

TEST_CASE("the closed end is counted at the limits of a type, and nothing past it") {
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<u8>{0, 255}, 4, 0, 1024), i64, 2, 0, 0, 0);
    CHECK_ELEMENTS(
        gpu::histogram(gpu::vector<int>{INT32_MIN, INT32_MAX}, 2, i64{INT32_MIN} - 1, INT32_MAX),
        i64, 1, 1);
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<u64>{0, UINT64_MAX}, 2, -1, UINT64_MAX), i64, 1, 1);
    const gpu::vector<float> near{std::nextafter(0.9F, 0.0F), 0.9F, std::nextafter(0.9F, 1.0F)};
    CHECK_ELEMENTS(gpu::histogram(near, 2, 0, 0.9), i64, 0, 2);
    const auto size = static_cast<i64>(large_size());
    CHECK_ELEMENTS(gpu::histogram(gpu::iota<int>(size), 1, 0, size - 2), i64, size - 1);
}

TEST_CASE("a histogram needs bins and a finite range") {
    const gpu::vector<float> x{1, 2};
    CHECK_ERROR(gpu::histogram(x, 0, 0, 1), invalid_argument, "histogram");
    CHECK_ERROR(gpu::histogram(x, 2, 1, 0), invalid_argument, "histogram");
    CHECK_ERROR(gpu::histogram(x, 2, 1, 1 + 1e-12), invalid_argument, "empty");
    CHECK_ERROR(gpu::histogram(x, 2, 1U, -1), invalid_argument, "histogram");
    CHECK_ERROR(gpu::histogram(x, 2, 0, inf), invalid_argument, "histogram");
    CHECK_ERROR(gpu::histogram(x, 2, 0, 1e300), invalid_argument, "finite in float");
    CHECK_ERROR(gpu::histogram(x, -1, 0, 1), limit_exceeded, "negative: -1");
    CHECK_ERROR(gpu::histogram(x, 2, test::nan, 1), invalid_argument, "histogram");
}

TEST_CASE("bincount counts keys of every integer type, and adds weights of every type") {
    for (const Case& c : cases(GPUVEC_F32, 1 << 18)) {
        const u64 bins = bins_at(c.turn);
        INFO(c, ", ", bins, " bins");
        const int type = accumulator(GPUVEC_OP_ADD, c.type);
        const Reals weights = exact_values(GPUVEC_OP_ADD, c.type, c.size, c.turn);
        Random random{c.turn};
        Reals keys(c.size), counts(bins), totals(bins);
        for (std::size_t i = 0; i < c.size; ++i) {
            const std::size_t key = random() % bins;
            keys[i] = key;
            ++counts[key];
            totals[key] = combine(GPUVEC_OP_ADD, type, totals[key], weights[i]);
        }
        const Column by(index_type_at(c.turn, bins - 1), keys, form_at(c.turn));
        check_column(result_of(gpuvec_bincount, type, by, Column(c.type, weights, c.form), &bins),
                     type, totals);
        const bool sized = c.turn % 2 == 0;
        while (!sized && !counts.empty() && counts.back() == 0) counts.pop_back();
        check_column(result_of(gpuvec_bincount, GPUVEC_I64, by, nullptr, sized ? &bins : nullptr),
                     GPUVEC_I64, counts);
    }
}

TEST_CASE("bincount sizes itself, and reports a key that has no bin") {
    const gpu::vector<int> keys{3, 0, 3, 1};
    const gpu::vector<float> weights{0.5F, 1, 2, 4};
    CHECK_ELEMENTS(gpu::bincount(keys), i64, 1, 1, 0, 2);
    CHECK_ELEMENTS(gpu::bincount(keys, 5), i64, 1, 1, 0, 2, 0);
    CHECK_ELEMENTS(gpu::bincount(keys, weights), float, 1, 4, 0, 2.5F);
    CHECK_ERROR(gpu::bincount(keys, weights.slice(0, 3), 4), size_mismatch, "sizes differ");
    CHECK_ERROR(gpu::bincount(gpu::vector<u64>{UINT64_MAX}), limit_exceeded, "a key is past");
    check_fault([&] { gpu::bincount(keys * 11, 33).to_host(); }, "index", "33");
    check_fault([&] { gpu::bincount(keys * 77 - 77, weights, 200).to_host(); }, "index", "-77");
    check_fault([&] { gpu::bincount(keys * 77 - 77).to_host(); }, "index", "-77");
}

// The expected totals are NumPy's.
TEST_CASE("a histogram takes weights, and edges of any spacing") {
    const gpu::vector<float> x{0, 0.5F, 1, 3, 4, 4.5F, -1, test::nan};
    const gpu::vector<float> w{1, 2, 4, 8, 16, test::nan, inf, 128};
    CHECK_ELEMENTS(gpu::histogram(x, w, 2, 0, 4), float, 7, 24);
    CHECK_ELEMENTS(gpu::histogram(x, x > 0, 2, 0, 4), i64, 2, 2);
    CHECK_ELEMENTS(gpu::histogram(x, {0, 1, 1, 4}), i64, 2, 0, 3);
    CHECK_ELEMENTS(gpu::histogram(x, w, gpu::vector<int>{0, 3, 4}), float, 7, 24);
    CHECK_ELEMENTS(gpu::histogram(gpu::reshape(x, 2, 4), std::vector{-inf, 0.0F, inf}), i64, 1, 6);
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<float>{inf, -inf}, {-inf, 0.0, inf}), i64, 1, 1);
    CHECK_ELEMENTS(gpu::histogram(gpu::vector<float>{}, {0, 1}), i64, 0);
    const auto turned = gpu::histogram(x, w * std::complex<float>(1, 2), {0, 4});
    CHECK(turned[0] == std::complex<float>(31, 62));

    CHECK_ERROR(gpu::histogram(x, {1}), invalid_argument, "two edges");
    CHECK_ERROR(gpu::histogram(x, w.slice(0, 2), 2, 0, 4), size_mismatch, "8 and 2");
    CHECK_ERROR(gpu::histogram(x, {0, 2, 1}).to_host(), invalid_argument, "must ascend");
    CHECK_ERROR(gpu::histogram(x, {0.0, NAN}).to_host(), invalid_argument, "none may be NaN");
}

TEST_CASE("values and edges of any two types are compared by value") {
    for (std::size_t turn = 0; const int type : all_types) {
        for (const int edge_type : all_types) {
            // NumPy compares these in double, which does not hold them all.
            const auto is_long = [](int each) { return !is_floating(each) && size_of(each) == 8; };
            if (is_floating(type) != is_floating(edge_type) &&
                (is_long(type) || is_long(edge_type)))
                continue;
            ++turn;
            Reals edges = awkward_values(edge_type, 2 + turn % 9, turn);
            std::ranges::replace_if(edges, [](Real edge) { return edge != edge; }, 0);
            std::ranges::sort(edges);
            const Reals values = awkward_values(type, 60, turn);
            Reals counts(edges.size() - 1);
            for (const Real x : values)
                for (std::size_t bin = 0; bin < counts.size(); ++bin)
                    counts[bin] +=
                        x >= edges[bin] &&
                        (bin + 1 == counts.size() ? x <= edges[bin + 1] : x < edges[bin + 1]);
            INFO("values of type ", type, ", edges of type ", edge_type);
            check_column(result_of(gpuvec_histogram_edges, GPUVEC_I64,
                                   Column(type, values, form_at(turn)), nullptr,
                                   Column(edge_type, edges, form_at(turn / 5))),
                         GPUVEC_I64, counts);
        }
    }
}
