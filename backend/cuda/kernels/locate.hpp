// The first step of reducing segments: finding which offsets lie in each tile.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "ops/arithmetic.hpp"

namespace gpuvec::cuda {

/// `first_owned`, after a few guesses that take the segments to be of one length. Each step of a
/// search waits for memory, with nothing else to do, and most sparse matrices need one or two.
GPUVEC_INLINE std::int64_t guess_first_owned(const Segments& segments, std::int64_t start) {
    constexpr int guesses = 6;
    constexpr ops::f64 nearly_one = 0.999; // rounds up, but not for an error of rounding
    // The answer is after `below` and no later than `above`.
    std::int64_t below = -1, above = segments.count + 1;
    ops::f64 at_below = 0, at_above = static_cast<ops::f64>(segments.limit);
    GPUVEC_NO_UNROLL
    for (int turn = 0; turn < guesses && above - below > 2; ++turn) {
        const auto from = ops::maximum<std::int64_t>(below, 0);
        const auto span = static_cast<ops::f64>(ops::minimum(above, segments.count) - from);
        const ops::f64 share = (static_cast<ops::f64>(start) - at_below) / (at_above - at_below);
        const std::int64_t guess = ops::minimum(
            ops::maximum(from + static_cast<std::int64_t>(share * span + nearly_one), below + 2),
            above - 1);
        const std::int64_t before = index_at(segments.offsets, guess - 1);
        const std::int64_t there = index_at(segments.offsets, guess);
        if (before >= start) {
            above = guess - 1;
            at_above = static_cast<ops::f64>(before);
        } else if (there < start) {
            below = guess;
            at_below = static_cast<ops::f64>(there);
        } else {
            return guess;
        }
    }
    return first_owned(segments, start, below + 1, above);
}

/// One thread for each tile, and one more.
GPUVEC_INLINE void locate_tile(const SegmentEpilogue& epilogue, std::uint32_t tile) {
    if (tile > epilogue.tiles) return;
    if (tile == 0) has_skipped(epilogue) = 0;
    epilogue.first_owned[tile] =
        tile == 0 ? 0
        : tile == epilogue.tiles
            ? epilogue.segments.count + 1
            : guess_first_owned(epilogue.segments, std::int64_t{tile} * epilogue.tile_size);
}

} // namespace gpuvec::cuda
