// Programs whose peers are in Python, and which print a checksum for those to compare.
#pragma once

#include "contest.hpp"

#include <cstdio>

namespace bench {

/// The CPU gets a small case, which is enough to check both sides.
inline int size_for(int on_gpu, int on_cpu) {
    return gpu::default_device().is_gpu() ? on_gpu : on_cpu;
}

/// From 0 up to 1, by a hash that the peers share.
template <class T, int Rank>
gpu::array<T, Rank> noise(const gpu::shape<Rank>& extents, unsigned seed) {
    std::size_t size = 1;
    for (int axis = 0; axis < Rank; ++axis) size *= extents[axis];
    auto hash = gpu::iota<unsigned>(size) * 2654435761U + seed * 40503U;
    hash = (hash ^ hash >> 15U) * 0x2c1b3c6dU;
    hash = (hash ^ hash >> 12U) * 0x297a2d39U;
    return gpu::reshape(gpu::cast<T>((hash ^ hash >> 15U) >> 8U) / T{1 << 24}, extents);
}

/// The checksum is of `result` after the first run.
void measure(const char* name, const auto& result, const Work& program) {
    const JitScope specialised(gpu::jit_mode::sync);
    program();
    const double checksum = gpu::norm(gpu::cast<double>(result)).get();
    const auto waited = [&] {
        program();
        gpu::synchronize();
    };
    std::printf("  %-46s %8.3f ms  checksum %.9g\n", name, median_times({waited}, 7)[0], checksum);
}

} // namespace bench
