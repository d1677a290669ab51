// Keys as sorting networks take them. A network is not stable, so it sorts either ranks that give
// their keys back, or ranks with their indices.
#pragma once

#include "cuda/common/warp.cuh"
#include "ir/jobs.hpp"

namespace gpuvec::cuda {

/// A KeyOrder as data, for keys of up to the size of `Rank`.
template <class Rank> struct Ranks {
    Rank flip;
    bool is_floating;
    int key_bytes;

    __device__ Rank of(Rank key) const {
        return is_floating ? rank_in(KeyOrder<Rank, true>{flip}, key) : key ^ flip;
    }

    /// One that has this rank. Only zeros and NaNs share theirs.
    __device__ Rank key(Rank rank) const {
        constexpr Rank sign = KeyOrder<Rank, true>::sign;
        if (!is_floating) return rank ^ flip;
        return rank > sign ? (rank - sign) | flip : rank < sign ? (sign - rank) | (flip ^ sign) : 0;
    }

    /// Calls `visit` with a zero of the size of a key.
    template <class Visit> __device__ void with_key(const Visit& visit) const {
        if (sizeof(Rank) == 8 || key_bytes == 4) visit(Rank{});
        else if (key_bytes == 2) visit(std::uint16_t{});
        else visit(std::uint8_t{});
    }
};

template <class Visit> void with_ranks(const RowSortJob& job, const Visit& visit) {
    with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
        using Rank = std::conditional_t<sizeof(order.flip) == 8, ops::u64, ops::u32>;
        visit(Ranks<Rank>{order.flip, is_floating(job.type), size_of(job.type)});
    });
}

template <class Rank> struct Indexed {
    Rank rank;
    ops::u32 index;
};

template <class Rank> GPUVEC_INLINE bool comes_before(Rank a, Rank b) { return a < b; }
template <class Rank> GPUVEC_INLINE bool comes_before(Indexed<Rank> a, Indexed<Rank> b) {
    if constexpr (sizeof(Rank) == 4)
        return (ops::u64{a.rank} << 32 | a.index) < (ops::u64{b.rank} << 32 | b.index);
    else return (a.rank < b.rank) | ((a.rank == b.rank) & (a.index < b.index));
}

/// The earlier of the two, or else the later.
template <class Item> GPUVEC_INLINE Item one_of(Item a, Item b, bool earlier) {
    if constexpr (std::is_same_v<Item, ops::u32>) return earlier ? min(a, b) : max(a, b);
    else return comes_before(b, a) == earlier ? b : a;
}

/// That of the thread whose number differs in the bits of `flipped`.
template <class Rank> GPUVEC_INLINE Rank partner_of(Rank own, int flipped) {
    return __shfl_xor_sync(whole_warp, own, flipped);
}
template <class Rank> GPUVEC_INLINE Indexed<Rank> partner_of(Indexed<Rank> own, int flipped) {
    return {partner_of(own.rank, flipped), partner_of(own.index, flipped)};
}

} // namespace gpuvec::cuda
