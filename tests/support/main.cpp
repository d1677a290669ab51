// The suite runs on the default device, so GPUVEC_DEVICE chooses the backend under test.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <gpu/gpu.hpp>

#include <iostream>

int main(int count, char** arguments) {
    constexpr int skipped = 77;
    try {
        const gpu::device device = gpu::default_device();
        std::cout << "Testing on " << device << std::endl;
    } catch (const gpu::error& error) {
        std::cout << "Skipped: " << error.what() << '\n';
        return error.code() == gpu::errc::no_device ? skipped : 1;
    }
    const int status = doctest::Context(count, arguments).run();
    // Refused if a test has leaked a vector, and lets a leak checker see the rest.
    if (gpuvec_shutdown() == GPUVEC_OK) return status;
    std::cout << gpuvec_last_error() << '\n';
    return 1;
}

#ifdef __MINGW32__
// MinGW frees a thread's variables before it runs their destructors, so doctest's would corrupt the
// heap. This leaks them instead. The DLL has its own copy of the function.
extern "C" int __cxa_thread_atexit(void (*)(void*), void*, void*) noexcept { return 0; }
#endif
