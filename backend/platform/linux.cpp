#include "platform/fork.hpp"
#include "platform/host.hpp"
#include "platform/loader.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace gpuvec::platform {

void before_fork(void (*hook)()) { pthread_atfork(hook, nullptr, nullptr); }
void after_fork_in_child(void (*hook)()) { pthread_atfork(nullptr, nullptr, hook); }

HostMemory host_memory() {
    struct sysinfo status{};
    sysinfo(&status);
    return {(status.totalram + status.totalswap) * status.mem_unit,
            (status.freeram + status.freeswap) * status.mem_unit};
}

std::string processor_name() {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line);)
        if (const auto colon = line.find(": ");
            line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    return "CPU";
}

bool is_mapped(std::uintptr_t address) {
    const std::uintptr_t page = address - address % static_cast<std::uintptr_t>(getpagesize());
    unsigned char is_resident = 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return mincore(reinterpret_cast<void*>(page), 1, &is_resident) == 0 || errno != ENOMEM;
}

void* load_library(const char* file) { return dlopen(file, RTLD_LAZY | RTLD_LOCAL); }
// NOLINTNEXTLINE(concurrency-mt-unsafe): it is per thread
std::string load_error(const char* /*file*/) { return dlerror(); }
void* find_function(void* library, const char* name) { return dlsym(library, name); }

} // namespace gpuvec::platform
