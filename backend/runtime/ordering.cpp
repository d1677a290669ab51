#include "runtime/ordering.hpp"

#include "runtime/device.hpp"

#include <algorithm>
#include <utility>

namespace gpuvec {
namespace {

constexpr std::size_t max_entries = 64;

thread_local bool began_ordering = false;
thread_local CallSequences* innermost_call = nullptr;

} // namespace

void begin_ordering() {
    if (!is_ordering()) began_ordering = !ordering_has_begun.exchange(true);
}

bool has_just_begun_ordering() { return std::exchange(began_ordering, false); }

[[gnu::noinline]] void CallSequences::open() noexcept {
    is_open_ = true;
    new (&open_) Open{std::exchange(innermost_call, this), {}};
}

[[gnu::noinline]] void CallSequences::close() noexcept {
    innermost_call = open_.outer;
    for (const auto& [timeline, sequence] : open_.held) timeline->close(sequence);
    open_.~Open();
}

SequenceNumber CallSequences::on(const std::shared_ptr<Timeline>& timeline) {
    CallSequences* call = innermost_call;
    if (!call) return unbounded_sequence;
    auto& held = call->open_.held;
    for (const auto& [known, sequence] : held)
        if (known == timeline) return sequence;
    held.reserve(held.size() + 1); // a sequence number that is lost would never close
    return held.emplace_back(timeline, timeline->open()).second;
}

void Uses::add(Stream& stream, const Use& use) {
    const std::shared_ptr<Timeline>& own = stream.timeline();
    for (const Entry& earlier : conflicts_with(*own, use))
        earlier.timeline->lead(stream, earlier.sequence);
    remember({own, use.is_exported ? unbounded_sequence : CallSequences::on(own), use.range,
              use.access});
}

void Uses::expect_export() {
    const std::lock_guard lock(lock_);
    may_be_exported_ = true;
}

void Uses::note_unnoted() {
    if (!unnoted_) return;
    entries_.push_back({unnoted_->timeline(),
                        may_be_exported_ ? unbounded_sequence : unordered_sequence,
                        {0, UINTPTR_MAX},
                        Access::write});
    unnoted_ = nullptr;
}

std::vector<Uses::Entry> Uses::conflicts_with(const Timeline& own, const Use& use) {
    std::vector<Entry> found;
    const std::lock_guard lock(lock_);
    note_unnoted();
    for (Entry& entry : entries_) {
        if (entry.timeline.get() == &own || !entry.range.meets(use.range) ||
            (entry.access == Access::read && use.access == Access::read))
            continue;
        // The application queues its work before it gives the library more.
        if (entry.sequence == unbounded_sequence && !use.is_exported)
            entry.sequence = entry.timeline->now();
        found.push_back(entry);
    }
    return found;
}

void Uses::remember(Entry&& entry) {
    const auto includes = [](const Entry& wider, const Entry& narrower) {
        return wider.range.holds(narrower.range) && wider.access >= narrower.access;
    };
    const auto repeats = [&](const Entry& other) {
        return other.timeline == entry.timeline && other.sequence == entry.sequence &&
               includes(other, entry);
    };
    // Whoever waits for the new entry will have waited for this one.
    const auto is_implied = [&](const Entry& other) {
        if (!includes(entry, other)) return other.timeline->has_ended();
        if (other.timeline != entry.timeline)
            return entry.timeline->follows(*other.timeline, other.sequence);
        return other.sequence <= entry.sequence ||
               (other.sequence == unbounded_sequence && entry.access == Access::write);
    };
    const std::lock_guard lock(lock_);
    if (std::ranges::any_of(entries_, repeats)) return;
    std::erase_if(entries_, is_implied);
    entries_.push_back(std::move(entry));
    if (entries_.size() > max_entries) join_oldest();
}

/// Two of one stream become one that is wider, which can only make others wait for more.
void Uses::join_oldest() {
    // There are more only if each earlier one is of another stream.
    const bool may_have_pairs = entries_.size() == max_entries + 1;
    for (auto later = may_have_pairs ? entries_.begin() : entries_.end() - 1;
         later != entries_.end(); ++later) {
        const auto first =
            std::ranges::find(entries_.begin(), later, later->timeline, &Entry::timeline);
        if (first == later) continue;
        Entry& joined = *first;
        joined.sequence = std::max(joined.sequence, later->sequence);
        joined.access = std::max(joined.access, later->access);
        joined.range = joined.range.joined(later->range);
        entries_.erase(later);
        return;
    }
}

void Uses::lead(Stream& follower) noexcept try {
    if (unnoted_ && unnoted_ != &follower) note_unnoted();
    for (const Entry& entry : entries_) entry.timeline->lead(follower, entry.sequence);
} catch (const std::exception&) {
    drain_streams();
}

void Uses::wait() noexcept try {
    if (unnoted_) unnoted_->wait();
    for (const Entry& entry : entries_) entry.timeline->wait_for(entry.sequence);
} catch (const std::exception&) {
    drain_streams();
}

void Uses::drain_streams() noexcept {
    if (unnoted_) unnoted_->timeline()->drain();
    for (const Entry& entry : entries_) entry.timeline->drain();
}

void mark_before_long_work(Stream& stream) {
    if (is_ordering() && stream.device().engine().has_other_streams())
        stream.timeline()->leave_mark();
}

} // namespace gpuvec
