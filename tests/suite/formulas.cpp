// NumPy's element-wise functions that <cmath> lacks.
#include "support/check.hpp"

#include <gpu/complex.hpp>

#include <cmath>

using namespace test;

TEST_CASE("floor_divide and mod of integers round down") {
    for (int y = -7; y <= 7; ++y) {
        const gpu::vector<int> x = gpu::iota<int>(41, -20);
        const auto floored = [y](auto i) {
            return y == 0 ? 0 : std::floor((static_cast<double>(i) - 20) / y);
        };
        CHECK(gpu::floor_divide(x, y).to_host() == table<int>(41, floored));
        CHECK(gpu::mod(x, y).to_host() == table<int>(41, [&](auto i) {
                  return y == 0 ? 0 : static_cast<double>(i) - 20 - floored(i) * y;
              }));
    }
    CHECK_ELEMENTS(gpu::mod(-1, gpu::vector<u8>{3, 200}), int, 2, 199);
}

TEST_CASE("floor_divide and mod of floats are Python's") {
    const double infinity = inf;
    const gpu::vector<double> x{1, -1, 5.5, 6, -0.0, 1, -1, infinity, 1, 0.5},
        y{0.1, 0.1, -2, -3, 2, infinity, infinity, 2, 0, 2};
    const auto unsigned_nans = [](const auto& z) {
        return printed(gpu::where(gpu::isnan(z), gpu::fabs(z), z));
    };
    CHECK(unsigned_nans(gpu::floor_divide(x, y)) == "[9, -10, -3, -2, -0, 0, -1, nan, inf, 0]");
    CHECK(unsigned_nans(gpu::mod(x, y)) ==
          "[0.1, 5.55112e-17, -0.5, -0, 0, 1, inf, nan, nan, 0.5]");
}

TEST_CASE("sign, square, reciprocal, rsqrt and logical_xor") {
    const gpu::vector<float> x{-4, -0.0F, 0.25, inf};
    CHECK(printed(gpu::sign(x)) == "[-1, 0, 1, 1]");
    CHECK(std::isnan(gpu::sign(gpu::full(1, test::nan))[0]));
    CHECK_ELEMENTS(gpu::sign(gpu::vector<u32>{0, 1U << 31}), u32, 0, 1);
    const gpu::vector<std::complex<float>> z{{0, 0}, {-2, 0}, {1.8e38F, 2.4e38F * 1.4F}};
    const auto directions = gpu::sign(z).to_host();
    CHECK((directions[0] == 0.0F && directions[1] == -1.0F));
    CHECK(std::abs(directions[2]) == doctest::Approx(1));
    CHECK(printed(gpu::square(x + 0)) == "[16, 0, 0.0625, inf]");
    CHECK(printed(gpu::reciprocal(x)) == "[-0.25, -inf, 4, 0]");
    CHECK_ELEMENTS(gpu::reciprocal(gpu::vector<int>{2}), double, 0.5);
    CHECK_ELEMENTS(gpu::rsqrt(gpu::abs(x)), float, 0.5, inf, 2, 0);
    CHECK_ELEMENTS(gpu::logical_xor(x, x > 0), bool, true, false, false, false);
}

TEST_CASE("logaddexp neither overflows nor loses the smaller term") {
    const std::vector<float> a{0, 1000, -1000, 3, 0, 88}, b{0, 999, -1001, -2, -30, -88};
    const auto found = gpu::logaddexp(gpu::vector(a), gpu::vector(b)).to_host();
    for (std::size_t i = 0; i < a.size(); ++i) {
        const long double high = a[i], gap = std::exp(static_cast<long double>(b[i]) - high);
        CHECK(found[i] ==
              doctest::Approx(static_cast<double>(high + std::log1p(gap))).epsilon(1e-6).scale(0));
    }
    CHECK_ELEMENTS(
        gpu::logaddexp(gpu::vector<float>{inf, -inf, -inf}, gpu::vector<float>{inf, -inf, 2}),
        float, inf, -inf, 2);
}

TEST_CASE("isclose and allclose have NumPy's tolerances") {
    const gpu::vector<double> x{1e10, 1e-8, 1e-7, inf, inf, test::nan, 1},
        y{1.00001e10, 1e-9, 1e-8, inf, -inf, test::nan, inf};
    CHECK_ELEMENTS(gpu::isclose(x, y), bool, true, true, false, true, false, false, false);
    CHECK_ELEMENTS(gpu::isclose(gpu::vector<u8>{1, 3, 5}, 3, 0, 1.5), bool, false, true, false);
    CHECK(gpu::allclose(x.slice(0, 2), y.slice(0, 2)).get());
    CHECK_FALSE(gpu::allclose(x, x).get());
    CHECK(gpu::allclose(gpu::sum(x.slice(0, 2)), 1e10).get());
}
