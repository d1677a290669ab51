// What the host hands to a specialised kernel: everything that may differ from call to call.
// Addresses and steps are in bytes.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "ops/random.hpp"

namespace gpuvec::cuda {

/// The threads of a block whose elements are a span. A 2-D tiling's has `block_threads`.
inline constexpr int span_threads = 256;

/// Launches take turns to go through their tiles backwards. Each then begins with what the one
/// before it has left in the cache.
struct Order {
    std::uint32_t is_backwards;
    std::uint32_t prefetching_blocks; ///< the first ones, for each of which there is a tile ahead
    std::int64_t ahead;               ///< how far that is, in tiles
};

struct Extent {
    std::int64_t size, first_position;
    std::int64_t origin;      ///< zero or a little less, as in a ProgramHeader
    std::uint64_t is_aligned; ///< whether each thread's part of every contiguous array is
};

struct RowExtent {
    std::int64_t rows, length;
};

struct Contiguous {
    std::uint64_t address;
};

struct Strided {
    std::uint64_t address, step;
};

struct Pitched {
    std::uint64_t address, down, across;
    Divisor<ops::u64> width;
};

struct Tiled {
    std::uint64_t address, plane_step, down, across, item_step;
};

/// Its first element can be read even if it is empty, so that no load needs a condition.
struct Table {
    std::uint64_t address, step, size, fault;
};

using ops::RoundKeys;

struct Seed {
    RoundKeys key;
    std::uint64_t position;
};

/// Any 32-bit divisor, as `quotient_by` takes its magnitude.
struct alignas(8) Denominator {
    std::uint32_t value, sign, multiplier, first_shift, shift;
};

} // namespace gpuvec::cuda
