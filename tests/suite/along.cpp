// Algorithms along the axes of an array.
#include "support/cells.hpp"

#include <gpu/fft.hpp>

#include <bit>
#include <numbers>

using namespace test;
using gpu::along;
using gpu::keepdims;
using gpu::shape;
using gpu::whole;

TEST_CASE("a reduction along axes has the other axes, as the type of that rank") {
    gpu::array<float, 3> x = gpu::reshape(gpu::iota<float>(12), shape{2, 2, 3});
    const gpu::matrix<float> grey = gpu::mean(x, along(2));
    CHECK(printed(grey) == "[[1, 4], [7, 10]]");
    CHECK(printed(gpu::max(x, gpu::per_column)) == "[[3, 4, 5], [9, 10, 11]]");
    static_assert(std::is_same_v<decltype(gpu::sum(x, along(0, 1))), gpu::vector<float>>);
    const gpu::scalar<float> all = gpu::sum(x, along(2, 0, 1));
    CHECK(all.get() == 66);
    CHECK(gpu::sum(x).get() == 66);
    CHECK(gpu::argmax(gpu::flatten(x), along(0)).get() == 11);
    CHECK(printed(gpu::argmin(-x, along(0, 2), keepdims)) == "[[[5], [5]]]");
    CHECK(printed(gpu::count(x > 4, along(0, 1))) == "[2, 2, 3]");
    CHECK(printed(gpu::dot(x, x, along(1, 2))) == "[55, 451]");
    CHECK(printed(grey - gpu::min(grey, along(1))) == "[[0, 3], [0, 3]]");
    CHECK(printed(grey - gpu::min(grey, gpu::per_column, keepdims)) == "[[0, 0], [6, 6]]");

    CHECK(printed(gpu::variance(x, along(0), keepdims)) == "[[[9, 9, 9], [9, 9, 9]]]");
    CHECK(printed(gpu::stddev(x, along(-1), gpu::ddof(1), keepdims)) == "[[[1], [1]], [[1], [1]]]");
    const auto [least, most] = gpu::minmax(x, along(0, 2));
    CHECK(printed(most - least) == "[8, 8]");
    const auto summary = gpu::stats(x, along(1, 2), 1);
    CHECK(summary.count == 6);
    CHECK(printed(summary.mean + summary.variance) == "[6, 12]");
    CHECK(gpu::stats(x, along(0, 1, 2)).max.get() == 11);

    x -= gpu::mean(x, along(0, 1), keepdims);
    CHECK(printed(x(whole, whole, 2)) == "[[-4.5, -1.5], [1.5, 4.5]]");
    CHECK_ERROR(gpu::max(x(whole, gpu::range(0, 0)), along(1)), invalid_argument,
                "the lines are empty");
}

TEST_CASE("a sum over any axes has the bits of the same elements as a vector, and stores none") {
    const i64 side = is_simulated() ? 9 : 37;
    const gpu::array<float, 4> x = gpu::rng(3).normal<float>(shape{side, 5, side + 2, 33});
    const auto check = [&](const auto& axes, const auto& line) {
        const Meter meter;
        const auto sums = gpu::sum(x * x, axes, keepdims);
        CHECK(meter.allocations() <= (x.device().is_gpu() ? 2 : 1)); // for partial sums
        CHECK(sums(0, 0, 0, 0) == gpu::sum(gpu::vector<float>(gpu::flatten(line * line))).get());
    };
    check(along(1), x(0, whole, 0, 0));
    check(along(0, 2), x(whole, 0, whole, 0));
    check(along(1, 2), x(0, whole, whole, 0));
    check(along(1, 3), x(0, whole, 0, whole));
    check(along(0, 1, 3), x(whole, whole, 0, whole));
}

TEST_CASE("scans and sorts go along any axis") {
    gpu::array<int, 3> x(std::vector{5, 1, 3, 7, 4, 6, 2, 0}, {2, 2, 2});
    CHECK(printed(gpu::inclusive_scan(x, along(1))) == "[[[5, 1], [8, 8]], [[4, 6], [6, 6]]]");
    CHECK(printed(gpu::exclusive_scan(x, along(0), 2, gpu::op::multiply)) ==
          "[[[2, 2], [2, 2]], [[10, 2], [6, 14]]]");
    CHECK(printed(gpu::sorted(x, gpu::per_row, gpu::descending)) ==
          "[[[5, 1], [7, 3]], [[6, 4], [2, 0]]]");
    CHECK(printed(gpu::argsort(x, along(0))) == "[[[1, 0], [1, 1]], [[0, 1], [0, 0]]]");
    gpu::sort(x, along(1));
    CHECK(printed(x) == "[[[3, 1], [5, 7]], [[2, 0], [4, 6]]]");
}

TEST_CASE("a transform along any axis is the sum that defines it" *
          doctest::test_suite("libraries")) {
    const Cells cells = Cells::of(
        {3, 6, 5}, [](const Place& at) { return (at[0] + 3 * at[1] * at[1] + 5 * at[2]) % 11; });
    const gpu::array<double, 3> x = gpu::cast<double>(gpu::array<i64, 3>(cells.values, {3, 6, 5}));
    for (int axis = 0; axis < 3; ++axis) {
        const i64 n = cells.shape[axis];
        const auto found = gpu::fft(x, along(axis)).to_host();
        auto next = found.begin();
        for_each_place(cells.shape, [&](Place at) {
            std::complex<double> sum;
            for (const i64 k = std::exchange(at[axis], 0); at[axis] < n; ++at[axis])
                sum += std::polar(static_cast<double>(cells.at(at)),
                                  -2 * std::numbers::pi * static_cast<double>(k * at[axis]) /
                                      static_cast<double>(n));
            CHECK(std::abs(*next++ - sum) < 1e-12);
        });
        const auto half = gpu::rfft(x, along(axis));
        CHECK(half.extent(axis) == n / 2 + 1);
        CHECK(gpu::allclose(gpu::irfft(half, n, along(axis)), x).get());
    }
    CHECK(gpu::fftshift(x)(1, 3, 2) == x(0, 0, 0));
    CHECK(gpu::ifftshift(x, along(2))(0, 0, 0) == x(0, 0, 2));
}

TEST_CASE("nansum and nanmean leave NaNs out") {
    const gpu::matrix<float> m{{1, test::nan, 5}, {test::nan, test::nan, test::nan}, {2, 4, inf}};
    CHECK_ELEMENTS(gpu::nansum(m, gpu::per_row), float, 6, 0, inf);
    CHECK_ELEMENTS(gpu::nanmean(m, gpu::per_column), float, 1.5F, 4, inf);
    CHECK(std::isnan(gpu::nanmean(m.row(1)).get()));
    CHECK(gpu::nansum<int>(m.row(0)).get() == 6);
    CHECK(gpu::nanmean(gpu::vector<u8>{255, 254}).get() == 254.5);
    CHECK(gpu::nanmean(gpu::vector<double>{1e308, NAN, 1e308}).get() == 1e308);
    const gpu::vector<std::complex<double>> z{{1, 2}, {NAN, 7}, {9, NAN}, {3, 0}};
    CHECK(gpu::nanmean(z).get() == std::complex<double>(2, 1));
    CHECK(gpu::nansum(gpu::vector<float>{}).get() == 0);
}

TEST_CASE("softmax and logsumexp do not overflow, along any axes") {
    const gpu::array<float, 3> x = 1000 + 5 * gpu::rng(1).normal<float>(shape{3, 40, 7});
    const std::vector<float> host = x.to_host();
    const std::vector<float> logs = gpu::logsumexp(x, along(1)).to_host();
    const std::vector<float> shares = gpu::softmax(x, along(1)).to_host();
    std::vector<long double> sums(21);
    const auto line = [](std::size_t i) { return i / 280 * 7 + i % 7; };
    for (std::size_t i = 0; i < host.size(); ++i) sums[line(i)] += std::exp(host[i] - 1000.0L);
    long double worst = 0;
    for (std::size_t i = 0; i < host.size(); ++i)
        worst = std::max({worst, std::abs(logs[line(i)] / (1000 + std::log(sums[line(i)])) - 1),
                          std::abs(shares[i] * sums[line(i)] / std::exp(host[i] - 1000.0L) - 1)});
    CHECK(worst < 1e-6);

    const gpu::matrix<float> ends{{-inf, -inf}, {inf, 0}, {-inf, 3}};
    CHECK_ELEMENTS(gpu::logsumexp(ends, gpu::per_row), float, -inf, inf, 3);
    CHECK(std::isnan(gpu::logsumexp(gpu::vector<float>{inf, test::nan}).get()));
    CHECK(gpu::logsumexp(gpu::vector<double>{-40, 0}).get() / std::exp(-40) == doctest::Approx(1));
    CHECK(gpu::logsumexp(gpu::full(shape{2, 3, 4}, 0.0)).get() == doctest::Approx(std::log(24)));
    CHECK(gpu::logsumexp(gpu::vector<int>{}).get() == -inf);
    CHECK_ELEMENTS(gpu::softmax(gpu::vector<u8>{200, 200}), double, 0.5, 0.5);
    CHECK_ELEMENTS(gpu::softmax(ends.row(2)), float, 0, 1);
    CHECK(gpu::softmax(gpu::matrix<float>(3, 0), gpu::per_row).rows() == 3);
}

TEST_CASE("a reduction of a tuple gives a tuple, whose vectors still lie along their axis") {
    const gpu::matrix<int> m{{1, 2}, {3, 5}};
    const auto [sums, squares] = gpu::sum(std::tuple{m, m * m}, gpu::per_row);
    CHECK(printed(m * sums - squares) == "[[-2, 1], [-10, 6]]");
    const auto [low, half] = gpu::min(std::tuple{m, m * 0.5});
    CHECK(low.get() == 1);
    CHECK(half.get() == 0.5);
    CHECK(std::get<0>(gpu::all(std::tie(m))).get());
    gpu::vector<double> a, b;
    gpu::tie(a, b) = gpu::variance(std::tuple{m, 2 * m}, gpu::per_column);
    CHECK(printed(b - a) == "[3, 6.75]");
}

TEST_CASE("zeros among ordinary floats are divided with their signs") {
    constexpr std::size_t size = 1 << 17;
    for (const float zero : {0.0F, -0.0F}) {
        const auto a =
            table<float>(size, [&](auto i) { return i % 3 == 0 ? zero : float(i % 97) - 40; });
        const auto b = table<float>(size, [](auto i) { return float(i % 11) - 4.5F; });
        const gpu::vector<float> x(a), y(b);
        CHECK(gpu::bit_cast<u32>(x / y).to_host() ==
              table<u32>(size, [&](auto i) { return std::bit_cast<u32>(a[i] / b[i]); }));
    }
}

TEST_CASE_TEMPLATE("exp is right on both sides of where it vanishes", T, float, double) {
    const T least = std::numeric_limits<T>::denorm_min();
    const T edge = std::log(least);
    const std::vector<T> x = table<T>(2000, [edge](std::size_t i) {
        return i % 3 == 0 ? T(i % 7) : i % 50 == 1 ? T{-inf} : edge + T(i % 41) / 4 - 5;
    });
    const std::vector<T> found = gpu::exp(gpu::vector<T>(x)).to_host();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const long double expected = std::exp(static_cast<long double>(x[i]));
        wrong += !(std::abs(found[i] - expected) <=
                   least + 4 * std::numeric_limits<T>::epsilon() * expected);
    }
    CHECK(wrong == 0);
}
