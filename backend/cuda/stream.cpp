#include "cuda/stream.hpp"

#include "cuda/kernels.hpp"
#include "cuda/status.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int most_slots = 24;

const void* interpreter(bool is_wide, bool is_long) {
    if (is_wide) return is_long ? interpreter_kernel<ops::u64, true>() : interpreter_kernel<ops::u64, false>();
    return is_long ? interpreter_kernel<ops::u32, true>() : interpreter_kernel<ops::u32, false>();
}

int attribute(cudaDeviceAttr which, const Device& device) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device.facts().index), "reading an attribute", device);
    return value;
}

/// Loads the kernels now, which shows whether this build has code for the GPU and spares the first
/// expression the wait.
Limits load_kernels(const Device& device) {
    const int slots = std::min(most_slots, attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) / slot_bytes);
    cudaFuncAttributes loaded{};
    check(cudaFuncGetAttributes(&loaded, single_kernel(Op::add, Type::f32)), "loading kernels", device);
    for (const bool is_wide : {false, true})
        for (const bool is_long : {false, true})
            check(cudaFuncSetAttribute(interpreter(is_wide, is_long), cudaFuncAttributeMaxDynamicSharedMemorySize, slots * slot_bytes), "loading kernels", device);
    return {slots, attribute(cudaDevAttrL2CacheSize, device) / 12};
}

cudaStream_t create_stream(const Device& device) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream", device);
    return stream;
}

} // namespace

CudaStream::CudaStream(const Context& context)
    : context_(context), limits_(load_kernels(context.device())), stream_(create_stream(context.device())), pool_(context, stream_) {}

void CudaStream::run(const Plan& plan) {
    const Context::Scope scope(context_);
    if (plan.size > 100000 && getenv("PF")) limits_.prefetch_bytes = atoll(getenv("PF")) << 10; // EXPERIMENT
    cuda::launch(plan, limits_, *this);
}

void CudaStream::copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
    check(cudaMemcpyAsync(global_pointer<void>(to), global_pointer<void>(from), bytes, cudaMemcpyDeviceToDevice, stream_), "copying", context_.device());
}

void CudaStream::launch(const Single& single) {
    launch(single_kernel(single.op, single.lane), single.blocks(), single_threads, &single.job, 0);
}

void CudaStream::launch(const Assembly& assembly) {
    // A short program is the beginning of a long one, and the kernel takes as much as it declares.
    launch(interpreter(assembly.is_wide, !assembly.is_short()), assembly.tiles(), block_threads, &assembly.program, static_cast<std::size_t>(assembly.slots) * slot_bytes);
}

void CudaStream::launch(const void* kernel, std::int64_t blocks, unsigned threads, const void* argument, std::size_t shared_bytes) {
    // A block writes at least 512 elements, so no output that fits in memory needs 2^31 of them.
    void* arguments = const_cast<void*>(argument);
    check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads), &arguments, shared_bytes, stream_), "launching a kernel", context_.device());
}

// With ordinary host memory a copy may or may not have finished when the call returns.
void CudaStream::copy_and_wait(void* to, const void* from, std::uint64_t bytes, cudaMemcpyKind kind, std::string_view step) {
    const Context::Scope scope(context_);
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_), step, context_.device());
    check(cudaStreamSynchronize(stream_), step, context_.device());
}

void CudaStream::upload(std::byte* to, const void* host, std::uint64_t bytes) {
    copy_and_wait(to, host, bytes, cudaMemcpyHostToDevice, "uploading");
}

void CudaStream::download(void* host, const std::byte* from, std::uint64_t bytes) {
    copy_and_wait(host, from, bytes, cudaMemcpyDeviceToHost, "downloading");
}

void CudaStream::wait() {
    const Context::Scope scope(context_);
    check(cudaStreamSynchronize(stream_), "waiting", context_.device());
}

} // namespace gpuvec::cuda
