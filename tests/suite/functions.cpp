// The functions that the headers compose, and the lazy sources.
#include "support/check.hpp"

#include <cfloat>
#include <climits>
#include <cmath>
#include <numbers>

using namespace test;

TEST_CASE("minimum, maximum and clamp propagate NaN, and fmin and fmax do not") {
    const gpu::vector<float> a{test::nan, 1, 5}, b{2, test::nan, 3};
    CHECK_ELEMENTS(gpu::isnan(gpu::minimum(a, b)) && gpu::isnan(gpu::maximum(a, b)), bool, true,
                   true, false);
    CHECK_ELEMENTS(gpu::isnan(gpu::clamp(a, 2, 4)), bool, true, false, false);
    CHECK_ELEMENTS(gpu::clamp(a.slice(1, 2), 2, 4), float, 2, 4);
    CHECK_ELEMENTS(gpu::fmin(a, b), float, 2, 1, 3);
    CHECK_ELEMENTS(gpu::isunordered(a, b), bool, true, true, false);
    CHECK_ELEMENTS(gpu::islessgreater(a, b), bool, false, false, true);
    CHECK_ELEMENTS(gpu::isgreater(a, 1) && gpu::isgreaterequal(a, 5), bool, false, false, true);
    CHECK_ELEMENTS(gpu::isless(a, 5) && gpu::islessequal(a, 1), bool, false, true, false);
}

TEST_CASE("fma rounds once, and a * b + c twice") {
    const gpu::vector<float> x{1 + 0x1p-13F};
    CHECK_ELEMENTS(gpu::fma(x, x, -1), float, 0x1p-12F + 0x1p-26F);
    CHECK_ELEMENTS(x * x - 1, float, 0x1p-12F);
}

TEST_CASE("functions are right on the large arguments at which some C libraries fail") {
    const gpu::vector<double> large{1e19};
    CHECK(gpu::sin(large)[0] == doctest::Approx(-0.92706316604865039).epsilon(1e-15));
    CHECK(gpu::cos(large)[0] == doctest::Approx(-0.37490516955071783).epsilon(1e-15));
    CHECK(gpu::tan(large)[0] == doctest::Approx(2.4727937658465274).epsilon(1e-15));
    CHECK_ELEMENTS(gpu::tgamma(gpu::vector<float>{3e9F}), float, inf);
    CHECK_ELEMENTS(gpu::tgamma(gpu::vector<double>{70000}), double, inf);
    CHECK(gpu::lgamma(gpu::vector<float>{-0x1p-149F})[0] == doctest::Approx(103.27893));
}

TEST_CASE("the composed functions match <cmath>") {
    const std::vector<double> host{0,   -0.3,   0.5, -2.5,
                                   3.5, 1e-310, 96,  sizeof(long) == 8 ? 1e15 : 1e9};
    const gpu::vector<double> x(host);
    const auto each = [&](auto f) {
        return table<decltype(f(0.0))>(host.size(), [&](auto i) { return f(host[i]); });
    };
    CHECK(gpu::lround(x).to_host() == each([](double v) { return std::lround(v); }));
    CHECK(gpu::llround(x).to_host() == each([](double v) { return std::llround(v); }));
    CHECK(gpu::lrint(x).to_host() == each([](double v) { return std::lrint(v); }));
    CHECK(gpu::llrint(x).to_host() == each([](double v) { return std::llrint(v); }));
    CHECK(gpu::nearbyint(x).to_host() == each([](double v) { return std::nearbyint(v); }));
    CHECK(gpu::fabs(x).to_host() == each([](double v) { return std::fabs(v); }));
    CHECK(gpu::isnormal(x).to_host() == each([](double v) { return std::isnormal(v); }));
    CHECK(gpu::scalbn(x, -3).to_host() == each([](double v) { return std::scalbn(v, -3); }));
    CHECK(gpu::ilogb(x).to_host() ==
          each([](double v) { return v == 0 ? INT_MIN : std::ilogb(v); }));
    int power = 0;
    double whole = 0;
    CHECK(gpu::frexp(x).first.to_host() == each([&](double v) { return std::frexp(v, &power); }));
    CHECK(gpu::frexp(x).second.to_host() ==
          each([&](double v) { return std::frexp(v, &power), +power; }));
    CHECK(gpu::modf(x).first.to_host() == each([&](double v) { return std::modf(v, &whole); }));
    CHECK(gpu::modf(x).second.to_host() ==
          each([&](double v) { return std::modf(v, &whole), +whole; }));
    CHECK_ELEMENTS(gpu::modf(gpu::vector<float>{inf}).first, float, 0);
    CHECK_ELEMENTS(gpu::lerp(1e20, 3.0, gpu::vector<double>{0, 0.5, 1}), double, 1e20, 5e19, 3);
    CHECK(gpu::hypot(2, 3, gpu::vector<double>{6})[0] == doctest::Approx(7));
}

TEST_CASE("real numbers have complex parts") {
    const gpu::vector<double> x{-2, 3};
    CHECK_ELEMENTS(gpu::real(x) + gpu::conj(x), double, -4, 6);
    CHECK_ELEMENTS(gpu::imag(x), double, 0, 0);
    CHECK_ELEMENTS(gpu::abs2(x), double, 4, 9);
    CHECK_ELEMENTS(gpu::arg(x), double, std::numbers::pi, 0);
}

TEST_CASE("full and iota give their values without memory") {
    const Meter meter;
    const auto huge = gpu::iota<i64>(u64{1} << 50, 5, 2) + gpu::full(u64{1} << 50, 1);
    CHECK(meter.allocations() == 0);
    CHECK(huge[u64{1} << 49] == (i64{1} << 50) + 6);
    CHECK(gpu::iota<float>(u64{1} << 40)[u64{1} << 39] == 0x1p39F);
    CHECK_ELEMENTS(gpu::full<float>(2, 3), float, 3, 3);
    CHECK_ELEMENTS(gpu::iota<float>(3, 1, -0.5), float, 1, 0.5, 0);
    CHECK_ELEMENTS(gpu::iota<u8>(3, 254) + 0, int, 254, 255, 0);
    CHECK_ELEMENTS(gpu::iota<bool>(3), bool, false, true, true);
    CHECK(gpu::iota<double>(large_size(), 7).to_host() ==
          table<double>(large_size(), [](auto i) { return i + 7; }));
    CHECK(gpu::iota<float>(large_size()).to_host() ==
          table<float>(large_size(), [](auto i) { return i; }));
}

TEST_CASE("linspace hits both ends exactly") {
    CHECK_ELEMENTS(gpu::linspace<float>(0, 1, 5), float, 0, 0.25, 0.5, 0.75, 1);
    CHECK_ELEMENTS(gpu::linspace<double>(3, 9, 1), double, 3);
    CHECK_ELEMENTS(gpu::linspace<double>(-DBL_MAX, DBL_MAX, 3), double, -DBL_MAX, 0, DBL_MAX);
    CHECK(gpu::linspace<double>(0, 1, 50)[49] == 1); // 49 * (1 / 49) is not 1
    CHECK_ELEMENTS(gpu::linspace<int>(0, 10, 4), int, 0, 3, 6, 10);
    CHECK_ELEMENTS(gpu::linspace<i8>(5, -5, 4), i8, 5, 1, -2, -5);
    CHECK_ELEMENTS(gpu::linspace<i64>(INT64_MIN, INT64_MAX, 3), i64, INT64_MIN, -1, INT64_MAX);
}
