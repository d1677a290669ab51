#include "cpu/device.hpp"

#include "core/error.hpp"
#include "core/run.hpp"
#include "cpu/map.hpp"
#include "cpu/simd.hpp"
#include "platform/host.hpp"
#include "platform/threads.hpp"

#include <cstring>
#include <new>

namespace gpuvec::cpu {
namespace {

constexpr std::align_val_t alignment{64};

/// Work is done by the time each call returns.
class CpuStream final : public Stream {
public:
    explicit CpuStream(Device& device) : device_(device) {}

    std::byte* allocate(std::uint64_t bytes) override {
        return static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
    }
    void free(std::byte* data, std::uint64_t /*bytes*/) noexcept override {
        ::operator delete(data, alignment);
    }
    std::uint64_t free_bytes() override { return platform::host_memory().free; }

    bool fits(const Plan& plan) const override { return plan.steps.size() <= max_plan_steps; }
    const char* try_run(const Plan& plan) override {
        if (!fits(plan)) return nullptr;
        return map(plan, kernels_) > 1 ? "all threads" : "one thread";
    }

    // The host range may be a vector's own data(), so the two can overlap.
    void upload(std::byte* to, const void* host, std::uint64_t bytes) override {
        std::memmove(to, host, bytes);
    }
    void download(void* host, const std::byte* from, std::uint64_t bytes) override {
        std::memmove(host, from, bytes);
    }
    void transform(const HostJob& job) override { run(job.plan, device_); }

    void wait() override {}

private:
    Device& device_;
    const Kernels& kernels_ = best_kernels();
};

class CpuDevice final : public Device {
public:
    CpuDevice()
        : Device({GPUVEC_DEVICE_CPU, 0, "cpu", platform::processor_name(),
                  text(best_kernels().simd, " kernels, threads: ", platform::thread_limit()),
                  platform::host_memory().total, "out of memory"}) {}

private:
    std::unique_ptr<Stream> make_stream() override { return std::make_unique<CpuStream>(*this); }
};

} // namespace

std::unique_ptr<Device> make_device() { return std::make_unique<CpuDevice>(); }

} // namespace gpuvec::cpu
