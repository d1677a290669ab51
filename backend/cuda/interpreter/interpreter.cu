// Compiled once for each large GPUVEC_VARIANT, so that the builds run side by side, and once for
// the rest.
#include "cuda/common/intrinsics.hpp"
#include "cuda/interpreter/instructions.hpp"

// The host's pass would take seconds to read these.
#ifdef __CUDA_ARCH__
#include "cuda/interpreter/epilogues.cuh"
#include "cuda/interpreter/machine.hpp"
#endif

namespace gpuvec::cuda {

#if __CUDA_ARCH__ == 750
constexpr int lean_blocks = 8; // Turing holds only 1,024 threads
#else
constexpr int lean_blocks = 10;
#endif

/// The most blocks that fit a multiprocessor before the loop's own state spills from registers.
template <Variant variant>
constexpr int resident_blocks = variant == Variant::lean   ? lean_blocks
                                : variant == Variant::wide ? 6
                                                           : 8;

template <Variant variant>
__global__ __launch_bounds__(block_threads, resident_blocks<variant>) void interpreter(
    const GPUVEC_GRID_CONSTANT typename VariantTraits<variant>::Arguments program) {
#ifdef __CUDA_ARCH__
    extern __shared__ __align__(packet_bytes) std::byte slots[];
    interpret<variant>(program.header, program.code, blockIdx.x, threadIdx.x, slots);
#endif
}

template <Variant variant> const void* interpreter_kernel() {
    return reinterpret_cast<const void*>(interpreter<variant>);
}

#ifndef GPUVEC_VARIANT
template const void* interpreter_kernel<Variant::lean>();
template const void* interpreter_kernel<Variant::one_item>();
template const void* interpreter_kernel<Variant::one_item_short>();
template const void* interpreter_kernel<Variant::looping>();
#else
template const void* interpreter_kernel<Variant::GPUVEC_VARIANT>();
#endif

} // namespace gpuvec::cuda
