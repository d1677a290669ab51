// Matrices as products of simpler ones. `type` is floating or complex, and each waits.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

// These give their results in the order of the C interface. Without vectors there are only values.

View cholesky(const Call& call, Type type, const Expr& a);
std::vector<View> qr(const Call& call, Type type, const Expr& a);
std::vector<View> eigh(const Call& call, Type type, const Expr& a, bool wants_vectors);
std::vector<View> eig(const Call& call, Type type, const Expr& a, bool wants_vectors);

/// Overwrites the transpose of a matrix with its reflectors and r, and returns their factors.
View reflect_columns(const Call& call, const View& columns);
/// The first `rows` of that r, lazily.
Expr upper_triangle(const View& columns, std::int64_t rows);

} // namespace gpuvec
