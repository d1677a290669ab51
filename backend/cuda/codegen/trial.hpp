// A loop with a condition may run to its cap, or end at once. Only running it can tell.
#pragma once

#include "runtime/device.hpp"

namespace gpuvec::cuda {

/// Whether interpreting the plan loses less than so long. It finds out by interpreting no more
/// rounds than take half of that, and waits for them. Nothing of the plan's is written.
bool ends_within(double microseconds, const Plan& plan, Stream& stream);

} // namespace gpuvec::cuda
