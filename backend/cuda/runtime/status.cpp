#include "cuda/runtime/status.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

/// The errors after which, by driver_types.h, only a new process can use CUDA again.
bool is_sticky(cudaError_t error) {
    constexpr std::array sticky{226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    return std::ranges::find(sticky, static_cast<int>(error)) != sticky.end();
}

bool lacks_code(cudaError_t error) {
    return error == cudaErrorNoKernelImageForDevice || error == cudaErrorJitCompilerNotFound ||
           error == cudaErrorJitCompilationDisabled;
}

} // namespace

std::string version_text(int version) { return text(version / 1000, ".", version % 1000 / 10); }

std::string needed_driver() {
    return text("one for CUDA ", version_text(CUDART_VERSION), " or later");
}

std::string take_error(cudaError_t error) {
    cudaGetLastError();
    return text(cudaGetErrorString(error), " (", cudaGetErrorName(error), ")");
}

void throw_error(cudaError_t error, const Purpose& purpose, const Device& device) {
    const std::string message = text(purpose.name, " on ", device.label(), ": ", take_error(error));
    if (is_sticky(error))
        fail(GPUVEC_DEVICE_LOST, message, "; only a new process can use the GPU again");
    if (error == cudaErrorCudartUnloading)
        fail(GPUVEC_DEVICE_LOST, message, "; the process is exiting");
    // Machine code runs on any driver of the toolkit's major release, but PTX does not.
    if (error == cudaErrorUnsupportedPtxVersion)
        fail(purpose.status, message, "; the driver is too old to compile this build's code for ",
             device.facts().details, "; update it to ", needed_driver(),
             ", or build gpuvec with that architecture in -Dcuda-archs");
    if (error == cudaErrorCallRequiresNewerDriver)
        fail(purpose.status, message, "; update the driver to ", needed_driver());
    if (lacks_code(error))
        fail(purpose.status, message,
             "; this build has no code that this GPU can run: it is for " GPUVEC_CUDA_ARCHS
             " and the GPU has ",
             device.facts().details, "; build gpuvec with its architecture in -Dcuda-archs");
    fail(error == cudaErrorMemoryAllocation ? GPUVEC_OUT_OF_MEMORY : purpose.status, message);
}

} // namespace gpuvec::cuda
