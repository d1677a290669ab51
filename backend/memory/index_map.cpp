#include "memory/index_map.hpp"

#include "base/error.hpp"

namespace gpuvec {
namespace {

void require_matrix(std::string_view caller, const Shape& source) {
    if (source.rank != 2)
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": it needs a matrix, and the rank is ", source.rank);
}

void require_slice_within(std::int64_t extent, std::uint64_t first, std::uint64_t count,
                          std::int64_t stride) {
    if (stride == 0)
        fail(GPUVEC_INVALID_ARGUMENT, "slice: the stride is 0; use gpu::full to repeat a value");
    if (count <= 1 || stride == 1) return require_within(extent, first, count);
    const auto size = static_cast<std::uint64_t>(extent);
    const auto step = static_cast<std::uint64_t>(stride);
    if (first >= size || count - 1 > (stride > 0 ? (size - 1 - first) / step : first / (0 - step)))
        fail(GPUVEC_OUT_OF_RANGE, "slice: ", count_text(count), " elements from ",
             count_text(first), " with stride ", stride, " run past the ",
             stride > 0 ? "end" : "start", ": the size is ", size);
}

} // namespace

IndexMap IndexMap::identity(const Shape& source) {
    IndexMap map(source);
    map.shape.along = Axis::none;
    for (int axis = -1; axis >= -source.rank; --axis) map.step(axis).set(axis, 1);
    return map;
}

IndexMap IndexMap::broadcast(const Shape& source, const Shape& target) {
    IndexMap map = identity(target);
    for (int axis = -1; axis >= -source.rank; --axis)
        if (source[axis] == 1) map.step(axis) = {};
    return map;
}

IndexMap IndexMap::slice(const Shape& source, std::int32_t axis, std::uint64_t first,
                         std::uint64_t count, std::int64_t stride) {
    if (axis < 0 || axis >= source.rank)
        fail(GPUVEC_INVALID_ARGUMENT, "slice: there is no axis ", axis, ": the rank is ",
             source.rank);
    axis -= source.rank;
    require_slice_within(source[axis], first, count, stride);
    IndexMap map = identity(source.with_extent(axis, static_cast<std::int64_t>(count)));
    map.origin.set(axis, static_cast<std::int64_t>(first));
    if (count > 1) map.step(axis).set(axis, stride);
    return map;
}

IndexMap IndexMap::block(const Shape& source, std::uint64_t row, std::uint64_t col,
                         std::uint64_t rows, std::uint64_t cols) {
    require_matrix("block", source);
    const auto fits = [](std::uint64_t first, std::uint64_t count, std::uint64_t extent) {
        return first <= extent && count <= extent - first;
    };
    if (!fits(row, rows, source.rows) || !fits(col, cols, source.cols))
        fail(GPUVEC_OUT_OF_RANGE, "block: ", count_text(rows), " x ", count_text(cols),
             " elements from (", count_text(row), ", ", count_text(col),
             ") run past the end: the shape is ", source);
    IndexMap map = identity(source.with_extent(-2, static_cast<std::int64_t>(rows))
                                .with_extent(-1, static_cast<std::int64_t>(cols)));
    map.origin = {static_cast<std::int64_t>(row), static_cast<std::int64_t>(col)};
    return map;
}

IndexMap IndexMap::line(const Shape& source, std::int32_t which, std::uint64_t index) {
    if (which < GPUVEC_ROW || which > GPUVEC_DIAGONAL)
        fail(GPUVEC_INVALID_ARGUMENT, which, " is not a kind of line");
    const bool is_row = which == GPUVEC_ROW;
    const bool is_column = which == GPUVEC_COLUMN;
    const char* name = is_row ? "row" : is_column ? "column" : "diagonal";
    require_matrix(name, source);
    const std::int64_t lines = is_row ? source.rows : is_column ? source.cols : 1;
    if (index >= static_cast<std::uint64_t>(lines))
        fail(GPUVEC_OUT_OF_RANGE, name, " ", count_text(index), " is out of range: the shape is ",
             source);
    IndexMap map(Shape::vector(is_row      ? source.cols
                               : is_column ? source.rows
                                           : std::min(source.rows, source.cols)));
    map.origin.set(is_row ? -2 : -1, static_cast<std::int64_t>(index));
    map.step(-1) = {is_row ? 0 : 1, is_column ? 0 : 1};
    return map;
}

IndexMap IndexMap::transpose(const Shape& source) {
    require_matrix("gpu::transpose", source);
    IndexMap map = identity(source);
    map.swap_last_axes();
    return map;
}

Layout IndexMap::applied_to(const Layout& source) const {
    if (shape.size == 0) return Layout::dense(shape);
    Layout result{shape, source.offset + origin.dot(source.strides)};
    std::int64_t inner = 1; // an axis of size 1 gets the stride that it would have without gaps
    for (int axis = -1; axis >= -shape.rank; --axis) {
        result.strides.set(axis, shape[axis] == 1 ? inner : step(axis).dot(source.strides));
        inner = shape[axis] * result.strides[axis];
    }
    return result;
}

} // namespace gpuvec
