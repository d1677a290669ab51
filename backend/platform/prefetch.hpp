#pragma once

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace gpuvec::platform {

/// Asks for a line to be brought into the second-level cache. Any address is allowed.
inline void prefetch(const void* address) {
#ifdef _MSC_VER
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T1);
#else
    __builtin_prefetch(address, 0, 2);
    asm volatile(""); // GCC drops the call of a function that does nothing but prefetch
#endif
}

} // namespace gpuvec::platform
