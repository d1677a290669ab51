// A queue of work on a device, as a backend provides it.
#pragma once

#include "ir/host_rows.hpp"
#include "ir/traced_job.hpp"

#include <cstdint>
#include <memory>

namespace gpuvec {

class RecordedCommand;
class Device;
struct Job;
class Stream;
class Timeline;

/// A point in a stream's work.
class Event {
public:
    virtual ~Event() = default;

    virtual bool is_reached() const = 0;
    virtual void wait() const = 0;
    /// Both are timed, reached, and on one device.
    virtual double milliseconds_since(const Event& start) const = 0;
};

/// Commands in a form that a device can queue all at once.
class Replay {
public:
    virtual ~Replay() = default;

    /// Returns how many commands it ran.
    virtual std::size_t run(Stream& stream) = 0;
    /// Waits until its kernels are specialised. False if one of them cannot be.
    virtual bool precompile() = 0;
};

/// Its work takes effect in call order. Any thread may use it.
class Stream {
public:
    /// Unless it `queues`, work is done by the time each call returns, and needs no ordering.
    Stream(Device& device, bool queues);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    virtual ~Stream() = default;

    Device& device() const { return device_; }
    bool queues() const { return queues_; }
    const std::shared_ptr<Timeline>& timeline() const { return timeline_; }

    /// What the vendor calls it.
    virtual void* native() const = 0;
    /// Whether it is the application's, which may have work of its own there.
    virtual bool is_adopted() const = 0;

    /// Aligned to at least 64 bytes. Null if there is no room, even after giving back what is idle.
    virtual std::byte* allocate(std::uint64_t bytes) = 0;
    /// Of any stream of the device, once this one follows every use.
    virtual void free(std::byte* data, std::uint64_t bytes) noexcept = 0;
    /// Hands the device the idle blocks that only this stream could use.
    virtual void give_back() = 0;

    /// Whether the plan can run as one kernel. One with a single operation always can.
    virtual bool fits(const Plan& plan) const = 0;
    /// Whether a plan that does not fit may yet get a kernel of its own, after which `try_run`
    /// takes it.
    virtual bool can_join(const Plan& /*plan*/) const { return false; }
    /// Whether a job that takes either memory or a plan for its input gains by this plan.
    /// It fits, and stages one value.
    virtual bool can_fuse(const Plan& /*plan*/) const { return false; }
    /// The longest rows that a plan may hold, or 0 if none can run now. Unless they `lie_in_rows`,
    /// they are the columns of their arrays.
    virtual std::int64_t longest_held_line(bool lie_in_rows) const = 0;
    /// The name of the path that it took. Null, having done nothing, if the plan is too long.
    [[nodiscard]] virtual const char* try_run(const Plan& plan) = 0;
    /// Whether `admits` can be true for work of that form.
    virtual bool may_admit(TracedJob::Form form) const = 0;
    /// Whether `run` takes the job, from now on. If it `is_for_keeps`, a kernel is worth any wait.
    virtual bool admits(const TracedJob& job, bool is_for_keeps) = 0;
    /// If the job has a plan, that must fit.
    virtual void run(const Job& job) = 0;

    /// Null if that is no faster than running them one by one. They outlive the result.
    virtual std::unique_ptr<Replay> prepare(std::vector<const RecordedCommand*>&& commands) = 0;

    /// These three wait, so the host memory is the caller's again when they return.
    virtual void upload(std::byte* to, const HostRows& host, std::uint64_t bytes) = 0;
    virtual void download(const HostRows& host, const std::byte* from, std::uint64_t bytes) = 0;
    virtual void transform(const HostJob& job) = 0;

    /// These three do not.
    virtual void start_upload(std::byte* to, const void* pinned, std::uint64_t bytes) = 0;
    virtual void start_download(void* pinned, const std::byte* from, std::uint64_t bytes) = 0;
    /// `peer` is another device of this kind.
    virtual void fetch(std::byte* to, Device& peer, const std::byte* from, std::uint64_t bytes) = 0;

    /// The end of what is queued now.
    virtual std::unique_ptr<Event> record(bool is_timed) = 0;
    /// Later work waits for the event, which is of a device of this kind.
    virtual void follow(const Event& event) = 0;
    /// Later work waits for all that is queued on the device, the application's included.
    virtual void follow_everything() = 0;

    virtual bool is_idle() const = 0;
    virtual void wait() = 0;

private:
    Device& device_;
    bool queues_;
    std::shared_ptr<Timeline> timeline_;
};

} // namespace gpuvec
