// Where the elements of an array of any rank are: extents, strides and an offset, in elements.
#pragma once

#include "memory/shape.hpp"

#include <algorithm>

namespace gpuvec {

/// The same elements in the same order, on as few axes as possible. The last axis comes first.
struct MergedAxes {
    int rank = 0;
    std::array<std::int64_t, max_rank> extents, strides;

    /// What a step along `axis` adds to carrying on along the one inside it.
    std::int64_t jump(int axis) const {
        return strides[axis] - extents[axis - 1] * strides[axis - 1];
    }
};

struct Layout {
    Shape shape;
    std::int64_t offset = 0; ///< of element 0
    PerAxis strides{0, 1};

    static Layout dense(const Shape& shape) { return {shape, 0, shape.dense_strides()}; }

    MergedAxes merged() const;

    /// Whether the elements, row after row, are all one `spacing` apart.
    bool is_even() const { return shape.rank < 2 || merged().rank < 2; }
    std::int64_t spacing() const { return shape.rank < 2 ? strides.cols : merged().strides[0]; }
    bool is_contiguous() const { return shape.size <= 1 || (is_even() && spacing() == 1); }

    /// The lowest and highest offsets of a layout that is not empty.
    std::int64_t lowest() const { return offset - reach(-1); }
    std::int64_t highest() const { return offset + reach(1); }
    /// All the elements between those two, as a vector.
    Layout span() const { return {Shape::vector(highest() - lowest() + 1), lowest()}; }
    /// False if two elements may have one offset.
    bool is_injective() const;
    /// Whether each element has the same offset in both.
    bool matches(const Layout& other) const;

    // These two are unchecked, and need an even layout.
    Layout part(std::int64_t first, std::int64_t count, std::int64_t step = 1) const;
    Layout reshaped(const Shape& other) const;

private:
    /// How far the elements lie from element 0, in the direction of `sign`.
    std::int64_t reach(int sign) const {
        const auto along = [&](int axis) {
            return (shape[axis] - 1) * std::max<std::int64_t>(sign * strides[axis], 0);
        };
        std::int64_t sum = along(-1) + along(-2);
        for (int axis = -3; axis >= -shape.rank; --axis) sum += along(axis);
        return sum;
    }
};

} // namespace gpuvec
