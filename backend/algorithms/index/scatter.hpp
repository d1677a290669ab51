// Writing to chosen indices.
#pragma once

#include "algorithms/index/boundary.hpp"

namespace gpuvec {

/// `value` has rank 0 or 1. A bad index is blamed on `fault_source`. The caller holds one reference
/// for each entry of `expiring`, and will not evaluate those again.
void scatter(const Call& call, const View& target, Expr indices, Expr value, Boundary rule,
             bool adds, FaultSource fault_source = FaultSource::scatter,
             std::span<const Node* const> expiring = {});

/// Each value to its own target. Of equal indices any one wins, but the same in all.
void scatter_columns(const Call& call, std::span<const View> targets, Expr indices,
                     std::vector<Expr> values, Boundary rule);

/// Whole slices along `axis`, one for each index. `value` broadcasts to as many.
void scatter_along(const Call& call, const View& target, const Expr& indices, Expr value, int axis,
                   Boundary rule, bool adds);

/// A part of rank 0 is one element.
View concat(const Call& call, Type type, std::span<const Expr> parts);

} // namespace gpuvec
