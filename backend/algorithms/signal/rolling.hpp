// Sums, extremes and medians of whole windows. A NaN reaches only the windows that hold it.
#pragma once

#include "algorithms/signal/stencil.hpp"

namespace gpuvec {

/// How often `rolled` reads each element.
std::int64_t reads_to_roll(std::int64_t size);
/// In `type`, along one axis. `op` is add, minimum or maximum. Nothing is ever subtracted, so no
/// result depends on an element outside its window.
Expr rolled(const Call& call, Op op, Type type, const Expr& value, int axis, std::int64_t size);

/// Of each window in sorted order, the elements at those places, which are stored if they are many.
/// `finish` makes one value of that `type` from them. A second rank is one below the first.
Expr ranked(const Call& call, Type type, const Expr& value, const Shape& window,
            std::span<const std::int64_t> ranks, const std::function<Expr(const Fields&)>& finish);

} // namespace gpuvec
