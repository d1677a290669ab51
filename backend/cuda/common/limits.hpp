// What a GPU allows, and how its caches like a program's tiles to lie.
#pragma once

#include "cuda/common/block.hpp"
#include "ir/plan.hpp"

#include <algorithm>

namespace gpuvec::cuda {

struct Limits {
    int slots;                ///< of the variants with many items
    int shared_bytes;         ///< the most that a block can have
    std::int64_t cache_bytes; ///< of the second level
    std::int64_t small_size;  ///< up to this many elements, a thread takes only one
    /// Otherwise the driver must compile the interpreter's PTX, which takes seconds.
    bool has_machine_code = true;
    std::size_t argument_bytes = max_argument_bytes; ///< the most that a kernel can take

    /// How far prefetching runs ahead.
    std::int64_t prefetch_bytes() const { return cache_bytes / 20; }
    std::int64_t tiles_ahead(std::int64_t tile_bytes) const {
        return 1 + prefetch_bytes() / tile_bytes;
    }
};

/// Zero or a little less: the element at which the output's first cache line begins.
inline std::int64_t origin_of(const Plan& plan) {
    const Step& output = plan.steps.back();
    // Pitched and paired accesses do not check for items before the first element.
    const auto forbids = [](const Step& step) { return step.is_pitched() || step.stride == 2; };
    if (output.stride != 1 || std::ranges::any_of(plan.steps, forbids)) return 0;
    return -static_cast<int>(output.bits % cache_line) / size_of(output.type);
}

} // namespace gpuvec::cuda
