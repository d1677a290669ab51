// What the files compiled by nvcc offer: the addresses of their kernels, for cudaLaunchKernel.
#pragma once

#include "cuda/single.hpp"

namespace gpuvec::cuda {

/// Takes the variant's Layout::Arguments.
template <Variant variant> const void* interpreter_kernel();

/// Takes a SingleJob. Null unless has_single_kernel(op, lane).
const void* single_kernel(Op op, Type lane);

} // namespace gpuvec::cuda
