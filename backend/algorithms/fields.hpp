// Slicing, storing and allocating all the fields of a value together.
#pragma once

#include "algorithms/operands.hpp"
#include "memory/index_map.hpp"

namespace gpuvec {

/// One value of an algorithm that takes tuples. They have one shape, or rank 0.
using Fields = std::vector<Expr>;
using Columns = std::vector<View>;

inline Fields joined(Fields first, std::span<const Expr> second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Fields sliced(const Fields& value, const Slice& slice);
Columns sliced(const Columns& columns, const Slice& slice);

Columns allocate_like(const Call& call, const Fields& value, const Shape& shape);
/// In one pass, unless they are very many.
void store_fields(Columns to, const Fields& value);
Fields leaves_of(const Columns& columns);
Columns stored_fields(const Call& call, const Fields& value, const Shape& shape);

/// Each has the type of the one in its place.
Fields cast_like(Fields value, std::span<const Expr> types);

} // namespace gpuvec
