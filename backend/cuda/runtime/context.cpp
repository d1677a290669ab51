#include "cuda/runtime/context.hpp"

#include "base/error.hpp"
#include "cuda/runtime/status.hpp"
#include "platform/exit.hpp"
#include "platform/fork.hpp"

#include <cstdlib>

namespace gpuvec::cuda {

namespace {

constexpr const char* exiting = "the process is exiting";
std::atomic<const char*> unavailable_because{nullptr};

void require_available(const Device& device) {
    if (const char* reason = unavailable_because.load(std::memory_order_relaxed))
        fail(GPUVEC_DEVICE_LOST, "using ", device.label(), ": ", reason);
}

/// As it was in that `version` of CUDA. Null if the driver is older.
void* find_driver_function(const char* name, [[maybe_unused]] unsigned version) {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    ignore(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
#else
    ignore(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr));
#endif
    return function;
}

} // namespace

void watch_process() {
    platform::after_fork_in_child([] {
        unavailable_because = "CUDA does not work in a child that was forked after it started; "
                              "fork first, or use the CPU device";
    });
    // Registered after CUDA's own handler, so it runs before it. A call that is past its check must
    // not be in the driver while that shuts down.
    std::atexit([] {
        unavailable_because = exiting;
        platform::wait_for_calls();
    });
}

bool is_available() noexcept {
    return unavailable_because.load(std::memory_order_relaxed) == nullptr;
}

bool is_exiting() noexcept { return unavailable_because.load() == exiting; }

void* Context::required_function(const char* name) const {
    require_available(device_);
    if (void* function = find_driver_function(name, 12000)) return function;
    fail(GPUVEC_NO_DEVICE, "the driver has no ", name);
}

Context::Context(Device& device, const void* kernel) : device_(device) {
    find(get_current_, "cuCtxGetCurrent");
    find(set_current_, "cuCtxSetCurrent");
    find(launch_, "cuLaunchKernel");
    find(launch_with_attributes_, "cuLaunchKernelEx");
    find(load_, "cuModuleLoadData");
    find(find_, "cuModuleGetFunction");
    find(set_attribute_, "cuFuncSetAttribute");
    find(unload_, "cuModuleUnload");
    find(context_of_, "cuStreamGetCtx");
    record_everything_ = reinterpret_cast<decltype(record_everything_)>(
        find_driver_function("cuCtxRecordEvent", 12050));
    CUcontext previous = nullptr;
    get_current_(&previous);
    const cudaError_t error = cudaSetDevice(device.facts().index);
    get_current_(&handle_);
    cudaFuncAttributes code{};
    const cudaError_t loaded = error == cudaSuccess ? cudaFuncGetAttributes(&code, kernel) : error;
    code_architecture_ = code.ptxVersion;
    set_current_(previous);
    check(error, {"creating a context"}, device);
    check(loaded, loading, device);
}

void Context::launch(CUfunction kernel, std::int64_t blocks, unsigned threads,
                     std::size_t shared_bytes, CUstream stream, const void* argument) const {
    // A block takes at least 128 elements of a large array, so the count stays below 2^31.
    void* arguments = const_cast<void*>(argument);
    const CUresult result =
        launch_(kernel, static_cast<unsigned>(blocks), 1, 1, threads, 1, 1,
                static_cast<unsigned>(shared_bytes), stream, &arguments, nullptr);
    // The driver and the runtime give these errors the same numbers.
    check(static_cast<cudaError_t>(result), launching, device_);
}

void Context::launch_dependent(CUfunction kernel, std::int64_t blocks, unsigned threads,
                               Target target, const void* argument, int shared_bytes) const {
    // Code for an older GPU has no wait in it. Graphs have had such edges only since CUDA 12.3.
    if (code_architecture_ < 90 || target.is_captured)
        return launch(kernel, blocks, threads, static_cast<std::size_t>(shared_bytes),
                      target.stream, argument);
    CUlaunchAttribute early{};
    early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    early.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig shape{static_cast<unsigned>(blocks),
                               1,
                               1,
                               threads,
                               1,
                               1,
                               static_cast<unsigned>(shared_bytes),
                               target.stream,
                               &early,
                               1};
    void* arguments = const_cast<void*>(argument);
    check(static_cast<cudaError_t>(launch_with_attributes_(&shape, kernel, &arguments, nullptr)),
          launching, device_);
}

CUfunction Context::load(const void* kernel) const {
    CUfunction function = nullptr;
    check(cudaGetFuncBySymbol(&function, kernel), loading, device_);
    return function;
}

CUfunction Context::load(const std::string& cubin, const char* kernel, int shared_bytes,
                         CUmodule& module) const {
    CUmodule loaded = nullptr;
    check(static_cast<cudaError_t>(load_(&loaded, cubin.data())), loading, device_);
    module = loaded;
    CUfunction function = nullptr;
    check(static_cast<cudaError_t>(find_(&function, module, kernel)), loading, device_);
    if (shared_bytes > 0)
        check(static_cast<cudaError_t>(set_attribute_(
                  function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes)),
              loading, device_);
    return function;
}

bool Context::has(CUstream stream) const {
    CUcontext found = nullptr;
    return context_of_(stream, &found) == CUDA_SUCCESS && found == handle_;
}

void Context::record_everything(CUevent event) const {
    const std::lock_guard lock(capturing_);
    check(record_everything_ ? static_cast<cudaError_t>(record_everything_(handle_, event))
                             : cudaDeviceSynchronize(),
          waiting, device_);
}

Context::Scope::Scope(const Context& context) : context_(context) {
    require_available(context.device_);
    context.get_current_(&previous_);
    if (previous_ != context.handle_) context.set_current_(context.handle_);
}

Context::Scope::~Scope() {
    // A thread with no context is on device 0 already, so staying there saves the next switch.
    const bool stays =
        previous_ == context_.handle_ || (!previous_ && context_.device_.facts().index == 0);
    if (!stays) context_.set_current_(previous_);
}

} // namespace gpuvec::cuda
