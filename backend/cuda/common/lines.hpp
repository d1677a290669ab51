// Reducing the lines of a 2-D tile. It is staged line after line, each thread reduces a share of
// neighbours, and the threads of a warp then reduce the shares of a chunk.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "types/accumulators.hpp"

namespace gpuvec::cuda {

template <class Word> GPUVEC_INLINE Word& staged_word(std::byte* slots, std::uint32_t byte) {
    return *reinterpret_cast<Word*>(slots + byte);
}

template <class Word, int items>
GPUVEC_INLINE void stage_lines(const Items<Word, items>& value, const Tiling2D& tiling,
                               std::uint32_t thread, std::byte* slots) {
    const std::uint32_t row = thread >> tiling.thread_cols;
    const std::uint32_t col = thread - (row << tiling.thread_cols);
    std::uint32_t byte =
        banked(tiling.reduces_rows != 0 ? (row << tiling.line) + col : (col << tiling.line) + row) *
        sizeof(Word);
    // In the order of a Gray code one bit of the item changes at a time, and `banked` is linear.
    GPUVEC_UNROLL
    for (int turn = 0; turn < items; ++turn) {
        if (turn > 0)
            byte ^= tiling.item_bits.at[turn % 2 != 0   ? 0
                                        : turn % 4 != 0 ? 1
                                        : turn % 8 != 0 ? 2
                                                        : 3];
        staged_word<Word>(slots, byte) = value.at[turn ^ turn / 2];
    }
}

/// The lines of one block's tile.
struct TileLines {
    std::int64_t first_line, first_index;
    int line_room, index_room; ///< of the tile, within the matrix
};

GPUVEC_INLINE TileLines tile_lines(const Tiling2D& tiling, std::uint32_t block) {
    const Division<std::uint32_t> tile = divide_by(block, tiling.tiles_across);
    const bool by_rows = tiling.reduces_rows != 0;
    const std::uint32_t of_lines = by_rows ? tile.quotient : tile.remainder;
    const std::uint32_t along = by_rows ? tile.remainder : tile.quotient;
    const std::int64_t first_line = std::int64_t{of_lines}
                                    << (by_rows ? tiling.tile_rows : tiling.tile_cols);
    const std::int64_t first_index = std::int64_t{along} << tiling.line;
    const auto room = [](std::int64_t left) {
        return static_cast<int>(ops::minimum<std::int64_t>(left, INT32_MAX));
    };
    return {first_line, first_index, room(tiling.lines - first_line),
            ops::minimum(room(tiling.line_length - first_index), 1 << tiling.line)};
}

/// The accumulator of the share that begins at staged element `first`. Groups may have fewer
/// `leaves` if no share is longer, and the accumulator has no way of its own with a group.
template <class F, class Word, int leaves = reductions::group_size>
GPUVEC_INLINE typename F::Accumulator reduce_share(const Tiling2D& tiling, const TileLines& tile,
                                                   std::byte* slots, std::uint32_t first) {
    using In = typename F::In;
    using Accumulator = typename F::Accumulator;
    using reductions::group_size;
    const auto start = static_cast<int>(first & ((1U << tiling.line) - 1));
    const int end = ops::minimum(start + (1 << tiling.share), tile.index_room);
    std::uint32_t byte = banked(first) * sizeof(Word);
    auto accumulator = reductions::identity<Accumulator>();
    GPUVEC_NO_UNROLL
    for (int index = start; index < end; index += group_size, byte ^= group_size * sizeof(Word)) {
        const int left = end - index;
        Items<In, leaves> values;
        const auto load = [&](int count) {
            GPUVEC_UNROLL
            for (int i = 0; i < leaves; ++i) {
                values.at[i] = i == 0 ? In{} : reductions::padding<Accumulator>(values.at[0]);
                if (i == 0 || i < count)
                    values.at[i] = from_word<In>(staged_word<Word>(slots, byte ^ i * sizeof(Word)));
            }
        };
        // Counting would double the work of a whole group.
        if (left >= leaves) load(leaves);
        else load(left);
        const auto group =
            reductions::of_group<Accumulator, leaves>(values.at, left, tile.first_index + index);
        accumulator = index == start ? group : reductions::combine(accumulator, group);
    }
    return accumulator;
}

/// Does nothing unless a chunk that is in the matrix begins at `first`.
template <class Accumulator>
GPUVEC_INLINE void store_chunk(const LineEpilogue& epilogue, const Tiling2D& tiling,
                               const TileLines& tile, std::uint32_t first,
                               Accumulator accumulator) {
    const auto line = static_cast<int>(first >> tiling.line);
    const auto index = static_cast<int>(first & ((1U << tiling.line) - 1));
    if ((first & ((1U << tiling.chunk) - 1)) == 0 && line < tile.line_room &&
        index < tile.index_room)
        static_cast<Accumulator*>(
            epilogue.accumulators)[((tile.first_index + index) >> tiling.chunk) * tiling.lines +
                                   tile.first_line + line] = accumulator;
}

} // namespace gpuvec::cuda
