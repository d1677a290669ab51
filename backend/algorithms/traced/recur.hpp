// Recurrences along an axis, which counts from the end.
#pragma once

#include "algorithms/traced/work.hpp"

namespace gpuvec {

Columns recur_with(const Call& call, const TracedWork& work);

/// Every state. Each of `state` has rank 0, or a value for each line.
std::vector<View> recur(const Call& call, const Function& body, Fields value, Fields state,
                        int axis, bool goes_backward);

/// y[i] = a[i] * y[i - 1] + b[i], from 0.
View linear_scan(const Call& call, Type type, Expr a, Expr b, int axis);

} // namespace gpuvec
