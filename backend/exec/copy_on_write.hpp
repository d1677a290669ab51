// Copy on write, which keeps expressions true to what their operands held when they were made.
#pragma once

#include "expr/leaf.hpp"

namespace gpuvec {

/// Call before writing to `target`; throws if it is read-only. Live expressions that read it are
/// moved onto a copy, except for the parts that nothing but `expiring` reaches.
void copy_on_write(const View& target, std::span<const Node* const> expiring = {});

/// In place of that, for an owner that is wholly overwritten and can leave its buffer. If
/// expressions read much of it they keep it, and this returns new storage.
std::optional<View> leave_to_readers(const View& target,
                                     std::span<const Node* const> expiring = {});

/// The same elements of a new buffer of the same capacity.
View storage_like(const View& owner);

/// Moves `value` onto copies now, as if all that it reads were about to be written.
void copy_operands(const Node& value);

/// As `copy_on_write`, before a graph writes to a buffer, except for the expressions of its own
/// recording.
void copy_on_replay(Buffer& buffer, std::uint32_t graph);

} // namespace gpuvec
