// All that gpuvec holds on one GPU, which its streams share.
#pragma once

#include "cuda/codegen/specialiser.hpp"
#include "cuda/interpreters.hpp"
#include "cuda/stream.hpp"
#include "cuda/transfer/pipeline.hpp"

namespace gpuvec::cuda {

class CudaEngine final : public Engine {
public:
    explicit CudaEngine(Device& device);
    ~CudaEngine() override;

    std::uint64_t free_bytes() override;
    std::uint64_t idle_bytes() override;
    void trim() override;
    std::byte* allocate_pinned(std::uint64_t bytes) override;
    void free_pinned(std::byte* data) noexcept override;
    PointerAttributes locate(const void* address) override;
    bool has_pinned_memory() const override;

private:
    friend CudaStream;

    std::unique_ptr<Stream> make_stream(std::optional<void*> adopted) override;

    Context context_;
    /// Set while the members below are made and destroyed.
    std::optional<Context::Scope> scope_;
    Limits limits_;
    int multiprocessors_;
    Interpreters interpreters_;
    /// Loaded at first use.
    std::array<std::array<std::atomic<CUfunction>, type_limit>, op_limit> singles_{};
    Recents recent_;
    OwnedStream main_handle_;
    Pool pool_;
    StagingPipeline pipeline_;
    Specialiser specialiser_;
    CudaStream main_;
};

} // namespace gpuvec::cuda
