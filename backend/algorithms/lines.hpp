// Algorithms know only the rows and the columns of a matrix. An array of any rank becomes one,
// lazily, whose lines are those along some of its axes.
#pragma once

#include "algorithms/operands.hpp"
#include "expr/rearrange.hpp"
#include "memory/axes.hpp"

#include <optional>

namespace gpuvec {

/// Of a shape that is not empty. The axis counts from the end.
inline Lines lines_along(const Shape& shape, int axis) {
    const std::int64_t inner = shape.dense_strides()[axis];
    // NOLINTNEXTLINE(*.DivideZero): the shape is not empty
    return {shape.size / shape[axis] / inner, shape[axis], inner};
}

class AsLines {
public:
    AsLines(const Call& call, const Shape& shape, AxisSet axes);

    /// With the axis that the lines have in the matrix.
    const Call& call() const { return call_; }
    Expr matrix(const Expr& value) const;
    /// The same as a view, if there is one.
    std::optional<View> matrix(const View& view) const;

    /// The other axes, with those of the lines if it `keeps_axes`, and after any new `first` one.
    Shape reduced_shape(bool keeps_axes, std::optional<std::uint64_t> first = {}) const;
    /// From a contiguous result for each line to that shape.
    View reduced(const View& results, bool keeps_axes) const {
        return results.reshaped(reduced_shape(keeps_axes));
    }
    /// From a contiguous matrix of as many lines, which lie along one axis, to an array of its own.
    View restored(const View& matrix) const;

private:
    /// The axes of the lines go to the end, or to the start if they are columns.
    IndexMap order_of(const Shape& shape) const;

    Call call_;
    Shape shape_, matrix_;
    AxisSet axes_;
};

/// `reduce(call, matrix)` along those axes, which stay with size 1.
template <class Reduce>
Term reduced_along(const Call& call, std::span<const std::int32_t> axes, const Expr& value,
                   const Reduce& reduce) {
    const AsLines lines(call, value->shape, AxisSet(call.name, value->shape.rank, axes));
    return reshaped(reduce(lines.call(), lines.matrix(value)), lines.reduced_shape(true));
}

} // namespace gpuvec
