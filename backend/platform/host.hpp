// Facts about the host machine.
#pragma once

#include <cstdint>
#include <string>

namespace gpuvec::platform {

struct HostMemory {
    std::uint64_t total;
    std::uint64_t free;
};

/// Swap space included.
HostMemory host_memory();

std::string processor_name();

} // namespace gpuvec::platform
