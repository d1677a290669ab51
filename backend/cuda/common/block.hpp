// The sizes that every kernel is built round.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuvec::cuda {

inline constexpr int warp_threads = 32;
inline constexpr int block_threads = 128;
inline constexpr int packet_bytes = 16; ///< the widest access that one thread can make
inline constexpr int sector_bytes = 32; ///< the least that memory moves
inline constexpr std::uint64_t cache_line = 128;
/// What a kernel can take. Before Volta, and before CUDA 12.1, that is the first of these.
inline constexpr std::size_t few_argument_bytes = 4096;
#if defined(GPUVEC_CUDA_12_0) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700)
inline constexpr std::size_t max_argument_bytes = few_argument_bytes;
#else
inline constexpr std::size_t max_argument_bytes = 32'764;
#endif

/// One thread's items. Indexed by constants alone, or it would fall into local memory.
template <class Word, int count> struct Items {
    Word at[count]; // NOLINT(*-avoid-c-arrays): device code cannot call std::array
};

} // namespace gpuvec::cuda
