// What the files compiled by nvcc offer: the addresses of their kernels, for cudaLaunchKernel.
#pragma once

#include "cuda/kernels/single.hpp"
#include "ir/jobs.hpp"

namespace gpuvec::cuda {

// Empty kernels, which load only if the build has any code for the GPU, or machine code.
const void* code_probe();
const void* machine_code_probe();

/// Takes a SingleJob. Null unless has_single_kernel(op, compute_type).
const void* single_kernel(Op op, Type compute_type);

inline constexpr int join_threads = 512;

/// A block takes 2^`block_lines` lines, and a group of chunks of one of them for each thread.
struct JoinArguments {
    Partials partials;
    void* fewer;
    std::uint32_t blocks_across, block_lines;
};

const void* join_kernel(Combiner combiner);

/// Takes a ThinSums.
const void* thin_sums_kernel(Combiner combiner);

// Both take a SegmentEpilogue.
const void* locate_kernel();
const void* carry_kernel(Combiner combiner);

} // namespace gpuvec::cuda
