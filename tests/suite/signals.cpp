// What SciPy's values do not show: accuracy, NaNs, state, memory and refusals.
#include "support/noise.hpp"

#include <gpu/image.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

using namespace test;
using gpu::along;

namespace {

using Sections = std::vector<std::array<double, 6>>;

/// A second-order Butterworth high-pass, at that share of the sampling rate.
std::array<double, 6> high_pass(double cutoff) {
    const double k = std::tan(std::numbers::pi * cutoff),
                 gain = 1 / (1 + std::numbers::sqrt2 * k + k * k);
    return {gain,
            -2 * gain,
            gain,
            1,
            2 * (k * k - 1) * gain,
            (1 - std::numbers::sqrt2 * k + k * k) * gain};
}

/// SciPy's loop, with coefficients of T.
template <class Wide, class T>
std::vector<Wide> by_loop(const Sections& sos, std::vector<T> signal) {
    std::vector<Wide> x(signal.begin(), signal.end());
    for (const auto& given : sos) {
        const auto row = table<Wide>(6, [&](auto i) { return static_cast<T>(given.at(i)); });
        Wide first = 0, second = 0;
        for (Wide& value : x) {
            const Wide y = row[0] * value + first;
            first = row[1] * value - row[4] * y + second;
            second = row[2] * value - row[5] * y;
            value = y;
        }
    }
    return x;
}

template <class T>
long double distance(const std::vector<T>& a, const std::vector<long double>& b) {
    long double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(squares);
}

template <class T> void check_accuracy(double cutoff) {
    INFO(sizeof(T), " bytes, cutoff ", cutoff);
    const Sections sos{high_pass(cutoff), high_pass(2 * cutoff)};
    const auto x = table<T>(large_size(), [](auto i) { return 3 + noise_at<double>(1, i) / 3; });
    std::vector<std::array<T, 6>> rows(2);
    for (std::size_t i = 0; i < 12; ++i)
        rows[i / 6].at(i % 6) = static_cast<T>(sos[i / 6].at(i % 6));
    const auto exact = by_loop<long double>(sos, x);
    CHECK(distance(gpu::sosfilt(rows, gpu::vector(x)).to_host(), exact) <=
          3 * distance(by_loop<T>(sos, x), exact));
}

/// The first and the last index of a NaN, and how many there are.
template <class X> std::vector<i64> nans_in(const X& x) {
    const auto indices = gpu::nonzero(gpu::isnan(gpu::flatten(x))).to_host();
    if (indices.empty()) return {};
    return {indices.front(), indices.back(), std::ssize(indices)};
}

} // namespace

TEST_CASE("one long channel is filtered as accurately as by a loop") {
    for (const double cutoff : {0.2, 50.0 / 48'000, 0.249}) check_accuracy<float>(cutoff);
    if (sizeof(long double) > sizeof(double))
        for (const double cutoff : {0.2, 1e-3, 1e-5}) check_accuracy<double>(cutoff);
}

TEST_CASE("a filter's state carries it from block to block") {
    const Sections sos(5, high_pass(0.01));
    const auto x = noise<c128>(1, 2, 700, 3);
    gpu::array<c128, 4> state;
    gpu::array<c128, 3> joined(x.shape());
    for (const gpu::range block : {gpu::range(0, 1), {1, 1}, {1, 257}, {257, 700}})
        joined(gpu::whole, block) = gpu::sosfilt(sos, x(gpu::whole, block), state, 1);
    CHECK(state.shape() == gpu::shape{5, 2, 2, 3});
    const auto expected = by_loop<double>(sos, gpu::real(x(1, gpu::whole, 2)).to_host());
    CHECK(gpu::max(gpu::abs(gpu::real(joined(1, gpu::whole, 2)) - gpu::vector(expected))) < 1e-11);
    CHECK(gpu::max(gpu::abs(joined - gpu::sosfilt(sos, x, 1))) < 1e-11);

    // y[i] = x[i] + y[i - 1] / 2, from SciPy's zi = [[8, 0]].
    gpu::matrix<float> given{{8, 0}};
    const gpu::matrix<float> halving{{1, 0, 0, 1, -0.5F, 0}};
    CHECK_ELEMENTS(gpu::sosfilt(halving, gpu::vector<u8>{0, 2}, given), float, 8, 6);
    CHECK_ELEMENTS(given, float, 3, 0);
}

TEST_CASE("many channels, an unstable filter and a NaN give what a loop does") {
    const Sections sos{high_pass(0.1)};
    const auto many = noise<double>(1, 2100, 5);
    const auto last = by_loop<double>(sos, many.row(2099).to_host());
    CHECK(gpu::max(gpu::abs(gpu::sosfilt(sos, many).row(2099) - gpu::vector(last))) < 1e-14);

    gpu::vector<double> x(1500);
    x[1497] = 1;
    CHECK_ELEMENTS(gpu::sosfilt({{1, 0, 0, 1, -4, 0}}, x)(gpu::range(1496, {})), double, 0, 1, 4,
                   16);
    gpu::vector<double> spoilt = noise<double>(1, 4000);
    spoilt[100] = test::nan;
    CHECK(nans_in(gpu::sosfilt({{1, 0, 0, 1, 0, 0}}, spoilt)) == std::vector<i64>{100, 3999, 3900});
}

TEST_CASE("rolling sums do not drift, or remember an outlier") {
    auto prices = table<float>(is_simulated() ? 9000 : 1'000'000,
                               [](auto i) { return 100 + noise_at<double>(1, i) / 3; });
    prices[10] = 1e30F;
    for (const std::size_t size : {20, 200, 5000}) {
        const auto means = gpu::rolling_mean(gpu::vector(prices), size).to_host();
        double worst = 0;
        for (std::size_t i = 11; i < means.size(); i += 997) {
            double sum = 0;
            for (std::size_t j = i; j < i + size; ++j) sum += prices[j];
            worst = std::max(worst, std::abs(means[i] - sum / static_cast<double>(size)));
        }
        CHECK(worst < 5e-5);
    }
    CHECK_ELEMENTS(gpu::rolling_sum(gpu::vector{INT32_MAX, INT32_MAX, 1}, 2), i64, 4294967294,
                   2147483648);
    CHECK_ELEMENTS(gpu::rolling_median(gpu::vector{3e38F, 3e38F, 1.0F}, 2), float, 3e38F, 1.5e38F);
    CHECK_ELEMENTS(gpu::rolling_max(gpu::vector{false, true, false, false}, 2), bool, true, true,
                   false);
}

TEST_CASE_TEMPLATE("long rolling windows give what sorting each one does", T, u8, int, float) {
    // The last case is long enough for the CPU to cut it into pieces, and share those out.
    const std::vector<std::array<std::size_t, 3>> cases{
        {1, 82, 82}, {3, 500, 83}, {5, 299, 100}, {2, large_size(), 257}};
    for (const auto& [rows, length, size] : cases) {
        const std::vector<T> host = host_noise<T>(3, rows * length);
        const gpu::matrix<T> x(host, gpu::shape{rows, length});
        const auto sums = gpu::rolling_sum(x, size).to_host();
        const auto least = gpu::rolling_min(x, size).to_host();
        const auto greatest = gpu::rolling_max(x, size).to_host();
        const auto medians = gpu::rolling_median(x, size).to_host();
        const std::size_t places = length - size + 1;
        REQUIRE(medians.size() == rows * places);
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < medians.size(); i += 1 + places / 1000) {
            const T* first = &host[i / places * length + i % places];
            std::vector<double> window(first, first + size);
            std::ranges::sort(window);
            wrong += static_cast<double>(sums[i]) != std::reduce(window.begin(), window.end()) ||
                     least[i] != window.front() || greatest[i] != window.back() ||
                     medians[i] != (window[(size - 1) / 2] + window[size / 2]) / 2;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("long windows keep their digits, and large values do not overflow") {
    const gpu::vector<float> level(4, 0.1F), top{3e38F, 3e38F};
    CHECK(gpu::max(gpu::abs(gpu::filter(level, gpu::vector(10'000, 1e-4F)) - 0.1F)) < 1e-7);
    CHECK(gpu::max(gpu::abs(gpu::gaussian_filter(gpu::vector{1.F, 2.F, 4.F, 8.F}, 1e5) - 3.75)) <
          1e-6);
    CHECK_ELEMENTS(gpu::rolling_mean(top, 2), float, 3e38F);
    CHECK_ELEMENTS(gpu::rolling_mean(gpu::vector(40, 0x1p126F), 40), float, 0x1p126F);
    CHECK_ELEMENTS(gpu::uniform_filter(top, 2), float, 3e38F, 3e38F);
    CHECK_ELEMENTS(gpu::interp(level - level, gpu::vector{-3e38F, 3e38F}, gpu::vector{0.F, 1.F}),
                   float, 0.5, 0.5, 0.5, 0.5);
}

TEST_CASE("a NaN stays within the windows that hold it") {
    gpu::vector<float> x = noise<float>(1, 1000);
    x[500] = test::nan;
    for (const i64 size : {4, 40, 101}) {
        INFO(size);
        const std::vector<i64> windows{501 - size, 500, size};
        CHECK(nans_in(gpu::rolling_sum(x, size)) == windows);
        CHECK(nans_in(gpu::rolling_min(x, size)) == windows);
        CHECK(nans_in(gpu::rolling_max(x, size)) == windows);
        CHECK(nans_in(gpu::rolling_median(x, size)) == windows);
        CHECK(nans_in(gpu::convolve(x, noise<float>(2, size), gpu::conv::valid)) == windows);
    }
    const auto image = gpu::reshape(x, gpu::shape{25, 40});
    CHECK(nans_in(gpu::median_filter(image, 11)) == std::vector<i64>{295, 705, 121});
    CHECK(nans_in(gpu::gaussian_filter(image, 0.5)) == std::vector<i64>{418, 582, 25});
    CHECK(nans_in(gpu::warp_affine(image, {})) == std::vector<i64>{500, 500, 1});
    const gpu::vector<float> places{test::nan, inf, -1e30F, 0.5F};
    const gpu::matrix<u8> pixels{{10, 20}};
    const auto sampled = gpu::sample(pixels, 0, places, gpu::boundary::clamp);
    CHECK(nans_in(sampled) == std::vector<i64>{0, 0, 1});
    CHECK_ELEMENTS(sampled(gpu::range(1, 4)), float, 20, 10, 15);
    const auto line = gpu::interp(places, gpu::vector{0, 1}, pixels.row(0));
    CHECK(nans_in(line) == std::vector<i64>{0, 0, 1});
    CHECK_ELEMENTS(line(gpu::range(1, 4)), double, 20, 10, 15);
}

TEST_CASE("transforms give the NaNs and infinities of direct sums, in a graph too" *
          doctest::test_suite("libraries")) {
    const gpu::vector<float> taps = noise<float>(2, 2001) / 100;
    gpu::vector<float> x = noise<float>(1, 30'000), recorded(x.size());
    gpu::graph graph([&] { recorded = gpu::correlate(x, taps, gpu::conv::same); });
    x[3000] = test::nan;
    x[9000] = x[9900] = inf;
    graph.replay();
    const gpu::vector<float> direct = gpu::filter(x, taps, gpu::boundary::fill(0));
    for (const gpu::vector<float>& y : {recorded, {gpu::correlate(x, taps, gpu::conv::same)}}) {
        CHECK(gpu::all((y == direct) | (gpu::abs(y - direct) < 1e-4) |
                       (gpu::isnan(y) & gpu::isnan(direct))));
        CHECK(gpu::count(gpu::isfinite(y)) == 30'000 - 2001 - 2901);
    }
    const gpu::vector<c64> z = gpu::make_complex(x, gpu::flip(x)), turns = noise<c64>(2, 2001);
    const gpu::vector<c64> sums = gpu::correlate(z, turns, gpu::conv::same),
                           exact = gpu::filter(z, turns, gpu::boundary::fill(0));
    CHECK(gpu::equal(gpu::isnan(gpu::imag(sums)), gpu::isnan(gpu::imag(exact))));
    CHECK(gpu::equal(gpu::real(sums) == inf, gpu::real(exact) == inf));
    const gpu::vector<float> huge(30'000, 1e36F);
    CHECK(gpu::max(gpu::abs(
              gpu::convolve(huge, gpu::vector(1024, 0.25F), gpu::conv::valid) / 256e36F - 1)) <
          1e-4);
}

TEST_CASE("a filter's operand is computed once, and its last pass fuses with what reads it") {
    const auto x = noise<u8>(1, 64, 300, 3);
    const Meter meter;
    const auto blurred = gpu::gaussian_filter(x / 2.0F, 2, along(0, 1));
    CHECK(meter.bytes() < 1.1 * 4 * 64 * 300 * 3);
    const Meter rest;
    const gpu::matrix<float> red = blurred(gpu::whole, gpu::whole, 0) * 2;
    CHECK(rest.allocations() == 1);
    CHECK(gpu::equal(red, gpu::gaussian_filter(x(gpu::whole, gpu::whole, 0) / 2.0F, 2) * 2));

    gpu::vector<float> own{1, 2, 3, 4};
    const auto sums = gpu::rolling_sum(own, 2);
    own = gpu::convolve(own, own);
    CHECK_ELEMENTS(own, float, 1, 4, 10, 20, 25, 24, 16);
    CHECK_ELEMENTS(sums, float, 3, 5, 7);
}

TEST_CASE("filters of nothing give nothing") {
    const gpu::matrix<float> none(0, 5);
    const gpu::vector<float> taps{1, 2};
    CHECK(gpu::convolve(none, taps, along(1)).shape() == gpu::shape{0, 6});
    CHECK(gpu::filter(none, taps, along(0)).shape() == none.shape());
    CHECK(gpu::sobel(gpu::median_filter(gpu::gaussian_filter(none, 2), 3), 0).shape() ==
          none.shape());
    CHECK(gpu::rolling_mean(none, 2).shape() == gpu::shape{0, 4});
    CHECK(gpu::resample_poly(none, 2, 1).shape() == gpu::shape{0, 10});
    CHECK(gpu::unwrap(gpu::sosfilt({high_pass(0.1)}, none)).shape() == none.shape());
    CHECK(gpu::resize(none, 0, 2).shape() == gpu::shape{0, 2});
    CHECK(gpu::hann(0).size() == 0);
}

TEST_CASE("bad taps, windows, sections and sample points are refused by name") {
    const gpu::vector<float> x{1, 2, 3}, longer(4), none;
    const gpu::matrix<float> image(3, 3);
    CHECK_ERROR(gpu::convolve(x, none), invalid_argument, "gpu::convolve: the taps are empty");
    CHECK_ERROR(gpu::filter(x, none), invalid_argument, "the taps are empty");
    CHECK_ERROR(gpu::correlate(x, longer, gpu::conv::valid), size_mismatch,
                "4 taps and 3 elements");
    CHECK_ERROR(gpu::rolling_max(x, 4), size_mismatch, "rolling_max: a window of 4 is longer");
    CHECK_ERROR(gpu::rolling_sum(x, 0), invalid_argument, "must be at least 1");
    CHECK_ERROR(gpu::median_filter(image, -3), invalid_argument, "negative: -3");
    CHECK_ERROR(gpu::median_filter(image, 5000), limit_exceeded, "elements in a window");
    CHECK_ERROR(gpu::uniform_filter(image, 3, along(0, -2)), invalid_argument, "twice");
    CHECK_ERROR(gpu::gaussian_filter(x, -0.5), invalid_argument, "sigma is -0.5");
    CHECK_ERROR(gpu::gaussian_filter(x, test::nan), invalid_argument, "sigma is nan");
    CHECK_ERROR(gpu::gaussian_filter(x, 1e9), limit_exceeded, "past the limit");
    CHECK_ERROR(gpu::sosfilt(image, x), invalid_argument, "sos is 3 x 3");
    CHECK_ERROR(gpu::sosfilt(Sections{}, x), invalid_argument, "sos is 0 x 6");
    CHECK_ERROR(gpu::sosfilt({{1, 0, 0, 2, 0, 0}}, x), invalid_argument, "has a0 = 2");
    CHECK_ERROR(gpu::sosfilt({{1, inf, 0, 1, 0, 0}}, x), invalid_argument, "coefficient inf");
    gpu::matrix<float> state(2, 2);
    CHECK_ERROR(gpu::sosfilt({high_pass(0.1)}, x, state), size_mismatch, "must be 1 x 2");
    CHECK_ERROR(gpu::resample_poly(x, 0, 1), invalid_argument, "`up` is 0");
    CHECK_ERROR(gpu::stft(x, longer, 1), size_mismatch, "a window of 4 is longer");
    CHECK_ERROR(gpu::welch(x, none), invalid_argument, "the window is empty");
    CHECK_ERROR(gpu::resize(gpu::matrix<float>(), 2, 2), invalid_argument, "the image is empty");
    CHECK_ERROR(gpu::welch(x, x, 0), invalid_argument, "the hop is 0");
    CHECK_ERROR(gpu::kaiser(5, 1e4), invalid_argument, "beta is 10000");
    CHECK_ERROR(gpu::unwrap(x, 0), invalid_argument, "the period is 0");
    CHECK_ERROR(gpu::interp(x, x, longer), size_mismatch, "3 sample points and 4 values");
    CHECK_ERROR(gpu::interp(x, none, none), invalid_argument, "no sample points");
    for (const float middle : {1.0F, 4.0F, test::nan})
        CHECK_ERROR(gpu::interp(x, gpu::vector{1.0F, middle, 3.0F}, x).to_host(), invalid_argument,
                    "interp: each sample point must be above the one before");
    CHECK_ERROR(gpu::warp_affine(image, {{1, 0, inf}}), invalid_argument, "the entry inf");
}
