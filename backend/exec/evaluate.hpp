// Turning expressions into elements in memory.
#pragma once

#include "expr/leaf.hpp"

#include <gpu/c/algorithms.h>

#include <bitset>

namespace gpuvec {

/// Writes `value`, cast to the type of `out`, as if all of it were read first. With `last_use`,
/// the caller holds one reference to `value` and will not evaluate it again.
void assign(const View& out, const Node& value, bool last_use);

/// The same for an owner that can leave its buffer. Where that saves a copy, `out` is given new
/// storage once it is written.
void assign_or_move(View& out, const Node& value, bool last_use);

/// Which of several outputs can.
using Movable = std::bitset<GPUVEC_MAX_COLUMNS + 1>;

/// The same for several, in one pass if they have one size. Of outputs that overlap, the later
/// wins. The caller holds a reference for each entry of `expiring`, and will not evaluate those
/// again. After a failure, `outs` are not to be used.
void assign_together(std::span<View> outs, std::span<const Node* const> values,
                     std::span<const Node* const> expiring, Movable movable = {});

/// Writes `value`, cast to the type of `out`, which is new and has its shape and device.
void initialise(const View& out, const Node& value);

/// A new contiguous view on `device`, which is the value's own if it has one.
View evaluate(const Node& value, Type type, Device& device);

/// The same, of `count` elements from `first` on.
View evaluate_part(const Node& value, std::int64_t first, std::int64_t count, Device& device);

} // namespace gpuvec
