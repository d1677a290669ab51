#include "cuda/stream.hpp"

#include "cuda/kernels.hpp"
#include "cuda/status.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int most_slots = 24;

int attribute(cudaDeviceAttr which, const Device& device) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device.facts().index), "reading an attribute",
          device);
    return value;
}

Limits limits_of(const Device& device) {
    const int resident_threads = attribute(cudaDevAttrMultiProcessorCount, device) *
                                 attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
    return {std::min(most_slots, attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) /
                                     largest_slot_bytes),
            attribute(cudaDevAttrL2CacheSize, device) / 20, resident_threads / 2};
}

CUfunction load(const void* kernel, const Device& device) {
    CUfunction function = nullptr;
    check(cudaGetFuncBySymbol(&function, kernel), "loading a kernel", device);
    return function;
}

/// Loading at start-up shows whether this build has code for the GPU, and spares the first
/// expression the wait.
template <Variant variant> CUfunction load_interpreter(int slots, const Device& device) {
    const void* kernel = interpreter_kernel<variant>();
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               slots * geometry_of(variant).slot_bytes()),
          "loading a kernel", device);
    return load(kernel, device);
}

std::array<CUfunction, variant_limit> load_interpreters(int slots, const Device& device) {
    return {load_interpreter<Variant::lean>(slots, device),
            load_interpreter<Variant::narrow>(slots, device),
            load_interpreter<Variant::wide>(slots, device),
            load_interpreter<Variant::one_lane>(slots, device),
            load_interpreter<Variant::one_lane_short>(slots, device)};
}

cudaStream_t create_stream(const Device& device) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream", device);
    return stream;
}

} // namespace

CudaStream::CudaStream(const Context& context)
    : Launcher(limits_of(context.device())), context_(context),
      interpreters_(load_interpreters(limits().slots, context.device())),
      stream_(create_stream(context.device())), pool_(context, stream_) {
    load(single_kernel(Op::add, Type::f32), context.device()); // and with it the module of them all
}

void CudaStream::copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
    const Context::Scope scope(context_);
    check(cudaMemcpyAsync(global_pointer<void>(to), global_pointer<void>(from), bytes,
                          cudaMemcpyDeviceToDevice, stream_),
          "copying", context_.device());
}

void CudaStream::launch(const Single& single) {
    const Context::Scope scope(context_);
    std::atomic<CUfunction>& kernel = singles_[number(single.op)][number(single.lane)];
    if (!kernel.load()) kernel = load(single_kernel(single.op, single.lane), context_.device());
    context_.launch(kernel, single.blocks(), single_threads, 0, stream_, &single.job);
}

void CudaStream::launch(const Assembly& assembly) {
    const Context::Scope scope(context_);
    // A short program is the beginning of a long one, and the kernel takes as much as it declares.
    context_.launch(interpreters_[number(assembly.variant)], assembly.tiles(), block_threads,
                    assembly.shared_bytes(), stream_, &assembly.program);
}

// With ordinary host memory a copy may or may not have finished when the call returns.
void CudaStream::copy_and_wait(void* to, const void* from, std::uint64_t bytes, cudaMemcpyKind kind,
                               std::string_view step) {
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
