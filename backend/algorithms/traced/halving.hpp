// Reductions and scans with a user's operator, from element-wise passes. They define the order in
// which every device combines, which depends on nothing but an element's position in its line:
//
// - The total of a block is that of its first 2^k elements, for the largest such number that leaves
//   some, combined with that of the rest.
// - What comes before position i is the start, combined in turn with the total of one aligned block
//   for each bit of i, the highest first. An inclusive scan combines that with element i.
#pragma once

#include "algorithms/traced/work.hpp"

namespace gpuvec {

/// The outputs have the shape of the operand, but for a reduction one position along the axis.
void reduce_by_halving(const Call& call, const TracedWork& work, const Columns& outs);
void scan_by_halving(const Call& call, const TracedWork& work, const Columns& outs);

} // namespace gpuvec
