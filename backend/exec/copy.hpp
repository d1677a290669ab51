// Copying between views, with no expression.
#pragma once

#include "command/command.hpp"

namespace gpuvec {

/// Between views of one type and device that do not overlap. All of `from` goes to the first
/// elements of `to`.
void copy(const View& from, const View& to);

/// Copies if they are apart, and their layouts differ so much that this is faster than a plan.
bool try_transposing(const View& from, const View& to, Command& command);

} // namespace gpuvec
