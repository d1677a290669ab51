#include "cuda/kernels/operand.hpp"

#include "base/error.hpp"
#include "cuda/codegen/specialiser.hpp"
#include "cuda/interpreter/assemble.hpp"
#include "cuda/interpreters.hpp"

namespace gpuvec::cuda {
namespace {

void store_staged(const Plan& plan, void* to, const Queue& queue) {
    Plan storing = plan.copy();
    Step& last = storing.steps.back();
    last.kind = Kind::output;
    last.bits = reinterpret_cast<std::uintptr_t>(to);
    last.stride = 1;
    Assembly assembly;
    if (!assemble(storing, queue.limits, assembly))
        fail(GPUVEC_INTERNAL, "the operand of a job does not fit a kernel");
    queue.interpreters.launch(assembly, queue.stream);
}

} // namespace

struct Operand::Computed {
    std::optional<Specialiser::Launch> fused;
    std::optional<Scratch> stored;
};

Operand::Operand(const void* in, const Plan* plan, Epilogue::Kind reader, Type type, void* room,
                 const Queue& queue)
    : queue_(queue), in_(in), computed_(plan ? std::make_unique<Computed>() : nullptr) {
    if (!plan) return;
    if (queue.specialiser.considers(*plan))
        computed_->fused = queue.specialiser.prepare(*plan, {reader, {{}, type}});
    if (computed_->fused) return;
    if (!room) room = computed_->stored.emplace(queue, plan->size * size_of(type)).data();
    store_staged(*plan, room, queue);
    in_ = room;
}

Operand::~Operand() = default;

void Operand::launch(const void* kernel, std::int64_t blocks, unsigned threads,
                     const ReaderEpilogue& argument) const {
    std::optional<Specialiser::Launch> fused = computed_ ? computed_->fused : std::nullopt;
    if (!fused) return queue_.launch_dependent(kernel, blocks, threads, argument);
    fused->call.add(argument);
    fused->call.set_blocks(blocks);
    queue_.specialiser.launch(*fused, queue_.stream);
}

} // namespace gpuvec::cuda
