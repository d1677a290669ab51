#include "cuda/discover.hpp"

#include "base/error.hpp"
#include "cuda/device.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/status.hpp"

namespace gpuvec::cuda {
namespace {

void explain(cudaError_t error, int driver, Discovery& found) {
    const std::string cause = take_error(error);
    const std::string name = text(" (", cudaGetErrorName(error), ")");
    const std::string needed = needed_driver();
    // No driver and an old driver give the same error, and differ in the version.
    if (driver == 0) {
        found.problem = text("no NVIDIA driver is installed", name, "; install ", needed);
    } else if (error == cudaErrorNoDevice) {
        found.problem = text("the NVIDIA driver sees no GPU", name,
                             "; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    } else {
        found.driver_is_unusable = true;
        found.problem =
            error == cudaErrorInsufficientDriver
                ? text("the NVIDIA driver is too old: it supports CUDA ", version_text(driver),
                       name, "; update to ", needed)
                : text("the NVIDIA driver does not start: ", cause, "; check it with nvidia-smi");
    }
}

} // namespace

Discovery discover() {
    Discovery found;
    int driver = 0;
    int count = 0;
    cudaDriverGetVersion(&driver);
    found.versions = text("runtime ", version_text(CUDART_VERSION), ", driver ",
                          driver == 0 ? "none" : version_text(driver),
                          ", built for architectures " GPUVEC_CUDA_ARCHS ", with PTX for ",
                          GPUVEC_OLDEST_PTX, " and later");
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) watch_process();
    for (int index = 0; index < count && error == cudaSuccess; ++index) {
        cudaDeviceProp properties{};
        error = cudaGetDeviceProperties(&properties, index);
        if (error == cudaSuccess) found.devices.push_back(make_device(index, properties));
    }
    if (found.devices.empty())
        explain(error == cudaSuccess ? cudaErrorNoDevice : error, driver, found);
    return found;
}

} // namespace gpuvec::cuda
