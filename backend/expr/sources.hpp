// Values that are computed from their positions and occupy no memory.
#pragma once

#include "expr/node.hpp"

namespace gpuvec {

Expr full(Type type, const Shape& shape, Expr value);
Expr iota(Type type, std::int64_t size, Expr start, Expr step);
Expr linspace(Type type, const Node& first, const Node& last, std::int64_t size);

/// Each element's index along `axis`.
Expr coordinates(Type type, const Shape& shape, int axis);
/// The number of the line that each element of a matrix is in.
inline Expr line_index(Type type, const Shape& matrix, Axis lines) {
    return coordinates(type, matrix, lines == Axis::per_row ? -2 : -1);
}

} // namespace gpuvec
