// Reducing segments, once each tile's offsets are located: reduce its pieces, and join the pieces
// that cross tiles. Neither step has a barrier, so the simulated GPU runs this code too.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "types/accumulators.hpp"

#ifdef __CUDACC__
#include "cuda/common/warp.cuh"
#endif

namespace gpuvec::cuda {

inline constexpr int segment_threads = 128;
inline constexpr std::int64_t crowded_offsets = 4; ///< for each value of a tile

/// Every so-manyth, in order. They are loaded `together`, since each load waits far longer than an
/// addition.
template <class Accumulator, int together, class AccumulatorAt>
GPUVEC_INLINE Accumulator in_order(std::uint32_t begin, std::uint32_t end, std::uint32_t step,
                                   const AccumulatorAt& accumulator_at) {
    auto accumulator = reductions::identity<Accumulator>();
    const auto add = [&](bool is_whole) {
        Items<Accumulator, together> next{};
        GPUVEC_UNROLL
        for (std::uint32_t item = 0; item < together; ++item)
            if (is_whole || begin + item * step < end)
                next.at[item] = accumulator_at(begin + item * step);
        GPUVEC_UNROLL
        for (std::uint32_t item = 0; item < together; ++item)
            if (is_whole || begin + item * step < end)
                accumulator = reductions::combine(accumulator, next.at[item]);
    };
    GPUVEC_NO_UNROLL
    for (; begin + (together - 1) * step < end; begin += together * step) add(true);
    if (begin < end) add(false);
    return accumulator;
}

/// Reduces `accumulator_at` over a range that is each thread's own. Every thread of the warp calls
/// it, because they share the long ranges.
template <class Accumulator, int together = 4, class AccumulatorAt>
GPUVEC_INLINE Accumulator reduce_range(std::uint32_t begin, std::uint32_t end,
                                       const AccumulatorAt& accumulator_at) {
    constexpr std::uint32_t longest_alone = 48;
    const bool is_long = end > begin + longest_alone;
    const auto share_of = [&](std::uint32_t first, std::uint32_t until) {
        return in_order<Accumulator, together>(first, until, warp_threads, accumulator_at);
    };
    auto accumulator = in_order<Accumulator, 4>(begin, is_long ? begin : end, 1, accumulator_at);
#ifdef __CUDA_ARCH__
    const std::uint32_t lane = threadIdx.x % warp_threads;
    for (unsigned waiting = __ballot_sync(whole_warp, is_long); waiting != 0;
         waiting &= waiting - 1) {
        const int owner = __ffs(static_cast<int>(waiting)) - 1;
        const auto all = reduce_warp(share_of(__shfl_sync(whole_warp, begin, owner) + lane,
                                              __shfl_sync(whole_warp, end, owner)));
        if (lane == static_cast<std::uint32_t>(owner)) accumulator = all;
    }
#else
    // The host rounds as a warp would.
    if (is_long)
        return reductions::tree<warp_threads>(
            [&](int lane) { return share_of(begin + lane, end); });
#endif
    return accumulator;
}

/// The indices of a tile's offsets.
struct OwnedOffsets {
    std::int64_t first, end;
};

GPUVEC_INLINE OwnedOffsets offsets_of(const SegmentEpilogue& epilogue, std::uint32_t tile) {
    return {epilogue.first_owned[tile], epilogue.first_owned[tile + 1]};
}

/// The offset that ends a whole segment of a tile which begins at `position`, or one past them all.
GPUVEC_INLINE std::int64_t end_of_segment_at(const Segments& segments, std::int64_t position,
                                             OwnedOffsets owned) {
    const std::int64_t index = first_owned(segments, position + 1, owned.first, owned.end);
    const bool begins = index > owned.first && index < owned.end &&
                        index_at(segments.offsets, index - 1) == position;
    return begins ? index : owned.end + 1;
}

/// Each thread takes the piece that ends at one of the tile's offsets, or at the tile's end.
/// `staged(i)` is one of its `size` values.
template <class F, int threads, class StagedAt>
GPUVEC_INLINE void reduce_pieces(const SegmentEpilogue& epilogue, OwnedOffsets owned,
                                 const StagedAt& staged, int size, std::uint32_t block,
                                 std::uint32_t thread) {
    using Accumulator = typename F::Accumulator;
    const Segments& segments = epilogue.segments;
    const auto [first, last] = owned;
    const std::int64_t start = std::int64_t{block} * size;
    const auto room = ops::minimum<std::int64_t>(segments.limit - start, size);
    const auto within = [=](std::int64_t offset) {
        return static_cast<std::uint32_t>(ops::minimum(ops::maximum(offset, start) - start, room));
    };
    // Most of so many segments are empty, and one block would take long over them.
    const bool skips = last - first > crowded_offsets * size;
    if (skips && thread == 0) has_skipped(epilogue) = 1;
    const int pieces =
        skips ? size + 2 : static_cast<int>(ops::maximum<std::int64_t>(last - first + 1, 0));
    const auto lane = static_cast<int>(thread % warp_threads);
    GPUVEC_NO_UNROLL
    for (auto piece = static_cast<int>(thread); piece - lane < pieces; piece += threads) {
        const std::int64_t index = !skips || piece == 0 ? first + piece
                                   : piece > size
                                       ? last + piece - size - 1
                                       : end_of_segment_at(segments, start + piece - 1, owned);
        const bool has_begin = index > first && index <= last;
        const bool has_end = index <= last && index <= segments.count;
        const std::int64_t begin = has_begin ? index_at(segments.offsets, index - 1) : start;
        const std::int64_t end = has_end ? index_at(segments.offsets, index) : start;
        if (has_begin && has_end) check_offsets(segments, begin, end, epilogue.fault);
        const auto accumulator =
            reduce_range<Accumulator>(within(begin), within(end), [staged](std::uint32_t i) {
                return reductions::lift<Accumulator>(staged(i), 0);
            });
        if (index == first || index == last)
            static_cast<Accumulator*>(
                epilogue.ends)[index == first ? block : epilogue.tiles + block] = accumulator;
        else if (index < last) store_segment(segments, index - 1, accumulator, begin >= end);
    }
}

/// Checks all offsets, and stores all empty segments.
GPUVEC_INLINE void fill_empty(const SegmentEpilogue& epilogue, std::uint32_t thread) {
    const Segments& segments = epilogue.segments;
    const std::uint32_t threads = epilogue.filling_blocks * segment_threads;
    if (thread >= threads) return;
    for (std::int64_t index = thread; index < segments.count; index += threads) {
        const std::int64_t begin = index_at(segments.offsets, index);
        const std::int64_t end = index_at(segments.offsets, index + 1);
        if (!check_offsets(segments, begin, end, epilogue.fault) || begin == end)
            store_segment(segments, index, ops::u32{}, true);
    }
}

/// A thread for each tile or more, in whole warps. It finishes the segment that begins with its
/// tail.
template <class Accumulator>
GPUVEC_INLINE void join_pieces(const SegmentEpilogue& epilogue, std::uint32_t tile) {
    if (has_skipped(epilogue) != 0) fill_empty(epilogue, tile);
    const auto* heads = static_cast<const Accumulator*>(epilogue.ends);
    const std::int64_t stop = tile < epilogue.tiles ? epilogue.first_owned[tile + 1] : 0;
    const bool has_tail =
        stop > 0 && stop <= epilogue.segments.count && stop > epilogue.first_owned[tile];
    std::uint32_t last = 0;
    if (has_tail) {
        const auto end = ops::maximum<std::int64_t>(index_at(epilogue.segments.offsets, stop), 0);
        last = static_cast<std::uint32_t>(
            ops::minimum<std::int64_t>(end / epilogue.tile_size, epilogue.tiles - 1));
    }
    const auto piece = [heads](std::uint32_t i) {
        return reductions::lift<Running<Accumulator>>(heads[i].value, 0);
    };
    // Bad offsets may be located out of order. Each is still reported, but a tile is then skipped.
    const auto rest =
        reduce_range<Running<Accumulator>, 24>(tile + 1, last + 1, [&](std::uint32_t i) {
            const OwnedOffsets owned = offsets_of(epilogue, i);
            const auto head = piece(i); // loaded either way, so that it need not wait for those
            return owned.first <= owned.end ? head : reductions::identity<Running<Accumulator>>();
        });
    if (!has_tail) return;
    const auto whole = reductions::combine(piece(epilogue.tiles + tile), rest);
    store_segment(epilogue.segments, stop - 1, reductions::lift<Accumulator>(whole.value, 0),
                  false);
}

} // namespace gpuvec::cuda
