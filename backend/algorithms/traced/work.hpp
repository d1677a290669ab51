// One use of a user's function, and running it as a device's own job.
#pragma once

#include "algorithms/traced/function.hpp"

namespace gpuvec {

/// The parts of a TracedJob, as expressions.
struct TracedWork {
    TracedJob::Form form;
    int axis;
    Fields operand; ///< not empty
    Fields start;   ///< optional: of rank 0, or with one position along the axis
    Operator function;
    Operator finish = std::identity{};

    const Shape& shape() const { return operand[0]->shape; }
};

/// Writes the results to new `outs`. False, having done nothing, if the device declines.
bool try_as_job(const Call& call, const TracedWork& work, const Columns& outs);

} // namespace gpuvec
