#include "command/deferred.hpp"

#include "base/error.hpp"
#include "command/graph.hpp"

#include <map>

namespace gpuvec {
namespace {

struct Unfinished {
    SpinLock mutex;
    std::map<std::uint64_t, std::shared_ptr<Deferred>> by_number;
};

Unfinished& unfinished() {
    static auto* const leaked = new Unfinished;
    return *leaked;
}

/// The first whose number is no less.
std::shared_ptr<Deferred> unfinished_from(std::uint64_t number) {
    Unfinished& all = unfinished();
    const std::lock_guard lock(all.mutex);
    const auto found = all.by_number.lower_bound(number);
    return found == all.by_number.end() ? nullptr : found->second;
}

/// Not an owner, since work may outlive its thread.
thread_local std::uint64_t own_work = 0;

} // namespace

Deferred::Deferred() : graph_(Current<Graph>::get()) {
    static std::atomic<std::uint64_t> latest{0};
    number_ = ++latest;
    Buffer::make_room = [] {
        const Held held = own();
        const bool has_some = held.get() != nullptr;
        finish(held);
        return has_some;
    };
}

Deferred::Held::Held(std::shared_ptr<Deferred> work)
    : work_(std::move(work)), lock_(work_->mutex_) {}

Deferred::Held Deferred::own() {
    if (own_work == 0) return {};
    std::shared_ptr<Deferred> work = unfinished_from(own_work);
    if (work && work->number_ == own_work) return Held(std::move(work));
    own_work = 0;
    return {};
}

Deferred::Held Deferred::adopt(std::shared_ptr<Deferred> work) {
    finish_own();
    Held held(work);
    Unfinished& all = unfinished();
    const std::lock_guard lock(all.mutex);
    all.by_number.emplace(work->number_, work);
    own_work = work->number_;
    ++count_;
    return held;
}

void Deferred::close() noexcept {
    is_finished_ = true;
    clear();
    Unfinished& all = unfinished();
    const std::lock_guard lock(all.mutex);
    all.by_number.erase(number_);
    --count_;
}

void Deferred::finish(const Held& held) {
    Deferred* work = held.get();
    if (!work) return;
    if (work->number_ == own_work) own_work = 0;
    try {
        const Graph::Scope recording(work->graph_);
        const Current<Deferred> finishing(work);
        work->queue();
    } catch (...) {
        work->has_failed_ = true;
        if (work->graph_) {
            work->graph_->spoil(std::current_exception());
            work->close();
        }
        throw;
    }
    work->close();
}

void Deferred::finish_for(const Buffer& result) {
    const std::uint64_t number = result.awaited();
    if (const Deferred* finishing = Current<Deferred>::get();
        number == 0 || (finishing && finishing->number_ == number))
        return;
    // What another thread is recording has no results yet.
    if (std::shared_ptr<Deferred> work = unfinished_from(number);
        work && work->number_ == number && (!work->graph_ || number == own_work))
        finish(Held(std::move(work)));
}

void Deferred::finish_for(const Accesses& accesses) {
    for (const std::span<const Region> regions : {accesses.reads, accesses.writes})
        for (const Region& region : regions) finish_for(*region.buffer);
}

void Deferred::finish_all() {
    finish_own();
    for (auto work = unfinished_from(0); work; work = unfinished_from(work->number_ + 1))
        if (const std::unique_lock lock(work->mutex_, std::try_to_lock); lock && !work->graph_)
            quietly([&work] { finish(Held(work)); });
}

void Deferred::finish_recorded(const Graph& graph) {
    for (auto work = unfinished_from(0); work; work = unfinished_from(work->number_ + 1))
        if (work->graph_ == &graph) finish(Held(work));
}

bool Deferred::absorb(std::span<const View> outs, std::span<const Expr> values,
                      const std::function<void()>& assign) {
    const Held held = own();
    Deferred* work = held.get();
    if (!work || work->graph_ != Current<Graph>::get()) return false;
    struct Disowning {
        std::uint64_t number = std::exchange(own_work, 0);
        ~Disowning() { own_work = number; }
    };
    const Disowning so_that_commands_leave_it;
    const Current<Deferred> finishing(work);
    if (!work->queue_with(outs, values, assign)) return false;
    work->close();
    return true;
}

} // namespace gpuvec
