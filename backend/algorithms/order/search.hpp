// Searching and combining vectors that are sorted. Unsorted ones are an error, which is raised
// later by calls that do not wait.
#pragma once

#include "algorithms/operands.hpp"

#include <gpu/c/algorithms.h>

namespace gpuvec {

/// Where each of `keys`, of any rank, goes. Integers are compared by value, others in `type`.
/// A table that is not sorted is blamed on `fault_source`.
View search(const Call& call, Type type, Expr sorted, Expr keys, Direction direction,
            bool after_equals, FaultSource fault_source);
/// After its equal, in a leaf of the keys' type that has no two alike.
View search_rising(const Call& call, const Expr& points, Expr keys, FaultSource fault_source);

/// In a table that is sure to ascend, and holds the keys' values.
View search_sorted(const Call& call, Expr sorted, Expr keys, bool after_equals);
/// Where each number from 0 to `count` begins among ascending integers, in the narrowest index
/// type.
View offsets_of_keys(const Call& call, Expr sorted, std::int64_t count);

/// The index of the first element that is not zero, or else the size: an int64 of rank 0.
Expr first_true(const Call& call, const Expr& mask);

enum class Merging : std::uint8_t {
    merge = GPUVEC_MERGE,
    either = GPUVEC_SET_UNION,
    both = GPUVEC_SET_INTERSECTION,
    first_only = GPUVEC_SET_DIFFERENCE,
    one_only = GPUVEC_SET_SYMMETRIC_DIFFERENCE,
};

View merge(const Call& call, Merging how, Type type, Expr a, Expr b, Direction direction);

} // namespace gpuvec
