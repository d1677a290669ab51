#include "platform/fork.hpp"
#include "platform/host.hpp"
#include "platform/loader.hpp"
#include "platform/mingw_math.hpp"

#include <windows.h>

#include <array>

namespace gpuvec::platform {
namespace {

// FreeLibrary must leave the DLL in place, because its worker threads and exit handlers outlive any
// call. Linux has a linker flag for that.
[[maybe_unused]] const bool stays_loaded = [] {
    static const wchar_t inside_this_module{};
    HMODULE module = nullptr;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                  GET_MODULE_HANDLE_EX_FLAG_PIN,
                              &inside_this_module, &module) != 0;
}();

} // namespace

void before_fork(void (* /*hook*/)()) {}
void after_fork_in_child(void (* /*hook*/)()) {}

HostMemory host_memory() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    GlobalMemoryStatusEx(&status);
    return {status.ullTotalPageFile, status.ullAvailPageFile};
}

std::string processor_name() {
    std::array<char, 128> name{};
    auto bytes = static_cast<DWORD>(name.size());
    const LSTATUS status =
        RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                     "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
    const std::string padded = status == ERROR_SUCCESS ? name.data() : "CPU";
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

bool is_mapped(std::uintptr_t address) {
    MEMORY_BASIC_INFORMATION region{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return VirtualQuery(reinterpret_cast<const void*>(address), &region, sizeof region) != 0 &&
           region.State == MEM_COMMIT;
}

void* load_library(const char* file) { return LoadLibraryA(file); }

std::string load_error(const char* file) {
    const DWORD error = GetLastError();
    return file + (": error " + std::to_string(error));
}

void* find_function(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

AnyFunction windows_math_function(const char* name) {
    static const HMODULE runtime =
        LoadLibraryExA("ucrtbase.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return reinterpret_cast<AnyFunction>(GetProcAddress(runtime, name));
}

} // namespace gpuvec::platform
