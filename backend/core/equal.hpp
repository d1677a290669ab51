// Comparing whole vectors.
#pragma once

#include "core/node.hpp"

namespace gpuvec {

/// A bool of rank 0, computed on `device`: the operands' own if they have one.
Expr equal(Type type, Expr a, Expr b, Device& device);

} // namespace gpuvec
