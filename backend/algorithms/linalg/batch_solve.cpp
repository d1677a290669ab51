#include "algorithms/linalg/batch_solve.hpp"

#include "algorithms/linalg/batch_decompose.hpp"
#include "algorithms/linalg/decompose.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/least_squares.hpp"
#include "algorithms/linalg/lu.hpp"
#include "algorithms/linalg/rank.hpp"
#include "algorithms/linalg/solve.hpp"
#include "algorithms/linalg/tiny.hpp"
#include "algorithms/linalg/triangular.hpp"
#include "algorithms/lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// What a single matrix in like units gets.
void solve_in_like_units(const Call& call, Type type, const BatchChunk& chunk, double limit) {
    const Shape& b = chunk.operands[1]->shape;
    std::optional<EquilibratedLu> lu(std::in_place, call, type, chunk.operands[0]);
    const Term info = lu->factor();
    // The probe for the condition goes along with a few sides, which saves a call. Many are solved
    // in the result's memory.
    const bool are_few = b.cols < LuSolveJob::few_sides;
    const View rows =
        View::allocate(call.device, type, with_sides(b, are_few ? b.cols + 1 : 1, b.rows));
    const View probe = sliced(rows, {-2, 0, 1});
    const View sides = are_few ? sliced(rows, {-2, 1, b.cols})
                               : chunk.results[0].reshaped(with_sides(b, b.cols, b.rows));
    initialise(sides, *lu->to_sides(cast(chunk.operands[1], type)));
    initialise(probe, *lu->probe());
    lu->substitute(rows, Transposition::none);
    if (!are_few) lu->substitute(sides, Transposition::none);
    const Term is_sure = equals(info, 0) & (lu->condition_from(make_leaf(probe)) < limit) &
                         (lu->spread() <= like_units);
    Expr solutions = lu->from_solutions(make_leaf(sides));
    lu.reset(); // before their transposes take its memory
    if (!are_few) solutions = call.in_memory(solutions);
    chunk.doubt_unless(is_sure & chunk.store(call, 0, solutions));
}

/// What one in mixed units gets, unless other units might serve it better.
void solve_and_refine(const Call& call, Type type, const BatchChunk& chunk, double limit) {
    const Expr a = cast(chunk.operands[0], type), b = cast(chunk.operands[1], type);
    EquilibratedLu lu(call, type, a);
    const Term info = lu.factor();
    const View probe = call.evaluated(*lu.probe());
    lu.substitute(probe, Transposition::none);
    const Term condition = lu.condition_from(make_leaf(probe));
    const View x = refined_solutions(
        call, a, b, [&lu](const Expr& rest) { return lu.solve({rest, integer(0)}); });
    const Term is_finite =
        chunk.store(call, 0, make_leaf(x)) & are_finite(call, b) & lu.spread().with(Op::isfinite);
    chunk.doubt_unless(equals(info, 0) & (condition < limit) & is_finite &
                       ((condition < good_condition) | are_met(call, a, b, x)));
}

/// For square matrices whose condition is under `limit`. Near it, rounding decides, so those are
/// left to the code that judges a single one.
std::vector<Together> square_methods(const Call& call, Type type, double limit) {
    limit /= 2;
    const auto quickly = [&call, type, limit](const BatchChunk& chunk) {
        const Shape& b = chunk.operands[1]->shape;
        if (std::max(b.rows, b.cols) <= max_tiny_side) solve_tiny(type, chunk, limit);
        else solve_in_like_units(call, type, chunk, limit);
    };
    return {quickly, [&call, type, limit](const BatchChunk& chunk) {
                solve_and_refine(call, type, chunk, limit);
            }};
}

/// For matrices of full rank, from the q r of each or of its adjoint.
void fit_by_reflections(const Call& call, Type type, const BatchChunk& chunk, bool refines) {
    const Expr a = cast(chunk.operands[0], type), b = cast(chunk.operands[1], type);
    const bool is_wide = a->shape.rows < a->shape.cols;
    const Expr tall = is_wide ? adjoint_of(a) : a;
    const ScaledQr factors(call, tall);
    const Expr q = call.in_memory(factors.q);
    const Term units = -matrix_transpose(factors.exponents);
    const auto over_r = [&](const Expr& sides) {
        return make_leaf(is_wide ? substituted(call, adjoint_of(factors.r), sides, Triangle::lower)
                                 : substituted(call, factors.r, sides, Triangle::upper));
    };
    const auto solver = [&](const Expr& rest) -> Approximation {
        const Scaled sides = Scaled{rest, is_wide ? units : Term(integer(0))}.normalised(call);
        if (is_wide)
            return {{product_of(call, q, over_r(sides.values)), sides.exponents}, sides.exponents};
        const Scaled along =
            Scaled{product_of(call, adjoint_of(q), sides.values), sides.exponents}.normalised(call);
        return {{over_r(along.values), along.exponents + units}, along.exponents};
    };

    const Term condition = of_matrices(call, factors.r, length_of) *
                           of_matrices(call, over_r(identity(type, factors.r->shape)), length_of);
    const double rounding = static_cast<double>(tall->shape.rows) * epsilon_of(type);
    const auto has_even_elements = [&] {
        return of_matrices(call, exponents_of(tall) - factors.exponents, mean_exponent) >
               -like_units;
    };
    Term is_sure = factors.is_finite & are_finite(call, b);
    if (refines) {
        // Its rank is beyond doubt, and other units for the rows would gain little.
        is_sure = is_sure & (condition < 1 / (8 * rounding)) &
                  ((condition < 1 / std::sqrt(epsilon_of(type))) | has_even_elements());
        return chunk.doubt_unless(
            is_sure & chunk.store(call, 0, make_leaf(refined_solutions(call, a, b, solver))));
    }
    // As for a single matrix, rounding may take half the digits, and no unit may magnify that.
    const Scaled x = solver(b).solutions;
    const Term is_even = is_wide
                             ? has_even_elements()
                             : (spread_of(call, units) <= like_units) |
                                   (of_matrices(call, size_of_parts(x.values), least) > 0x1p-10);
    chunk.doubt_unless(is_sure & (condition < 1 / std::sqrt(rounding)) & is_even &
                       chunk.store(call, 0, x.whole()));
}

/// From the pivots, each of which leaves its exponent apart so that only the result can overflow.
Scaled determinant_from(const Call& call, const EquilibratedLu& lu, const Term& pivots) {
    const Term sizes = pivots.with(Op::abs);
    const Term exponents = where(sizes > 0, sizes.with(Op::log2).with(Op::round), 0);
    const auto product = [](const Call& along, const Expr& values) {
        return total(along, Op::multiply, values->type, values);
    };
    return {of_matrices(call, times_power_of_two(pivots, -exponents), product),
            of_matrices(call, exponents, sum_of) + lu.determinant_exponent()};
}

Term have_line_of_zeros(const Call& call, const Expr& a) {
    const auto along = [&](Axis axis) {
        return equals(of_matrices(call, max_of_lines(call, axis, size_of_parts(a)), least), 0);
    };
    return along(Axis::per_row) | along(Axis::per_column);
}

/// A single matrix looks for better units if it has mixed ones or a small pivot. With `weighs`, its
/// inverse shows whether those could help.
void determinants_from_lu(const Call& call, Type type, const BatchChunk& chunk, bool as_logarithm,
                          bool weighs, Singular singular = Singular::only_reported) {
    EquilibratedLu lu(call, type, chunk.operands[0], singular);
    const Term is_regular = equals(lu.factor(), 0);
    const Term pivots = call.in_memory(cast(lu.signed_pivots(), double_of(type)));
    const Scaled found = determinant_from(call, lu, pivots);
    const std::vector<Expr> results = determinant_results(
        {where(is_regular, found.values, 0), found.exponents}, type, as_logarithm);
    Term is_sure = chunk.store(call, 0, results[0]) & lu.spread().with(Op::isfinite) &
                   (is_not(is_regular) | (size_of_parts(found.values) > 0x1p-1000));
    if (as_logarithm) assign(chunk.results[1], *results[1], false);
    if (!weighs)
        return chunk.doubt_unless(
            is_sure & is_regular & (lu.spread() <= like_units) &
            (of_matrices(call, pivots.with(Op::abs), least) >= 1 / good_condition));
    const Term weights = size_of_parts(lu.transposed_inverse());
    Term suits_units =
        units_suit_determinant(pivots->shape.cols, of_matrices(call, weights, sum_of),
                               of_matrices(call, weights * size_of_parts(lu.scaled()), sum_of));
    if (singular == Singular::only_reported) suits_units = suits_units & is_regular;
    chunk.doubt_unless(is_sure & (suits_units | have_line_of_zeros(call, chunk.operands[0])));
}

} // namespace

View for_each_system(const Call& call, Type type, const Expr& a, const Expr& b,
                     std::span<const Together> methods, const SolveAlone& alone) {
    const Shape &left = a->shape, &right = b->shape;
    if (left.rank == 2 && right.rank <= 2) return alone(call, type, a, b);
    if (left.rows != (right.rank == 1 ? right.size : right.rows))
        refuse_shapes(call.name, left, right,
                      "both need as many rows; for a batch of vectors, add a last axis with "
                      "gpu::newaxis");
    const std::array operands{a, right.rank == 1 ? reshaped(b, Shape::matrix(right.size, 1)) : b};
    const Shape each =
        Shape::checked_matrix(text("gpu::", call.name), left.cols, operands[1]->shape.cols);
    const Shape shape =
        batch_shape(call, operands, right.rank == 1 ? Shape::vector(left.cols) : each);
    // One matrix is factored once, for all the sides.
    if (std::max(left.rows, left.cols) > max_tiny_side && left.size == left.rows * left.cols &&
        right.rank > 2 && right.size > 0 && right.size <= INT32_MAX) {
        const AsLines sides(call, right, AxisSet(call.name, right.rank, std::array{-2}));
        const Expr matrix = reshaped(a, Shape::matrix(left.rows, left.cols));
        return sides.restored(alone(call, type, matrix, sides.matrix(b))).reshaped(shape);
    }
    const auto one = [&](const Call& own, std::span<const Expr> system) {
        return std::vector{alone(own, type, system[0], system[1])};
    };
    return for_each_matrix(call, operands, std::array{ResultForm{type, each}}, methods, one)[0]
        .reshaped(shape);
}

View solve_each(const Call& call, Type type, const Expr& a, const Expr& b) {
    require_square(call, a->shape);
    return for_each_system(call, type, a, b, square_methods(call, type, 1 / epsilon_of(type)),
                           solve);
}

View inverse_each(const Call& call, Type type, const Expr& a) {
    require_square(call, a->shape);
    const Expr unit = identity(type, Shape::matrix(a->shape.rows, a->shape.rows));
    return solve_each(call, type, a,
                      a->shape.rank > 2 && a->shape.size > 0 ? call.in_memory(unit) : unit);
}

View least_squares_each(const Call& call, Type type, const Expr& a, const Expr& b) {
    const Shape& shape = a->shape;
    std::vector<Together> methods;
    if (shape.rows == shape.cols)
        methods = square_methods(call, type, 1 / rank_cutoff(type, shape.cols));
    else if (std::max(shape.rows, shape.cols) <= tallest_chunk)
        for (const bool refines : {false, true})
            methods.emplace_back([&call, type, refines](const BatchChunk& chunk) {
                fit_by_reflections(call, type, chunk, refines);
            });
    return for_each_system(call, type, a, b, methods, least_squares);
}

std::vector<Expr> determinant_each(const Call& call, Type type, const Expr& a, bool as_logarithm) {
    require_square(call, a->shape);
    std::vector<ResultForm> forms{{type, {}}};
    if (as_logarithm) forms.push_back({part_of(type), {}});
    std::vector<Expr> results;
    if (a->shape.size == 0) {
        for (const ResultForm& form : forms)
            results.push_back(
                full(form.type, batch_shape(call, {&a, 1}, {}), integer(results.empty() ? 1 : 0)));
        return results;
    }
    const std::array<Together, 3> methods{
        [&](const BatchChunk& chunk) {
            if (a->shape.rows <= max_tiny_side) determinant_tiny(type, chunk, as_logarithm);
            else determinants_from_lu(call, type, chunk, as_logarithm, false);
        },
        [&](const BatchChunk& chunk) {
            determinants_from_lu(call, type, chunk, as_logarithm, true);
        },
        [&](const BatchChunk& chunk) {
            determinants_from_lu(call, type, chunk, as_logarithm, true, Singular::factored);
        }};
    const auto alone = [&](const Call& own, std::span<const Expr> one) {
        return determinant(own, type, one[0], as_logarithm);
    };
    for (const View& result : a->shape.rank == 2
                                  ? alone(call, {&a, 1})
                                  : for_each_matrix(call, {&a, 1}, forms, methods, alone))
        results.push_back(make_leaf(result));
    return results;
}

} // namespace gpuvec
