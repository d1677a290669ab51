// The most device memory that some work takes.
#pragma once

#include "peers.hpp"
#include "report.hpp"

#include <gpu/gpu.hpp>

namespace bench {

inline constexpr int mebibyte = 1 << 20;

inline double free_mebibytes() { return static_cast<double>(free_device_bytes()) / mebibyte; }

/// What the pool holds and has not handed out.
inline double idle_mebibytes() {
    return static_cast<double>(gpu::default_device().free_memory()) / mebibyte - free_mebibytes();
}

/// The pool keeps all that it has ever taken, so the peak is at most what it had idle plus the fall
/// in free memory.
inline double peak_mebibytes(const Work& work) {
    gpu::synchronize();
    const double before = idle_mebibytes() + free_mebibytes();
    work();
    gpu::synchronize();
    return before - free_mebibytes();
}

/// The first run loads the kernels, which take memory of their own. The second has a fresh pool.
auto second_run(const auto& measure) {
    measure();
    gpu::shutdown();
    return measure();
}

} // namespace bench
