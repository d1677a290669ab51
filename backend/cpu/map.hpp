// Running a plan on the CPU: step by step over blocks that stay in the first-level cache.
#pragma once

#include "core/plan.hpp"
#include "cpu/kernels.hpp"

namespace gpuvec::cpu {

/// Bounds a thread's scratch, which holds at most one block for each step.
inline constexpr std::size_t max_plan_steps = 1024;

/// Returns the number of threads that shared the work.
int map(const Plan& plan, const Kernels& kernels);

} // namespace gpuvec::cpu
