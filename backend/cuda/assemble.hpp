// From a plan to a program for the interpreter. Needs no GPU.
#pragma once

#include "core/plan.hpp"
#include "cuda/instructions.hpp"

namespace gpuvec::cuda {

/// No step takes more instructions than this, a prefetch included.
inline constexpr int instructions_per_step = 10;

struct Assembly {
    Program<long_capacity> program;
    int length = 0;
    int slots = 0;
    bool is_wide = false;
    bool has_math = false;

    std::int64_t tile_size() const { return slot_bytes / (is_wide ? 8 : 4); }
    std::int64_t tiles() const { return (program.header.size + program.header.lead + tile_size() - 1) / tile_size(); }
    bool is_short() const { return !has_math && length <= short_capacity; }
};

/// False if the program would be too long or need more than `max_slots` (at most 32).
/// Inputs are prefetched if they are larger than `prefetch_bytes`, by about that much.
[[nodiscard]] bool assemble(const Plan& plan, int max_slots, std::int64_t prefetch_bytes, Assembly& assembly);

} // namespace gpuvec::cuda
