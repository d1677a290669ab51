#include "platform/exit.hpp"
#include "platform/fork.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <new>
#include <thread>
#include <utility>

namespace gpuvec::platform {

/// Where a thread shows its activity. When it ends, the slot goes to another.
struct alignas(128) ThreadSlot {
    std::atomic<Activity> activity{Activity::outside};
    bool is_forking = false;
    std::atomic<bool> is_taken{false};
    std::atomic<ThreadSlot*> next{nullptr};
};

namespace {

/// While a fork is `draining`, calls go on but none begins.
enum class ForkPhase : std::uint8_t { none, draining, sealed };

constinit std::atomic<ForkPhase> fork_phase{ForkPhase::none};
constinit std::array<std::atomic<void (*)()>, 4> fork_hooks{};
constinit ThreadSlot first_slot;
thread_local constinit ThreadSlot* thread_slot = nullptr;

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

/// Its destructor runs after those of the thread's variables, which may still call.
pthread_key_t slot_key() {
    static const pthread_key_t key = [] {
        pthread_key_t made{};
        pthread_key_create(&made,
                           [](void*) { std::exchange(thread_slot, nullptr)->is_taken = false; });
        return made;
    }();
    return key;
}

[[gnu::noinline]] ThreadSlot& take_slot() {
    ThreadSlot* slot = &first_slot;
    while (slot->is_taken || slot->is_taken.exchange(true)) {
        if (!slot->next) {
            auto* const added = new (std::nothrow) ThreadSlot;
            if (ThreadSlot* none = nullptr; !slot->next.compare_exchange_strong(none, added))
                delete added;
        }
        if (slot->next) slot = slot->next;
        else nap(); // until there is memory
    }
    pthread_setspecific(slot_key(), slot);
    return *(thread_slot = slot);
}

ThreadSlot& own_slot() {
    ThreadSlot* const slot = thread_slot;
    return slot ? *slot : take_slot();
}

// A thread shows its activity and then reads the phase, and a fork sets the phase and then reads
// the activities, so at least one sees the other. Every operator is a call, so the fork pays for
// both fences.

void show(ThreadSlot& slot, Activity activity) {
    slot.activity.store(activity, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

void announce(ForkPhase phase) {
    fork_phase = phase;
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        nap(); // which is far longer than a core keeps a store to itself
}

[[gnu::noinline]] void give_way(ThreadSlot& slot, Activity from, Activity to) {
    const bool begins_call = from == Activity::outside && to == Activity::working;
    const ForkPhase barring = begins_call ? ForkPhase::draining : ForkPhase::sealed;
    while (fork_phase >= barring && !slot.is_forking) {
        show(slot, from);
        while (fork_phase >= barring) nap();
        show(slot, to);
    }
}

[[gnu::always_inline]] inline void change(ThreadSlot& slot, Activity from, Activity to) {
    show(slot, to);
    if (to > from && fork_phase != ForkPhase::none) give_way(slot, from, to);
}

bool must_wait(std::chrono::steady_clock::duration waited) {
    const Activity tolerated = waited > std::chrono::seconds(10)         ? Activity::working
                               : waited > std::chrono::milliseconds(100) ? Activity::blocked
                                                                         : Activity::outside;
    for (const ThreadSlot* slot = &first_slot; slot; slot = slot->next)
        if (slot != thread_slot && slot->activity > tolerated) return true;
    return false;
}

void stop_other_threads() {
    if (std::exchange(own_slot().is_forking, true)) return; // it is registered more than once
    for (auto none = ForkPhase::none;
         !fork_phase.compare_exchange_strong(none, ForkPhase::draining); none = ForkPhase::none)
        nap();
    const auto start = std::chrono::steady_clock::now();
    const auto waited = [start] { return std::chrono::steady_clock::now() - start; };
    do {
        fork_phase = ForkPhase::draining;
        while (must_wait(waited())) nap();
        announce(ForkPhase::sealed);
    } while (must_wait(waited()));
    for (const auto& hook : fork_hooks)
        if (hook) hook.load()();
}

void resume_calls() {
    thread_slot->is_forking = false;
    fork_phase = ForkPhase::none;
}

void resume_in_child() {
    for (ThreadSlot* slot = &first_slot; slot; slot = slot->next) {
        if (slot == thread_slot) continue;
        slot->activity = Activity::outside;
        slot->is_forking = false;
        slot->is_taken = false;
    }
    resume_calls();
}

[[maybe_unused]] const int forks_wait = [] {
    slot_key(); // or a fork could find its initialiser half done
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
    return pthread_atfork(stop_other_threads, resume_calls, resume_in_child);
}();

} // namespace

ForkGuard::ForkGuard(Activity activity) noexcept
    : slot_(own_slot()), earlier_(slot_.activity.load(std::memory_order_relaxed)) {
    change(slot_, earlier_, activity);
}

ForkGuard::~ForkGuard() { change(slot_, slot_.activity.load(std::memory_order_relaxed), earlier_); }

void wait_for_calls() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    nap(); // so that a call which has just begun shows
    for (const ThreadSlot* slot = &first_slot; slot; slot = slot->next)
        while (slot != thread_slot && slot->activity > Activity::blocked &&
               std::chrono::steady_clock::now() < deadline)
            nap();
}

void before_fork(void (*hook)()) {
    for (auto& entry : fork_hooks)
        if (void (*held)() = nullptr; entry.compare_exchange_strong(held, hook) || held == hook)
            break;
    pthread_atfork(stop_other_threads, nullptr, nullptr); // the latest runs first
}

void after_fork_in_child(void (*hook)()) { pthread_atfork(nullptr, nullptr, hook); }

} // namespace gpuvec::platform
