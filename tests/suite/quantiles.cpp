// Medians, quantiles and the best k of each line.
#include "support/column.hpp"

#include <algorithm>
#include <cmath>
#include <span>

using namespace test;
using gpu::along;
using gpu::keepdims;
using gpu::per_column;
using gpu::per_row;

namespace {

Real quantile_of(Reals values, double q) {
    if (values.empty() || std::ranges::any_of(values, [](Real x) { return x != x; })) return NAN;
    std::ranges::sort(values);
    const double index = q * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(index);
    const Real t = index - std::floor(index);
    return t == 0 ? values[below] : values[below] * (1 - t) + values[below + 1] * t;
}

Reals line_of(const Reals& matrix, std::size_t cols, int axis, std::size_t line) {
    return table<Real>(axis == 1 ? cols : matrix.size() / cols, [&](std::size_t i) {
        return matrix[axis == 1 ? line * cols + i : i * cols + line];
    });
}

std::size_t wrong_quantiles(const Reals& found, const Reals& values, std::size_t cols, int axis,
                            std::span<const double> q) {
    const std::size_t lines = axis == 1 ? values.size() / cols : cols;
    REQUIRE(found.size() == q.size() * lines);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Reals line = line_of(values, cols, axis, i % lines);
        const Real expected = quantile_of(line, q[i / lines]);
        // Neighbours of opposite signs cancel, so the error is of their size.
        Real scale = 0;
        for (const Real each : line)
            if (std::isfinite(each)) scale = std::max(scale, std::abs(each));
        wrong += !same(found[i], expected) &&
                 !(std::abs(found[i] - expected) <= 0x1p-50L * scale + 0x1p-1073L);
    }
    return wrong;
}

Column as_matrix(const Column& x, u64 rows, u64 cols) {
    const std::array extents{rows, cols};
    return result_of(gpuvec_reshape, x, 2, extents.data());
}

constexpr std::array<std::array<std::size_t, 2>, 7> shapes{
    {{1, 1}, {1, 37}, {29, 1}, {2, 2}, {300, 3}, {5, 258}, {33, 64}}};

} // namespace

TEST_CASE("quantiles of each line are right for every type and form") {
    const std::array q{0.0, 0.1, 0.25, 0.5, 2.0 / 3, 0.999, 1.0};
    for (std::size_t turn = 0; const int type : all_types) {
        for (const auto [rows, cols] : shapes) {
            ++turn;
            const Reals values =
                (turn % 3 == 0 ? awkward_values : random_values)(type, rows * cols, turn);
            const Column x = as_matrix(Column(type, values, form_at(turn)), rows, cols);
            const auto axis = static_cast<std::int32_t>(turn % 2);
            const Reals found = result_of(gpuvec_quantile, GPUVEC_F64, x, q.data(), q.size(), &axis,
                                          1, GPUVEC_QUANTILE_LIST)
                                    .to_host();
            INFO("type ", type, ", ", rows, " x ", cols, ", axis ", axis);
            CHECK(wrong_quantiles(found, values, cols, axis, q) == 0);
        }
    }
}

TEST_CASE("a few quantiles of long lines are selected, with ties, specials and any spread") {
    const std::array<std::vector<double>, 4> lists{{{0.5}, {0, 1}, {0.3}, {0.999, 0.1, 0.1}}};
    const std::size_t longest = is_simulated() ? 7000 : 140'000;
    for (std::size_t turn = 0; const int type : all_types) {
        for (const auto& [lines, length] :
             {std::pair<std::size_t, std::size_t>{3, 6146}, {1, longest}, {2, longest + 1}}) {
            const std::vector<double>& q = lists.at(++turn % lists.size());
            Reals values =
                (turn % 5 == 0 ? awkward_values : random_values)(type, lines * length, turn);
            // Two values, whose border is at the middle.
            if (turn % 7 == 0)
                values = table<Real>(values.size(), [&](auto i) { return values[i / lines % 2]; });
            const auto axis = static_cast<std::int32_t>(turn % 2);
            const std::size_t cols = axis == 1 ? length : lines;
            const Column x =
                as_matrix(Column(type, values, form_at(turn)), values.size() / cols, cols);
            const Reals found = result_of(gpuvec_quantile, GPUVEC_F64, x, q.data(), q.size(), &axis,
                                          1, GPUVEC_QUANTILE_LIST)
                                    .to_host();
            INFO("type ", type, ", ", lines, " of ", length, ", turn ", turn);
            CHECK(wrong_quantiles(found, values, cols, axis, q) == 0);
        }
    }
}

TEST_CASE_TEMPLATE("a median's neighbours may differ in any digit", T, int, float, i64, double) {
    const std::size_t half = is_simulated() ? 1500 : 100'000;
    for (const T above : {T{3}, T{2050}, T{5'000'000}, T{1 << 30}}) {
        const auto values =
            table<T>(2 * half, [&](auto i) { return i % 2 == 0 ? 2 - T(i) : above + T(i >> 2); });
        const auto found = gpu::median(gpu::vector<T>(values)).get();
        CHECK(found == static_cast<decltype(found)>((2 + static_cast<double>(above)) / 2));
    }
}

TEST_CASE("a quantile of zero is +0 at any length") {
    for (const std::size_t size : {1, 2048, 2049})
        CHECK(!std::signbit(gpu::median(gpu::vector<float>(size, -0.0F)).get()));
}

// The expected values are NumPy's.
TEST_CASE("median and quantile take any axes, and a list adds a first axis") {
    const gpu::array<int, 3> x(std::vector{5, 1, 3, 7, 4, 6, 2, 0, 9, 8, 8, 1}, {2, 2, 3});
    static_assert(std::is_same_v<decltype(gpu::median(x)), gpu::scalar<double>>);
    CHECK(gpu::median(x).get() == 4.5);
    CHECK(gpu::quantile(x, 0.25).get() == 1.75);
    CHECK(gpu::quantile(x, 1).get() == 9);
    CHECK(printed(gpu::median(x, per_row)) == "[[3, 6], [2, 8]]");
    CHECK(printed(gpu::median(x, along(0, 2), keepdims)) == "[[[2.5], [6.5]]]");
    CHECK(printed(gpu::quantile(x, {0.0, 0.75})) == "[0, 7.25]");
    CHECK(printed(gpu::quantile(x, std::vector{0.25, 1.0}, along(1, 2))) ==
          "[[3.25, 1.25], [7, 9]]");
    CHECK(printed(gpu::quantile(x, gpu::vector<float>{0.5F}, along(0, 1))) == "[[6, 2.5, 4.5]]");

    const gpu::matrix<float> m{{1, 9}, {5, 3}};
    CHECK(printed(m - gpu::median(m, per_row)) == "[[-4, 4], [1, -1]]");
    CHECK(printed(m - gpu::quantile(m, 0.25, per_column)) == "[[-1, 4.5], [3, -1.5]]");

    const auto percent = table<double>(101, [](double i) { return i / 100; });
    const gpu::vector<double> found = gpu::quantile(gpu::iota<int>(1001), percent);
    CHECK(gpu::max(gpu::abs(found - 10 * gpu::iota<int>(101))).get() < 1e-12);
}

TEST_CASE("a quantile is exact at the ends of the range, and NaN only where there is no answer") {
    constexpr double most = std::numeric_limits<double>::max();
    CHECK(gpu::median(gpu::vector<double>{most, most}).get() == most);
    CHECK(gpu::quantile(gpu::vector<double>{-most, most}, 0.75).get() == doctest::Approx(most / 2));
    CHECK(gpu::median(gpu::vector<i8>{127, 126}).get() == 126.5);
    CHECK_ELEMENTS(gpu::quantile(gpu::vector<float>{-inf, 1, inf}, {0.0, 0.25, 0.5, 0.75, 1.0}),
                   float, -inf, -inf, 1, inf, inf);
    CHECK(std::isnan(gpu::quantile(gpu::vector<float>{1, -test::nan, 2}, 0).get()));
    CHECK(std::isnan(gpu::median(gpu::vector<float>{}).get()));
    CHECK(gpu::all(gpu::isnan(gpu::median(gpu::matrix<float>(3, 0), per_row))).get());
    CHECK(gpu::median(gpu::matrix<float>(0, 3), per_row).empty());
    CHECK(gpu::quantile(gpu::vector<float>{1}, std::vector<double>{}).empty());
    for (const double q : {-0.01, 95.0, double{test::nan}})
        CHECK_ERROR(gpu::quantile(gpu::vector<float>{1}, q), invalid_argument, "from 0 to 1");
}

TEST_CASE("a graph records quantiles") {
    gpu::vector<float> x{4, 1, 2}, found(2);
    gpu::graph step([&] { found = gpu::quantile(x, {0.5, 1.0}); });
    x = x * 10;
    step.replay();
    CHECK_ELEMENTS(found, float, 20, 40);
}

TEST_CASE("a graph records top_k of any size") {
    gpu::vector<int> x = gpu::iota<int>(1 << 18), found(2);
    gpu::graph step([&] { found = gpu::top_k(x, 2).values; });
    x = -x;
    step.replay();
    CHECK_ELEMENTS(found, int, 0, -1);
}

TEST_CASE("top_k gives the start of each sorted line, with ties in their order") {
    for (std::size_t turn = 0; const int type : all_types) {
        for (const auto [rows, cols] : shapes) {
            const Reals values = awkward_values(type, rows * cols, ++turn);
            const Column x = as_matrix(Column(type, values, form_at(turn)), rows, cols);
            const auto axis = static_cast<std::int32_t>(turn % 2);
            const int order = turn % 4 < 2 ? GPUVEC_DESCENDING : GPUVEC_ASCENDING;
            const std::size_t lines = axis == 1 ? rows : cols;
            const std::size_t k = turn % (values.size() / lines + 1);
            Reals best(lines * k), indices(lines * k);
            for (std::size_t line = 0; line < lines; ++line) {
                const Reals keys = line_of(values, cols, axis, line);
                const Indices ranked = stable_order(keys, order);
                for (std::size_t i = 0; i < k; ++i) {
                    const std::size_t at = axis == 1 ? line * k + i : i * lines + line;
                    best[at] = keys[ranked[i]];
                    indices[at] = static_cast<Real>(ranked[i]);
                }
            }
            gpuvec_array *found = nullptr, *places = nullptr;
            succeed(gpuvec_top_k_along(x, k, axis, order, &found, &places));
            INFO("type ", type, ", ", rows, " x ", cols, ", axis ", axis, ", k ", k);
            check_column(Column(found), type, best);
            check_column(Column(places), GPUVEC_I64, indices);
        }
    }
}

TEST_CASE("top_k goes along any axis") {
    const gpu::array<int, 3> x(std::vector{5, 1, 3, 7, 4, 6, 2, 0, 9, 8, 8, 1}, {2, 3, 2});
    const auto [values, indices] = top_k(x, 2, along(1)); // found by its argument
    CHECK(printed(values) == "[[[5, 7], [4, 6]], [[9, 8], [8, 1]]]");
    CHECK(printed(indices) == "[[[0, 1], [2, 2]], [[1, 1], [2, 2]]]");
    CHECK(gpu::equal(gpu::take_along_axis(x, indices, along(1)), values).get());
    CHECK(printed(gpu::top_k(-x, 1, along(0), gpu::ascending).values) ==
          "[[[-5, -1], [-9, -8], [-8, -6]]]");
    CHECK_ERROR(gpu::top_k(x, 3, per_row), invalid_argument, "k is 3, but each line has only 2");
}
