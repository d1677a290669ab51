#include "platform/host.hpp"

#include <fstream>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/sysinfo.h>
#endif

namespace gpuvec::platform {

HostMemory host_memory() {
#ifdef _WIN32
    MEMORYSTATUSEX status{sizeof status};
    GlobalMemoryStatusEx(&status);
    return {status.ullTotalPageFile, status.ullAvailPageFile};
#else
    struct sysinfo status{};
    sysinfo(&status);
    return {(status.totalram + status.totalswap) * status.mem_unit,
            (status.freeram + status.freeswap) * status.mem_unit};
#endif
}

std::string processor_name() {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; std::getline(facts, line);)
        if (const auto colon = line.find(": ");
            line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    return "CPU";
}

} // namespace gpuvec::platform
