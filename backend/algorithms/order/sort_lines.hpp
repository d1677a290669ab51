// Sorting each line of a matrix, along the call's axis.
#pragma once

#include "algorithms/order/sort.hpp"

namespace gpuvec {

void sort_lines_in_place(const Call& call, const View& matrix, Direction direction);
View sorted_lines(const Call& call, const Expr& matrix, Direction direction);
/// The same, for a caller that has no need of a contiguous result.
View sorted_lines_in_any_layout(const Call& call, const Expr& matrix, Direction direction);
/// int64 indices within each line.
View line_ranking(const Call& call, const Expr& matrix, Direction direction);
/// The first `count` of each sorted line, and their indices within it.
Ranking top_of_lines(const Call& call, const Expr& matrix, std::uint64_t count,
                     Direction direction);

} // namespace gpuvec
