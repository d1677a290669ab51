// The arguments of what a kernel does with the values that its program has staged.
#pragma once

#include "cuda/common/tile_2d.hpp"
#include "ir/jobs.hpp"
#include "ir/segments.hpp"

namespace gpuvec::cuda {

struct ReduceEpilogue {
    void* accumulators; ///< one for each block
    std::int64_t first_index;
};

struct LineEpilogue {
    void* accumulators; ///< as Partials has them
};

/// A tile is a span, in the words of ir/segments.hpp.
struct SegmentEpilogue {
    Segments segments;
    std::int64_t* first_owned; ///< for each tile and one more, and then `has_skipped`
    void* ends;                ///< the accumulators of each tile's head and tail
    Fault* fault;
    std::uint32_t tiles;
    std::uint16_t tile_size;
    std::uint16_t filling_blocks; ///< of those that join, the ones that store skipped segments
};

/// Whether a tile has passed over its empty segments.
GPUVEC_INLINE std::int64_t& has_skipped(const SegmentEpilogue& epilogue) {
    return epilogue.first_owned[epilogue.tiles + 1];
}

/// What a block has counted, for those after it. It begins as 0, in a cache sector of its own.
struct alignas(sector_bytes) Progress {
    ops::u64 word;
};

struct SelectEpilogue {
    Items<std::uint64_t, SelectJob::max_columns> columns; ///< their addresses
    std::uint32_t column_bytes; ///< a byte for each, which holds the size of its elements
    std::uint32_t column_count;
    std::int64_t capacity;
    std::int64_t* count;
    Progress* progress;
};

} // namespace gpuvec::cuda
