#include "algorithms/reduce/reduce.hpp"

#include "algorithms/reduce/results.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// Each is a reductions::ArgMin, whose value is flipped for the greatest.
Accumulators arg_bound(const Call& call, Expr value, bool max) {
    const Type type = value->type;
    require_extremes(call, type, value->shape);
    ReductionInput input =
        reduction_input(max ? Op::maximum : Op::minimum, widened(type), std::move(value));
    input.combiner.reduction = Reduction::arg_min;
    return accumulate(call, input);
}

/// No combiner multiplies complex numbers, so neighbours are multiplied in passes that each halve.
Expr complex_product(const Call& call, Expr value) {
    const Shape result = result_shape(call, value->shape);
    if (call.axis == Axis::none) value = reshaped(value, Shape::matrix(1, value->shape.size));
    if (call.axis == Axis::per_column) value = transposed(value);
    for (Shape shape = value->shape; shape.cols > 1; shape = value->shape) {
        const std::int64_t pairs = shape.cols / 2;
        const View half =
            View::allocate(call.device, value->type, Shape::matrix(shape.rows, shape.cols - pairs));
        assign(sliced(half, {-1, 0, pairs}),
               *(Term(sliced(value, {-1, 0, pairs, 2})) * sliced(value, {-1, 1, pairs, 2})), true);
        assign(sliced(half, {-1, pairs, shape.cols % 2}),
               *sliced(value, {-1, 2 * pairs, shape.cols % 2}), true);
        value = make_leaf(half);
    }
    return reshaped(make_leaf(call.evaluated(*value)), result);
}

Expr complex_total(const Call& call, Op op, Type type, Expr value) {
    if (op == Op::multiply) return complex_product(call, cast(std::move(value), type));
    if (call.axis == Axis::none && value->type == type && is_contiguous_leaf(*value))
        return sum_both_parts(call, value);
    return by_parts(value,
                    [&](Expr part) { return total(call, op, part_of(type), std::move(part)); });
}

/// The sum, divided by `count`, with no overflow on the way.
Expr sum_over(const Call& call, Type type, Expr value, const Expr& count) {
    require_inexact(call, type);
    const std::int64_t size = reduced_length(call, value->shape);
    if (size == 0) return for_all(call, value->shape, type, constant(part_of(type), no_number));
    if (!LongSum::is_needed(part_of(value->type), size)) {
        const auto mean_of = [&](Expr part) -> Expr {
            const Type wide = is_integer(part->type) ? Type::i64 : Type::f64;
            return LongSum{total(call, Op::add, wide, std::move(part)), {}}.over(count);
        };
        return settled(call, for_parts(value, mean_of), type);
    }
    if (!is_long(value->type)) value = cast(std::move(value), Type::i64);
    const auto mean_of = [&](const Accumulators& part) {
        return LongSum::at(part, part_of(value->type)).over(count);
    };
    return settled(call, from_parts(reduce_parts(call, Reduction::long_sum, value), mean_of), type);
}

Expr without_nans(const Term& value) {
    return is_integer(value->type) ? value : where(equals(value, value), value, 0);
}

} // namespace

void require_inexact(const Call& call, Type type) {
    if (is_integer(type)) call.refuse("the result needs a floating type, not ", name_of(type));
}

Expr total(const Call& call, Op op, Type type, Expr value) {
    require_combiner(call, op, part_of(type));
    if (has_empty_lines(call, value->shape))
        return for_all(call, value->shape, type,
                       make_constant(part_of(type), identity_bits(op, part_of(type))));
    if (is_half(type)) return cast(total(call, op, Type::f32, cast(std::move(value), type)), type);
    if (is_complex(type)) return complex_total(call, op, type, std::move(value));
    return accumulate(call, reduction_input(op, type, std::move(value))).field(type);
}

Expr dot(const Call& call, Type type, Expr a, Expr b) {
    call.require_same_shape(*a, *b);
    return total(call, Op::add, type, apply(Op::multiply, type, std::move(a), std::move(b)));
}

Expr mean(const Call& call, Type type, Expr value) {
    const Expr count = integer(reduced_length(call, value->shape));
    return sum_over(call, type, std::move(value), count);
}

Expr nan_sum(const Call& call, Type type, const Expr& value) {
    return total(call, Op::add, type, without_nans(value));
}

Expr nan_mean(const Call& call, Type type, const Expr& value) {
    if (is_integer(value->type)) return mean(call, type, value);
    require_inexact(call, type);
    return sum_over(call, type, without_nans(value),
                    total(call, Op::add, Type::i64, equals(value, value)));
}

Expr log_sum_exp(const Call& call, Type type, Expr value) {
    require_inexact(call, type);
    for (const Type each : {type, value->type}) call.require_ordered(each);
    if (has_empty_lines(call, value->shape))
        return for_all(call, value->shape, type,
                       constant(type, -std::numeric_limits<double>::infinity()));
    const bool is_wide = type == Type::f64 || value->type == Type::f64;
    const Term x = cast(std::move(value), is_wide ? Type::f64 : Type::f32);
    const Accumulators best = arg_bound(call, x, true);
    const Term largest = -Term(best.field(x->type, offsetof(reductions::ArgMin<double>, value)));
    // An infinity would be taken from itself.
    const Term shift = where(largest.with(Op::isfinite), largest, 0);
    // The largest adds exactly 1, which would swamp a small rest.
    const Type index_type = index_type_for(x->shape.size);
    const Term index = call.axis == Axis::none
                           ? reshaped(make_position(index_type, x->shape.size), x->shape)
                           : coordinates(index_type, x->shape, axis_along(call.axis));
    const Term is_other = index.with(Op::not_equal, best.field(Type::i64));
    const Term rest =
        total(call, Op::add, Type::f64, where(is_other, (x - shift).with(Op::exp), 0));
    return settled(call, rest.with(Op::log1p) + largest, type);
}

Expr norm(const Call& call, Type type, Expr value) {
    require_inexact(call, type);
    if (has_empty_lines(call, value->shape)) return for_all(call, value->shape, type, integer(0));
    if (part_of(value->type) == Type::f64) {
        const auto squares_of = [](const Accumulators& part) { return Squares::at(part); };
        return settled(
            call, summed(reduce_parts(call, Reduction::squares, value), squares_of).root(), type);
    }
    // A double has the range for the squares of any other type.
    const Type in_double = double_of(value->type);
    const Term wide = cast(std::move(value), in_double);
    const Term squares =
        total(call, Op::add, Type::f64, is_complex(wide->type) ? wide.with(Op::abs2) : wide * wide);
    return settled(call, squares.with(Op::sqrt), type);
}

Bounds bounds(const Call& call, Expr value, bool skips_nans) {
    const Type type = value->type;
    require_extremes(call, type, value->shape);
    const Reduction reduction =
        skips_nans && !is_integer(type) ? Reduction::number_extremes : Reduction::extremes;
    return bounds_at(
        accumulate(call, {widened(std::move(value)), {reduction, compute_type_of(widened(type))}}),
        type, 0);
}

Expr index_of_bound(const Call& call, Expr value, bool max) {
    return arg_bound(call, std::move(value), max).field(Type::i64);
}

Expr any(const Call& call, Expr value) {
    if (has_empty_lines(call, value->shape))
        return for_all(call, value->shape, Type::boolean, integer(0));
    return bounds(call, as_mask(std::move(value))).max;
}

Expr all(const Call& call, Expr value) {
    if (has_empty_lines(call, value->shape))
        return for_all(call, value->shape, Type::boolean, integer(1));
    return bounds(call, as_mask(std::move(value))).min;
}

Expr equal(const Call& call, Type type, Expr a, Expr b) {
    if (a->shape != b->shape) return make_constant(Type::boolean, 0);
    return all(call, apply(Op::equal, type, std::move(a), std::move(b)));
}

} // namespace gpuvec
