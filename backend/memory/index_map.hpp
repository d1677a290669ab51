// Slices, blocks, lines, transposes and broadcasts, which are all one thing: an affine map from the
// coordinates of a result to those of its source.
#pragma once

#include "memory/view.hpp"

namespace gpuvec {

/// Some positions along an axis, which counts from the end.
struct Slice {
    int axis;
    std::int64_t first, count, step = 1;
};

/// The element at (i, j, ...) is the source's at origin + i * step(-rank) + j * step(1 - rank) +
/// ...
struct IndexMap {
    Shape shape;
    PerAxis origin;
    std::array<PerAxis, max_rank> steps; ///< the last axis first

    /// Every element is the source's first.
    explicit IndexMap(Shape result) : shape(std::move(result)) {}

    void swap_last_axes() {
        std::swap(shape.rows, shape.cols);
        std::swap(step(-2), step(-1));
    }

    const PerAxis& step(int axis) const { return steps[-1 - axis]; }
    PerAxis& step(int axis) { return steps[-1 - axis]; }

    static IndexMap identity(const Shape& source);
    /// Repeats the axes of size 1, which are all that differ from `target`.
    static IndexMap broadcast(const Shape& source, const Shape& target);

    // These check their arguments against the shape of the source.

    /// `axis` counts from the first.
    static IndexMap slice(const Shape& source, std::int32_t axis, std::uint64_t first,
                          std::uint64_t count, std::int64_t stride);
    static IndexMap slice(const Shape& source, const Slice& part) {
        return slice(source, source.rank + part.axis,
                     static_cast<std::uint64_t>(part.count == 0 ? 0 : part.first),
                     static_cast<std::uint64_t>(part.count), part.step);
    }
    static IndexMap block(const Shape& source, std::uint64_t row, std::uint64_t col,
                          std::uint64_t rows, std::uint64_t cols);
    /// `which` is GPUVEC_ROW, GPUVEC_COLUMN or GPUVEC_DIAGONAL.
    static IndexMap line(const Shape& source, std::int32_t which, std::uint64_t index);
    static IndexMap transpose(const Shape& source);

    /// Where the result's elements are, if the source's have that layout.
    Layout applied_to(const Layout& source) const;
};

inline View mapped(const View& source, const IndexMap& map) {
    return source.with(map.applied_to(source));
}

inline View sliced(const View& source, const Slice& slice) {
    return mapped(source, IndexMap::slice(source.shape, slice));
}

inline View transposed(const View& source) {
    return mapped(source, IndexMap::transpose(source.shape));
}

} // namespace gpuvec
