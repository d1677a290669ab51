// Runs of equal elements, and segments between offsets.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// For each element of a leaf but the first, whether it begins a run. NaNs count as equal.
Expr changes(const Expr& leaf);
/// The same in memory, for every element of a value that is not empty.
Expr heads_of(const Call& call, Expr keys);

struct Runs {
    View firsts;
    View offsets; ///< where each begins and the last ends, in the narrowest index type
};

// These two wait.
View run_firsts(const Call& call, Expr value);
Runs runs(const Call& call, Expr value);

/// The first key of each run, and its values combined. Waits.
std::array<View, 2> reduce_by_key(const Call& call, Op op, Type type, Expr keys, Expr value);

View segment_reduce(const Call& call, Op op, Type type, Expr value, Expr offsets);

/// For each of `size` elements, the number of its segment, given where those end.
View segment_numbers(const Call& call, Type type, Expr ends, std::int64_t size);

/// The length of the longest segment between offsets that ascend. Waits.
std::int64_t longest_segment(const Call& call, const Expr& offsets);

/// The reverse of `runs`: each element as often as `times` says. Waits if that is a vector.
Expr repeat_each(const Call& call, Expr value, Expr times, int axis);

} // namespace gpuvec
