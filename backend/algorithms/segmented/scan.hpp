// Running totals.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// Exclusive if there is an `init`. Starts again at each run of `keys`, if there are any.
View scan(const Call& call, Op op, Type type, Expr value, Expr init = {}, Expr keys = {});
/// The same of each line, with an axis that counts from the end.
View scan_along(const Call& call, Op op, Type type, Expr value, int axis, Expr init);

} // namespace gpuvec
