#include "algorithms/linalg/scaling.hpp"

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

Term beside_lines(Axis axis, const Expr& results) {
    const std::int64_t count = results->shape.size;
    return reshaped(results,
                    axis == Axis::per_row ? Shape::matrix(count, 1) : Shape::matrix(1, count));
}

Term max_of_lines(const Call& call, Axis axis, const Expr& values) {
    return beside_lines(axis, bounds(call.along(axis), values).max);
}

Term column_lengths(const Call& call, const Expr& values) {
    return beside_lines(Axis::per_column,
                        norm(call.along(Axis::per_column), part_of(values->type), values));
}

Term equilibrating(const Call& call, Axis axis, const Expr& exponents) {
    const Term highest = max_of_lines(call, axis, exponents);
    const Term is_zero = equals(highest, -std::numeric_limits<double>::infinity());
    return call.in_memory(-where(is_zero.with(Op::logical_not), highest, 0));
}

Term spread_of(const Call& call, const Expr& exponents) {
    const Bounds both = bounds(call, exponents);
    return Term(both.max) - both.min;
}

Scaled Scaled::normalised(const Call& call, int top) const {
    const Term shift =
        equilibrating(call, Axis::per_column, exponents_of(values) + exponents) + top;
    return {times_power_of_two(values, shift + exponents), -shift};
}

} // namespace gpuvec
