// Host memory for vectors. The pool keeps the latest few large blocks, because the C library hands
// those back to the system at once, and touching new pages costs more than most algorithms do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuvec::cpu {

/// Past the pool. Null if there is no room.
std::byte* new_block(std::uint64_t bytes);
void delete_block(std::byte* block) noexcept;

/// Null if there is no room.
std::byte* take_from_pool(std::uint64_t bytes);
void give_to_pool(std::byte* block, std::uint64_t bytes) noexcept;
std::uint64_t idle_bytes_in_pool();

/// Gives the system the idle blocks, and the plans of transforms.
void free_idle_memory();

} // namespace gpuvec::cpu
