#include "algorithms/linalg/scaling.hpp"

#include "algorithms/lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {

double epsilon_of(Type type) {
    return part_of(type) == Type::f32 ? std::numeric_limits<float>::epsilon()
                                      : std::numeric_limits<double>::epsilon();
}

int max_exponent_of(Type type) {
    return part_of(type) == Type::f32 ? std::numeric_limits<float>::max_exponent
                                      : std::numeric_limits<double>::max_exponent;
}

Term size_of_parts(const Expr& value) {
    if (!is_complex(value->type)) return Term(value).with(Op::abs);
    return size_of_parts(component(value, 0)).with(Op::maximum, size_of_parts(component(value, 1)));
}

Term exponents_of(const Expr& value) { return size_of_parts(value).with(Op::logb); }

Expr times_power_of_two(const Expr& value, const Expr& exponent) {
    return for_parts(value, [&](const Term& part) { return part.with(Op::ldexp, exponent); });
}

void scale(const View& values, const Expr& exponent) {
    const Expr scaled = times_power_of_two(make_leaf(values), exponent);
    assign(values, *scaled, true);
}

void scale_or_clear(const View& values, const Term& exponent) {
    const Expr scaled =
        where(exponent.with(Op::isfinite), times_power_of_two(make_leaf(values), exponent), 0);
    assign(values, *scaled, true);
}

Term matrix_transpose(const Expr& matrices) {
    IndexMap map = IndexMap::identity(matrices->shape);
    map.swap_last_axes();
    return mapped(matrices, map);
}

Term of_lines(const Call& call, Axis axis, const Expr& values, const LineReduction& reduction) {
    if (values->shape.rank <= 2) return beside_lines(axis, reduction(call.along(axis), values));
    return reduced_along(call, std::array{axis_along(axis)}, values, reduction);
}

Term of_matrices(const Call& call, const Expr& values, const LineReduction& reduction) {
    if (values->shape.rank <= 2) return reduction(call, values);
    return reduced_along(call, std::array{-2, -1}, values, reduction);
}

Expr greatest(const Call& call, const Expr& values) { return bounds(call, values).max; }
Expr least(const Call& call, const Expr& values) { return bounds(call, values).min; }

Expr sum_of(const Call& call, const Expr& values) {
    return total(call, Op::add, values->type, values);
}

Expr length_of(const Call& call, const Expr& values) {
    return norm(call, part_of(values->type), values);
}

Term beside_lines(Axis axis, const Expr& results) {
    const std::int64_t count = results->shape.size;
    return reshaped(results,
                    axis == Axis::per_row ? Shape::matrix(count, 1) : Shape::matrix(1, count));
}

Term max_of_lines(const Call& call, Axis axis, const Expr& values) {
    return of_lines(call, axis, values, greatest);
}

Term column_lengths(const Call& call, const Expr& values) {
    return of_lines(call, Axis::per_column, values, length_of);
}

Term equilibrating(const Call& call, Axis axis, const Expr& exponents) {
    const Term highest = max_of_lines(call, axis, exponents);
    const Term is_zero = equals(highest, -std::numeric_limits<double>::infinity());
    return call.in_memory(-where(is_not(is_zero), highest, 0));
}

Term spread_of(const Call& call, const Expr& exponents) {
    return of_matrices(call, exponents, [](const Call& along, const Expr& values) -> Expr {
        const Bounds both = bounds(along, values);
        return Term(both.max) - both.min;
    });
}

Scaled Scaled::normalised(const Call& call, int top) const {
    const Term shift =
        equilibrating(call, Axis::per_column, exponents_of(values) + exponents) + top;
    return {times_power_of_two(values, shift + exponents), -shift};
}

} // namespace gpuvec
