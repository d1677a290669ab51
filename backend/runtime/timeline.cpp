#include "runtime/timeline.hpp"

#include "base/error.hpp"
#include "runtime/ordering.hpp"

#include <algorithm>

namespace gpuvec {

Stream::Stream(Device& device, bool queues)
    : device_(device), queues_(queues), timeline_(std::make_shared<Timeline>(*this)) {}

Timeline::Timeline(Stream& stream) : stream_(&stream) {
    static std::atomic<std::uint64_t> made{0};
    id_ = ++made;
}

/// Under `sequences_lock_`.
SequenceNumber& Timeline::latest() {
    if (is_ordering()) latest_ = std::max(latest_, unordered_sequence);
    return latest_;
}

SequenceNumber Timeline::open() {
    const std::lock_guard lock(sequences_lock_);
    open_.push_back(latest() + 1);
    return ++latest();
}

void Timeline::close(SequenceNumber sequence) noexcept {
    const std::lock_guard lock(sequences_lock_);
    std::erase(open_, sequence);
}

SequenceNumber Timeline::now() {
    const std::lock_guard lock(sequences_lock_);
    return ++latest();
}

SequenceNumber Timeline::closed_up_to() {
    const std::lock_guard lock(sequences_lock_);
    return open_.empty() ? latest() : open_.front() - 1;
}

Timeline::Mark Timeline::add_mark() {
    constexpr std::size_t max_marks = 32;
    const SequenceNumber covers =
        closed_up_to(); // first, or it would claim work that comes after the event
    Mark mark{stream_->record(false), covers};
    if (marks_.empty() || marks_.back().covers < covers) marks_.push_back(mark);
    if (marks_.size() > max_marks) marks_.pop_front();
    return mark;
}

/// It has no event if the timeline has ended.
Timeline::Mark Timeline::mark_after(SequenceNumber sequence) {
    const std::lock_guard lock(marks_lock_);
    if (has_ended()) return {nullptr, unbounded_sequence};
    const auto earliest = std::ranges::lower_bound(marks_, sequence, {}, &Mark::covers);
    return earliest != marks_.end() ? *earliest : add_mark();
}

void Timeline::leave_mark() {
    const std::lock_guard lock(marks_lock_);
    if (stream_ && (marks_.empty() || marks_.back().covers < closed_up_to())) add_mark();
}

void Timeline::note_passed(SequenceNumber sequence) noexcept {
    SequenceNumber known = passed_.load();
    while (known < sequence && !passed_.compare_exchange_weak(known, sequence)) {
    }
}

void Timeline::poll() {
    const SequenceNumber queued = now();
    bool is_idle = false;
    if (!with_stream([&is_idle](const Stream& stream) { is_idle = stream.is_idle(); })) try_end();
    if (is_idle) return note_passed(queued);
    leave_mark();
    const std::lock_guard lock(marks_lock_);
    const auto unreached = std::ranges::partition_point(
        marks_, [](const Mark& mark) { return mark.event->is_reached(); });
    if (unreached != marks_.begin()) note_passed(std::prev(unreached)->covers);
}

bool Timeline::follows(const Timeline& other, SequenceNumber sequence) {
    if (other.has_ended()) return true;
    const std::lock_guard lock(sequences_lock_);
    const Followed& known = followed_[other.id_ % followed_.size()];
    return known.timeline == other.id_ && known.covers >= sequence;
}

void Timeline::lead(Stream& follower, SequenceNumber sequence) {
    Timeline& behind = *follower.timeline();
    if (&behind == this || behind.follows(*this, sequence)) return;
    const Mark mark = mark_after(sequence);
    if (mark.event) follower.follow(*mark.event);
    const std::lock_guard lock(behind.sequences_lock_);
    behind.followed_[id_ % followed_.size()] = {id_, mark.covers};
}

void Timeline::wait_for(SequenceNumber sequence) {
    if (const Mark mark = mark_after(sequence); mark.event) mark.event->wait();
}

void Timeline::drain() noexcept {
    quietly([this] {
        if (!with_stream([](Stream& stream) { stream.wait(); })) wait_for(unbounded_sequence);
    });
}

void Timeline::retire() noexcept try {
    const std::scoped_lock lock(life_, marks_lock_);
    stream_->give_back();
    marks_.push_back({stream_->record(false), unbounded_sequence});
    stream_ = nullptr;
} catch (const std::exception&) {
    // With no event to wait for later, the work must be over now.
    drain();
    end();
}

void Timeline::try_end() {
    {
        const std::lock_guard lock(marks_lock_);
        if (!has_ended() && (stream_ || !marks_.back().event->is_reached())) return;
    }
    end();
}

void Timeline::end() noexcept {
    const std::scoped_lock lock(life_, marks_lock_);
    stream_ = nullptr;
    marks_.clear();
    has_ended_.store(true, std::memory_order_release);
}

} // namespace gpuvec
