// Set operations from any index in the merged keys. Of equal keys, the n-th of one input is the
// partner of the n-th of the other, and no split parts the two (Baxter's balanced path).
#pragma once

#include "ir/merge_path.hpp"

namespace gpuvec {

/// The keys of each input that come before some point.
template <class Size> struct SetSplit {
    Size first, second;
};

/// After `index` keys in all, or one more where that is a partner.
template <class Order, class Size>
GPUVEC_INLINE SetSplit<Size> balanced_split(const MergeInputs<Order, Size>& in, Size index) {
    const Size first = taken_from_first(in, index), second = index - first;
    if (index == 0) return {0, 0};
    // The last key that was taken. The first input's equals of it come before the second's.
    const bool is_second =
        second > 0 && (first == 0 || rank_in(in.order, in.first[first - 1]) <=
                                         rank_in(in.order, in.second[second - 1]));
    const auto key = is_second ? in.second[second - 1] : in.first[first - 1];
    const auto before = [&](const auto* keys, Size size, bool with_equals) {
        return index_in(in.order, keys, size, key, with_equals);
    };
    const SetSplit<Size> run{before(in.first, first, false), before(in.second, second, false)};
    const Size taken = index - run.first - run.second, half = (taken + 1) / 2;
    const SetSplit<Size> equals{
        before(in.first + run.first, ops::minimum(in.first_size - run.first, taken), true),
        before(in.second + run.second, ops::minimum(in.second_size - run.second, taken), true)};
    return {run.first + ops::minimum(equals.first, ops::maximum(half, taken - equals.second)),
            run.second + ops::minimum(equals.second, ops::maximum(half, taken - equals.first))};
}

/// Passes the next key, with any partner. If the job keeps it, returns its index among the first
/// input's keys followed by the second's, and otherwise -1.
template <class Order, class Size>
GPUVEC_INLINE Size take_next(const SetJob& job, const MergeInputs<Order, Size>& in,
                             SetSplit<Size>& at) {
    const bool has_first = at.first < in.first_size, has_second = at.second < in.second_size;
    const auto a = rank_in(in.order, has_first ? in.first[at.first] : last_key(in.order));
    const auto b = rank_in(in.order, has_second ? in.second[at.second] : last_key(in.order));
    const bool takes_first = has_first && a <= b, takes_second = has_second && b <= a;
    const Size index = takes_first ? at.first : in.first_size + at.second;
    at.first += takes_first ? 1 : 0;
    at.second += takes_second ? 1 : 0;
    const bool keeps = !takes_second ? job.keeps_first
                       : takes_first ? job.keeps_paired
                                     : job.keeps_second;
    return keeps ? index : -1;
}

} // namespace gpuvec
