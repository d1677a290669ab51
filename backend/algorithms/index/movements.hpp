// Moving elements along axes, lazily. Axes count from the end.
#pragma once

#include "algorithms/index/boundary.hpp"

namespace gpuvec {

/// Along each axis, the element at i is the source's at i - distance.
Expr shift(const Call& call, const Expr& value, const PerAxis& distance, const Outside& outside);
Expr pad(const Call& call, const Expr& value, int axis, std::uint64_t before, std::uint64_t after,
         const Outside& outside);

Expr tile(const Call& call, const Expr& value, std::uint64_t times, int axis = -1);
Expr repeat(const Call& call, const Expr& value, std::uint64_t times, int axis = -1);
Expr diff(const Call& call, Type type, const Expr& value, int axis = -1);

/// Of parts that have one rank. Many are stored, since each element reads them all.
Expr concat_along(const Call& call, Type type, std::span<const Expr> parts, int axis);

} // namespace gpuvec
