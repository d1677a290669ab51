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

/// Reduces `accumulator_at` over a range that is each thread's own. Every thread of the warp calls
/// it, because they share the long ranges.
template <class Accumulator, class AccumulatorAt>
GPUVEC_INLINE Accumulator reduce_range(std::uint32_t begin, std::uint32_t end,
                                       const AccumulatorAt& accumulator_at) {
    auto accumulator = reductions::identity<Accumulator>();
    constexpr std::uint32_t longest_alone = 48;
#ifdef __CUDA_ARCH__
    const std::uint32_t lane = threadIdx.x % warp_threads;
    unsigned waiting = __ballot_sync(whole_warp, end > begin + longest_alone);
    for (; waiting != 0; waiting &= waiting - 1) {
        const int owner = __ffs(static_cast<int>(waiting)) - 1;
        const std::uint32_t until = __shfl_sync(whole_warp, end, owner);
        auto share = reductions::identity<Accumulator>();
#pragma unroll 4
        for (std::uint32_t i = __shfl_sync(whole_warp, begin, owner) + lane; i < until;
             i += warp_threads)
            share = reductions::combine(share, accumulator_at(i));
        share = reduce_warp(share);
        if (lane == static_cast<std::uint32_t>(owner)) {
            accumulator = share;
            end = begin;
        }
    }
#else
    // The host rounds as a warp would.
    if (end > begin + longest_alone)
        return reductions::tree<warp_threads>([&](int lane) {
            Accumulator share = accumulator;
            for (std::uint32_t i = begin + lane; i < end; i += warp_threads)
                share = reductions::combine(share, accumulator_at(i));
            return share;
        });
#endif
    GPUVEC_NO_UNROLL
    for (std::uint32_t i = begin; i < end; ++i)
        accumulator = reductions::combine(accumulator, accumulator_at(i));
    return accumulator;
}

/// The indices of a tile's offsets.
struct OwnedOffsets {
    std::int64_t first, end;
};

GPUVEC_INLINE OwnedOffsets offsets_of(const SegmentEpilogue& epilogue, std::uint32_t tile) {
    return {epilogue.first_owned[tile], epilogue.first_owned[tile + 1]};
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
    const std::uint32_t lane = thread % warp_threads;
    GPUVEC_NO_UNROLL
    for (std::int64_t index = first + thread; index - lane <= last; index += threads) {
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

/// One thread for each tile, in whole warps. It finishes the segment that begins with its tail.
template <class Accumulator>
GPUVEC_INLINE void join_pieces(const SegmentEpilogue& epilogue, std::uint32_t tile) {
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
    const auto rest = reduce_range<Running<Accumulator>>(tile + 1, last + 1, [&](std::uint32_t i) {
        const OwnedOffsets owned = offsets_of(epilogue, i);
        return owned.first <= owned.end ? piece(i) : reductions::identity<Running<Accumulator>>();
    });
    if (!has_tail) return;
    const auto whole = reductions::combine(piece(epilogue.tiles + tile), rest);
    store_segment(epilogue.segments, stop - 1, reductions::lift<Accumulator>(whole.value, 0),
                  false);
}

} // namespace gpuvec::cuda
