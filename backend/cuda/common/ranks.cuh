// Keys as sorting networks take them. A network is not stable, so it sorts either ranks that give
// their keys back, or ranks with their indices.
#pragma once

#include "cuda/common/readers.hpp"
#include "cuda/common/warp.cuh"
#include "ir/jobs.hpp"

namespace gpuvec::cuda {

/// A KeyOrder as data, for keys of up to the size of `Rank`.
template <class Rank> struct Ranks {
    static constexpr Type word = sizeof(Rank) == 4 ? Type::u32 : Type::u64;

    Rank flip;
    bool is_floating;
    int key_bytes;

    __device__ Rank of(Rank key) const {
        return is_floating ? rank_in(KeyOrder<Rank, true>{flip}, key) : key ^ flip;
    }

    __device__ Rank key(Rank rank) const {
        return is_floating ? key_of_rank(KeyOrder<Rank, true>{flip}, rank) : rank ^ flip;
    }

    __device__ bool is_shared(Rank rank) const {
        return is_floating && (rank == KeyOrder<Rank, true>::sign || rank == ~Rank{0});
    }

    /// Calls `visit` with a zero of the size of a key.
    template <class Visit> __device__ void with_key(const Visit& visit) const {
        if (sizeof(Rank) == 8 || key_bytes == 4) visit(Rank{});
        else if (key_bytes == 2) visit(std::uint16_t{});
        else visit(std::uint8_t{});
    }
};

/// A source of keys of any size up to that of their ranks.
template <class Rank> struct StoredKeys {
    const void* elements;
    Ranks<Rank> ranks;

    template <int items>
    GPUVEC_METHOD Items<Rank, items> read(std::int64_t first, std::int64_t step,
                                          unsigned wanted) const {
        Items<Rank, items> keys;
        ranks.with_key([&]<class Key>(Key) {
            keys = InMemory<Key>{elements}.template read<items, Rank>(first, step, wanted);
        });
        return keys;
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
