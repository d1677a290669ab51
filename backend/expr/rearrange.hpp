// Expressions in another arrangement. They stay lazy, so that they fuse with whatever reads them.
#pragma once

#include "expr/leaf.hpp"
#include "memory/index_map.hpp"

namespace gpuvec {

/// The same elements in the same order. `shape` has as many.
Expr reshaped(Expr value, const Shape& shape);
inline Expr flattened(Expr value) {
    const Shape shape = Shape::vector(value->shape.size);
    return value->shape.rank > 1 ? reshaped(std::move(value), shape) : value;
}

/// Moves each element's place in the source by `step`, as often as a value on the device says. That
/// has rank 0 or the shape of the result.
struct Displacement {
    Expr times;
    PerAxis step;
};

/// Every place must end within the source. It copies the expression's graph: see
/// exec/materialise.hpp for the graphs that users can grow.
Expr mapped(const Expr& value, const IndexMap& map,
            std::span<const Displacement> displacements = {});

/// Of each element, none of which is negative. The type holds them and their number.
Expr offsets_in(const Layout& layout, Type type);

inline Expr sliced(const Expr& value, const Slice& slice) {
    return mapped(value, IndexMap::slice(value->shape, slice));
}

inline Expr transposed(const Expr& value) {
    return mapped(value, IndexMap::transpose(value->shape));
}

/// The shape of a value beside one of `other`. Throws unless their ranks match, or it is a vector
/// that knows which way it lies beside a matrix.
Shape beside(std::string_view caller, const Shape& value, const Shape& other);

/// `value` repeated along its axes of size 1, which are all that differ from `target`.
Expr broadcast(Expr value, const Shape& target);

} // namespace gpuvec
