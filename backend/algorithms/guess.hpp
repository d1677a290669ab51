// Storage for results whose size is not known until they have been written.
#pragma once

#include "algorithms/operands.hpp"

#include <vector>

namespace gpuvec {

/// A vector of each type, of `size` elements or of as many as a guess may take. None if memory is
/// short.
std::vector<View> allocate_guess(const Call& call, std::span<const Type> types, std::int64_t size);

/// The first `size` elements, with room for `spare` more. They move if the guess was far too large.
View fitted(const Call& call, const View& guess, std::int64_t size, std::int64_t spare = 0);

} // namespace gpuvec
