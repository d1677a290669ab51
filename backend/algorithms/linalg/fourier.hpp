// Fourier transforms: along the call's axis, or with none over all of a vector or matrix.
#pragma once

#include "algorithms/operands.hpp"

#include <optional>

namespace gpuvec {

/// `type` is that of the spectrum. Fourier::to_real needs a `length`.
View fourier(const Call& call, Fourier kind, Type type, Expr value,
             std::optional<std::int64_t> length);
/// The same along an axis of any rank, which counts from the end.
Expr fourier_along(const Call& call, Fourier kind, Type type, const Expr& value, std::int32_t axis,
                   std::int64_t length);

} // namespace gpuvec
