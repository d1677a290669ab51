// From the arguments of `a(i, range(1, -1), newaxis)` to those of the C interface.
#pragma once

#include <gpu/shape.hpp>

namespace gpu::detail {

template <class X>
concept index_value = std::is_convertible_v<const X&, count>;

template <class X>
concept subscript = index_value<X> || std::is_same_v<X, range> || std::is_same_v<X, newaxis_t>;

/// Subscripts that leave an axis.
template <class... Xs>
concept slicing = (subscript<Xs> && ...) && !(index_value<Xs> && ...);

/// Subscripts that name one element. A matrix has an overload of its own.
template <int Rank, class... Xs>
concept element_indices = Rank > 0 && sizeof...(Xs) > 0 && (index_value<Xs> && ...) &&
                          (Rank != 2 || sizeof...(Xs) != 2);

template <int Rank, class... Xs> constexpr int sliced_rank() {
    constexpr int added = (0 + ... + std::is_same_v<Xs, newaxis_t>);
    static_assert(int{sizeof...(Xs)} - added <= Rank, "gpu: there are more subscripts than axes");
    return Rank + added - (0 + ... + index_value<Xs>);
}

template <int Rank, class... Xs> constexpr void require_every_index() {
    static_assert(sizeof...(Xs) == Rank,
                  "gpu: an element needs an index for each axis; for a part, add gpu::whole");
}

/// Only beside a range may an index count from the end. For one element that is more often a slip.
template <bool may_count_from_end, class X> gpuvec_subscript to_subscript(const X& given) {
    if constexpr (std::is_same_v<X, range>) {
        return {GPUVEC_RANGE, given.first, given.last, given.step};
    } else if constexpr (std::is_same_v<X, newaxis_t>) {
        return {GPUVEC_NEWAXIS, 0, 0, 0};
    } else {
        const auto place = static_cast<std::int64_t>(count(given).value);
        const bool is_from_end = may_count_from_end && std::is_signed_v<X> && place < 0;
        return {is_from_end ? GPUVEC_FROM_END : GPUVEC_INDEX, place, 0, 0};
    }
}

} // namespace gpu::detail
