// Work that calls a user's own function. A backend may decline it: see Stream::admits.
#pragma once

#include "ir/plan.hpp"
#include "ir/reduce_job.hpp"

namespace gpuvec {

/// A value has several *fields*, each real and in a compute type. Reductions and scans combine them
/// in the order that algorithms/traced/halving.hpp defines.
struct TracedJob {
    static constexpr const char* name = "own operator";
    /// A step holds the number of its parameter in a byte.
    static constexpr std::size_t max_parameters = 256;

    enum class Form : std::uint8_t {
        reduce,
        inclusive_scan,
        exclusive_scan,
        recur,
        recur_backward,
        last_state, ///< as `recur`, but it stores only at the end of each line
        sort
    };

    /// Each is a plan that stages its values.
    enum Part : std::uint8_t {
        /// The fields of each element. For a sort, they are contiguous inputs.
        operand,
        /// Optional: those of the value before each line.
        start,
        /// From the earlier value, or the state, and the later one to the next. For a sort, to
        /// whether the first belongs before the second.
        function,
        /// From each result to what is stored, with an output for each at the end. Those are new
        /// and dense. A sort takes the fields as they are, `recur` the first few, and `last_state`
        /// any.
        finish
    };
    static constexpr std::size_t part_count = 4;

    Form form;
    std::span<const Plan> parts;
    Lines lines;
    std::int64_t size;
};

constexpr bool recurs(TracedJob::Form form) {
    return form >= TracedJob::Form::recur && form <= TracedJob::Form::last_state;
}

/// The steps of one kind, such as a plan's stages.
inline std::vector<Step> steps_of_kind(const Plan& plan, Kind kind) {
    std::vector<Step> found;
    for (const Step& step : plan.steps)
        if (step.kind == kind) found.push_back(step);
    return found;
}

} // namespace gpuvec
