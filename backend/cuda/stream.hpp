// A CUDA stream, with the memory and the kernels that work on it needs.
#pragma once

#include "cuda/launch.hpp"
#include "cuda/pool.hpp"

namespace gpuvec::cuda {

class CudaStream final : public Launcher {
public:
    /// The context must be current.
    explicit CudaStream(const Context& context);

    std::byte* allocate(std::uint64_t bytes) override { return pool_.allocate(bytes); }
    void free(std::byte* data, std::uint64_t bytes) noexcept override { pool_.free(data, bytes); }
    void upload(std::byte* to, const void* host, std::uint64_t bytes) override;
    void download(void* host, const std::byte* from, std::uint64_t bytes) override;
    void wait() override;

    const Pool& pool() const { return pool_; }

private:
    void copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override;
    void launch(const Single& single) override;
    void launch(const Assembly& assembly) override;
    void copy_and_wait(void* to, const void* from, std::uint64_t bytes, cudaMemcpyKind kind,
                       std::string_view step);

    const Context& context_;
    std::array<CUfunction, variant_limit> interpreters_;
    std::array<std::array<std::atomic<CUfunction>, type_limit>, op_limit>
        singles_{}; ///< loaded at first use
    cudaStream_t stream_;
    Pool pool_;
};

} // namespace gpuvec::cuda
