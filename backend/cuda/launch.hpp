// Choosing how a plan runs on a GPU. Needs no GPU.
#pragma once

#include "core/error.hpp"
#include "cuda/assemble.hpp"
#include "cuda/single.hpp"

namespace gpuvec::cuda {

inline bool fits(const Plan& plan, const Limits& limits) {
    const auto surely = static_cast<std::size_t>(std::min(limits.slots, long_capacity / instructions_per_step - 1));
    Assembly assembly;
    return plan.steps.size() <= surely || assemble(plan, limits, assembly);
}

/// Whether the plan only moves contiguous elements.
inline bool is_copy(const Plan& plan) {
    const auto& steps = plan.steps;
    return steps.size() == 2 && steps[0].kind == Kind::input && steps[0].stride == 1 && steps[1].stride == 1 &&
           size_of(steps[0].type) == size_of(steps[1].type) && steps[0].bits != steps[1].bits;
}

/// Hands a plan that fits to `launcher`: as a copy, a single operation or an interpreted program.
template <class Launcher> void launch(const Plan& plan, const Limits& limits, Launcher& launcher) {
    if (is_copy(plan))
        return launcher.copy(plan.steps[1].bits, plan.steps[0].bits, static_cast<std::uint64_t>(plan.size * size_of(plan.steps[0].type)));
    if (const std::optional<Single> single = as_single(plan)) return launcher.launch(*single);
    Assembly assembly;
    if (!assemble(plan, limits, assembly))
        fail(GPUVEC_INTERNAL, "launching a kernel: the program does not fit the interpreter");
    launcher.launch(assembly);
}

} // namespace gpuvec::cuda
