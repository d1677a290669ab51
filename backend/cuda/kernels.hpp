// What the files compiled by nvcc offer: the addresses of their kernels, for cudaLaunchKernel.
#pragma once

#include "core/jobs.hpp"
#include "cuda/single.hpp"

namespace gpuvec::cuda {

/// Takes the variant's Layout::Arguments.
template <Variant variant> const void* interpreter_kernel();

/// Takes a SingleJob. Null unless has_single_kernel(op, lane).
const void* single_kernel(Op op, Type lane);

/// Each block folds this many states into one.
inline constexpr int combine_threads = 256;
inline constexpr int combined_states = combine_threads * folds::group_size;

struct CombineArguments {
    void* states;
    std::int64_t size;
    void* results; ///< one for each block
};

const void* combine_kernel(Fold fold, Type lane);

inline constexpr int chunk_threads = 512;

/// A block takes 2^`block_lines` lines, and a group of chunks of one of them for each thread.
struct ChunkArguments {
    Chunks chunks;
    void* fewer;
    std::uint32_t blocks_across, block_lines;
};

const void* chunk_kernel(Fold fold, Type lane);

/// Takes a ThinSums.
const void* thin_sums_kernel(Fold fold, Type lane);

// Both take a SegmentSink.
const void* locate_kernel();
const void* join_kernel(Fold fold, Type lane);

} // namespace gpuvec::cuda
