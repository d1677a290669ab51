// Kernels that stay resident and stride over an array, so that each block can keep totals of its
// own.
#pragma once

#include "cuda/common/intrinsics.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {

inline constexpr int sweep_threads = 512;
/// For a block's totals: as much as lets a multiprocessor hold all the threads that it can.
inline constexpr int sweep_shared_bytes = 32 << 10;

/// Each block has enough work to repay adding up its totals, and less than 32 bits can count.
inline std::int64_t sweep_blocks(std::int64_t size, const Queue& queue) {
    const std::int64_t resident = 4 * std::int64_t{queue.multiprocessors};
    return std::max(std::min(blocks_for(size, 16 * sweep_threads), resident),
                    blocks_for(size, INT32_MAX));
}

/// Calls `visit` for each element, in some thread. The aligned part is read in whole packets.
template <class T, class Visit>
GPUVEC_INLINE void sweep(const T* elements, std::int64_t size, const Visit& visit) {
    constexpr int run = sizeof(uint4) / sizeof(T);
    using Run = Packet<T, run>;
    const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
    const auto early = ops::minimum<std::int64_t>(
        size, (0 - reinterpret_cast<std::uintptr_t>(elements)) % sizeof(uint4) / sizeof(T));
    const std::int64_t packets = (size - early) / run;
    if (thread < size - packets * run)
        visit(elements[thread < early ? thread : thread + packets * run]);

    const auto* runs = reinterpret_cast<const uint4*>(elements + early);
    // Two packets are always on their way. With one, memory delivers 5% less.
    uint4 coming[2]{}; // NOLINT(*-avoid-c-arrays): for device code
    GPUVEC_UNROLL
    for (int turn = 0; turn < 2; ++turn)
        if (thread + turn * threads < packets) coming[turn] = runs[thread + turn * threads];
    GPUVEC_NO_UNROLL
    for (std::int64_t index = thread;;) {
        GPUVEC_UNROLL
        for (uint4& next : coming) {
            if (index >= packets) return;
            const auto packet = same_bits<Run>(next);
            if (index + 2 * threads < packets) next = runs[index + 2 * threads];
            GPUVEC_UNROLL
            for (const T element : packet.at) visit(element);
            index += threads;
        }
    }
}

} // namespace gpuvec::cuda
