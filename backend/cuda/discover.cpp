#include "cuda/discover.hpp"

#include "core/error.hpp"
#include "cuda/context.hpp"
#include "cuda/device.hpp"
#include "cuda/status.hpp"

namespace gpuvec::cuda {
namespace {

std::string version_text(int version) { return text(version / 1000, ".", version % 1000 / 10); }

void explain(cudaError_t error, int driver, Discovery& found) {
    const std::string cause = take_error(error);
    // No driver and an old driver give the same error, and differ in the version.
    if (driver == 0) {
        found.problem = "no NVIDIA driver is installed";
    } else if (error == cudaErrorNoDevice) {
        found.problem = "the NVIDIA driver sees no GPU; check CUDA_VISIBLE_DEVICES";
    } else {
        found.driver_is_unusable = true;
        found.problem =
            error == cudaErrorInsufficientDriver
                ? text("the NVIDIA driver is too old: it supports CUDA ", version_text(driver),
                       " and this build needs ", CUDART_VERSION / 1000, "; update the driver")
                : text("the NVIDIA driver does not start: ", cause, "; check it with nvidia-smi");
    }
}

} // namespace

Discovery discover() {
    Discovery found;
    int driver = 0;
    int count = 0;
    cudaDriverGetVersion(&driver);
    found.versions =
        text("runtime ", version_text(CUDART_VERSION), ", driver ",
             driver == 0 ? "none" : version_text(driver), ", built for " GPUVEC_CUDA_ARCHS);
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
