// How a kernel with a user's function shares out its work. Needs no GPU.
#pragma once

#include "ir/traced_job.hpp"

namespace gpuvec::cuda {

/// The threads that move a tile, which but for a recurrence are the whole block.
inline constexpr int traced_threads = 256;
/// A line's tiles are joined in a tree of warps, each of which takes so many bits of their number.
inline constexpr int level_bits = 5;

/// Part of a signature. But for the items of a sort, its numbers are powers of two.
struct TracedShape {
    static TracedShape of(const TracedJob& job);

    bool operator==(const TracedShape&) const = default;

    int threads() const { return traced_threads + (recurs(form) ? lines : 0); }

    TracedJob::Form form{};
    std::array<int, TracedJob::part_count> staged{}; ///< how many values each part gives
    int items = 0;                                   ///< of a thread
    int lines = 0, steps = 0;                        ///< of a tile
    int words = 0;                                   ///< of 32 bits, in a value
    int shared_bytes = 0;
    bool are_rows = false;
    bool is_one_line = false;
    bool has_chunks = false; ///< a line's tiles go to several blocks
};

/// The job's parts end to end.
Plan joined_plan(const TracedJob& job);

/// For a reduction, a scan or a recurrence.
struct LineWork {
    std::int64_t lines, length, inner;
    /// For each line: an entry for each chunk, and then `upper_entries` for each further level.
    void* progress;
    std::uint32_t strips, chunks, levels, upper_entries;
};

/// An entry has each word of a total beside a flag, so that one access moves both.
constexpr int entry_bytes(int words) { return (8 * words + 31) / 32 * 32; }

struct MergeWork {
    /// For each tile, how many elements of its first run come before it, and before its end.
    std::int64_t* splits;
    std::uint32_t* is_confused; ///< once the splits of two tiles have contradicted each other
    std::uint32_t tiles;
    std::uint32_t run_tiles; ///< of the runs that are merged, or 0 to sort each tile
    std::uint32_t finds_splits, unused;
};

} // namespace gpuvec::cuda
