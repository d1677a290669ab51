// How a kernel that holds rows shares one among a team of threads. Needs no GPU.
//
// In memory and in the program, a thread has every so-manyth element, which coalesces at any
// length. To be reduced they go through shared memory, from which a thread takes a share of
// neighbours, as the tree of types/accumulators.hpp needs.
#pragma once

#include "base/rounding.hpp"
#include "cuda/common/block.hpp"

#include <algorithm>
#include <cstdint>

namespace gpuvec::cuda {

struct RowShape {
    static constexpr int min_threads = 128, max_team = 1024;
    /// What a thread takes at most while a team can grow, and what it reduces alone.
    static constexpr int item_bytes = 96, share_bytes = 64;
    static constexpr std::int64_t max_length = std::int64_t{32} * max_team, max_column = 32;

    int width = 0; ///< the power of two that holds a row
    int team = 0, items = 0, share = 0;
    bool fills_items = false, fills_shares = false;

    /// For a program whose elements have values of up to `word_bytes`.
    static RowShape of(std::int64_t length, int word_bytes) {
        const int width = 1 << shift_over(length);
        // With fewer threads, an access would move only parts of sectors.
        const int smallest_team = std::clamp(width / 4, 1, 8);
        const std::int64_t busy = blocks_for(length, item_bytes / word_bytes);
        const int team = std::clamp(1 << shift_over(busy), smallest_team, max_team);
        const int share =
            std::min({width, std::max(share_bytes / word_bytes, width / team), 4 * width / team});
        return {width,
                team,
                static_cast<int>(blocks_for(length, team)),
                share,
                length % team == 0,
                length % share == 0};
    }

    /// For rows that lie side by side in memory. A thread has one to itself, and shares nothing.
    static RowShape of_column(int length) {
        const int width = 1 << shift_over(length);
        return {width, 1, length, width, true, length == width};
    }

    bool operator==(const RowShape&) const = default;

    int threads() const { return std::max(team, min_threads); }
    int rows() const { return threads() / team; }
    int shares() const { return width / share; }
    /// The accumulators that a row's warps leave.
    int chunks() const { return std::max(shares() / warp_threads, 1); }

    /// With a gap after each row of banks, neither way of taking the elements has a conflict.
    static int with_gaps(int bytes) { return bytes + bytes / 128 * 16; }
    int staged_bytes(int word_bytes) const {
        if (team == 1) return 0;
        return with_gaps((rows() == 1 ? items * team : rows() * width) * word_bytes);
    }
};

} // namespace gpuvec::cuda
