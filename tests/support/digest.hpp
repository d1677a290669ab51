// Comparing a result with SciPy's by its shape, its length and its product with other noise.
#pragma once

#include "support/noise.hpp"

namespace test {

struct Digest {
    std::vector<u64> shape;
    double length, real, imaginary;
};

inline void check_digest(const std::vector<u64>& shape, const std::vector<c128>& values,
                         double tolerance, const Digest& expected) {
    CHECK(shape == expected.shape);
    c128 product;
    double squares = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        product += values[i] * (noise_at<double>(99, i) + 1.0 / 128);
        squares += std::norm(values[i]);
    }
    const double allowed = tolerance * expected.length + 1e-15;
    CHECK(std::abs(std::sqrt(squares) - expected.length) <= allowed);
    CHECK(std::abs(product - c128(expected.real, expected.imaginary)) <= 4 * allowed);
}

template <class T, int Rank>
void check_same(const gpu::expr<T, Rank>& result, const Digest& expected) {
    const gpu::shape<Rank> extents = result.shape();
    const std::vector<T> values = result.to_host();
    check_digest({extents.data(), extents.data() + Rank}, {values.begin(), values.end()},
                 std::is_same_v<gpu::detail::real_of<T>, float> ? 1e-6 : 1e-12, expected);
}

} // namespace test

#define SAME(result, ...)                        \
    do {                                         \
        INFO(#result);                           \
        check_same(result, Digest{__VA_ARGS__}); \
    } while (false)
