#include "cuda/engine.hpp"

#include "cuda/kernels/kernels.hpp"
#include "memory/late_errors.hpp"
#include "platform/host.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int max_large_slots = 24;

int attribute(cudaDeviceAttr which, const Device& device) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device.facts().index), {"reading an attribute"},
          device);
    return value;
}

Limits limits_of(const Context& context) {
    const Device& device = context.device();
    const int resident_threads = attribute(cudaDevAttrMultiProcessorCount, device) *
                                 attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
    const int shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    cudaFuncAttributes unused{};
    const cudaError_t without_ptx = cudaFuncGetAttributes(&unused, machine_code_probe());
    ignore(without_ptx);
    return {std::min(max_large_slots, shared_bytes / geometry_of(Variant::narrow).slot_bytes()),
            shared_bytes,
            attribute(cudaDevAttrL2CacheSize, device),
            resident_threads / 2,
            without_ptx == cudaSuccess,
            context.code_architecture() < 70 ? few_argument_bytes : max_argument_bytes};
}

void* allocate_on_host(std::uint64_t bytes, unsigned flags, const Device& device) {
    void* memory = nullptr;
    const std::string action = text("allocating ", bytes_text(bytes), " of pinned host memory");
    check(cudaHostAlloc(&memory, bytes, flags), {action, GPUVEC_ALLOCATION_FAILED}, device);
    return memory;
}

} // namespace

CudaEngine::CudaEngine(Device& device)
    : context_(device, code_probe()), scope_(std::in_place, context_), limits_(limits_of(context_)),
      multiprocessors_(attribute(cudaDevAttrMultiProcessorCount, device)),
      interpreters_(context_, limits_), main_handle_(create_stream(device)),
      pool_(context_, *this, main_handle_.get()), pipeline_(context_),
      specialiser_(context_, *this, limits_),
      main_(*this, main_handle_.get(), CudaStream::Owner::engine) {
    set_main(main_);
    // This loads the module of them all.
    if (limits_.has_machine_code) context_.load(single_kernel(Op::add, Type::f32));
    scope_.reset();
}

CudaEngine::~CudaEngine() {
    quietly([this] {
        scope_.emplace(context_);
        main_.give_back();
    });
    finish();
    free_fault_slots(*this);
}

std::unique_ptr<Stream> CudaEngine::make_stream(std::optional<void*> adopted) {
    const Context::Scope scope(context_);
    if (!adopted) {
        OwnedStream handle = create_stream(context_.device());
        auto stream = std::make_unique<CudaStream>(*this, handle.get(), CudaStream::Owner::itself);
        handle.release(); // NOLINT(bugprone-unused-return-value): the stream has it
        return stream;
    }
    // Each thread means another stream by that name, but the legacy one is ordered with them all.
    const bool is_default = !*adopted || *adopted == cudaStreamPerThread;
    cudaStream_t handle = is_default ? cudaStreamLegacy : static_cast<cudaStream_t>(*adopted);
    if (!context_.has(handle))
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::stream: the cudaStream_t is not of the primary context of ",
             context_.device().label(), "; name the device that it was made on");
    return std::make_unique<CudaStream>(*this, handle, CudaStream::Owner::application);
}

std::uint64_t CudaEngine::free_bytes() {
    const Context::Scope scope(context_);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), {"asking for free memory"}, context_.device());
    return free + idle_bytes();
}

std::uint64_t CudaEngine::idle_bytes() {
    const Context::Scope scope(context_);
    const std::uint64_t reserved = pool_.reserved_bytes();
    return reserved - std::min(reserved, context_.device().usage().bytes_in_use.load());
}

void CudaEngine::trim() {
    const Context::Scope scope(context_);
    for_each_stream([](Stream& stream) { static_cast<CudaStream&>(stream).forget_plans(); });
    pool_.trim();
}

std::byte* CudaEngine::allocate_pinned(std::uint64_t bytes) {
    const Context::Scope scope(context_);
    if (const std::uint64_t total = platform::host_memory().total; bytes > total)
        fail(GPUVEC_OUT_OF_MEMORY, "allocating ", bytes_text(bytes),
             " of pinned host memory: out of memory, the host has ", bytes_text(total));
    return static_cast<std::byte*>(
        allocate_on_host(bytes, cudaHostAllocPortable, context_.device()));
}

void CudaEngine::free_pinned(std::byte* data) noexcept {
    quietly([&] {
        const Context::Scope scope(context_);
        ignore(cudaFreeHost(data));
    });
}

PointerAttributes CudaEngine::locate(const void* address) {
    const Context::Scope scope(context_);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address), {"asking about a pointer"},
          context_.device());
    static_assert(number(PointerAttributes::Memory::pinned) == cudaMemoryTypeHost &&
                  number(PointerAttributes::Memory::device) == cudaMemoryTypeDevice &&
                  number(PointerAttributes::Memory::managed) == cudaMemoryTypeManaged);
    return {static_cast<PointerAttributes::Memory>(attributes.type), attributes.device};
}

bool CudaEngine::has_pinned_memory() const { return is_available(); }

} // namespace gpuvec::cuda
