// What interpreting a plan costs beyond a compiled kernel, and what compiling one does. The figures
// are an H100's and its host's, and need only be right within a factor of two or so.
#pragma once

#include "cuda/common/program.hpp"
#include "ir/traced_job.hpp"

#include <algorithm>
#include <bit>

namespace gpuvec::cuda {

/// Looking for the kernel of such a plan would take longer than the kernel could save.
inline bool costs_only_its_launch(const Plan& plan) {
    return plan.size <= 1 << 13 && plan.steps.size() <= 64 &&
           std::ranges::find(plan.steps, Kind::loop, &Step::kind) == plan.steps.end();
}

/// If every loop runs to its cap. `passes` over memory are those that only a compiled kernel saves,
/// beyond what the steps show.
inline double lost_microseconds(const Plan& plan, double passes = 0) {
    // Picoseconds an element.
    constexpr double simple_step = 0.15, long_step = 1, looping_step = 1.5, hidden_by_a_byte = 0.2,
                     pass = 1.5;
    double work = 0, hidden = 0, looping_steps = 0, rounds = 1;
    for (const Step& step : plan.steps) {
        if (step.kind == Kind::loop) rounds *= static_cast<double>(step.bits);
        if (step.kind == Kind::repeat)
            rounds /= static_cast<double>(plan.steps[step.operands[0]].bits);
        if (rounds > 1.5 && !step.is_source()) looping_steps += rounds;
        if (step.streams()) work += step.stride == 1 ? simple_step : long_step;
        // A broadcast row or column comes from the cache, and leaves no wait to work in.
        if (step.streams() && step.stride != 0 && (!step.is_pitched() || step.pitch != 0))
            hidden += hidden_by_a_byte * size_of(step.type);
        if (step.kind == Kind::reduce || (step.kind == Kind::stage && step.bits > 0)) ++passes;
        if (!step.is_computed()) continue;
        const bool is_simple = step.kind == Kind::operation && is_cheap(step.op, step.type);
        work += (is_simple ? simple_step : long_step) * size_of(step.compute_type()) / 4;
    }
    // So may any other input, as a stencil's do.
    const double picoseconds =
        std::max(work - hidden, work / 4) + looping_step * looping_steps + pass * passes;
    // However few the elements are, one thread takes its steps one after another.
    const double latency =
        0.05 * (static_cast<double>(plan.steps.size()) + looping_steps) + 4 * passes;
    return picoseconds * 1e-6 * static_cast<double>(plan.size) + latency;
}

/// What the element-wise passes cost that stand in for the job's own kernel.
inline double lost_microseconds(const TracedJob& job) {
    constexpr double launch = 10, pass = 3e-6; // the second is for an element of one field
    const auto levels =
        static_cast<double>(std::bit_width(static_cast<std::uint64_t>(job.lines.length)));
    const auto chunks = std::max(static_cast<double>(job.size) / (1 << 22), 1.0);
    double launches = 3 * levels * chunks, passes = 8;
    if (job.form == TracedJob::Form::reduce) {
        launches /= 3;
        passes = 3;
    } else if (job.form == TracedJob::Form::sort) {
        launches = levels * levels / 2;
        passes = 8 * launches;
    } else if (recurs(job.form)) {
        launches = 2 * static_cast<double>(job.lines.length);
    }
    const auto fields = steps_of_kind(job.parts[TracedJob::operand], Kind::stage).size();
    return static_cast<double>(fields) *
           (launch * launches + pass * passes * static_cast<double>(job.size));
}

constexpr double compiling_microseconds(std::size_t ptx_bytes) {
    return 10'000 + 0.7 * static_cast<double>(ptx_bytes);
}

} // namespace gpuvec::cuda
