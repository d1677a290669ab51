#include "core/host_transform.hpp"

#include "core/set_aside.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// Whether writing one element of the output can change an input at another position.
bool output_overlaps_an_input(const Plan& plan) {
    const Step& out = plan.steps.back();
    return std::ranges::any_of(plan.steps, [&](const Step& in) {
        const bool gathers = in.kind == Kind::gather;
        if (in.kind != Kind::input && !gathers) return false;
        if (!gathers && in.bits == out.bits && in.stride == 1 &&
            size_of(in.type) == size_of(out.type))
            return false;
        const std::uint64_t last = in.address(
            (gathers ? static_cast<std::int64_t>(plan.steps[in.operands[1]].bits) : plan.size) - 1);
        return std::min(in.bits, last) < out.address(plan.size) &&
               out.bits < std::max(in.bits, last) + size_of(in.type);
    });
}

std::vector<std::uint32_t> host_steps_of(const Plan& plan, std::span<const Binding> inputs) {
    const auto is_on_host = [&](const Step& step) {
        return step.kind == Kind::output ||
               (step.kind == Kind::input && step.stride == 1 &&
                std::ranges::any_of(inputs, [&](const Binding& input) {
                    return reinterpret_cast<std::uintptr_t>(input.data) == step.bits;
                }));
    };
    std::vector<std::uint32_t> steps;
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index)
        if (is_on_host(plan.steps[index])) steps.push_back(index);
    return steps;
}

} // namespace

void host_transform(void* out, std::int64_t size, const Node& value,
                    std::span<const Binding> inputs, Device& device) {
    if (size == 0) return;
    const Device::Claim claim(device);
    Arena arena;
    // Held for the whole job, so only if there are leaves: it makes other threads' writes wait.
    const auto held = value.device ? hold_leaves() : std::shared_lock<std::shared_mutex>();
    Plan plan = make_host_plan(value, inputs, out, size, arena);
    const std::vector<std::uint32_t> host_steps = host_steps_of(plan, inputs);
    const auto transform = [&] {
        device.stream().transform({plan, host_steps});
        device.stream().raise_fault();
    };
    if (!output_overlaps_an_input(plan)) return transform();

    const auto bytes = static_cast<std::size_t>(size * size_of(value.type));
    const void* temporary = arena.allocate(bytes);
    plan.steps.back().bits = reinterpret_cast<std::uintptr_t>(temporary);
    transform();
    std::memcpy(out, temporary, bytes);
}

} // namespace gpuvec
