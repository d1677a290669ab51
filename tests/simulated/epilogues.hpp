// Stand-ins for the epilogues, whose threads work together. Here threads take turns, so the last
// one finds the whole tile staged and does the work of all.
#pragma once

#include "cuda/common/lines.hpp"
#include "cuda/common/segments.hpp"
#include "cuda/interpreter/epilogues.hpp"

#include <vector>

namespace gpuvec::cuda {

template <class F, class Word>
void run_epilogue(const ReduceEpilogue& epilogue, Staged<Word> staged, ThreadTile thread_tile) {
    using Accumulator = typename F::Accumulator;
    using reductions::group_size;
    if (thread_tile.thread != block_threads - 1) return;
    const std::int64_t first = std::int64_t{thread_tile.block} * Staged<Word>::size;
    const auto count =
        static_cast<int>(std::min<std::int64_t>(thread_tile.size - first, Staged<Word>::size));
    std::vector<Accumulator> accumulators;
    for (int start = 0; start < count; start += group_size) {
        std::array<typename F::In, group_size> group{};
        group.fill(reductions::padding<Accumulator>(staged.template at<typename F::In>(0)));
        for (int i = 0; i < group_size && start + i < count; ++i)
            group[i] = staged.template at<typename F::In>(start + i);
        accumulators.push_back(reductions::of_group<Accumulator>(
            group.data(), count - start, epilogue.first_index + first + start));
    }
    static_cast<Accumulator*>(epilogue.accumulators)[thread_tile.block] =
        reductions::of_accumulators(accumulators.data(), std::ssize(accumulators));
}

template <class F, class Word>
void run_epilogue(const LineEpilogue& epilogue, const Tiling2D& tiling, Staged<Word> staged,
                  ThreadTile thread_tile) {
    if (thread_tile.thread != block_threads - 1) return;
    const TileLines tile = tile_lines(tiling, thread_tile.block);
    const std::uint32_t shares = 1U << (tiling.chunk - tiling.share);
    std::array<typename F::Accumulator, warp_threads> accumulators{};
    for (std::uint32_t first = 0; first < Staged<Word>::size; first += 1U << tiling.chunk) {
        for (std::uint32_t share = 0; share < shares; ++share)
            accumulators[share] =
                reduce_share<F, Word>(tiling, tile, staged.template workspace<std::byte>(),
                                      first + (share << tiling.share));
        store_chunk(epilogue, tiling, tile, first,
                    reductions::of_accumulators(accumulators.data(), shares));
    }
}

template <class Word>
void run_epilogue(const SelectEpilogue& epilogue, Staged<Word> staged, ThreadTile thread_tile) {
    if (thread_tile.thread != block_threads - 1) return;
    const std::int64_t first = std::int64_t{thread_tile.block} * Staged<Word>::size;
    ops::u64& total = epilogue.progress[0].word;
    auto index = static_cast<std::int64_t>(total);
    for (int i = 0; i < Staged<Word>::size && first + i < thread_tile.size; ++i) {
        if (staged.template at<ops::u32>(i) == 0) continue;
        for (std::uint32_t column = 0; column < epilogue.column_count && index < epilogue.capacity;
             ++column) {
            const Word word = staged.after(1 + column).template at<Word>(i);
            const std::uint32_t bytes = (epilogue.column_bytes >> 8 * column) % 256;
            std::memcpy(global_pointer<std::byte>(epilogue.columns.at[column]) + index * bytes,
                        &word, bytes);
        }
        ++index;
    }
    total = static_cast<ops::u64>(index);
    *epilogue.count = index;
}

template <class F, class Word>
void run_epilogue(const SegmentEpilogue& epilogue, Staged<Word> staged, ThreadTile thread_tile) {
    if (thread_tile.thread != block_threads - 1) return;
    for (thread_tile.thread = 0; thread_tile.thread < block_threads; ++thread_tile.thread)
        reduce_pieces<F, block_threads>(
            epilogue, offsets_of(epilogue, thread_tile.block),
            [staged](std::uint32_t i) { return staged.template at<typename F::In>(i); },
            Staged<Word>::size, thread_tile.block, thread_tile.thread);
}

} // namespace gpuvec::cuda
