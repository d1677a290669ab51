#include "cpu/device.hpp"

#include "core/error.hpp"
#include "cpu/map.hpp"
#include "cpu/simd.hpp"
#include "platform/fork.hpp"
#include "platform/host.hpp"

#include <cstring>
#include <new>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace gpuvec::cpu {
namespace {

constexpr std::align_val_t alignment{64};

#if defined(_OPENMP) && !defined(_WIN32)
// libgomp hangs in a forked child whose parent had a thread pool, unless the pool was let go first.
// Registered at load, because the pool may be the application's and our first use the child's.
[[maybe_unused]] const bool survives_fork = [] {
    platform::before_fork([] { omp_pause_resource_all(omp_pause_soft); });
    return true;
}();
#endif

std::string details(const Kernels& kernels) {
#ifdef _OPENMP
    return text(kernels.simd, " kernels, ", omp_get_max_threads(), " threads");
#else
    return text(kernels.simd, " kernels, 1 thread (built without OpenMP)");
#endif
}

/// Work is done by the time each call returns, so the device is its own stream.
class CpuDevice final : public Device, public Stream {
public:
    explicit CpuDevice(const Kernels& kernels)
        : Device({GPUVEC_DEVICE_CPU, 0, "cpu", platform::processor_name(), details(kernels),
                  platform::host_memory().total}),
          kernels_(kernels) {}

    Stream& stream() override { return *this; }
    bool started() const override { return true; }
    std::uint64_t free_bytes() override { return platform::host_memory().free; }

    std::byte* allocate(std::uint64_t bytes) override {
        return static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
    }
    void free(std::byte* data, std::uint64_t /*bytes*/) noexcept override {
        ::operator delete(data, alignment);
    }

    bool fits(const Plan& plan) const override { return plan.steps.size() <= max_plan_steps; }
    bool try_run(const Plan& plan) override {
        if (!fits(plan)) return false;
        map(plan, kernels_);
        return true;
    }

    // The host range may be a vector's own data(), so the two can overlap.
    void upload(std::byte* to, const void* host, std::uint64_t bytes) override {
        std::memmove(to, host, bytes);
    }
    void download(void* host, const std::byte* from, std::uint64_t bytes) override {
        std::memmove(host, from, bytes);
    }

    void wait() override {}

private:
    const Kernels& kernels_;
};

} // namespace

std::unique_ptr<Device> make_device() { return std::make_unique<CpuDevice>(best_kernels()); }

} // namespace gpuvec::cpu
