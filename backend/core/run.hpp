// Running a plan of any length, or a job.
#pragma once

#include "core/view.hpp"

namespace gpuvec {

/// Whether a failure must leave what the outputs hold as it was.
enum class Contents : std::uint8_t { disposable, kept };

/// As one kernel where the device can, otherwise as several with temporaries between them. Only
/// one kernel writes outputs whose contents are kept.
void run(const Plan& plan, Device& device, Contents contents = Contents::disposable);

void run(const Job& job, Device& device);

} // namespace gpuvec
