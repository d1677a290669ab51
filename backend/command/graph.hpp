// Work that is recorded once and replayed.
#pragma once

#include "memory/graph_memory.hpp"
#include "runtime/recorded.hpp"

#include <deque>
#include <functional>

namespace gpuvec {

class Graph {
public:
    explicit Graph(Device& device) : device_(device), claim_(device) {}

    /// While it lives, the thread's work goes into the graph; or with null, runs again.
    class Scope {
    public:
        explicit Scope(Graph* graph) : graph_(graph), memory_(graph ? &graph->memory_ : nullptr) {}

    private:
        Current<Graph> graph_;
        Current<GraphMemory> memory_;
    };

    std::uint32_t number() const { return memory_.number(); }
    Device& device() const { return device_; }
    const GraphMemory& memory() const { return memory_; }
    /// Its commands have one between them, since its address is part of what is recorded.
    const std::shared_ptr<FaultSlot>& fault_slot();

    template <class Work>
    void add(const Work& work, const Device& device, const Accesses& accesses) {
        require_room_on(device);
        memory_.add(accesses);
        commands_.emplace_back(work);
    }

    /// What `record` adds stands in for the command before it.
    template <class Record> void add_stand_ins(const Record& record) {
        const std::size_t first = commands_.size();
        try {
            record();
        } catch (...) {
            spoil(std::current_exception());
            throw;
        }
        for (std::size_t index = first; index < commands_.size(); ++index)
            commands_[index].make_stand_in();
    }

    /// For work that a replay needs first, but seldom needs again. `step` runs before each, and
    /// decides.
    void before_each_replay(std::function<void()> step) {
        steps_before_.push_back(std::move(step));
    }

    /// For a failure that could not be reported when it happened. `finish` then throws it.
    void spoil(std::exception_ptr failure) noexcept { failure_ = std::move(failure); }

    /// Once the recording has ended.
    void finish();
    std::span<const Region> writes() const { return regions_.writes; }
    /// Expressions that read those must have been moved to copies.
    void replay();
    bool precompile() { return replay_ && replay_->precompile(); }

private:
    void require_room_on(const Device& device) const;

    Device& device_;
    Device::Claim claim_;
    GraphMemory memory_;
    RegionLists regions_;
    std::shared_ptr<FaultSlot> fault_slot_;
    std::deque<RecordedCommand> commands_;
    std::vector<std::function<void()>> steps_before_;
    std::unique_ptr<Replay> replay_;
    std::exception_ptr failure_;
};

/// Throws if the thread is recording. `action`, such as "reading a value", begins the message.
void require_not_recording(std::string_view action);

} // namespace gpuvec
