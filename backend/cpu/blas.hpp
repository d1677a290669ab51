// Sharing a process with OpenBLAS, which has threads, locks and buffers of its own.
#pragma once

#include "base/library.hpp"

#include <functional>

namespace gpuvec::cpu {

/// `work` may call BLAS and LAPACK: no fork or exit takes them apart, and they run short of
/// nothing.
void with_blas(const std::function<void(const Library&)>& work);

} // namespace gpuvec::cpu
