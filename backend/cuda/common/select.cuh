// The epilogue of a selection. The first staged value is the mask, and the columns follow.
#pragma once

#include "cuda/common/look_back.cuh"
#include "cuda/common/staged.hpp"

namespace gpuvec::cuda {

/// One warp's share of a column. `keeps` has a bit for each of the thread's elements.
template <class T, class Word>
GPUVEC_INLINE void write_kept(T* to, Staged<Word> column, std::uint32_t first, unsigned keeps,
                              std::uint32_t lane) {
    using Item = std::conditional_t<sizeof(T) == 8, ops::u64, ops::u32>;
    const unsigned earlier_lanes = (1U << lane) - 1;
    std::uint32_t written = 0;
    GPUVEC_NO_UNROLL
    for (int turn = 0; turn < Staged<Word>::items / 4;
         ++turn, first += block_threads, keeps >>= 4) {
        Items<Item, 4> values;
        GPUVEC_UNROLL
        for (int round = 0; round < 4; ++round)
            values.at[round] = column.template at<Item>(round * warp_threads + lane, first);
        GPUVEC_UNROLL
        for (int round = 0; round < 4; ++round) {
            const bool is_kept = (keeps >> round & 1) != 0;
            const unsigned votes = __ballot_sync(whole_warp, is_kept);
            T* address = pinned(to + (written + __popc(votes & earlier_lanes)));
            if (is_kept) __stwb(address, static_cast<T>(values.at[round]));
            written += __popc(votes);
        }
    }
}

/// Each warp takes a quarter of the tile, 32 neighbours at a time.
template <class Word>
GPUVEC_METHOD void run_epilogue(const SelectEpilogue& epilogue, Staged<Word> staged,
                                ThreadTile thread_tile) {
    constexpr int rounds = Staged<Word>::items;
    constexpr int warps = block_threads / warp_threads;
    const std::uint32_t warp = thread_tile.thread / warp_threads;
    const std::uint32_t lane = thread_tile.thread % warp_threads;
    const std::uint32_t first = warp * rounds * warp_threads;
    const std::int64_t left =
        thread_tile.size - std::int64_t{thread_tile.block} * Staged<Word>::size;
    const int room = static_cast<int>(ops::minimum<std::int64_t>(left, Staged<Word>::size)) -
                     static_cast<int>(first + lane);
    __syncthreads();

    unsigned keeps = 0;
    GPUVEC_UNROLL
    for (int round = 0; round < rounds; ++round)
        keeps |=
            staged.template at<ops::u32>(round * warp_threads + lane, first) != 0 ? 1U << round : 0;
    if (room < rounds * warp_threads)
        keeps &= (1U << ops::maximum(room + warp_threads - 1, 0) / warp_threads) - 1;
    const auto kept = reduce_warp(reductions::Sum<int>{__popc(keeps)}).value;

    // The count of each warp, and then where each begins.
    auto* shared = staged.after(1 + epilogue.column_count).template workspace<std::int64_t>();
    if (lane == 0) shared[warp] = kept;
    __syncthreads();
    if (warp == 0) {
        int total = 0;
        int before = 0;
        GPUVEC_UNROLL
        for (std::uint32_t other = 0; other < warps; ++other) {
            if (other == lane) before = total;
            total += static_cast<int>(shared[other]);
        }

        const std::int64_t start = look_back(epilogue.progress, thread_tile.block, total);
        if (lane < warps) shared[warps + lane] = start + before;
        if (lane == 0 && left <= Staged<Word>::size) *epilogue.count = start + total;
    }
    __syncthreads();

    const std::int64_t start = shared[warps + warp];
    if (start + kept > epilogue.capacity) return;
    // The columns take turns in registers: nvcc 13.0 never finishes a loop that indexes arguments.
    auto columns = epilogue.columns;
    GPUVEC_NO_UNROLL
    for (std::uint32_t sizes = epilogue.column_bytes; sizes != 0; sizes >>= 8) {
        staged = staged.after(1);
        const std::uint64_t address = columns.at[0];
        columns = {columns.at[1], columns.at[2], columns.at[3]};
        const auto write = [&](auto zero) {
            write_kept(global_pointer<decltype(zero)>(address) + start, staged, first,
                       pinned(keeps), lane);
        };
        const std::uint32_t bytes = sizes % 256;
        if (bytes == 4) write(ops::u32{});
        else if (bytes == 2) write(std::uint16_t{});
        else if (bytes == 1) write(std::uint8_t{});
        else if constexpr (sizeof(Word) == 8) write(ops::u64{});
    }
}

} // namespace gpuvec::cuda
