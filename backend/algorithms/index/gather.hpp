// Reading by index, and the lazy rearrangements that are made of it.
#pragma once

#include "algorithms/index/boundary.hpp"
#include "memory/index_map.hpp"

namespace gpuvec {

/// `indices` as int32 or int64, brought within `size` if the rule wraps or clamps.
Expr bounded(const Call& call, Expr indices, std::int64_t size, Boundary rule);

Expr gather(const Call& call, Expr table, Expr indices, const Outside& outside = {});
Expr shift(const Call& call, Expr value, std::int64_t distance, const Outside& outside);
Expr shift(const Call& call, Expr matrix, const PerAxis& distance, const Outside& outside);
/// The row or column whose number is a value of rank 0.
Expr line_at(const Call& call, const Expr& matrix, Axis axis, Expr index);

Expr tile(const Call& call, Expr value, std::uint64_t times);
Expr repeat(const Call& call, Expr value, std::uint64_t times);
Expr diff(const Call& call, Type type, Expr value);

} // namespace gpuvec
