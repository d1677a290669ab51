// Slices, blocks, lines, transposes and broadcasts, which are all one thing: a choice of elements
// that is linear in the row and the column.
#pragma once

#include "core/view.hpp"

namespace gpuvec {

struct Cell {
    std::int64_t row = 0;
    std::int64_t col = 0;
};

/// Element (i, j) is the source's element at origin + i * down + j * across.
struct Window {
    Shape shape;
    Cell origin;
    Cell down;
    Cell across;

    // Each checks its arguments against the shape of the source.
    static Window slice(Shape source, std::int32_t axis, std::uint64_t first, std::uint64_t count,
                        std::int64_t stride);
    static Window block(Shape source, std::uint64_t row, std::uint64_t col, std::uint64_t rows,
                        std::uint64_t cols);
    /// `which` is GPUVEC_ROW, GPUVEC_COLUMN or GPUVEC_DIAGONAL.
    static Window line(Shape source, std::int32_t which, std::uint64_t index);
    static Window transpose(Shape source);
};

View windowed(const View& source, const Window& window);

inline View transposed(const View& source) {
    return windowed(source, Window::transpose(source.shape));
}

} // namespace gpuvec
