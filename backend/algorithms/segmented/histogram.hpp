// Counting into bins.
#pragma once

#include "algorithms/operands.hpp"

#include <optional>

namespace gpuvec {

// Each gives the sum in `type` of the weights in each bin. Without `weights` it counts.

View histogram(const Call& call, Type type, const Expr& value, const Expr& weights,
               std::uint64_t bins, const Node& low, const Node& high);
View histogram(const Call& call, Type type, const Expr& value, const Expr& weights,
               const Expr& edges);

/// Without `bins` it waits for the largest key.
View bincount(const Call& call, Type type, Expr keys, const Expr& weights,
              std::optional<std::uint64_t> bins);

} // namespace gpuvec
