#include "algorithms/linalg/solve.hpp"

#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/lu.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {

Expr right_sides(const Call& call, Type type, const Expr& a, const Expr& b) {
    if (a->shape.rows != (b->shape.rank == 2 ? b->shape.rows : b->shape.size))
        refuse_shapes(call.name, a->shape, b->shape, "both need as many rows");
    return cast(b->shape.rank == 2 ? b : reshaped(b, Shape::matrix(b->shape.size, 1)), type);
}

View shaped_like(const Expr& b, const View& solutions) {
    return b->shape.rank == 2 ? solutions : solutions.reshaped(Shape::vector(solutions.shape.size));
}

std::optional<View> try_solve(const Call& call, Type type, const Expr& a, const Expr& b,
                              double limit) {
    const Expr sides = right_sides(call, type, a, b);
    View work = lapack_copy(call, type, transposed(sides));
    require_finite(call, make_leaf(work));
    if (a->shape.size == 0) return View::allocate(call.device, type, b->shape);

    std::optional<ScaledLu> lu(std::in_place, call, type, a);
    if (!lu->has_mixed_units() && lu->condition() < limit) {
        const Expr solutions = lu->solve_in_place(work);
        lu.reset(); // before the result takes its memory
        const View x = call.evaluated(*solutions);
        if (std::isfinite(largest_part(call, make_leaf(x)))) return shaped_like(b, x);
        // It may be only a step on the way that overflowed.
        lu.emplace(call, type, a);
    }
    work = {};
    lu->rescale();
    if (!(lu->condition() < limit)) return {};
    if (b->shape.size == 0) return View::allocate(call.device, type, b->shape);
    const View x = refined_solutions(call, cast(a, type), sides, [&lu](const Expr& rest) {
        return lu->solve({rest, integer(0)});
    });
    return checked_result(call, shaped_like(b, x));
}

View solve(const Call& call, Type type, const Expr& a, const Expr& b) {
    require_square(call, a->shape);
    if (std::optional<View> x = try_solve(call, type, a, b, 1 / epsilon_of(type))) return *x;
    call.refuse_as(GPUVEC_NUMERICAL, "the matrix is singular to the precision of ", name_of(type),
                   "; see gpu::lstsq");
}

View inverse(const Call& call, Type type, const Expr& a) {
    return solve(call, type, a, identity(type, a->shape));
}

Expr determinant(const Call& call, Type type, const Expr& a) {
    require_square(call, a->shape);
    if (a->shape.size == 0) return cast(integer(1), type);
    const std::complex<double> value = ScaledLu(call, type, a).determinant();
    const Expr re = constant(part_of(type), value.real());
    const Expr im = constant(part_of(type), value.imag());
    return make_leaf(checked_result(call, is_complex(type) ? make_pair(re, im) : re));
}

} // namespace gpuvec
