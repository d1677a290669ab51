// Signals at other places than their samples. `type` is floating or complex.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// From `a` at 0 towards `b` at 1, in the type of both. At 0, `b` makes no difference.
Expr blend(const Expr& a, const Expr& b, const Term& share);

/// As scipy.signal.resample_poly, with its default filter.
Expr resample_poly(const Call& call, Type type, const Expr& value, std::uint64_t up,
                   std::uint64_t down, int axis);

/// As numpy.interp. Points that do not rise are reported by a later wait.
Expr interp(const Call& call, Type type, const Expr& places, const Expr& points,
            const Expr& values);

/// As numpy.unwrap.
Expr unwrap(const Call& call, Type type, const Expr& value, double period, int axis);

} // namespace gpuvec
