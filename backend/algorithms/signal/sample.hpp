// Reading images between their pixels, lazily. An image is a matrix, or has the axes (..., rows,
// columns, channels). Pixel centres are whole numbers.
#pragma once

#include "algorithms/index/boundary.hpp"

#include <gpu/c/signal.h>

namespace gpuvec {

enum class Interpolation : std::uint8_t { nearest = GPUVEC_NEAREST, bilinear = GPUVEC_BILINEAR };

struct Sampler {
    Interpolation interpolation;
    Type type; ///< of the result
    Outside outside;
};

/// The axes of `y` and `x`, which broadcast together, take the place of the rows and columns.
Expr sample(const Call& call, const Sampler& sampler, const Expr& image, Expr y, Expr x);

/// `matrix` has two rows, which give y and x from a pixel's row, its column and 1.
Expr warp_affine(const Call& call, const Sampler& sampler, const Expr& image,
                 std::span<const double, 6> matrix, const Shape& size);
/// The outer edges of the two images lie on each other.
Expr resize(const Call& call, const Sampler& sampler, const Expr& image, const Shape& size);

} // namespace gpuvec
