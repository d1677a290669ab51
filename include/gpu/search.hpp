// Searching and combining vectors that are sorted already, in `direction`. One that is not throws
// errc::invalid_argument: from a set operation at once, and from the others at the next wait.
#pragma once

#include <gpu/sort.hpp>

namespace gpu {

#define GPUVEC_SEARCH(name, BOUND)                                                           \
    template <detail::sequence Sorted, detail::operand X>                                    \
    [[nodiscard]] auto name(const Sorted& table, const X& x, order direction = ascending) {  \
        return detail::call_for<detail::like<std::int64_t, X>>(                              \
            gpuvec_search, GPUVEC_##BOUND, detail::type_number<detail::compared<Sorted, X>>, \
            detail::argument(table), detail::argument(x), detail::to_c(direction));          \
    }

/// The first place where each element of `x`, or one value, could go.
GPUVEC_SEARCH(lower_bound, LOWER_BOUND)
/// The last place where each element of `x`, or one value, could go.
GPUVEC_SEARCH(upper_bound, UPPER_BOUND)

#undef GPUVEC_SEARCH

#define GPUVEC_MERGING(name, HOW)                                                              \
    template <detail::sequence X, detail::sequence Y>                                          \
    [[nodiscard]] auto name(const X& x, const Y& y, order direction = ascending) {             \
        using T = detail::chosen<X, Y>;                                                        \
        return detail::call_for<vector<T>>(gpuvec_merge, GPUVEC_##HOW, detail::type_number<T>, \
                                           detail::argument(x), detail::argument(y),           \
                                           detail::to_c(direction));                           \
    }

/// Merges two sorted vectors. Of equal elements, those of `x` come first.
GPUVEC_MERGING(merge, MERGE)

/// What is in either sorted vector, with repeats counted as in std::set_union. Waits.
GPUVEC_MERGING(set_union, SET_UNION)
/// What is in both sorted vectors, as in std::set_intersection. Waits.
GPUVEC_MERGING(set_intersection, SET_INTERSECTION)
/// What is in `x` and not in `y`, as in std::set_difference. Waits.
GPUVEC_MERGING(set_difference, SET_DIFFERENCE)
/// What is in just one of them, as in std::set_symmetric_difference. Waits.
GPUVEC_MERGING(set_symmetric_difference, SET_SYMMETRIC_DIFFERENCE)

#undef GPUVEC_MERGING

} // namespace gpu
