#include "algorithms/linalg/least_squares.hpp"

#include "algorithms/linalg/decompose.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/linalg/pseudo_inverse.hpp"
#include "algorithms/linalg/rank.hpp"
#include "algorithms/linalg/solve.hpp"
#include "algorithms/linalg/svd.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// Reflections shrink a tall system to a square one with the same solutions. Nothing if their
/// rounding could take half the digits.
std::optional<View> try_reflections(const Call& call, const Expr& a, const Expr& sides) {
    const Type type = a->type;
    const std::int64_t n = a->shape.cols;
    const std::int64_t count = sides->shape.cols;
    // The columns of `a` and then the sides.
    const View work = View::allocate(call.device, type, Shape::matrix(n + count, a->shape.rows));
    assign(mapped(work, IndexMap::slice(work.shape, 0, 0, n, 1)), *transposed(a), false);
    assign(mapped(work, IndexMap::slice(work.shape, 0, n, count, 1)), *transposed(sides), false);
    const Scaled r = triangle_of(call, work);
    const auto columns = [&](std::int64_t first, std::int64_t width) {
        return Scaled{mapped(r.values, IndexMap::block(r.values->shape, 0, first, n, width)),
                      mapped(r.exponents, IndexMap::block(r.exponents->shape, 0, first, 1, width))}
            .normalised(call);
    };
    const Scaled left = columns(0, n);
    const Scaled right = columns(n, count);

    const std::vector<View> factors = svd(call, type, left.values, true);
    const Term s = beside_lines(Axis::per_row, make_leaf(factors[1]));
    const Bounds extremes = bounds(call, s);
    const Term along = product_of(call, adjoint_of(factors[0]), right.values);
    const Term y = product_of(call, adjoint_of(factors[2]), along / s);
    const Term is_accurate =
        Term(extremes.min) >
        Term(extremes.max) * std::sqrt(std::min(a->shape.rows, tallest_chunk) * epsilon_of(type));
    // A small part of y has the errors of the large ones, and its unit may then magnify them.
    const Term is_even = (spread_of(call, left.exponents) <= like_units) |
                         (Term(bounds(call, size_of_parts(y)).min) > 0x1p-10);
    if (call.read_integer(is_accurate & is_even) == 0) return {};
    return call.evaluated(*times_power_of_two(y, right.exponents - transposed(left.exponents)));
}

/// For each side the `preferred` solution, unless the other clearly fits better, with the rows
/// scaled by those exponents.
View unless_worse(const Call& call, const Expr& a, const Expr& sides, const Term& rows,
                  const View& preferred, const View& other) {
    const Term to_one = rows + equilibrating(call, Axis::per_column, exponents_of(sides) + rows);
    const auto misfit = [&](const View& x) {
        const Term rest = product_of(call, a, make_leaf(x)) - sides;
        return column_lengths(call, times_power_of_two(rest, to_one));
    };
    const Term allowed = misfit(other) * 1.01 + std::sqrt(epsilon_of(a->type));
    return call.evaluated(*where((misfit(preferred) <= allowed) | allowed.with(Op::isnan),
                                 make_leaf(preferred), make_leaf(other)));
}

View shortest_solutions(const Call& call, const Expr& a, const Expr& sides) {
    require_finite(call, sides);
    const bool is_zero = require_finite(call, a) == 0;
    if (is_zero || sides->shape.size == 0)
        return call.zeros(a->type,
                          Shape::checked_matrix("gpu::lstsq", a->shape.cols, sides->shape.cols));
    const Expr matrix = call.in_memory(a);
    const bool is_wide = a->shape.rows < a->shape.cols;
    const auto solutions = [&](const RevealedRank& revealed) {
        const PseudoInverse inverse(call, revealed, is_wide);
        return refined_solutions(call, matrix, sides,
                                 [&inverse](const Expr& rest) { return inverse.times(rest); });
    };
    const Expr tall = is_wide ? adjoint_of(matrix) : matrix;
    const RevealedRank given = reveal_rank(call, tall);
    const std::optional<RevealedRank> other = with_better_rows(call, tall, given);
    if (!other) return solutions(given);
    // Scaled rows also magnify the tails of decaying functions. That adds ranks whose x is so large
    // that rounding it spoils the fit. Equations that can all be met are judged in like units.
    const Term rows = is_wide && other->rank == a->shape.rows ? transposed(given.column_exponents)
                                                              : cast(integer(0), part_of(a->type));
    const View preferred = solutions(*other);
    return unless_worse(call, matrix, sides, rows, preferred, solutions(given));
}

} // namespace

View least_squares(const Call& call, Type type, const Expr& a, const Expr& b) {
    const Expr sides = right_sides(call, type, a, b);
    const std::int64_t m = a->shape.rows;
    const std::int64_t n = a->shape.cols;
    blas_extent(call, Shape::checked_matrix("gpu::lstsq", n + sides->shape.cols, m).size);
    if (m == n)
        if (std::optional<View> x = try_solve(call, type, a, b, 1 / rank_cutoff(type, n)))
            return *x;
    const Expr matrix = cast(a, type);
    std::optional<View> x;
    if (m > n && n > 0 && sides->shape.size > 0) x = try_reflections(call, matrix, sides);
    return checked_result(call, shaped_like(b, x ? *x : shortest_solutions(call, matrix, sides)));
}

} // namespace gpuvec
