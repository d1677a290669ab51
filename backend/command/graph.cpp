#include "command/graph.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "command/command.hpp"

namespace gpuvec {

void Graph::require_room_on(const Device& device) const {
    constexpr std::size_t max_commands = std::size_t{1} << 18;
    if (&device != &device_)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::graph: it records work on ", device_.label(),
             ", and this is on ", device.label(), "; record within a gpu::device_scope");
    if (commands_.size() == max_commands)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::graph: it is past the limit of ", max_commands,
             " kernels; record fewer statements, and replay them more often");
}

const std::shared_ptr<FaultSlot>& Graph::fault_slot() {
    if (!fault_slot_) fault_slot_ = device_.engine().fault_slots().take();
    return fault_slot_;
}

void Graph::finish() {
    if (failure_) std::rethrow_exception(failure_);
    std::vector<const RecordedCommand*> commands;
    commands.reserve(commands_.size());
    for (const RecordedCommand& command : commands_) commands.push_back(&command);
    regions_ = memory_.regions();
    replay_ = device_.stream().prepare(std::move(commands));
}

void Graph::replay() {
    for (const auto& step : steps_before_) step();
    Command whole(device_);
    whole.add(regions_.accesses(), fault_slot_);
    std::size_t kernels = commands_.size();
    whole.queue([&](Stream& stream) {
        mark_before_long_work(stream);
        if (replay_) kernels = replay_->run(stream);
        else
            for (const RecordedCommand& command : commands_) command.run(stream);
    });
    trace(device_.facts().id, ": graph: ", kernels, " kernels");
    device_.usage().kernels.fetch_add(kernels, std::memory_order_relaxed);
}

void require_not_recording(std::string_view action) {
    if (Current<Graph>::get())
        fail(GPUVEC_INVALID_ARGUMENT, action,
             ": that cannot be done while a gpu::graph is recording, or in gpu::precompile, since "
             "the work has not run; do it before or afterwards");
}

} // namespace gpuvec
