#include "cuda/pool.hpp"

namespace gpuvec::cuda {

Pool::Pool(const Context& context, cudaStream_t stream) : context_(context), stream_(stream) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, context.device().facts().index};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), {"creating a memory pool"}, context.device());
    pool_.reset(pool);
    // By default every wait would hand the idle memory back to the driver.
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &keep_all),
          {"setting up the memory pool"}, context.device());
}

Pool::~Pool() {
    if (!is_available()) return;
    free_small();
    // CUDA would put off releasing the pool until its frees have run.
    ignore(cudaStreamSynchronize(stream_));
}

std::byte* Pool::allocate(std::uint64_t bytes) {
    if (std::byte* data = take_small(bytes)) return data;
    const Context::Scope scope(context_);
    if (std::byte* data = try_allocate(bytes)) return data;
    trim();
    return try_allocate(bytes);
}

void Pool::free(std::byte* data, std::uint64_t bytes) noexcept try {
    if (!is_available() || keep_small(data, bytes)) return;
    const Context::Scope scope(context_);
    ignore(cudaFreeAsync(data, stream_));
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a destructor has no one to tell
}

std::uint64_t Pool::idle_bytes() const {
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved);
    cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used);
    return reserved - std::min(used, reserved);
}

// A block can be reused at once: its old work and its new are on the same stream.
std::byte* Pool::take_small(std::uint64_t bytes) {
    if (bytes > largest_small || !is_available()) return nullptr;
    const std::lock_guard lock(mutex_);
    std::vector<std::byte*>& idle = small_[granules(bytes)];
    if (idle.empty()) return nullptr;
    std::byte* data = idle.back();
    idle.pop_back();
    kept_ -= granules(bytes) * granule;
    return data;
}

bool Pool::keep_small(std::byte* data, std::uint64_t bytes) {
    if (bytes > largest_small) return false;
    const std::lock_guard lock(mutex_);
    if (kept_ >= most_kept) return false;
    small_[granules(bytes)].push_back(data);
    kept_ += granules(bytes) * granule;
    return true;
}

std::byte* Pool::try_allocate(std::uint64_t bytes) {
    void* data = nullptr;
    const cudaError_t error = cudaMallocFromPoolAsync(
        &data, bytes <= largest_small ? granules(bytes) * granule : bytes, pool_.get(), stream_);
    if (error == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        return nullptr;
    }
    check(error, allocating, context_.device());
    return static_cast<std::byte*>(data);
}

void Pool::free_small() {
    const std::lock_guard lock(mutex_);
    for (std::vector<std::byte*>& idle : small_) {
        for (std::byte* data : idle) ignore(cudaFreeAsync(data, stream_));
        idle.clear();
    }
    kept_ = 0;
}

void Pool::trim() {
    free_small();
    // Only frees that the host has seen complete can be trimmed.
    check(cudaStreamSynchronize(stream_), waiting, context_.device());
    check(cudaMemPoolTrimTo(pool_.get(), 0), allocating, context_.device());
}

} // namespace gpuvec::cuda
