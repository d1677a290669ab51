// From accumulators to results: what the reductions and the statistics share.
#pragma once

#include "algorithms/reduce/reduce.hpp"
#include "expr/sources.hpp"

namespace gpuvec {

inline bool has_empty_lines(const Call& call, const Shape& shape) {
    return reduced_length(call, shape) == 0;
}

/// The result of every line is `answer`.
inline Expr for_all(const Call& call, const Shape& shape, Type type, Expr answer) {
    return full(type, result_shape(call, shape), std::move(answer));
}

inline Bounds bounds_at(const Accumulators& accumulators, Type type, std::size_t byte) {
    const Type stored = widened(type);
    return {cast(accumulators.field(stored, byte), type),
            cast(accumulators.field(stored, byte + size_of(compute_type_of(stored))), type)};
}

inline void require_extremes(const Call& call, Type type, const Shape& shape) {
    call.require_ordered(type);
    if (has_empty_lines(call, shape) && result_shape(call, shape).size > 0)
        call.refuse(call.axis == Axis::none ? "the operand is" : "the lines are",
                    " empty, so there is no answer");
}

/// Stored, or it would be computed again for every element that it is used with.
inline Expr settled(const Call& call, Expr value, Type type) {
    return make_leaf(settle(call, cast(std::move(value), type)));
}

inline bool is_long(Type type) { return size_of(part_of(type)) == 8; }

/// One value for each part of an operand, as a value of their own.
Expr from_parts(const auto& parts, const auto& value_of) {
    return parts.size() == 1 ? Expr(value_of(parts[0]))
                             : make_pair(value_of(parts[0]), value_of(parts[1]));
}

Squares summed(const auto& parts, const auto& squares_of) {
    return parts.size() == 1 ? squares_of(parts[0])
                             : squares_of(parts[0]).plus(squares_of(parts[1]));
}

} // namespace gpuvec
