// Writing to chosen places.
#pragma once

#include "algorithms/boundary.hpp"

namespace gpuvec {

/// `value` has rank 0 or 1. A bad index is blamed on `culprit`.
void scatter(const Call& call, const View& target, Expr indices, Expr value, Boundary rule,
             bool adds, Culprit culprit = Culprit::scatter);

/// A part of rank 0 is one element.
View concat(const Call& call, Type type, std::span<const Expr> parts);

} // namespace gpuvec
