// Reductions, scans and segments with a user's associative operator.
#pragma once

#include "algorithms/traced/work.hpp"

namespace gpuvec {

/// The operator and its operand, checked and in the types of its parameters. `init` may be none.
TracedWork combining(const Call& call, const Function& op, Fields value, Fields init);

/// The results have one position along the axis.
Columns reduce_with(const Call& call, TracedWork work, int axis);
/// Exclusive if it has a start.
Columns scan_with(const Call& call, TracedWork work, int axis);

// The rest take vectors.
Columns scan_by_key_with(const Call& call, TracedWork work, Expr keys);
/// The results, and then the first key of each run. Waits.
Columns reduce_by_key_with(const Call& call, TracedWork work, Expr keys);
Columns segment_reduce_with(const Call& call, const Function& op, const TracedWork& work,
                            Expr offsets);

} // namespace gpuvec
