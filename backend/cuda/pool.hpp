// Device memory for one stream: a private CUDA pool, behind lists of idle small blocks.
#pragma once

#include "cuda/owned.hpp"

#include <mutex>

namespace gpuvec::cuda {

class Pool {
public:
    /// The context must be current for both.
    Pool(const Context& context, cudaStream_t stream);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    /// Null if there is no room, even after everything idle was given back.
    std::byte* allocate(std::uint64_t bytes);
    void free(std::byte* data, std::uint64_t bytes) noexcept;

    /// Bytes that the pool holds but has not handed out.
    std::uint64_t idle_bytes() const;
    /// Gives those back to the driver. Waits.
    void trim();

private:
    // CUDA's pool takes a third of a launch for each block, which shows only beside tiny kernels.
    static constexpr std::uint64_t granule = 512;
    static constexpr std::uint64_t largest_small = std::uint64_t{128} << 10;
    static constexpr std::uint64_t most_kept = std::uint64_t{8} << 20;

    static std::uint64_t granules(std::uint64_t bytes) { return (bytes + granule - 1) / granule; }

    std::byte* take_small(std::uint64_t bytes);
    bool keep_small(std::byte* data, std::uint64_t bytes);
    std::byte* try_allocate(std::uint64_t bytes);
    void free_small();

    const Context& context_;
    cudaStream_t stream_;
    Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
    std::mutex mutex_;
    std::array<std::vector<std::byte*>, largest_small / granule + 1> small_;
    std::uint64_t kept_ = 0;
};

} // namespace gpuvec::cuda
