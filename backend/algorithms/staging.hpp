// Fusing expressions into the jobs that read them.
#pragma once

#include "algorithms/operands.hpp"

#include <functional>

namespace gpuvec {

/// Whether one kernel can stage all of `values`.
bool can_stage(const Call& call, std::span<const Expr> values);

/// Runs the `job` of a plan that stages `count` elements of each value from `first` on. If that is
/// too much for one kernel, those elements are computed first.
void run_staged(const Call& call, std::span<const Expr> values, std::int64_t first,
                std::int64_t count, const std::function<Job(Command&, const Plan&)>& job,
                std::int64_t row_length = 0);

/// The same for all of a value, and a job that takes either memory or a plan. False, having done
/// nothing, if the value is better stored.
bool try_fusing(const Call& call, const Expr& value,
                const std::function<Job(Command&, const Plan*)>& job);

} // namespace gpuvec
