// Memory for expression nodes. A statement makes and drops one for each operand and operation, and
// malloc would be a fifth of its cost on the host, so each thread keeps a few for reuse.
#pragma once

#include <cstddef>

namespace gpuvec {

inline constexpr std::size_t node_bytes = 144;

void* allocate_node();
/// Any thread may free any node.
void free_node(void* node) noexcept;

} // namespace gpuvec
