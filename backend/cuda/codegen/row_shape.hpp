// How a kernel that holds rows shares one among a team of threads. Needs no GPU.
//
// In memory and in the program, a thread has every so-manyth element, which coalesces at any
// length. To be reduced they go through shared memory, from which a thread takes a share of
// neighbours, as the tree of types/accumulators.hpp needs.
#pragma once

#include "base/rounding.hpp"
#include "cuda/common/block.hpp"

#include <algorithm>
#include <cstdlib>

namespace gpuvec::cuda {

inline int knob(const char* name, int usual) {
    const char* value = std::getenv(name);
    return value && *value ? std::atoi(value) : usual;
}

struct RowShape {
    static constexpr int max_team = 1024;
    static constexpr std::int64_t max_length = 32 * max_team;

    int width = 0; ///< the power of two that holds a row
    int team = 0, items = 0, share = 0;
    bool fills_items = false, fills_shares = false;
    int min_threads = 0, resident = 0;

    /// For a program whose elements have values of up to `word_bytes`.
    static RowShape of(std::int64_t length, int word_bytes) {
        const int usual_items = knob("K_ITEMS", 16) * 4 / word_bytes;
        const int width = 1 << shift_over(length);
        // With fewer threads, an access would move only parts of sectors.
        const int smallest_team = std::clamp(width / 4, 1, knob("K_TEAM", 8));
        const int team = std::clamp(width / usual_items, smallest_team, max_team);
        const int share = std::min({width, std::max(knob("K_SHARE", 16) * 4 / word_bytes, width / team), 4 * width / team});
        return {width, team, static_cast<int>(blocks_for(length, team)), share, length % team == 0,
                length % share == 0, knob("K_THREADS", 128), knob("K_RESIDENT", 0)};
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
        return with_gaps((rows() == 1 ? items * team : rows() * width) * word_bytes);
    }
};

} // namespace gpuvec::cuda
