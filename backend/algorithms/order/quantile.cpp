#include "algorithms/order/quantile.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/order/sort_lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/transfer.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// A short list is a formula, since an upload waits and cannot be recorded.
Expr on_device(const Call& call, std::span<const double> shares) {
    constexpr std::int64_t max_in_formula = 16;
    const std::int64_t count = std::ssize(shares);
    if (count > max_in_formula) {
        const View stored = call.allocate(Type::f64, count);
        upload(stored, shares.data());
        return make_leaf(stored);
    }
    const Term position = make_position(Type::i32, count);
    Term list = full(Type::f64, Shape::vector(count), constant(Type::f64, shares[0]));
    for (std::int64_t index = 1; index < count; ++index)
        list = where(position < index, list, shares[index]);
    return list;
}

/// From `a` at 0 to `b` at 1, exact at both ends and in the middle, and with no overflow.
Term interpolated(const Term& a, const Term& b, const Term& t) {
    const Term gap = b - a;
    const Term near = where(t < 0.5, a + gap * t, where(t > 0.5, b - gap * (1 - t), (a + b) / 2));
    return where(t > 0, where(near.with(Op::isfinite), near, a * (1 - t) + b * t), a);
}

/// Each line is a column of the result.
Expr sorted_columns(const Call& call, const Expr& value) {
    if (call.axis == Axis::none)
        return sorted_columns(call.along(Axis::per_row),
                              reshaped(value, Shape::matrix(1, value->shape.size)));
    const Expr lines = make_leaf(sorted_lines_in_any_layout(call, value, Direction::ascending));
    return call.axis == Axis::per_row ? transposed(lines) : lines;
}

} // namespace

View quantiles(const Call& call, Type type, const Expr& value, std::span<const double> shares) {
    require_inexact(call, type);
    for (const Type each : {type, value->type}) call.require_ordered(each);
    for (const double share : shares)
        if (std::isnan(share) || share < 0 || share > 1)
            call.refuse("q must be from 0 to 1, such as 0.95 for the 95th percentile");
    const std::int64_t length = reduced_length(call, value->shape);
    const Shape shape = Shape::checked_matrix(text("gpu::", call.name), shares.size(),
                                              result_shape(call, value->shape).size);
    if (length == 0 || shape.size == 0)
        return call.evaluated(
            *full(type, shape, constant(type, std::numeric_limits<double>::quiet_NaN())));

    const Term index = Term(on_device(call, shares)) * (length - 1);
    const Term below = index.with(Op::floor);
    const Expr ordered = sorted_columns(call, value);
    const auto rows_at = [&](const Term& rows) {
        return Term(
            cast(take(call, ordered, cast(rows, Type::i64), -2, {Boundary::clamp, {}}), Type::f64));
    };
    const Term between = interpolated(rows_at(below), rows_at(below + 1),
                                      reshaped(index - below, Shape::matrix(shape.rows, 1)));
    // NaNs are sorted last.
    const Term last = mapped(ordered, IndexMap::slice(ordered->shape, 0, length - 1, 1, 1));
    return evaluate(*where(equals(last, last), between, last), type, call.device);
}

Expr median(const Call& call, Type type, const Expr& value) {
    return make_leaf(
        quantiles(call, type, value, std::array{0.5}).reshaped(result_shape(call, value->shape)));
}

} // namespace gpuvec
