#include "algorithms/lines.hpp"

#include "exec/copy.hpp"
#include "exec/materialise.hpp"

namespace gpuvec {

// The last axis stays last, so that neighbours in memory stay neighbours.
AsLines::AsLines(const Call& call, const Shape& shape, AxisSet axes)
    : call_(call.along(axes.has(-1) ? Axis::per_row : Axis::per_column)), shape_(shape),
      axes_(axes) {
    std::int64_t rows = 1, cols = 1;
    for (int axis = -shape.rank; axis < 0; ++axis)
        (axes.has(axis) == axes.has(-1) ? cols : rows) *= shape[axis];
    matrix_ = Shape::matrix(rows, cols);
}

IndexMap AsLines::order_of(const Shape& shape) const {
    MapBuilder map(call_.name, shape);
    for (const bool is_with_last : {false, true})
        for (int axis = -shape.rank; axis < 0; ++axis)
            if ((axes_.has(axis) == axes_.has(-1)) == is_with_last) map.keep(axis);
    return map.finish();
}

Expr AsLines::matrix(const Expr& value) const {
    const IndexMap order = order_of(shape_);
    const bool is_in_order = order.applied_to(Layout::dense(shape_)).is_contiguous();
    return reshaped(is_in_order ? value : mapped_within_limits(value, order, &call_.device),
                    matrix_);
}

std::optional<View> AsLines::matrix(const View& view) const {
    View ordered = mapped(view, order_of(shape_));
    if (ordered.shape == matrix_) return ordered;
    if (ordered.is_even()) return ordered.reshaped(matrix_);
    return {};
}

Shape AsLines::reduced_shape(bool keeps_axes, std::optional<std::uint64_t> first) const {
    MapBuilder map(call_.name, shape_);
    if (first) map.add(*first);
    for (int axis = -shape_.rank; axis < 0; ++axis) {
        if (!axes_.has(axis)) map.keep(axis);
        else if (keeps_axes) map.add(1);
    }
    return map.finish().shape;
}

View AsLines::restored(const View& matrix) const {
    int axis = -1;
    while (!axes_.has(axis)) --axis;
    const Shape shape = shape_.with_checked_extent(text("gpu::", call_.name), axis,
                                                   matrix.shape.line_length(call_.axis));
    const IndexMap order = order_of(shape);
    if (order.applied_to(Layout::dense(shape)).is_contiguous()) return matrix.reshaped(shape);
    // The line's axis is first, and goes back to its place.
    const std::array<std::int32_t, 2> from_and_to{0, axis};
    View result = View::allocate(call_.device, matrix.type, shape);
    copy(mapped(matrix.reshaped(order.shape), arranged(order.shape, GPUVEC_MOVEAXIS, from_and_to)),
         result);
    return result;
}

} // namespace gpuvec
