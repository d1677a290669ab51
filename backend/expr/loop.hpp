// Loops that each element runs by itself, as expression nodes.
//
// The body reads a counter and variables. Closing the loop strings all that it computes on a chain
// of links, so that a walk which takes each link's first operand first meets them in the order of
// a plan: what the body reads from outside, the variables, the start, the test, and the updates.
#pragma once

#include "expr/node.hpp"

namespace gpuvec {

struct OpenLoop {
    Expr round;
    std::vector<Expr> state;
};

OpenLoop open_loop(std::uint64_t cap, std::vector<Expr> initial);

/// The last state. `condition` is optional.
std::vector<Expr> close_loop(const OpenLoop& loop, Expr condition, std::vector<Expr> next);

/// Ends a loop that only lends its state to a user's function, as the parameters.
void end_trace(const OpenLoop& trace);

// Both are of a node of Kind::counter.
std::int64_t cap_of(const Node& round);
bool is_closed(const Node& round);

[[noreturn]] void refuse_loop_state();

} // namespace gpuvec
