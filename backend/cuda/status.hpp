// CUDA's error codes as gpuvec's errors.
#pragma once

#include "core/device.hpp"

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

namespace gpuvec::cuda {

/// "out of memory (cudaErrorMemoryAllocation)". Also clears the thread's last error, which would
/// otherwise fail a later, unrelated call.
std::string take_error(cudaError_t error);

[[noreturn]] void throw_error(cudaError_t error, std::string_view step, const Device& device);

inline void check(cudaError_t error, std::string_view step, const Device& device) {
    if (error != cudaSuccess) throw_error(error, step, device);
}

} // namespace gpuvec::cuda
