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

/// Whether the process has memory at this address.
bool is_mapped(std::uintptr_t address);

} // namespace gpuvec::platform
