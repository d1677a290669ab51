// MinGW frees a thread's variables before it runs their destructors, so what must be released at a
// thread's end cannot be found through them.
#pragma once

#ifdef __MINGW32__

#include <cxxabi.h>

namespace gpuvec::platform {

inline void at_thread_end(void (*call)(void*), void* argument) {
    abi::__cxa_thread_atexit(call, argument, nullptr);
}

} // namespace gpuvec::platform

#endif
