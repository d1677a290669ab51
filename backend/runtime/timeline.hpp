// How far a stream has come. Events cost time, so work is known by sequence numbers, and an event
// is recorded only when another stream must wait, or in front of work that would make it wait long.
#pragma once

#include "base/spin_lock.hpp"
#include "runtime/stream.hpp"

#include <deque>
#include <mutex>
#include <shared_mutex>

namespace gpuvec {

/// Stands for the work that one call queues on a stream.
using SequenceNumber = std::uint64_t;
/// For work that is over.
inline constexpr SequenceNumber no_sequence = 0;
/// For all that was queued before ordering began. The numbers that are given out until then are
/// lower, so that a mark from that time does not pass for the end of that work.
inline constexpr SequenceNumber unordered_sequence = SequenceNumber{1} << 62;
/// For work whose end is not known, such as the application's: all that is queued when someone
/// asks.
inline constexpr SequenceNumber unbounded_sequence = UINT64_MAX;

/// Outlives its stream, for as long as a buffer remembers work there.
class Timeline {
public:
    explicit Timeline(Stream& stream);

    /// No other stream has had it.
    std::uint64_t id() const { return id_; }

    /// A sequence number is closed once its work is queued.
    SequenceNumber open();
    void close(SequenceNumber sequence) noexcept;
    /// A closed one, for all that is queued.
    SequenceNumber now();

    /// Makes `follower` wait for the work of `sequence`.
    void lead(Stream& follower, SequenceNumber sequence);
    /// The same for the calling thread.
    void wait_for(SequenceNumber sequence);
    /// Waits for all its work, with no new event.
    void drain() noexcept;
    /// Whether this stream is known to wait for that work.
    bool follows(const Timeline& other, SequenceNumber sequence);
    /// Whether that work is known to be over, from a wait or from `poll`, which does not wait.
    bool has_passed(SequenceNumber sequence) const {
        return sequence <= passed_.load() || has_ended();
    }
    void note_passed(SequenceNumber sequence) noexcept;
    void poll();
    /// Lets others wait for what is queued now without waiting for what comes next.
    void leave_mark();

    /// False, without a call, once the stream has retired.
    template <class Use> bool with_stream(const Use& use) {
        const std::shared_lock lock(life_);
        if (stream_) use(*stream_);
        return stream_ != nullptr;
    }

    /// The stream is about to be destroyed, perhaps with work still queued.
    void retire() noexcept;
    /// Ends it if it has retired and its work is done.
    void try_end();
    void end() noexcept;
    bool has_ended() const { return has_ended_.load(std::memory_order_acquire); }

private:
    /// Reached after the work of every sequence number up to `covers`.
    struct Mark {
        std::shared_ptr<const Event> event;
        SequenceNumber covers;
    };
    struct Followed {
        std::uint64_t timeline;
        SequenceNumber covers;
    };

    SequenceNumber& latest();
    SequenceNumber closed_up_to();
    Mark mark_after(SequenceNumber sequence);
    Mark add_mark();

    std::uint64_t id_;
    std::atomic<bool> has_ended_{false};
    std::atomic<SequenceNumber> passed_{no_sequence};

    SpinLock sequences_lock_;
    SequenceNumber latest_ = no_sequence;
    std::vector<SequenceNumber> open_; ///< rising
    std::array<Followed, 16> followed_{};

    /// `stream_` changes under both.
    std::shared_mutex life_;
    std::mutex marks_lock_;
    Stream* stream_;
    std::deque<Mark> marks_; ///< the latest few, the oldest first
};

} // namespace gpuvec
