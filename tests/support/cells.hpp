// Host arrays of any rank, defined element by element, as references.
#pragma once

#include "support/check.hpp"

#include <functional>
#include <numeric>

namespace test {

/// Extents, or the coordinates of an element.
using Place = std::vector<i64>;

inline i64 size_of_shape(const Place& shape) {
    return std::accumulate(shape.begin(), shape.end(), i64{1}, std::multiplies{});
}

/// Calls `visit(place)` for each element, row by row.
inline void for_each_place(const Place& shape, const std::function<void(const Place&)>& visit) {
    Place place(shape.size());
    for (i64 left = size_of_shape(shape); left > 0; --left) {
        visit(place);
        for (std::size_t axis = shape.size(); axis-- > 0; place[axis] = 0)
            if (++place[axis] < shape[axis]) break;
    }
}

struct Cells {
    Place shape;
    std::vector<i64> values;

    static Cells of(const Place& shape, const std::function<i64(const Place&)>& value_at) {
        Cells cells{shape, {}};
        for_each_place(shape, [&](const Place& place) { cells.values.push_back(value_at(place)); });
        return cells;
    }

    int rank() const { return static_cast<int>(shape.size()); }
    /// Axes of size 1 repeat.
    i64& at(const Place& place) { return values.at(index_of(place)); }
    i64 at(const Place& place) const { return values.at(index_of(place)); }

private:
    std::size_t index_of(const Place& place) const {
        i64 index = 0;
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            index = index * shape[axis] + (shape[axis] == 1 ? 0 : place[axis]);
        return static_cast<std::size_t>(index);
    }
};

/// The element of an axis that `index` means under a rule, or -1. It walks there, turning at the
/// ends.
inline i64 within_axis(i64 index, i64 size, int rule) {
    while (index < 0 || index >= size) {
        const bool is_early = index < 0;
        switch (rule) {
        case GPUVEC_BOUNDARY_WRAP: index += is_early ? size : -size; break;
        case GPUVEC_BOUNDARY_CLAMP: return is_early ? 0 : size - 1;
        case GPUVEC_BOUNDARY_REFLECT: index = is_early ? -index - 1 : 2 * size - 1 - index; break;
        case GPUVEC_BOUNDARY_MIRROR:
            index = size == 1 ? 0 : is_early ? -index : 2 * size - 2 - index;
            break;
        default: return -1;
        }
    }
    return index;
}

} // namespace test
