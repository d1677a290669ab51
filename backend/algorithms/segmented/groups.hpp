// Grouping by keys in any order, and combining a column group by group.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// The distinct keys, the indices, the offsets and the labels, as gpuvec_group_by has them. Waits.
std::array<View, 4> group_by(const Call& call, const Expr& keys);
/// By several keys: the distinct ones of each, the indices and the offsets. Waits.
std::vector<View> group_by_keys(const Call& call, std::span<const Expr> keys);

struct Grouping {
    Expr indices, offsets, labels;
};

View group_reduce(const Call& call, Op op, Type type, Expr value, const Grouping& grouping);
View group_mean(const Call& call, Type type, const Expr& value, const Grouping& grouping);

} // namespace gpuvec
