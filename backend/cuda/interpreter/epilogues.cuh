// The interpreter's epilogues, whose threads work together.
#pragma once

#include "cuda/common/lines.cuh"
#include "cuda/common/segments.hpp"
#include "cuda/common/select.cuh"
#include "cuda/interpreter/epilogues.hpp"

namespace gpuvec::cuda {

template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const ReduceEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile) {
    using In = typename F::In;
    using Accumulator = typename F::Accumulator;
    using reductions::group_size;
    constexpr int items = Staged<Word>::items;
    constexpr int size = Staged<Word>::size;
    static_assert(block_threads / warp_threads * sizeof(Accumulator) <= epilogue_workspace);
    const std::int64_t start = std::int64_t{thread_tile.block} * size;
    const auto count = static_cast<int>(ops::minimum<std::int64_t>(thread_tile.size - start, size));
    __syncthreads();
    if (count < size) {
        const In padding = reductions::padding<Accumulator>(staged.template at<In>(0));
        GPUVEC_NO_UNROLL
        for (std::uint32_t i = count + thread_tile.thread; i < size; i += block_threads)
            staged.set(i, padding);
        __syncthreads();
    }
    const auto values = staged.template neighbours<In>(thread_tile.thread);
    const Accumulator accumulator = reductions::tree<items / group_size>([&](int group) {
        const int first = static_cast<int>(thread_tile.thread) * items + group * group_size;
        return reductions::of_group<Accumulator>(values.at + group * group_size, count - first,
                                                 epilogue.first_index + start + first);
    });
    reduce_block<block_threads>(
        accumulator, thread_tile.thread, staged.after(1).template workspace<Accumulator>(),
        static_cast<Accumulator*>(epilogue.accumulators) + thread_tile.block);
}

template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const LineEpilogue& epilogue, const Tiling2D& tiling,
                                Staged<Word> staged, ThreadTile thread_tile) {
    reduce_lines<F, Word>(epilogue, tiling, staged.template workspace<std::byte>(),
                          Staged<Word>::items, thread_tile.block, thread_tile.thread);
}

template <class F, class Word>
GPUVEC_METHOD void run_epilogue(const SegmentEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile) {
    __syncthreads();
    reduce_pieces<F, block_threads>(
        epilogue, offsets_of(epilogue, thread_tile.block),
        [staged](std::uint32_t i) { return staged.template at<typename F::In>(i); },
        Staged<Word>::size, thread_tile.block, thread_tile.thread);
}

} // namespace gpuvec::cuda
