// Stand-ins for errors, devices and launches. SIMULATED_FAULT=NAME:ERROR,... makes every call of
// that name fail with that error number, and SIMULATED_GPUS=2 adds a GPU. SIMULATED_ARCHITECTURE=75
// makes them new enough for specialisation, but a specialised kernel does nothing here.
// SIMULATED_POOLS=0 takes away their memory pools, and SIMULATED_MACHINE_CODE=0 leaves them only
// PTX.
#include "cuda/kernels/kernels.hpp"
#include "simulated/state.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
using namespace simulated;

struct CUctx_st {
    int device;
};
struct CUmod_st {};

namespace {

thread_local CUcontext current_context = nullptr;
thread_local bool in_call = false;

int setting_or(const char* name, int usual) {
    const char* setting = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
    return setting ? std::stoi(setting) : usual;
}

} // namespace

State& simulated::state() {
    static auto* const leaked = new State;
    return *leaked;
}

int simulated::architecture() { return setting_or("SIMULATED_ARCHITECTURE", 70); }
bool simulated::has_pools() { return setting_or("SIMULATED_POOLS", 1) != 0; }

int simulated::current_device() { return current_context ? current_context->device : -1; }

CUcontext simulated::context_of(int device) {
    static std::array<CUctx_st, 2> contexts{{{0}, {1}}};
    return &contexts.at(device);
}

cudaError_t simulated::planned_failure(std::string_view name) {
    ++state().calls[name];
    const char* setting = std::getenv("SIMULATED_FAULT"); // NOLINT(concurrency-mt-unsafe)
    if (const char* entry =
            setting ? std::strstr(setting, (std::string(name) + ':').c_str()) : nullptr)
        return static_cast<cudaError_t>(std::stoi(entry + name.size() + 1));
    State& plan = state();
    if (plan.is_lost()) return plan.failure;
    if (plan.times == 0 || (plan.failing != name && plan.failing != any_call) || plan.skip-- > 0)
        return cudaSuccess;
    plan.has_failed = true;
    if (plan.times == for_ever) finish_everything();
    else --plan.times;
    return plan.failure;
}

Call::Call() { in_call = true; }
Call::~Call() { in_call = false; }
bool simulated::is_in_call() { return in_call; }

std::size_t simulated::calls_of(std::string_view name) {
    const std::lock_guard lock(state().mutex);
    return state().calls[name];
}

void simulated::fail_call(std::string_view name, cudaError_t error, int skip, int times) {
    const std::lock_guard lock(state().mutex);
    state().failing = name;
    state().failure = error;
    state().skip = skip;
    state().times = times;
    state().has_failed = false;
}

bool simulated::has_failed() {
    const std::lock_guard lock(state().mutex);
    return state().has_failed;
}

bool simulated::withdraw_failure() {
    const std::lock_guard lock(state().mutex);
    state().times = 0;
    return std::exchange(state().has_failed, false);
}

std::size_t simulated::live_objects() {
    const std::lock_guard lock(state().mutex);
    return state().objects;
}

// ---- Errors and devices

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "a simulated failure"; }

const char* cudaGetErrorName(cudaError_t error) {
    switch (error) {
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
    case cudaErrorNoDevice: return "cudaErrorNoDevice";
    case cudaErrorNoKernelImageForDevice: return "cudaErrorNoKernelImageForDevice";
    case cudaErrorUnsupportedPtxVersion: return "cudaErrorUnsupportedPtxVersion";
    case cudaErrorIllegalAddress: return "cudaErrorIllegalAddress";
    default: return "cudaErrorUnknown";
    }
}

cudaError_t cudaDriverGetVersion(int* version) {
    return call(__func__, [&] { *version = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
    return call(__func__, [&] { *count = setting_or("SIMULATED_GPUS", 1); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    return call(__func__, [&] {
        std::string_view("simulated GPU").copy(properties->name, sizeof properties->name);
        properties->totalGlobalMem = total_bytes;
        properties->major = architecture() / 10;
        properties->minor = architecture() % 10;
        properties->multiProcessorCount = 1;
    });
}

/// Small, so that small tests reach every variant, prefetching and splitting.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
    const std::map<cudaDeviceAttr, int> values{
        {cudaDevAttrMultiProcessorCount, 1},
        {cudaDevAttrComputeCapabilityMajor, architecture() / 10},
        {cudaDevAttrComputeCapabilityMinor, architecture() % 10},
        {cudaDevAttrMaxThreadsPerMultiProcessor, 32},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, 64 << 10},
        {cudaDevAttrMemoryPoolsSupported, has_pools()},
        {cudaDevAttrL2CacheSize, 80 << 10},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2}};
    return call(__func__, [&] { *value = values.at(which); });
}

cudaError_t cudaSetDevice(int device) {
    return call(__func__, [device] { current_context = context_of(device); });
}

// ---- Kernels

namespace {

CUresult get_context(CUcontext* context) { return *context = current_context, CUDA_SUCCESS; }
CUresult set_context(CUcontext context) { return current_context = context, CUDA_SUCCESS; }

CUresult launch(CUfunction kernel, unsigned blocks, unsigned, unsigned, unsigned, unsigned,
                unsigned, unsigned shared_bytes, CUstream stream, void** arguments, void**) {
    return static_cast<CUresult>(call_in_context("cuLaunchKernel", [&] {
        return add(stream, reinterpret_cast<const simulated::Kernel*>(kernel)->prepare(
                               arguments[0], blocks, shared_bytes));
    }));
}

CUresult launch_with_attributes(const CUlaunchConfig* shape, CUfunction kernel, void** arguments,
                                void**) {
    return launch(kernel, shape->gridDimX, 1, 1, 1, 1, 1, shape->sharedMemBytes, shape->hStream,
                  arguments, nullptr);
}

CUresult load_module(CUmodule* module, const void* cubin) {
    if (std::memcmp(cubin, "\177ELF", 4) != 0) return CUDA_ERROR_INVALID_IMAGE;
    return static_cast<CUresult>(create("cuModuleLoadData", module));
}
CUresult unload_module(CUmodule module) { return static_cast<CUresult>(destroy(module)); }

CUresult find_function(CUfunction* function, CUmodule, const char*) {
    static auto* const idle =
        new simulated::Kernel{[](const void*, unsigned, unsigned) { return [] {}; }};
    return *function = reinterpret_cast<CUfunction>(idle), CUDA_SUCCESS;
}

CUresult set_attribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }

} // namespace

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long, cudaDriverEntryPointQueryResult*) {
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
#endif
    const std::map<std::string_view, void*> functions{
        {"cuCtxGetCurrent", reinterpret_cast<void*>(get_context)},
        {"cuCtxSetCurrent", reinterpret_cast<void*>(set_context)},
        {"cuStreamGetCtx", reinterpret_cast<void*>(stream_context)},
        {"cuCtxRecordEvent", reinterpret_cast<void*>(record_context)},
        {"cuLinkCreate", reinterpret_cast<void*>(create_link)},
        {"cuLinkAddData", reinterpret_cast<void*>(add_to_link)},
        {"cuLinkComplete", reinterpret_cast<void*>(complete_link)},
        {"cuLinkDestroy", reinterpret_cast<void*>(destroy_link)},
        {"cuModuleLoadData", reinterpret_cast<void*>(load_module)},
        {"cuModuleGetFunction", reinterpret_cast<void*>(find_function)},
        {"cuFuncSetAttribute", reinterpret_cast<void*>(set_attribute)},
        {"cuModuleUnload", reinterpret_cast<void*>(unload_module)},
        {"cuLaunchKernelEx", reinterpret_cast<void*>(launch_with_attributes)},
        {"cuLaunchKernel", reinterpret_cast<void*>(launch)}};
    return call(__func__, [&] { *function = functions.at(name); });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
    return static_cast<cudaError_t>(
        launch(static_cast<CUfunction>(const_cast<void*>(kernel)), blocks.x, 1, 1, 1, 1, 1,
               static_cast<unsigned>(shared_bytes), stream, arguments, nullptr));
}

cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) {
    return call_in_context(__func__, [] {});
}

const void* gpuvec::cuda::code_probe() { return static_cast<const void*>(&current_context); }
const void* gpuvec::cuda::machine_code_probe() { return nullptr; }

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    attributes->ptxVersion = architecture();
    if (kernel) return call_in_context(__func__, [] {});
    return setting_or("SIMULATED_MACHINE_CODE", 1) != 0 ? cudaSuccess
                                                        : cudaErrorNoKernelImageForDevice;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
    return call_in_context(
        __func__, [&] { *function = static_cast<cudaFunction_t>(const_cast<void*>(kernel)); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
