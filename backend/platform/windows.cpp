#include "platform/exit.hpp"
#include "platform/fork.hpp"
#include "platform/host.hpp"
#include "platform/loader.hpp"
#include "platform/mingw_math.hpp"
#include "platform/quiet_thread.hpp"

#include <malloc.h>
#include <windows.h>

#include <array>
#include <filesystem>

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
void wait_for_calls() {}
void early_in_exit(void (* /*hook*/)()) {}
void late_in_exit(void (* /*hook*/)()) {}

HostMemory host_memory() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    GlobalMemoryStatusEx(&status);
    return {status.ullTotalPageFile, status.ullAvailPageFile};
}

// Windows never promises more memory than it has.
bool is_memory_limited() { return true; }
std::uint64_t memory_within_limit() { return host_memory().free; }

void trim_heap() { _heapmin(); }

// Its large pages need a privilege, and an allocation of their own.
void prefer_huge_pages(void* /*memory*/, std::uint64_t /*bytes*/) {}

int usable_cores() { return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

// A stack is committed only as it is used, and only memory limits threads.
std::uint64_t stack_bytes() { return 0; }
bool can_start_threads(int /*count*/) { return true; }

std::string processor_name() {
    std::array<char, 128> name{};
    auto bytes = static_cast<DWORD>(name.size());
    const LSTATUS status =
        RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                     "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
    const std::string padded = status == ERROR_SUCCESS ? name.data() : "CPU";
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

bool is_readable(std::uintptr_t address) {
    MEMORY_BASIC_INFORMATION region{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return VirtualQuery(reinterpret_cast<const void*>(address), &region, sizeof region) != 0 &&
           region.State == MEM_COMMIT && region.Protect != PAGE_NOACCESS;
}

std::error_code flush_to_disk(const std::filesystem::path& path) {
    auto* const file = CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                                   OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    const bool is_open = file != INVALID_HANDLE_VALUE;
    const DWORD error = is_open && FlushFileBuffers(file) != 0 ? 0 : GetLastError();
    if (is_open) CloseHandle(file);
    return {static_cast<int>(error), std::system_category()};
}

// The system looks beside the program, and on PATH, which an active conda environment is on.
std::vector<std::string> other_library_folders() { return {}; }

void* load_library(const char* file) { return LoadLibraryA(file); }

std::string load_error(const char* file) {
    const DWORD error = GetLastError();
    return file + (": error " + std::to_string(error));
}

void* find_function(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

bool is_library_loaded(const char* file) { return GetModuleHandleA(file) != nullptr; }

// Windows loads each file once, so the copy is a file of its own, named after the original.
void* load_private_copy(void* library) try {
    namespace fs = std::filesystem;
    std::wstring name(32768, L'\0');
    const auto room = static_cast<DWORD>(name.size());
    name.resize(GetModuleFileNameW(static_cast<HMODULE>(library), name.data(), room));
    const auto written = fs::last_write_time(name).time_since_epoch().count();
    const std::size_t key = std::hash<std::wstring>{}(name + std::to_wstring(written));
    std::wstring profile(room, L'\0');
    profile.resize(GetEnvironmentVariableW(L"LOCALAPPDATA", profile.data(), room));
    const fs::path copy = fs::path(profile) / "gpuvec" / (std::to_wstring(key) + L".dll");
    if (!copy.is_absolute()) return nullptr;
    fs::create_directories(copy.parent_path()); // with the permissions of the user's profile
    if (!fs::exists(copy)) {
        const fs::path partial = copy.native() + std::to_wstring(GetCurrentProcessId());
        fs::copy_file(name, partial, fs::copy_options::overwrite_existing);
        if (!MoveFileW(partial.c_str(), copy.c_str())) fs::remove(partial); // another was first
    }
    return LoadLibraryW(copy.c_str());
} catch (const std::filesystem::filesystem_error&) {
    return nullptr;
}

std::thread quiet_thread(std::function<void()> work) { return std::thread(std::move(work)); }
std::thread worker_thread(std::function<void()> work) { return quiet_thread(std::move(work)); }

AnyFunction windows_math_function(const char* name) {
    static const HMODULE runtime =
        LoadLibraryExA("ucrtbase.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return reinterpret_cast<AnyFunction>(GetProcAddress(runtime, name));
}

} // namespace gpuvec::platform
