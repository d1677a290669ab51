// Sums of products over long windows, by Fourier transforms.
#pragma once

#include "algorithms/signal/stencil.hpp"

namespace gpuvec {

/// For an array that has its halo.
bool are_transforms_faster(const Shape& array, const Shape& window);

/// The sum of each whole window's elements times the taps. Both have one precision.
/// Waits, unless a graph is being recorded.
Expr by_transforms(const Call& call, const Expr& value, const Expr& taps);

} // namespace gpuvec
