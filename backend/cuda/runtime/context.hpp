// Making CUDA calls on one GPU without disturbing the application around us.
#pragma once

#include "runtime/device.hpp"

#include <cuda.h>

namespace gpuvec::cuda {

/// Call once CUDA has started. From then on `is_available` turns false in a forked child and when
/// the process exits, where any CUDA call is undefined.
void watch_process();
bool is_available() noexcept;
bool is_exiting() noexcept;

/// Where a kernel goes.
struct Target {
    CUstream stream;
    bool is_captured;
};

/// A device's primary context, which every user of CUDA's runtime in the process shares.
class Context {
public:
    /// `kernel` is a small one of ours, and shows whether the build has code for the GPU.
    Context(Device& device, const void* kernel);

    /// While it lives, the context is the calling thread's current one.
    class Scope {
    public:
        explicit Scope(const Context& context);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        const Context& context_;
        CUcontext previous_ = nullptr;
    };

    Device& device() const { return device_; }
    /// The virtual architecture of the build's code for this GPU: 90 for compute_90.
    int code_architecture() const { return code_architecture_; }

    /// Sets `function` to the driver's of that name, as it was in CUDA 12.0.
    template <class Function> void find(Function& function, const char* name) const {
        function = reinterpret_cast<Function>(required_function(name));
    }

    /// The context must be current. Costs the host 0.2 us less than cudaLaunchKernel.
    void launch(CUfunction kernel, std::int64_t blocks, unsigned threads, std::size_t shared_bytes,
                CUstream stream, const void* argument) const;

    /// For a kernel that begins with `wait_for_dependencies`. Where it can, the GPU starts it while
    /// the one in front is ending, which saves about 2 us.
    void launch_dependent(CUfunction kernel, std::int64_t blocks, unsigned threads, Target target,
                          const void* argument, int shared_bytes = 0) const;

    /// One of the library's own.
    CUfunction load(const void* kernel) const;
    /// Both wait for all work in the context. `module` is set even if the kernel is then not found.
    CUfunction load(const std::string& cubin, const char* kernel, int shared_bytes,
                    CUmodule& module) const;
    void unload(CUmodule module) const noexcept { unload_(module); }

    bool has(CUstream stream) const;
    /// Records the end of all work in the context. Drivers before CUDA 12.5 cannot, so there it
    /// waits for that.
    void record_everything(CUevent event) const;
    /// Held while a stream is captured, which asking about all the work would spoil.
    std::mutex& capturing() const { return capturing_; }

private:
    void* required_function(const char* name) const;

    Device& device_;
    CUcontext handle_ = nullptr;
    int code_architecture_ = 0;
    // The driver's calls, because cudaSetDevice cannot restore "no context" or a private one.
    decltype(&cuCtxGetCurrent) get_current_ = nullptr;
    decltype(&cuCtxSetCurrent) set_current_ = nullptr;
    decltype(&cuLaunchKernel) launch_ = nullptr;
    decltype(&cuLaunchKernelEx) launch_with_attributes_ = nullptr;
    decltype(&cuModuleLoadData) load_ = nullptr;
    decltype(&cuModuleGetFunction) find_ = nullptr;
    decltype(&cuFuncSetAttribute) set_attribute_ = nullptr;
    decltype(&cuModuleUnload) unload_ = nullptr;
    CUresult (*context_of_)(CUstream, CUcontext*) = nullptr;
    CUresult (*record_everything_)(CUcontext, CUevent) = nullptr;
    mutable std::mutex capturing_;
};

} // namespace gpuvec::cuda
