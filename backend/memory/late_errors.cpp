#include "memory/late_errors.hpp"

#include "base/log.hpp"
#include "memory/buffer.hpp"
#include "platform/fork.hpp"
#include "platform/thread_end.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace gpuvec {

/// An error, and the threads that have had it.
class Failure {
public:
    enum class Telling : std::uint8_t { once, always };

    Failure(Error error, Telling telling)
        : error_(std::move(error)), telling_(telling), is_collected_(telling == Telling::always) {}
    Failure(const Failure&) = delete;
    Failure& operator=(const Failure&) = delete;
    ~Failure() {
        if (!is_collected_) quietly([this] { log_message(GPUVEC_LOG_WARNING, warning()); });
    }

    const Error& error() const { return error_; }
    bool is_news_to(std::uint64_t thread) const { return std::ranges::count(told_, thread) == 0; }

    void tell(std::uint64_t thread) {
        if (telling_ == Telling::once) told_.push_back(thread);
        is_collected_ = true;
    }

    /// The application's handler may be gone by now.
    void log_at_exit() {
        if (!std::exchange(is_collected_, true))
            std::fprintf(stderr, "gpuvec: warning: %s\n", warning().c_str());
    }

private:
    std::string warning() const { return text("no thread waited for ", error_.what()); }

    Error error_;
    Telling telling_;
    bool is_collected_;
    std::vector<std::uint64_t> told_;
};

struct Outcome {
    // Until it is final.
    std::shared_ptr<FaultSlot> slot;
    std::shared_ptr<Timeline> timeline;
    SequenceNumber sequence = unbounded_sequence;
    std::vector<std::shared_ptr<Outcome>> inputs;
    std::weak_ptr<Inbox> inbox;

    std::vector<std::shared_ptr<Failure>> failures;
    std::uint64_t number = 0, timeline_id = 0;
    bool has_own_failure = false, is_final = false;

    bool is_clean() const { return is_final && failures.empty(); }
};

struct Inbox {
    std::uint64_t thread;
    std::vector<std::shared_ptr<Outcome>> failed;
};

namespace {

/// Bounds the errors of an outcome or a thread, and the tainted parts of a buffer.
constexpr std::size_t max_kept = 16;

/// One lock guards all of this file's state, wherever it is kept.
struct Ledger {
    std::mutex mutex;
    std::vector<std::shared_ptr<Outcome>> pending; ///< each after its inputs
    std::vector<std::weak_ptr<Failure>> failures;
    std::size_t next_poll = 0;
    std::atomic<std::uint64_t> outcomes{0};
};

Ledger& ledger() {
    static Ledger* const leaked = [] {
        // The child has neither the thread that held the lock nor the parent's pinned memory.
        platform::after_fork_in_child([] { new (&ledger()) Ledger; });
        return new Ledger;
    }();
    return *leaked;
}

thread_local std::shared_ptr<Inbox>* thread_inbox = nullptr;
const std::thread::id first_thread = std::this_thread::get_id();

void close_inbox(std::shared_ptr<Inbox>* inbox) {
    thread_inbox = nullptr;
    delete inbox;
}

const std::shared_ptr<Inbox>& own_inbox() {
    static std::atomic<std::uint64_t> threads{0};
    if (thread_inbox) return *thread_inbox;
    thread_inbox = new std::shared_ptr<Inbox>(std::make_shared<Inbox>(Inbox{++threads, {}}));
    // The first thread ends with the process, and `log_uncollected` sees to that.
    if (std::this_thread::get_id() != first_thread)
        platform::at_thread_end<close_inbox>(thread_inbox);
    return *thread_inbox;
}

std::shared_ptr<Failure> new_failure(Error error, Failure::Telling telling) {
    auto& known = ledger().failures;
    if (known.size() == known.capacity())
        std::erase_if(known, [](const auto& failure) { return failure.expired(); });
    auto failure = std::make_shared<Failure>(std::move(error), telling);
    known.push_back(failure);
    return failure;
}

void add_failure(const std::shared_ptr<Outcome>& outcome, const std::shared_ptr<Failure>& failure) {
    auto& failures = outcome->failures;
    if (std::ranges::count(failures, failure) > 0) return;
    if (failures.size() == max_kept) failures.erase(failures.begin());
    failures.push_back(failure);
    const std::shared_ptr<Inbox> inbox = outcome->inbox.lock();
    if (inbox && inbox->failed.size() < max_kept && failure->is_news_to(inbox->thread) &&
        std::ranges::count(inbox->failed, outcome) == 0)
        inbox->failed.push_back(outcome);
}

/// Launches that are under way together may share a slot, as a graph's replays do.
void collect_own_failure(const Outcome& outcome) {
    const std::shared_ptr<Inbox> inbox = outcome.inbox.lock();
    const Error error = take_noted(*outcome.slot->fault());
    // A thread that keeps failing and never waits must not fill the memory or the log.
    const std::shared_ptr<Failure> failure = inbox && inbox->failed.size() == max_kept
                                                 ? inbox->failed.back()->failures.back()
                                                 : new_failure(error, Failure::Telling::once);
    for (const std::shared_ptr<Outcome>& other : ledger().pending)
        if (other->slot == outcome.slot && !std::exchange(other->has_own_failure, true))
            add_failure(other, failure);
}

/// Hands on the failures that have been noted, and forgets the outcomes that can no longer change.
void sweep() {
    auto& pending = ledger().pending;
    for (const std::shared_ptr<Outcome>& outcome : pending) {
        const bool is_over = !outcome->slot || outcome->timeline->has_passed(outcome->sequence);
        if (outcome->slot && !outcome->has_own_failure && outcome->slot->has_fault())
            collect_own_failure(*outcome);
        for (const std::shared_ptr<Outcome>& input : outcome->inputs)
            for (const std::shared_ptr<Failure>& failure : input->failures)
                add_failure(outcome, failure);
        std::erase_if(outcome->inputs, [](const auto& input) { return input->is_final; });
        if (!is_over) continue;
        // A kernel may have noted the same fault again since it was taken.
        if (outcome->slot && outcome->has_own_failure && outcome->slot->has_fault() &&
            std::ranges::all_of(pending, [&](const auto& other) {
                return other->slot != outcome->slot || other->has_own_failure;
            }))
            take_noted(*outcome->slot->fault());
        outcome->slot = nullptr;
        outcome->timeline = nullptr;
        outcome->is_final = outcome->inputs.empty();
    }
    std::erase_if(pending, [](const auto& outcome) { return outcome->is_final; });
}

/// For streams that no thread waits for.
void poll_and_sweep() {
    constexpr std::size_t min_between_polls = 256;
    std::vector<const Timeline*> polled;
    for (const std::shared_ptr<Outcome>& outcome : ledger().pending) {
        if (!outcome->slot || std::ranges::count(polled, outcome->timeline.get()) > 0) continue;
        polled.push_back(outcome->timeline.get());
        quietly([&outcome] { outcome->timeline->poll(); });
    }
    sweep();
    ledger().next_poll = ledger().pending.size() + min_between_polls;
}

void log_uncollected() {
    using namespace std::chrono_literals;
    const std::lock_guard lock(ledger().mutex);
    quietly([] {
        // Work that is still queued gets a moment, but must not hold up the exit.
        const auto deadline = std::chrono::steady_clock::now() + 250ms;
        for (poll_and_sweep();
             !ledger().pending.empty() && std::chrono::steady_clock::now() < deadline;
             poll_and_sweep())
            std::this_thread::sleep_for(1ms);
        for (const std::weak_ptr<Failure>& known : ledger().failures)
            if (const std::shared_ptr<Failure> failure = known.lock()) failure->log_at_exit();
    });
}

std::shared_ptr<Outcome> new_outcome(std::vector<std::shared_ptr<Outcome>> inputs) {
    // Registered after CUDA's own handlers, and so run before them.
    [[maybe_unused]] static const int once = std::atexit(log_uncollected);
    auto outcome = std::make_shared<Outcome>();
    outcome->inputs = std::move(inputs);
    outcome->number = ++ledger().outcomes;
    return ledger().pending.emplace_back(std::move(outcome));
}

/// Throws the first that is news, of the calling thread's failures and those that `other` has from
/// that timeline, up to the outcome numbered `last`.
void raise_from(const Inbox* other = nullptr, std::uint64_t timeline = 0, std::uint64_t last = 0) {
    const std::uint64_t thread = own_inbox()->thread;
    std::shared_ptr<Failure> first;
    const std::lock_guard lock(ledger().mutex);
    if (ledger().pending.size() > max_kept) poll_and_sweep();
    else sweep();
    const auto tell = [&](const Outcome& outcome) {
        for (const std::shared_ptr<Failure>& failure : outcome.failures) {
            if (!failure->is_news_to(thread)) continue;
            failure->tell(thread);
            if (!first) first = failure;
        }
    };
    for (const std::shared_ptr<Outcome>& outcome : std::exchange(own_inbox()->failed, {}))
        tell(*outcome);
    if (other)
        for (const std::shared_ptr<Outcome>& outcome : other->failed)
            if (outcome->timeline_id == timeline && outcome->number <= last) tell(*outcome);
    if (first) throw Error(first->error());
}

} // namespace

bool CommandErrors::concern(const Accesses& accesses) const {
    bool is_tainted = slot || outcome;
    for (const Region& region : accesses.reads) is_tainted |= region.buffer->taints().any();
    for (const Region& region : accesses.writes) is_tainted |= region.buffer->taints().any();
    return is_tainted;
}

ErrorTracking::ErrorTracking(CommandErrors& errors, Stream& stream, const Accesses& accesses)
    : errors_(errors), stream_(stream), accesses_(accesses) {
    const std::lock_guard lock(ledger().mutex);
    if (ledger().pending.size() > ledger().next_poll) poll_and_sweep();
    std::vector<std::shared_ptr<Outcome>> inputs;
    if (errors.outcome) inputs.push_back(errors.outcome);
    for (const Region& region : accesses.reads) {
        Taints& taints = region.buffer->taints();
        std::erase_if(taints.entries_, [](const auto& each) { return each.outcome->is_clean(); });
        taints.any_ = !taints.entries_.empty();
        for (const auto& [range, outcome] : taints.entries_)
            if (range.meets(region.range)) inputs.push_back(outcome);
    }
    std::ranges::sort(inputs);
    inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());

    const bool is_owed = errors.slot || (errors.is_for_host && !inputs.empty());
    const std::shared_ptr<Inbox> inbox = is_owed ? own_inbox() : nullptr;
    if (is_owed || inputs.size() > 1) errors.outcome = new_outcome(std::move(inputs));
    else if (!inputs.empty()) errors.outcome = inputs[0];
    if (errors.outcome)
        for (const Region& region : accesses.writes) add_taint(region, errors.outcome);
    if (!is_owed) return;
    errors.outcome->slot = errors.slot;
    errors.outcome->timeline = stream.timeline();
    errors.outcome->timeline_id = stream.timeline()->id();
    errors.outcome->inbox = inbox;
}

ErrorTracking::~ErrorTracking() {
    const std::lock_guard lock(ledger().mutex);
    if (errors_.slot)
        errors_.outcome->sequence = stream_.queues() ? stream_.timeline()->now() : no_sequence;
    for (const Region& region : accesses_.writes) {
        Taints& taints = region.buffer->taints();
        std::erase_if(taints.entries_, [&](const Taints::Entry& entry) {
            return entry.outcome->is_clean() ||
                   (is_written_ && region.is_dense && entry.outcome != errors_.outcome &&
                    region.range.holds(entry.range));
        });
        taints.any_ = !taints.entries_.empty();
    }
    if (!stream_.queues()) quietly(sweep);
}

void ErrorTracking::add_taint(const Region& region, const std::shared_ptr<Outcome>& outcome) {
    auto& entries = region.buffer->taints().entries_;
    if (std::ranges::any_of(entries, [&](const Taints::Entry& entry) {
            return entry.outcome == outcome && entry.range.holds(region.range);
        }))
        return;
    if (entries.size() == max_kept) {
        entries[1] = {entries[0].range.joined(entries[1].range),
                      new_outcome({entries[0].outcome, entries[1].outcome})};
        entries.erase(entries.begin());
    }
    entries.push_back({region.range, outcome});
    region.buffer->taints().any_ = true;
}

void ErrorTracking::mark_invalid(const Region& region, const Error& error) {
    const std::lock_guard lock(ledger().mutex);
    const std::shared_ptr<Outcome> outcome = new_outcome({});
    add_failure(outcome, new_failure(error, Failure::Telling::always));
    add_taint(region, outcome);
}

ErrorsSoFar::ErrorsSoFar(const Stream& stream)
    : inbox_(thread_inbox ? *thread_inbox : nullptr), timeline_(stream.timeline()->id()),
      end_(ledger().outcomes) {}

void ErrorsSoFar::raise() const {
    if (!inbox_) return raise_late_errors();
    raise_from(inbox_.get(), timeline_, end_);
}

void raise_late_errors() {
    if (ledger().outcomes.load(std::memory_order_relaxed) > 0) raise_from();
}

bool may_have_late_errors() {
    if (!thread_inbox) return false;
    const std::lock_guard lock(ledger().mutex);
    return !own_inbox()->failed.empty() || !ledger().pending.empty();
}

void raise_at_next_wait(const Error& error) noexcept {
    quietly([&error] {
        const std::lock_guard lock(ledger().mutex);
        const std::shared_ptr<Outcome> outcome = new_outcome({});
        outcome->inbox = own_inbox();
        add_failure(outcome, new_failure(error, Failure::Telling::once));
    });
}

void free_fault_slots(Engine& engine) noexcept {
    FaultSlots& slots = engine.fault_slots();
    {
        const std::lock_guard lock(ledger().mutex);
        quietly(sweep);
        for (const std::shared_ptr<Outcome>& outcome : ledger().pending)
            if (outcome->slot && outcome->slot->is_of(slots)) outcome->slot = nullptr;
    }
    slots.free();
}

} // namespace gpuvec
