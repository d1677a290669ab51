// Sorting, and what is made of it.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// Whether a sort may put `a` before `b`.
Expr in_order(const Term& a, const Term& b, Direction direction);

/// Without those that repeat an earlier one. Throws if they differ in size or share only some
/// elements.
std::vector<View> distinct_columns(const Call& call, std::span<const View> columns);

/// The first `key_count` columns hold the keys, of which the first leads.
void sort_in_place(const Call& call, std::span<const View> given, Direction direction,
                   std::size_t key_count = 1);
/// Sorts `keys` upward, and returns where each came from, in the narrowest index type.
View sort_with_indices(const Call& call, const View& keys);
View sorted(const Call& call, const Expr& value, Direction direction);

struct Ranking {
    View values;
    View indices; ///< int64
};
Ranking ranking(const Call& call, const Expr& value, Direction direction);
/// By several keys: each of them in order, and then the indices.
std::vector<View> ranking_by(const Call& call, std::span<const Expr> keys, Direction direction);
/// Its first `count` elements. May wait.
Ranking top(const Call& call, Expr value, std::uint64_t count, Direction direction);

Expr is_sorted(const Call& call, Expr value, Direction direction);

} // namespace gpuvec
