// Quantiles of the lines along the call's axis, or of all elements.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// A matrix with a row for each of the `shares`, and a column for each line.
View quantiles(const Call& call, Type type, const Expr& value, std::span<const double> shares);

/// In the shape of a reduction's result.
Expr median(const Call& call, Type type, const Expr& value);

} // namespace gpuvec
