#include "cpu/device.hpp"

#include "base/error.hpp"
#include "cpu/jobs.hpp"
#include "cpu/pool.hpp"
#include "cpu/simd.hpp"
#include "exec/run.hpp"
#include "memory/late_errors.hpp"
#include "platform/host.hpp"
#include "platform/threads.hpp"

#include <chrono>

namespace gpuvec::cpu {
namespace {

class CpuEvent final : public Event {
public:
    bool is_reached() const override { return true; }
    void wait() const override {}
    double milliseconds_since(const Event& start) const override {
        return std::chrono::duration<double, std::milli>(time_ -
                                                         static_cast<const CpuEvent&>(start).time_)
            .count();
    }

private:
    std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// Work is done by the time each call returns.
class CpuStream final : public Stream {
public:
    explicit CpuStream(Device& device) : Stream(device, false) {}

    void* native() const override { return nullptr; }
    bool is_adopted() const override { return false; }

    std::byte* allocate(std::uint64_t bytes) override { return take_from_pool(bytes); }
    void free(std::byte* data, std::uint64_t bytes) noexcept override { give_to_pool(data, bytes); }
    void give_back() override {}

    std::int64_t longest_held_line(bool lie_in_rows) const override {
        return lie_in_rows ? max_held_row : 0;
    }
    bool fits(const Plan& plan) const override {
        if (plan.holds_rows) return plan.steps.size() <= max_row_steps;
        return plan.steps.size() <= max_plan_steps ||
               (plan.steps.size() <= max_looping_steps && has_loop(plan));
    }
    const char* try_run(const Plan& plan) override {
        if (!fits(plan)) return nullptr;
        const auto run = plan.holds_rows ? map_rows : map;
        return run(plan, {kernels_, plan.fault}) > 1 ? "all threads" : "one thread";
    }
    /// Element-wise passes serve reductions and scans well enough.
    bool may_admit(TracedJob::Form form) const override {
        return recurs(form) || form == TracedJob::Form::sort;
    }
    bool admits(const TracedJob& job, bool /*is_for_keeps*/) override {
        return std::ranges::all_of(
            job.parts, [](const Plan& part) { return part.steps.size() <= max_looping_steps; });
    }
    void run(const Job& job) override {
        std::visit([&](const auto& work) { cpu::run(work, Host{kernels_, job.fault}); }, job.work);
    }
    std::unique_ptr<Replay> prepare(std::vector<const RecordedCommand*>&& /*commands*/) override {
        return {};
    }

    void upload(std::byte* to, const HostRows& host, std::uint64_t bytes) override {
        host.read(to, static_cast<std::int64_t>(bytes));
    }
    void download(const HostRows& host, const std::byte* from, std::uint64_t bytes) override {
        host.write(from, static_cast<std::int64_t>(bytes));
    }
    void transform(const HostJob& job) override { run_listed(job.plan, device()); }

    void start_upload(std::byte* to, const void* pinned, std::uint64_t bytes) override {
        upload(to, pinned, bytes);
    }
    void start_download(void* pinned, const std::byte* from, std::uint64_t bytes) override {
        download(pinned, from, bytes);
    }
    void fetch(std::byte* to, Device& /*peer*/, const std::byte* from,
               std::uint64_t bytes) override {
        upload(to, from, bytes);
    }

    std::unique_ptr<Event> record(bool /*is_timed*/) override {
        return std::make_unique<CpuEvent>();
    }
    void follow(const Event& /*event*/) override {}
    void follow_everything() override {}
    bool is_idle() const override { return true; }
    void wait() override {}

private:
    const Kernels& kernels_ = best_kernels();
};

class CpuEngine final : public Engine {
public:
    explicit CpuEngine(Device& device) : main_(device) { set_main(main_); }
    ~CpuEngine() override {
        finish();
        free_fault_slots(*this);
        quietly(free_idle_memory);
    }

    std::uint64_t free_bytes() override { return platform::host_memory().free + idle_bytes(); }
    std::uint64_t idle_bytes() override { return idle_bytes_in_pool(); }
    void trim() override { free_idle_memory(); }

    /// No bus is in the way, so any memory will do.
    std::byte* allocate_pinned(std::uint64_t bytes) override {
        const DeviceFacts& facts = main_.device().facts();
        if (std::byte* block = bytes <= facts.total_bytes ? new_block(bytes) : nullptr)
            return block;
        fail(GPUVEC_OUT_OF_MEMORY, "allocating ", bytes_text(bytes),
             " of pinned host memory: out of memory");
    }
    void free_pinned(std::byte* data) noexcept override { delete_block(data); }
    PointerAttributes locate(const void* /*address*/) override {
        return {PointerAttributes::Memory::ordinary, 0};
    }

    bool has_pinned_memory() const override { return true; }

private:
    std::unique_ptr<Stream> make_stream(std::optional<void*> adopted) override {
        if (adopted)
            fail(GPUVEC_INVALID_ARGUMENT,
                 "gpu::stream: a cudaStream_t needs a GPU, and the device is ",
                 main_.device().label());
        return std::make_unique<CpuStream>(main_.device());
    }

    CpuStream main_;
};

class CpuDevice final : public Device {
public:
    CpuDevice()
        : Device({GPUVEC_DEVICE_CPU, 0, "cpu", platform::processor_name(),
                  text(best_kernels().simd, " kernels, threads: ", platform::thread_limit()),
                  platform::host_memory().total, "out of memory"}) {}

private:
    std::unique_ptr<Engine> make_engine() override { return std::make_unique<CpuEngine>(*this); }
};

} // namespace

std::unique_ptr<Device> make_device() { return std::make_unique<CpuDevice>(); }

} // namespace gpuvec::cpu
