// A CUDA stream, with the little that it does not share with others.
#pragma once

#include "cuda/launch.hpp"
#include "cuda/libraries/vendor.hpp"

#include <optional>

namespace gpuvec::cuda {

class CudaEngine;

class CudaStream final : public Launcher {
public:
    enum class Owner : std::uint8_t { engine, itself, application };

    CudaStream(CudaEngine& engine, cudaStream_t handle, Owner owner);
    ~CudaStream() override;

    void* native() const override { return handle_; }
    bool is_adopted() const override { return owner_ == Owner::application; }

    std::byte* allocate(std::uint64_t bytes) override { return memory_.allocate(bytes); }
    void free(std::byte* data, std::uint64_t bytes) noexcept override { memory_.free(data, bytes); }
    void give_back() override { memory_.give_back(); }
    /// Their tables are in the device's memory. The context must be current.
    void forget_plans();

    bool can_join(const Plan& plan) const override;
    bool can_fuse(const Plan& plan) const override;
    std::int64_t longest_held_line(bool lie_in_rows) const override;
    bool may_admit(TracedJob::Form form) const override;
    bool admits(const TracedJob& job, bool is_for_keeps) override;
    void run(const Job& job) override;
    std::unique_ptr<Replay> prepare(std::vector<const RecordedCommand*>&& commands) override;

    void upload(std::byte* to, const HostRows& host, std::uint64_t bytes) override;
    void download(const HostRows& host, const std::byte* from, std::uint64_t bytes) override;
    void transform(const HostJob& job) override;
    void start_upload(std::byte* to, const void* pinned, std::uint64_t bytes) override;
    void start_download(void* pinned, const std::byte* from, std::uint64_t bytes) override;
    void fetch(std::byte* to, Device& peer, const std::byte* from, std::uint64_t bytes) override;

    std::unique_ptr<Event> record(bool is_timed) override;
    void follow(const Event& event) override;
    void follow_everything() override;
    bool is_idle() const override;
    void wait() override;

private:
    bool try_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override;
    void launch(const Single& single) override;
    void launch(const Assembly& assembly) override;
    bool launch_specialised(const Plan& plan) override;

    /// Where the calling thread's kernels go.
    Target target() const;
    void start_copy(void* to, const void* from, std::uint64_t bytes, cudaMemcpyKind kind);

    CudaEngine& engine_;
    const Context& context_;
    cudaStream_t handle_;
    Owner owner_;
    /// Set while the members below are destroyed.
    std::optional<Context::Scope> scope_;
    OwnedStream owned_;
    StreamMemory memory_;
    Vendors vendors_;
};

} // namespace gpuvec::cuda
