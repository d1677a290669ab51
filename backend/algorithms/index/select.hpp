// Keeping the elements where a mask is set.
#pragma once

#include "algorithms/operands.hpp"

#include <vector>

namespace gpuvec {

/// What is known of a selection beforehand.
struct Room {
    std::int64_t before = 0; ///< elements at the start of each result, left for the caller to fill
    std::int64_t after = 0;  ///< the same at the end, within the capacity but not the size
    std::int64_t likely = max_elements; ///< if more are kept, it takes a second pass
};

/// A new vector for each column. Waits.
std::vector<View> select(const Call& call, const Expr& mask, std::span<const Expr> columns,
                         Room room = {});

// Storage for results whose size is not known until they have been written.

/// A vector of each type, of `size` elements or of as many as a guess may take. None if memory is
/// short.
std::vector<View> allocate_guess(const Call& call, std::span<const Type> types, std::int64_t size);

/// The `size` elements that were written and the unset ones `before` them, with room for more
/// `after`. They move if the guess was far too large.
View fitted(const Call& call, const View& guess, std::int64_t size, std::int64_t before = 0,
            std::int64_t after = 0);

} // namespace gpuvec
