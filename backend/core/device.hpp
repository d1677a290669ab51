// What a backend provides.
#pragma once

#include "core/plan.hpp"

#include <atomic>
#include <cstdint>
#include <string>

namespace gpuvec {

/// A queue of work on one device, which takes effect in call order. Any thread may use it.
class Stream {
public:
    virtual ~Stream() = default;

    /// Aligned to at least 64 bytes. Null if there is no room, even after giving back what is idle.
    virtual std::byte* allocate(std::uint64_t bytes) = 0;
    virtual void free(std::byte* data, std::uint64_t bytes) noexcept = 0;

    /// Whether the plan can run as one kernel. One with a single operation always can.
    virtual bool fits(const Plan& plan) const = 0;
    /// False, having done nothing, if the plan does not fit.
    [[nodiscard]] virtual bool try_run(const Plan& plan) = 0;

    /// Both wait, so the host memory is the caller's again when they return.
    virtual void upload(std::byte* to, const void* host, std::uint64_t bytes) = 0;
    virtual void download(void* host, const std::byte* from, std::uint64_t bytes) = 0;

    virtual void wait() = 0;
};

struct DeviceFacts {
    std::int32_t kind;
    std::int32_t index;
    std::string id;
    std::string name;
    std::string details; ///< for the report
    std::uint64_t total_bytes;
};

struct Usage {
    std::atomic<std::uint64_t> bytes_in_use{0};
    std::atomic<std::uint64_t> allocations{0};
    std::atomic<std::uint64_t> kernels{0};
};

/// Never destroyed, so that vectors can outlive `main`.
class Device {
public:
    explicit Device(DeviceFacts facts) : facts_(std::move(facts)) {}
    virtual ~Device() = default;

    /// Starts the device at first use; throws GPUVEC_NO_DEVICE if it cannot start.
    virtual Stream& stream() = 0;
    virtual bool started() const = 0;
    virtual std::uint64_t free_bytes() = 0;

    const DeviceFacts& facts() const { return facts_; }
    Usage& usage() { return usage_; }
    const Usage& usage() const { return usage_; }

    /// "cuda:0 (NVIDIA H100)"
    std::string label() const { return facts_.id + " (" + facts_.name + ")"; }

private:
    DeviceFacts facts_;
    Usage usage_;
};

} // namespace gpuvec
