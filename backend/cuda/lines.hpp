// Folding the lines of a grid's tile. It is staged line after line, each thread folds groups of
// neighbours, and the threads of a warp then fold the groups of a chunk.
#pragma once

#include "cuda/sinks.hpp"

namespace gpuvec::cuda {

/// As shifts: the elements of a group, and of a chunk, which a warp holds the groups of.
inline constexpr std::uint32_t longest_group = 3;
inline constexpr std::uint32_t longest_chunk = 8;
static_assert(1 << longest_group == folds::group_size &&
              1 << longest_chunk == folds::group_size * warp_threads);

/// Spreads rows and columns alike over the banks. Elements stay within their 32.
GPUVEC_INLINE std::uint32_t banked(std::uint32_t element) {
    return element ^ (element / warp_threads % warp_threads);
}

template <class Word, int lanes>
GPUVEC_INLINE void stage_lines(const Lanes<Word, lanes>& value, const Grid& grid,
                               std::uint32_t thread, Word* words) {
    const std::uint32_t row_shift = grid.folds_rows != 0 ? grid.line : 0;
    const std::uint32_t col_shift = grid.line - row_shift;
    const std::uint32_t step =
        1U << (grid.lane_step + (grid.goes_down != 0 ? row_shift : col_shift));
    std::uint32_t element = (thread >> grid.thread_cols << row_shift) +
                            ((thread & ((1U << grid.thread_cols) - 1)) << col_shift);
    GPUVEC_UNROLL
    for (int lane = 0; lane < lanes; ++lane, element += step)
        words[banked(element)] = value.at[lane];
}

/// The lines of one block's tile.
struct TileLines {
    std::int64_t first_line, first_index;
    std::int64_t lines;               ///< of the matrix
    int line_room, index_room;        ///< of the tile, within the matrix
    std::uint32_t line, group, chunk; ///< lengths, as shifts
};

GPUVEC_INLINE TileLines tile_lines(const Grid& grid, std::uint32_t block) {
    const Division<std::uint32_t> tile = divide_by(block, grid.tiles_across);
    const std::int64_t row = std::int64_t{tile.quotient} << grid.tile_rows;
    const std::int64_t col = std::int64_t{tile.remainder} << grid.tile_cols;
    const auto room = [](std::int64_t left) {
        return static_cast<int>(ops::minimum<std::int64_t>(left, INT32_MAX));
    };
    const bool by_rows = grid.folds_rows != 0;
    const std::int64_t lines = by_rows ? grid.rows : grid.cols;
    const std::int64_t first_line = by_rows ? row : col;
    const std::int64_t first_index = by_rows ? col : row;
    return {first_line,
            first_index,
            lines,
            room(lines - first_line),
            room((by_rows ? grid.cols : grid.rows) - first_index),
            grid.line,
            ops::minimum(grid.line, longest_group),
            ops::minimum(grid.line, longest_chunk)};
}

/// The state of the group that begins at staged element `first`.
template <class F, class Word>
GPUVEC_INLINE typename F::State fold_group(const TileLines& tile, const Word* words,
                                           std::uint32_t first) {
    using In = typename F::In;
    using State = typename F::State;
    const std::uint32_t index = first & ((1U << tile.line) - 1);
    const int left = ops::minimum(tile.index_room - static_cast<int>(index), 1 << tile.line);
    const std::uint32_t place = banked(first);
    Lanes<In, folds::group_size> values;
    GPUVEC_UNROLL
    for (int i = 0; i < folds::group_size; ++i) values.at[i] = from_word<In>(words[place ^ i]);
    GPUVEC_UNROLL
    for (int i = 1; i < folds::group_size; ++i)
        if (i >= left) values.at[i] = folds::padding<State>(values.at[0]);
    const auto state = folds::of_group<State>(values.at, left, tile.first_index + index);
    return left > 0 ? state : folds::identity<State>();
}

/// Does nothing unless a chunk that is in the matrix begins at `first`.
template <class State>
GPUVEC_INLINE void store_chunk(const LineSink& sink, const TileLines& tile, std::uint32_t first,
                               State state) {
    const auto line = static_cast<int>(first >> tile.line);
    const auto index = static_cast<int>(first & ((1U << tile.line) - 1));
    if ((first & ((1U << tile.chunk) - 1)) == 0 && line < tile.line_room && index < tile.index_room)
        static_cast<State*>(sink.states)[((tile.first_index + index) >> tile.chunk) * tile.lines +
                                         tile.first_line + line] = state;
}

} // namespace gpuvec::cuda
