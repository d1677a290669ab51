// Linear systems. `type` is floating or complex, `b` is a vector or a matrix, and each waits.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

View solve(const Call& call, Type type, const Expr& a, const Expr& b);
View inverse(const Call& call, Type type, const Expr& a);
View least_squares(const Call& call, Type type, const Expr& a, const Expr& b);
Expr determinant(const Call& call, Type type, const Expr& a);

} // namespace gpuvec
