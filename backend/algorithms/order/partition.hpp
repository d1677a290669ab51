// Parting a vector round one of its elements.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// Those that a sort would put before its element `k`, those equal to that, and then the rest, each
/// in their old order.
View partitioned(const Call& call, const Expr& value, std::uint64_t k);

/// What an NthJob finds in a matrix that it takes, with a column for each of the `rows`.
View nth_of_rows(const Call& call, Expr rows, std::span<const std::int64_t> indices);

} // namespace gpuvec
