// What the solvers and decompositions share. They work on a copy, and wait for each verdict.
//
// LAPACK reads a matrix column by column, so it takes our rows for its columns: a job on the
// transpose of `a` is a job on `a` in LAPACK's eyes.
#pragma once

#include "algorithms/linalg/scaling.hpp"
#include "memory/index_map.hpp"

#include <functional>

namespace gpuvec {

using MakeJob = std::function<Job(Command&, const InPlaceMatrix&)>;

/// Runs a job on contiguous matrices, which it overwrites. Returns LAPACK's `info` as `of_matrices`
/// would, and does not wait.
Term start_factoring(const Call& call, const View& matrices, const MakeJob& job);
/// The same for a job that has no verdict.
void start_solving(const Call& call, const View& sides, const MakeJob& job);
/// Waits for that of one matrix.
std::int64_t read_info(const Call& call, const Expr& info);
inline std::int64_t factor(const Call& call, const View& matrix, const MakeJob& job) {
    return matrix.shape.size == 0 ? 0 : read_info(call, start_factoring(call, matrix, job));
}

void require_converged(const Call& call, std::int64_t info);
void require_square(const Call& call, const Shape& shape);

/// A contiguous copy in `type`. Throws if a matrix is too large for LAPACK.
View lapack_copy(const Call& call, Type type, const Expr& value);

/// NaN if there is one.
double largest_part(const Call& call, const Expr& values);
/// The same, but throws if it holds a NaN or an infinity.
double require_finite(const Call& call, const Expr& operand);
/// Whether each matrix holds neither. Does not wait.
Term are_finite(const Call& call, const Expr& matrices);
/// Throws that error unless `summary`, which any such element would have spoiled, is finite.
double require_finite(const Call& call, double summary);
/// Throws if it holds a NaN or an infinity.
View checked_result(const Call& call, View result);
inline View checked_result(const Call& call, const Expr& result) {
    return checked_result(call, call.evaluated(*result));
}

/// As `require_finite`, and scales the operand if squares of its elements could leave their type's
/// range. Returns the exponent that undoes that.
int bring_into_range(const Call& call, const View& operand);
/// The same for each row, with the exponents as a column.
Term bring_rows_into_range(const Call& call, const View& operand);

/// Undoes the first on a result, and checks it.
void restore(const Call& call, const View& values, int exponent);

/// The conjugate transpose.
Expr adjoint_of(const Expr& matrix);
inline Expr adjoint_of(const View& matrix) { return adjoint_of(make_leaf(matrix)); }

Term product_of(const Call& call, const Expr& left, const Expr& right);
Expr identity(Type type, const Shape& shape);

/// Diagonal number `offset` of each matrix, in place of the last two axes.
Term diagonals(const Call& call, const Expr& matrices, std::int64_t offset = 0);
/// The shape of as many matrices of another size.
inline Shape with_sides(const Shape& shape, std::int64_t rows, std::int64_t cols) {
    return shape.with_extent(-2, rows).with_extent(-1, cols);
}

/// Whether each element of a matrix is above the diagonal, or with `or_on` on it too.
Term is_above_diagonal(const Shape& shape, bool or_on);

} // namespace gpuvec
