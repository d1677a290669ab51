// What a thread releases when it ends.
#pragma once

#include <memory>

#ifdef __MINGW32__
#include <cxxabi.h>
#endif

namespace gpuvec::platform {

/// Has `close(owned)` run when this thread ends. Ask once for each thread. `close` cannot rely on
/// the thread's variables, which MinGW frees before it runs their destructors.
template <auto close, class T> void at_thread_end(T* owned) {
#ifdef __MINGW32__
    abi::__cxa_thread_atexit([](void* erased) { close(static_cast<T*>(erased)); }, owned, nullptr);
#else
    thread_local const std::unique_ptr<T, decltype(close)> closing(owned, close);
#endif
}

} // namespace gpuvec::platform
