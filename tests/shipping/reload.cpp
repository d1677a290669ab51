// Loads, uses and unloads a library many times, each time on a thread that ends only afterwards.
// Usage: reload LIBRARY
#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <cstdint>
#include <thread>
#include <vector>

namespace {

#ifdef _WIN32
HMODULE load(const char* path) { return LoadLibraryA(path); }
void* find(HMODULE library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(library, name));
}
bool unload(HMODULE library) { return FreeLibrary(library); }
#else
void* load(const char* path) { return dlopen(path, RTLD_NOW); }
void* find(void* library, const char* name) { return dlsym(library, name); }
bool unload(void* library) { return dlclose(library) == 0; }
#endif

bool adds(const char* path, int round) {
    auto* const library = load(path);
    if (!library) return false;
    using Add = int (*)(const int*, const int*, int*, std::uint64_t);
    const auto add = reinterpret_cast<Add>(find(library, "gpuvec_add_i32"));
    const auto shutdown = reinterpret_cast<int (*)()>(find(library, "gpuvec_shutdown"));
    std::vector<int> values(1 << 20, round); // enough to start the worker threads
    return add(values.data(), values.data(), values.data(), values.size()) == 0 &&
           (round % 3 != 0 || shutdown() == 0) && unload(library) && values.back() == 2 * round;
}

} // namespace

int main(int count, char** arguments) {
    bool passed = count == 2;
    for (int round = 1; passed && round <= 100; ++round)
        std::thread([&] { passed = adds(arguments[1], round); }).join();
    return passed && adds(arguments[1], 1) ? 0 : 1;
}
