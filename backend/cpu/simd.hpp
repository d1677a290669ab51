// Choosing among the compiled SIMD levels at run time.
#pragma once

#include "cpu/kernels.hpp"

#include <vector>

namespace gpuvec::cpu {

/// Those that this processor can run, the widest last.
std::vector<const Kernels*> supported_kernels();

} // namespace gpuvec::cpu
