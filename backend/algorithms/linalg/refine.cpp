#include "algorithms/linalg/refine.hpp"

#include "algorithms/linalg/factoring.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

/// What the sum of an equation's terms may be off by, as a part of their sizes.
double rounding_of(const Expr& a) { return epsilon_of(a->type) * (2 + std::sqrt(a->shape.cols)); }

/// b - a x, with zeros where the terms overflow or underflow. For the sides that `are_settled`, it
/// also has zeros where it is only their rounding.
View residuals(const Call& call, const Expr& a, const Expr& b, const View& x,
               const Term& are_settled) {
    // A chunk at a time, so that |a| is no second copy of a large matrix.
    const std::int64_t height = std::max<std::int64_t>((1 << 22) / a->shape.cols, 1);
    const double min_normal = std::exp2(2 - max_exponent_of(x.type));
    const Expr sizes = call.in_memory(size_of_parts(make_leaf(x)) + min_normal);
    View out = View::allocate(call.device, x.type, b->shape);
    for (std::int64_t first = 0; first < a->shape.rows; first += height) {
        const Slice chunk{-2, first, std::min(height, a->shape.rows - first)};
        const Expr rows = sliced(a, chunk);
        const Term sides = sliced(b, chunk);
        const Term rest = sides - product_of(call, rows, make_leaf(x));
        const Term terms = size_of_parts(sides) + product_of(call, size_of_parts(rows), sizes);
        const Term noise = (terms * are_settled + min_normal) * rounding_of(a);
        assign(sliced(out, chunk), *where(size_of_parts(rest) > noise, rest, 0), false);
    }
    return out;
}

} // namespace

Term are_met(const Call& call, const Expr& a, const Expr& b, const View& x) {
    const Expr rest = make_leaf(residuals(call, a, b, x, constant(Type::f64, 2.0)));
    return equals(of_matrices(call, size_of_parts(rest), greatest), 0);
}

View refined_solutions(const Call& call, const Expr& a, const Expr& b,
                       const std::function<Approximation(const Expr& sides)>& solver) {
    // Enough to cross the range of doubles, at a little under their precision a step.
    constexpr int max_iterations = 64;
    Approximation step = solver(b);
    View x = call.evaluated(*step.solutions.whole());
    const Term settled = step.side_exponents + std::log2(epsilon_of(a->type)) / 2;
    Term min = step.side_exponents;
    for (int count = 0; count < max_iterations; ++count) {
        step = {};
        // Once a side is right as a whole, the rounding of its large equations is left out, since
        // it would drown what the small ones still lack.
        const Expr rest = make_leaf(residuals(call, a, b, x, min < settled));
        const Term is_open = max_of_lines(call, Axis::per_column, size_of_parts(rest)) > 0;
        if (call.read_integer(any(call, is_open)) == 0) break;
        step = solver(rest);
        const Term gains = call.in_memory(is_open & (step.side_exponents < min - 1));
        if (call.read_integer(any(call, gains)) == 0) break;
        min = call.in_memory(where(gains, step.side_exponents, min));
        const Expr better = where(gains, step.solutions.whole(), 0) + make_leaf(x);
        assign(x, *better, true);
    }
    return x;
}

} // namespace gpuvec
