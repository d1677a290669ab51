// Host scalars as expression nodes.
#pragma once

#include "expr/node.hpp"

#include <limits>

namespace gpuvec {

inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// `value` cast to `type`, by the same rules as an element on a device.
Expr constant(Type type, std::int64_t value);
Expr constant(Type type, std::uint64_t value);
Expr constant(Type type, double value);

Expr cast_constant(const Node& node, Type type);

/// An integer constant, extended to 64 bits by its own sign.
std::uint64_t integer_bits(const Node& node);
/// A floating constant.
double floating_value(const Node& node);

} // namespace gpuvec
