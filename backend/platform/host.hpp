// Facts about the host machine.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace gpuvec::platform {

struct HostMemory {
    std::uint64_t total;
    std::uint64_t free;
};

/// Swap space included.
HostMemory host_memory();

/// Whether the process has a limit at which allocations fail, as under `ulimit -v`. It is cheap.
bool is_memory_limited();
/// What it could still map within that.
std::uint64_t memory_within_limit();

/// Has the C library hand its free pages back to the system.
void trim_heap();

/// For memory that is about to be filled. A fault for each small page takes ten times as long.
void prefer_huge_pages(void* memory, std::uint64_t bytes);

/// Those on which the calling thread may run.
int usable_cores();
/// Of a new thread.
std::uint64_t stack_bytes();
/// Whether so many more could run at once.
bool can_start_threads(int count);

std::string processor_name();

/// False where the process has no memory, and for a GPU's, which is mapped without access.
bool is_readable(std::uintptr_t address);

/// Returns once what was written to the file would outlast a loss of power.
std::error_code flush_to_disk(const std::filesystem::path& path);

} // namespace gpuvec::platform
