// Compiled once for each pair of GPUVEC_WORD and GPUVEC_MATH, so that the builds run side by side.
#include "cuda/kernels.hpp"
#include "cuda/machine.hpp"

namespace gpuvec::cuda {

/// The blocks that must fit a multiprocessor's registers: enough warps to hide the decoding.
template <class Word, bool with_math> constexpr int resident_blocks = sizeof(Word) == 4 ? 8 : with_math ? 6 : 7;

template <class Word, bool with_math>
__global__ __launch_bounds__(block_threads, resident_blocks<Word, with_math>) void interpreter(
    const __grid_constant__ Program<with_math ? long_capacity : short_capacity> program) {
    extern __shared__ __align__(packet_bytes) std::byte slots[];
    interpret<Word, with_math>(program.header, program.code, blockIdx.x, threadIdx.x, slots);
}

template <class Word, bool with_math> const void* interpreter_kernel() {
    return reinterpret_cast<const void*>(interpreter<Word, with_math>);
}

template const void* interpreter_kernel<ops::GPUVEC_WORD, GPUVEC_MATH>();

} // namespace gpuvec::cuda
