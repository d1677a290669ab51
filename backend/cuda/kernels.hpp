// What the files compiled by nvcc offer: the addresses of their kernels, for cudaLaunchKernel.
#pragma once

#include "cuda/single.hpp"

namespace gpuvec::cuda {

/// Takes a Program<long_capacity> with math, and a Program<short_capacity> without.
template <class Word, bool with_math> const void* interpreter_kernel();

/// Takes a SingleJob. Null unless has_single_kernel(op, lane).
const void* single_kernel(Op op, Type lane);

} // namespace gpuvec::cuda
