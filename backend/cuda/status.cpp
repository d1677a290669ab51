#include "cuda/status.hpp"

#include "core/error.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

/// The errors after which, by driver_types.h, only a new process can use CUDA again.
bool is_sticky(cudaError_t error) {
    constexpr std::array sticky{226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    return std::ranges::find(sticky, static_cast<int>(error)) != sticky.end();
}

} // namespace

std::string take_error(cudaError_t error) {
    cudaGetLastError();
    return text(cudaGetErrorString(error), " (", cudaGetErrorName(error), ")");
}

void throw_error(cudaError_t error, std::string_view step, const Device& device) {
    const std::string message = text(step, " on ", device.label(), ": ", take_error(error));
    if (is_sticky(error))
        fail(GPUVEC_DEVICE_LOST, message, "; only a new process can use the GPU again");
    fail(error == cudaErrorMemoryAllocation ? GPUVEC_OUT_OF_MEMORY : GPUVEC_DEVICE_FAILURE,
         message);
}

} // namespace gpuvec::cuda
