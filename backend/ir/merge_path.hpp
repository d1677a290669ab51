// Merging from any index in the result, so that threads need not know of each other (Odeh, Green,
// Mwassi, Shmueli and Birk's merge path). Keys that are not sorted are still never read out of
// range.
#pragma once

#include "ir/jobs.hpp"

namespace gpuvec {

template <class Order, class Size> struct MergeInputs {
    using Bits = typename Order::Bits;

    Order order;
    const Bits* first;
    const Bits* second;
    Size first_size, second_size;
};

/// Of a MergeJob or a SetJob.
template <class Order>
GPUVEC_INLINE MergeInputs<Order, std::int64_t> inputs_of(const auto& job, Order order) {
    using Bits = typename Order::Bits;
    return {order, static_cast<const Bits*>(job.first), static_cast<const Bits*>(job.second),
            job.first_size, job.size - job.first_size};
}

/// Whether the key at `index` belongs before the one in front of it.
template <class Order, class Size>
GPUVEC_INLINE bool falls_at(Order order, const typename Order::Bits* keys, Size index) {
    return rank_in(order, keys[index]) < rank_in(order, keys[index - 1]);
}

/// How many of the results before `index` come from the first input.
template <class Order, class Size>
GPUVEC_INLINE Size taken_from_first(const MergeInputs<Order, Size>& in, Size index) {
    Size low = index > in.second_size ? index - in.second_size : 0;
    for (Size high = ops::minimum(index, in.first_size); low < high;) {
        const Size middle = (low + high) / 2;
        if (rank_in(in.order, in.first[middle]) <= rank_in(in.order, in.second[index - 1 - middle]))
            low = middle + 1;
        else high = middle;
    }
    return low;
}

/// Writes results `begin` up to `end` to those indices of `out`.
template <class Order, class Size>
GPUVEC_INLINE void merge_range(MergeInputs<Order, Size> in, Size begin, Size end,
                               typename Order::Bits* out) {
    Size left = taken_from_first(in, begin);
    for (Size index = begin; index < end; ++index) {
        const Size right = index - left;
        const auto a = left < in.first_size ? in.first[left] : last_key(in.order);
        const auto b = right < in.second_size ? in.second[right] : last_key(in.order);
        const bool takes_first =
            left < in.first_size && rank_in(in.order, a) <= rank_in(in.order, b);
        out[index] = takes_first ? a : b;
        left += takes_first ? 1 : 0;
    }
}

} // namespace gpuvec
