// The part of reducing a tile's lines in which the threads work together.
#pragma once

#include "cuda/common/lines.hpp"
#include "cuda/common/warp.cuh"

namespace gpuvec::cuda {

/// Every thread of the block calls it, once it has staged its items.
template <class F, class Word, int leaves = reductions::group_size>
GPUVEC_INLINE void reduce_lines(const LineEpilogue& epilogue, const Tiling2D& tiling,
                                std::byte* staged, std::uint32_t items, std::uint32_t block,
                                std::uint32_t thread) {
    const TileLines tile = tile_lines(tiling, block);
    const int shares = 1 << (tiling.chunk - tiling.share);
    __syncthreads();
    GPUVEC_NO_UNROLL
    for (std::uint32_t first = thread << tiling.share; first < items * block_threads;
         first += block_threads << tiling.share) {
        auto accumulator = reduce_share<F, Word, leaves>(tiling, tile, staged, first);
        GPUVEC_NO_UNROLL
        for (int distance = 1; distance < shares; distance *= 2)
            accumulator = reductions::combine(accumulator, exchanged(accumulator, distance));
        store_chunk(epilogue, tiling, tile, first, accumulator);
    }
}

} // namespace gpuvec::cuda
