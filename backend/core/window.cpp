#include "core/window.hpp"

#include "core/error.hpp"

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

Window Window::slice(Shape source, std::int32_t axis, std::uint64_t first, std::uint64_t count,
                     std::int64_t stride) {
    if (axis < 0 || axis >= source.rank)
        fail(GPUVEC_INVALID_ARGUMENT, "slice: there is no axis ", axis, ": the rank is ",
             source.rank);
    const bool takes_rows = source.rank == 2 && axis == 0;
    require_slice_within(takes_rows ? source.rows : source.cols, first, count, stride);
    const auto start = static_cast<std::int64_t>(first);
    const auto size = static_cast<std::int64_t>(count);
    const std::int64_t step = size <= 1 ? 1 : stride;
    if (takes_rows) return {Shape::matrix(size, source.cols), {start, 0}, {step, 0}, {0, 1}};
    return {source.rank == 2 ? Shape::matrix(source.rows, size) : Shape::vector(size),
            {0, start},
            {1, 0},
            {0, step}};
}

Window Window::block(Shape source, std::uint64_t row, std::uint64_t col, std::uint64_t rows,
                     std::uint64_t cols) {
    require_matrix("block", source);
    const auto fits = [](std::uint64_t first, std::uint64_t count, std::uint64_t extent) {
        return first <= extent && count <= extent - first;
    };
    if (!fits(row, rows, source.rows) || !fits(col, cols, source.cols))
        fail(GPUVEC_OUT_OF_RANGE, "block: ", count_text(rows), " x ", count_text(cols),
             " elements from (", count_text(row), ", ", count_text(col),
             ") run past the end: the shape is ", source);
    return {Shape::matrix(static_cast<std::int64_t>(rows), static_cast<std::int64_t>(cols)),
            {static_cast<std::int64_t>(row), static_cast<std::int64_t>(col)},
            {1, 0},
            {0, 1}};
}

Window Window::line(Shape source, std::int32_t which, std::uint64_t index) {
    if (which < GPUVEC_ROW || which > GPUVEC_DIAGONAL)
        fail(GPUVEC_INVALID_ARGUMENT, which, " is not a kind of line");
    const bool is_row = which == GPUVEC_ROW;
    const char* name = is_row ? "row" : which == GPUVEC_COLUMN ? "column" : "diagonal";
    require_matrix(name, source);
    const std::int64_t lines = is_row ? source.rows : which == GPUVEC_COLUMN ? source.cols : 1;
    if (index >= static_cast<std::uint64_t>(lines))
        fail(GPUVEC_OUT_OF_RANGE, name, " ", count_text(index), " is out of range: the shape is ",
             source);
    const auto place = static_cast<std::int64_t>(index);
    if (is_row) return {Shape::vector(source.cols), {place, 0}, {}, {0, 1}};
    if (which == GPUVEC_COLUMN) return {Shape::vector(source.rows), {0, place}, {}, {1, 0}};
    return {Shape::vector(std::min(source.rows, source.cols)), {}, {}, {1, 1}};
}

Window Window::transpose(Shape source) {
    require_matrix("gpu::transpose", source);
    return {Shape::matrix(source.cols, source.rows), {}, {0, 1}, {1, 0}};
}

View windowed(const View& source, const Window& window) {
    const Shape& shape = window.shape;
    if (shape.size == 0) return {source.buffer, source.type, shape, 0, 1, shape.cols};
    const auto distance = [&source](Cell cell) {
        return cell.row * source.pitch + cell.col * source.stride;
    };
    const std::int64_t stride = shape.cols == 1 ? 1 : distance(window.across);
    return {source.buffer, source.type,
            shape,         source.offset + distance(window.origin),
            stride,        shape.rows == 1 ? shape.cols * stride : distance(window.down)};
}

} // namespace gpuvec
