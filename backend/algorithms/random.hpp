// Distributions, as expressions over random bits.
#pragma once

#include "core/node.hpp"

namespace gpuvec {

/// The positions that one draw takes.
struct Draw {
    std::uint64_t seed;
    std::uint64_t position;
    Shape shape;
};

Expr uniform(const Draw& draw, Type type);
Expr normal(const Draw& draw, Type type);
Expr integers(const Draw& draw, Type type, const Node& low, const Node& high);

} // namespace gpuvec
