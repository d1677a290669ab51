#include "algorithms/linalg/factoring.hpp"

#include "algorithms/linalg/matmul.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

namespace gpuvec {
namespace {

/// Sums of squares are safe within this many bits of 1.
constexpr int safe_exponent = 16;

Shape info_shape(const Shape& matrices) {
    return matrices.rank > 2 ? with_sides(matrices, 1, 1) : Shape{};
}

void run_in_place(const Call& call, const View& matrices, const View& info, const MakeJob& job) {
    Command command(call.device);
    command.run(job(command,
                    {matrices.type, command.update(matrices),
                     blas_extent(call, matrices.shape.cols), blas_extent(call, matrices.shape.rows),
                     command.update<std::int32_t>(info), info.shape.size}));
}

} // namespace

double largest_part(const Call& call, const Expr& values) {
    return values->shape.size == 0 ? 0 : call.read_real(bounds(call, size_of_parts(values)).max);
}

Term start_factoring(const Call& call, const View& matrices, const MakeJob& job) {
    const View info = call.zeros(Type::i32, info_shape(matrices.shape));
    run_in_place(call, matrices, info, job);
    return make_leaf(info);
}

void start_solving(const Call& call, const View& sides, const MakeJob& job) {
    run_in_place(call, sides, View::allocate(call.device, Type::i32, info_shape(sides.shape)), job);
}

std::int64_t read_info(const Call& call, const Expr& info) {
    const std::int64_t verdict = call.read_integer(info);
    if (verdict < 0)
        call.refuse_as(GPUVEC_INTERNAL, "the solver refused its argument number ", -verdict);
    return verdict;
}

void require_converged(const Call& call, std::int64_t info) {
    if (info > 0) call.refuse_as(GPUVEC_NUMERICAL, "the iteration did not converge");
}

void require_square(const Call& call, const Shape& shape) {
    if (shape.rows != shape.cols)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, shape.rank > 2 ? "each matrix is " : "the matrix is ",
                       Shape::matrix(shape.rows, shape.cols), ", but must be square, such as ",
                       shape.rows, " x ", shape.rows);
}

View lapack_copy(const Call& call, Type type, const Expr& value) {
    blas_extent(call, value->shape.rows * value->shape.cols);
    return evaluate(*value, type, call.device);
}

double require_finite(const Call& call, const Expr& operand) {
    return require_finite(call, largest_part(call, operand));
}

Term are_finite(const Call& call, const Expr& matrices) {
    return of_matrices(call, size_of_parts(matrices), greatest).with(Op::isfinite);
}

double require_finite(const Call& call, double summary) {
    if (!std::isfinite(summary))
        call.refuse_as(GPUVEC_NUMERICAL,
                       "an operand holds a NaN or an infinity; find it with gpu::isfinite");
    return summary;
}

View checked_result(const Call& call, View result) {
    if (!std::isfinite(largest_part(call, make_leaf(result))))
        call.refuse_as(GPUVEC_NUMERICAL, "the result overflows ", name_of(result.type),
                       "; scale the operands");
    return result;
}

int bring_into_range(const Call& call, const View& operand) {
    int exponent = 0;
    std::frexp(require_finite(call, make_leaf(operand)), &exponent);
    if (std::abs(exponent) <= safe_exponent) return 0;
    scale(operand, integer(-exponent));
    return exponent;
}

Term bring_rows_into_range(const Call& call, const View& operand) {
    Expr none = full(part_of(operand.type), Shape::matrix(operand.shape.rows, 1), integer(0));
    if (operand.shape.size == 0) return none;
    const Term sizes = max_of_lines(call, Axis::per_row, size_of_parts(make_leaf(operand)));
    Term exponents = where(equals(sizes, 0), none, exponents_of(sizes));
    if (require_finite(call, exponents) <= safe_exponent) return none;
    scale(operand, -exponents);
    return exponents;
}

void restore(const Call& call, const View& values, int exponent) {
    if (exponent != 0) scale(values, integer(exponent));
    checked_result(call, values);
}

Expr adjoint_of(const Expr& matrix) { return conjugated(matrix_transpose(matrix)); }

Term product_of(const Call& call, const Expr& left, const Expr& right) {
    return make_leaf(matmul(call, left->type, left, right));
}

Expr identity(Type type, const Shape& shape) {
    return cast(equals(line_index(Type::i64, shape, Axis::per_row),
                       line_index(Type::i64, shape, Axis::per_column)),
                type);
}

Term diagonals(const Call& call, const Expr& matrices, std::int64_t offset) {
    const Shape& shape = matrices->shape;
    offset = std::clamp(offset, -shape.rows, shape.cols);
    const PerAxis origin{std::max<std::int64_t>(-offset, 0), std::max<std::int64_t>(offset, 0)};
    MapBuilder map(call.name, shape);
    for (int axis = -shape.rank; axis < -2; ++axis) map.keep(axis);
    map.add(std::min(shape.rows - origin.rows, shape.cols - origin.cols), {1, 1});
    return mapped_within_limits(matrices, map.finish(origin), &call.device);
}

Term is_above_diagonal(const Shape& shape, bool or_on) {
    return Term(line_index(Type::i32, shape, Axis::per_row))
        .with(or_on ? Op::less_equal : Op::less, line_index(Type::i32, shape, Axis::per_column));
}

} // namespace gpuvec
