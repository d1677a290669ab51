#include "cuda/libraries/vendor.hpp"

#include <cstdlib>

namespace gpuvec::cuda {
namespace {

/// At exit a library ends before the application's statics that are older than it, such as a
/// stream, and so before `is_available` turns false.
std::atomic<bool> vendors_are_ending{false};

std::string with_the_toolkit() {
    return text(" with the CUDA Toolkit ", CUDART_VERSION / 1000,
                ": beside gpuvec's library, in the active conda environment, or on LD_LIBRARY_PATH "
                "(on Windows, PATH)");
}

std::string vendor_file(const char* file, int major) {
#ifdef _WIN32
    return text(file, "64_", major, ".dll");
#else
    return text("lib", file, ".so.", major);
#endif
}

} // namespace

std::shared_ptr<void> own_vendor_object(void* handle, std::function<void()> destroy) {
    return {handle, [destroy = std::move(destroy)](void*) {
                if (is_available() && !vendors_are_ending) destroy();
            }};
}

VendorLibrary::VendorLibrary(const char* name, const char* file, int major,
                             std::span<const VendorStatus> statuses)
    : Library(name, {vendor_file(file, major).c_str()}, "install it" + with_the_toolkit()),
      statuses_(statuses) {
    std::atexit([] { vendors_are_ending = true; });
}

std::shared_ptr<void> VendorLibrary::make_blas_handle(const Queue& queue, const char* create,
                                                      const char* set_stream,
                                                      const char* destroy) const {
    return with_room(queue, [&] {
        void* handle = nullptr;
        run(queue, create, &handle);
        auto owner = own_vendor_object(handle, [this, handle, destroy, &context = queue.context] {
            // This waits for the whole device, which would spoil another thread's capture.
            const std::lock_guard lock(context.capturing());
            call<int>(destroy, handle);
        });
        run(queue, set_stream, handle, queue.stream);
        return owner;
    });
}

void VendorLibrary::check_status(int status, const std::string& function,
                                 const Queue& queue) const {
    if (status == 0) return;
    const Device& device = queue.device;
    const std::string purpose = text("calling ", name(), "'s ", function);
    // The library's own status does not tell a lost device from a refusal.
    check(cudaStreamSynchronize(queue.stream), {purpose, GPUVEC_LAUNCH_FAILED}, device);
    const auto found = std::ranges::find(statuses_, status, &VendorStatus::number);
    const VendorStatus known = found == statuses_.end() ? VendorStatus{status, "unknown"} : *found;
    const auto refuse = [&](gpuvec_status code, const char* what, const std::string& remedy) {
        const std::string named = text(" (", known.name, ", status ", status, ")");
        fail(code, purpose, " on ", device.label(), ": ", what, named, remedy);
    };
    switch (known.cause) {
        using enum VendorStatus::Cause;
    case resources:
        return refuse(GPUVEC_OUT_OF_MEMORY, "it cannot get its resources",
                      "; destroy other vectors");
    case size:
        return refuse(GPUVEC_LIMIT_EXCEEDED, "it does not support this size", "; work in pieces");
    case installation:
        return refuse(GPUVEC_LIBRARY_MISSING, "a library that it needs is missing or failed",
                      "; install NVRTC and nvJitLink" + with_the_toolkit());
    case architecture:
        return refuse(GPUVEC_LAUNCH_FAILED, "it does not support this GPU",
                      "; build gpuvec with a CUDA Toolkit that does");
    case unknown: return refuse(GPUVEC_LAUNCH_FAILED, "it failed", "");
    }
}

} // namespace gpuvec::cuda
