#include "algorithms/order/quantile.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/order/partition.hpp"
#include "algorithms/order/sort_lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/materialise.hpp"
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

Neighbours by_sorting(const Call& call, const Expr& matrix, const Term& below) {
    Expr ordered = make_leaf(sorted_lines_in_any_layout(call, matrix, Direction::ascending));
    if (call.axis == Axis::per_row) ordered = transposed(ordered);
    const auto rows_at = [&](const Term& rows) {
        return take(call, ordered, cast(rows, Type::i64), -2, {Boundary::clamp, {}});
    };
    return {rows_at(below), rows_at(below + 1), sliced(ordered, {-2, ordered->shape.rows - 1, 1})};
}

Neighbours by_selecting(const Call& call, const Expr& matrix, std::span<const double> shares) {
    Expr rows =
        widened(call.axis == Axis::per_row ? matrix : transposed(materialise_if_heavy(matrix)));
    const auto last = static_cast<double>(rows->shape.cols - 1);
    std::vector<std::int64_t> indices;
    indices.reserve(shares.size());
    for (const double share : shares) indices.push_back(static_cast<std::int64_t>(share * last));
    const std::int64_t count = std::ssize(indices);
    const Expr all = make_leaf(nth_of_rows(call, std::move(rows), indices));
    return {sliced(all, {-2, 0, count}), sliced(all, {-2, count, count}),
            sliced(all, {-2, 2 * count, 1})};
}

} // namespace

void require_quantiles(const Call& call, Type type, const Node& value,
                       std::span<const double> shares) {
    require_inexact(call, type);
    for (const Type each : {type, value.type}) call.require_ordered(each);
    for (const double share : shares)
        if (std::isnan(share) || share < 0 || share > 1)
            call.refuse("q must be from 0 to 1, such as 0.95 for the 95th percentile");
}

Expr quantile_between(const Neighbours& found, const Term& part) {
    const Term between =
        interpolated(cast(found.below, Type::f64), cast(found.above, Type::f64), part);
    // NaNs are sorted last. The addition makes every zero +0, as those that are selected are.
    return where(equals(found.last, found.last), between + 0.0, found.last);
}

View quantiles(const Call& call, Type type, const Expr& value, std::span<const double> shares) {
    require_quantiles(call, type, *value, shares);
    const std::int64_t length = reduced_length(call, value->shape);
    const Shape shape = Shape::checked_matrix(text("gpu::", call.name), shares.size(),
                                              result_shape(call, value->shape).size);
    if (length == 0 || shape.size == 0)
        return call.evaluated(*full(type, shape, constant(type, no_number)));

    const Term index = Term(on_device(call, shares)) * (length - 1);
    const Term below = index.with(Op::floor);
    const bool is_whole = call.axis == Axis::none;
    const Call lines = is_whole ? call.along(Axis::per_row) : call;
    const Expr matrix = is_whole ? reshaped(value, Shape::matrix(1, length)) : value;
    const Neighbours found = NthJob::takes(length, shape.rows) ? by_selecting(lines, matrix, shares)
                                                               : by_sorting(lines, matrix, below);
    const Term part = reshaped(index - below, Shape::matrix(shape.rows, 1));
    return evaluate(*quantile_between(found, part), type, call.device);
}

Expr median(const Call& call, Type type, const Expr& value) {
    return make_leaf(
        quantiles(call, type, value, std::array{0.5}).reshaped(result_shape(call, value->shape)));
}

} // namespace gpuvec
