// Programs whose tiles are rectangles of a matrix, in place of spans of its elements.
//
// Rows above and below each other then meet in a multiprocessor's cache, no address needs a
// division, and a tile holds chunks of rows or of columns to reduce. Where a plan has many
// planes, a tile has several, so that those meet too.
#pragma once

#include "cuda/common/intrinsics.hpp"

namespace gpuvec::cuda {

/// Divides by a number that is fixed for a launch.
template <class T> struct Divisor {
    T value;
    T reciprocal; ///< the largest T over it
};

template <class T> constexpr Divisor<T> divisor_of(T value) {
    return {value, static_cast<T>(~T{0} / value)};
}

template <class T> struct Division {
    T quotient, remainder;
};

template <class T> GPUVEC_INLINE Division<T> divide_by(T dividend, Divisor<T> divisor) {
    T estimate = 0;
    if constexpr (sizeof(T) == 8) estimate = ops::multiply_high(dividend, divisor.reciprocal);
    else estimate = multiply_high(dividend, divisor.reciprocal);
    const T rest = dividend - estimate * divisor.value;
    const bool is_short = rest >= divisor.value;
    return {estimate + (is_short ? 1 : 0), rest - (is_short ? divisor.value : 0)};
}

/// Neighbouring threads take neighbouring columns. A thread's items go down the rows if the tile
/// has no more columns than the block has threads, and otherwise along a row. In a tile of several
/// planes they go through those. Tiles, and the steps between items, are powers of two, given as
/// shifts.
struct alignas(16) Tiling2D {
    std::int64_t planes, rows, cols;
    Divisor<std::uint32_t> tiles_across, tiles_down;
    std::uint32_t tile_planes, tile_rows, tile_cols;
    std::uint32_t thread_cols, item_shift;
    std::uint32_t goes_down;
    std::uint32_t early_cols; ///< before the matrix, to put tiles on the output's cache lines
    std::uint32_t row_bits, col_bits; ///< of a Corner
    std::uint32_t turns;              ///< planes that a block of a specialised kernel takes in turn
    // For reducing. A thread takes a share of a line within the tile, and a warp a chunk.
    std::uint32_t reduces_rows;
    std::uint32_t line, share, chunk;
    std::int64_t lines, line_length;
    Packet<std::uint32_t, 4>
        item_bits; ///< the bits of a staged address that each bit of the item flips
};

/// Spreads the rows and the columns of a staged tile alike over the banks of shared memory.
GPUVEC_INLINE std::uint32_t banked(std::uint32_t element) { return element ^ (element / 32 % 32); }

/// Where a thread's first item is, and how many of its items are in the matrix, in one word.
struct Corner {
    static constexpr int room_shift = 56;

    std::uint64_t word;
};

GPUVEC_INLINE std::uint32_t room_of(Corner corner) {
    return static_cast<std::uint32_t>(corner.word >> Corner::room_shift);
}

/// The same in four words. With no room, it is outside the matrix.
struct Position2D {
    ops::u64 plane, row, col, room;
};

GPUVEC_INLINE Position2D position_of(const Tiling2D& tiling, std::uint32_t items,
                                     std::uint32_t block, std::uint32_t thread,
                                     bool may_have_planes) {
    const Division<std::uint32_t> tile = divide_by(block, tiling.tiles_across);
    const Division<std::uint32_t> plane = may_have_planes
                                              ? divide_by(tile.quotient, tiling.tiles_down)
                                              : Division<std::uint32_t>{0, tile.quotient};
    const ops::u64 row =
        (ops::u64{plane.remainder} << tiling.tile_rows) + (thread >> tiling.thread_cols);
    const ops::u64 col = (ops::u64{tile.remainder} << tiling.tile_cols) +
                         (thread & ((1U << tiling.thread_cols) - 1)) - tiling.early_cols;
    if (row >= static_cast<ops::u64>(tiling.rows) || col >= static_cast<ops::u64>(tiling.cols))
        return {0, 0, 0, 0};
    const ops::u64 first_plane = ops::u64{plane.quotient} << tiling.tile_planes;
    const ops::u64 ahead = may_have_planes && tiling.tile_planes != 0 ? tiling.planes - first_plane
                           : tiling.goes_down != 0                    ? tiling.rows - row
                                                                      : tiling.cols - col;
    return {first_plane, row, col,
            ops::minimum<ops::u64>((ahead - 1) >> tiling.item_shift, items - 1) + 1};
}

GPUVEC_INLINE Corner corner_of(const Tiling2D& tiling, std::uint32_t items, std::uint32_t block,
                               std::uint32_t thread) {
    const auto [plane, row, col, room] = position_of(tiling, items, block, thread, true);
    return {room << Corner::room_shift | (plane << tiling.row_bits | row) << tiling.col_bits | col};
}

/// The distances between an array's rows, its columns and a thread's items, in bytes.
struct alignas(16) Steps2D {
    std::uint64_t down, across, item_step;
    std::uint64_t jump; ///< as if each plane had 2^row_bits rows
};

/// A thread's elements of one array: the first `room` of its items.
struct Items2D {
    std::uint64_t address, step;
    std::uint32_t room;
};

GPUVEC_INLINE Items2D items_at(Corner corner, const Tiling2D& tiling, std::uint64_t address,
                               const Steps2D& steps) {
    const ops::u64 index = corner.word % (ops::u64{1} << Corner::room_shift);
    const ops::u64 row = index >> tiling.col_bits;
    const ops::u64 col = index - (row << tiling.col_bits);
    const auto plane = static_cast<std::uint32_t>(row >> tiling.row_bits);
    return {address + plane * pinned(steps.jump) + row * pinned(steps.down) +
                col * pinned(steps.across),
            pinned(steps.item_step), room_of(corner)};
}

/// Calls `visit(item, address)`.
template <int items, bool is_whole, class Visit>
GPUVEC_INLINE void for_each_item_2d(Items2D own, const Visit& visit) {
    GPUVEC_UNROLL
    for (std::uint32_t item = 0; item < items; ++item, own.address += own.step)
        if (is_whole || item < own.room) visit(item, own.address);
}

/// A pitched array in a program whose tiles are spans. Its steps are in bytes.
struct alignas(16) Rows {
    Divisor<ops::u64> width;
    std::uint64_t down, across;
    std::uint64_t item_step; ///< to the next item, without the rows that its columns carry into
    std::int32_t item_cols;
    std::int32_t short_width; ///< the width, or more than a thread's items can cross
};

/// Calls `visit(item, address)` for each item that is less than `room` past `position`.
template <int items, class Visit>
GPUVEC_INLINE void for_each_row_item(std::int64_t position, int room, std::uint64_t address,
                                     const Rows& rows, const Visit& visit) {
    const Divisor<ops::u64> width{pinned(rows.width.value), pinned(rows.width.reciprocal)};
    const std::uint64_t down = pinned(rows.down);
    const std::uint64_t across = pinned(rows.across);
    const std::uint64_t step = pinned(rows.item_step);
    const std::int32_t item_cols = pinned(rows.item_cols);
    const std::int32_t short_width = pinned(rows.short_width);
    const Division<ops::u64> first = divide_by(static_cast<ops::u64>(position), width);
    const std::uint64_t carry = down - width.value * across;
    address += first.quotient * down + first.remainder * across;
    auto left =
        static_cast<std::int32_t>(ops::minimum<ops::u64>(width.value - first.remainder, INT32_MAX));
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) {
        if (item * block_threads < room) visit(item, address);
        address += step;
        left -= item_cols;
        if (left <= 0) {
            address += carry;
            left += short_width;
        }
    }
}

} // namespace gpuvec::cuda
