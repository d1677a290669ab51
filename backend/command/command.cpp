#include "command/command.hpp"

#include "base/log.hpp"
#include "command/graph.hpp"

namespace gpuvec {
namespace {

/// The elements from which an event costs little beside the work.
constexpr std::int64_t long_work = std::int64_t{1} << 18;

} // namespace

void Command::add(const Accesses& accesses, std::shared_ptr<FaultSlot> slot) {
    for (const Region& region : accesses.reads) reads_.add() = region;
    for (const Region& region : accesses.writes) writes_.add() = region;
    if (slot) errors_.slot = std::move(slot);
}

Fault* Command::fault() {
    if (!errors_.slot) {
        Graph* graph = Current<Graph>::get();
        errors_.slot = graph ? graph->fault_slot() : device_.engine().fault_slots().take();
    }
    return errors_.slot->fault();
}

bool Command::try_run(const Plan& plan) {
    if (Graph* graph = Current<Graph>::get()) {
        const bool fits = device_.stream().fits(plan);
        if (fits) graph->add(plan, device_, take_accesses());
        return fits;
    }
    const char* path = nullptr;
    queue([&](Stream& stream) {
        if (is_ordering() && (plan.size >= long_work || has_loop(plan)))
            mark_before_long_work(stream);
        path = stream.try_run(plan);
    });
    if (!path) return false;
    if (is_tracing()) trace(device_.facts().id, ": ", path, ": ", summary(plan));
    device_.usage().kernels.fetch_add(1, std::memory_order_relaxed);
    return true;
}

void Command::record_whole(const Plan& plan) {
    if (Graph* graph = Current<Graph>::get()) graph->add(plan, device_, take_accesses());
}

void Command::run(Job job) {
    if (errors_.slot || job.checks_indices()) job.fault = fault();
    if (Graph* graph = Current<Graph>::get()) return graph->add(job, device_, take_accesses());
    queue([&job](Stream& stream) {
        if (is_ordering() && (job.size() >= long_work || job.calls_library()))
            mark_before_long_work(stream);
        stream.run(job);
    });
    trace(device_.facts().id, ": ", job.name(), ": ", job.size(), " elements");
    device_.usage().kernels.fetch_add(1, std::memory_order_relaxed);
}

} // namespace gpuvec
