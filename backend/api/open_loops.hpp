// The loops whose bodies the calling thread is building. A draw that is made there is new in each
// of their rounds, and a write to a variable from outside, which could not be, is refused.
#pragma once

#include "expr/node.hpp"

#include <gpu/c/gpuvec.h>

namespace gpuvec::api {

/// It counts as open until it is ended, or `round` is released.
void note_open_loop(const gpuvec_expr* round, std::uint64_t epoch) noexcept;

bool is_in_loop_body() noexcept;

/// Of a variable whose value was made in that epoch.
void note_assignment(std::uint64_t epoch) noexcept;

/// Throws if the body of that loop has assigned to a variable from before it.
void require_no_outer_assignment(std::string_view caller, const gpuvec_expr* round);

/// The rounds of all of them together, and which of those it is.
struct Rounds {
    std::uint64_t count = 1; ///< UINT64_MAX for any more
    Expr index;              ///< a uint64 of rank 0, or null outside any loop
};

Rounds rounds_of_open_loops();

} // namespace gpuvec::api
