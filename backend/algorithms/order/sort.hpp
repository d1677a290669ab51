// Sorting, and what is made of it.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// Whether a sort may put `a` before `b`.
Expr in_order(const Term& a, const Term& b, Direction direction);

/// The first column holds the keys.
void sort_in_place(const Call& call, std::span<const View> columns, Direction direction);
View sorted(const Call& call, const Expr& value, Direction direction);

struct Ranking {
    View values;
    View indices; ///< int64
};
Ranking ranking(const Call& call, const Expr& value, Direction direction);
/// Its first `count` elements. May wait.
Ranking top(const Call& call, Expr value, std::uint64_t count, Direction direction);

Expr is_sorted(const Call& call, Expr value, Direction direction);

} // namespace gpuvec
