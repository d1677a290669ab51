#include "algorithms/linalg/matrix_functions.hpp"

#include "algorithms/linalg/batch_decompose.hpp"
#include "algorithms/linalg/batch_solve.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

#include <bit>

namespace gpuvec {
namespace {

double checked_tolerance(const Call& call, Type type, const Shape& shape,
                         std::optional<double> tolerance) {
    if (!tolerance) return epsilon_of(type) * static_cast<double>(std::max(shape.rows, shape.cols));
    if (!(*tolerance >= 0)) call.refuse("the tolerance is ", *tolerance, ", but must be 0 or more");
    return *tolerance;
}

/// Which singular values count. The first is the greatest.
Term are_significant(const Term& s, double tolerance) {
    return s > Term(sliced(s, {-1, 0, 1})) * tolerance;
}

Expr number_from_svd(const Call& call, Type type, const Expr& a, Type result,
                     const std::function<Expr(const Term& s)>& number) {
    return make_leaf(
        from_svd(call, type, a, false, std::array{ResultForm{result, {}}},
                 [&](const SvdFactors& all) { return std::vector{number(all.s)}; })[0]);
}

} // namespace

View pseudo_inverse(const Call& call, Type type, const Expr& a, std::optional<double> tolerance) {
    const double part = checked_tolerance(call, type, a->shape, tolerance);
    const auto invert = [&](const SvdFactors& all) {
        const Term scaled =
            where(are_significant(all.s, part), Term(adjoint_of(all.vh)) / all.s, 0);
        return std::vector<Expr>{product_of(call, scaled, adjoint_of(all.u))};
    };
    return from_svd(call, type, a, true,
                    std::array{ResultForm{type, Shape::matrix(a->shape.cols, a->shape.rows)}},
                    invert)[0];
}

Expr matrix_rank(const Call& call, Type type, const Expr& a, std::optional<double> tolerance) {
    const double part = checked_tolerance(call, type, a->shape, tolerance);
    return number_from_svd(call, type, a, Type::i64, [&](const Term& s) {
        return of_matrices(call, cast(are_significant(s, part), Type::i64), sum_of);
    });
}

View matrix_power(const Call& call, Type type, const Expr& a, std::int64_t power) {
    require_square(call, a->shape);
    if (power == 0) return call.evaluated(*identity(type, a->shape));
    if (power == 1) return evaluate(*a, type, call.device);
    // Squares, from the highest bit down.
    const auto bits = static_cast<std::uint64_t>(power);
    const std::uint64_t count = power < 0 ? 0 - bits : bits;
    View result;
    const Expr base =
        power < 0 ? make_leaf(result = inverse_each(call, type, a)) : call.in_memory(cast(a, type));
    Expr so_far = base;
    for (std::uint64_t bit = std::bit_floor(count) / 2; bit > 0; bit /= 2) {
        so_far = make_leaf(result = matmul(call, type, so_far, so_far));
        if ((count & bit) != 0) so_far = make_leaf(result = matmul(call, type, so_far, base));
    }
    return result;
}

Expr matrix_norm(const Call& call, Type type, const Expr& a, MatrixNorm kind) {
    using enum MatrixNorm;
    const LineReduction bound = kind >= minus_two ? least : greatest;
    if (kind == nuclear || kind == two || kind == minus_two)
        return number_from_svd(call, type, a, part_of(type), [&](const Term& s) {
            return of_matrices(call, s, kind == nuclear ? sum_of : bound);
        });
    const Shape shape = batch_shape(call, {&a, 1}, {});
    if (a->shape.size == 0) return full(part_of(type), shape, integer(0));
    const Term values = cast(a, type);
    if (kind == frobenius) return reshaped(of_matrices(call, values, length_of), shape);
    const Axis lines = kind == one || kind == minus_one ? Axis::per_column : Axis::per_row;
    return reshaped(of_matrices(call, of_lines(call, lines, values.with(Op::abs), sum_of), bound),
                    shape);
}

} // namespace gpuvec
