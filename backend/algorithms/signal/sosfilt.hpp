// Recursive filters, as cascades of second-order sections in transposed direct form II.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// Throws unless they are rows of six finite numbers, with a0 = 1.
void require_sections(const Call& call, const double* sos, std::uint64_t rows, std::uint64_t cols);

/// A state has the shape of SciPy's `zi`: the sections, and then the value's axes with 2 along
/// `axis`. A null or empty one is zeros. Gives the values, and if it `gives_state` the last state.
std::array<Expr, 2> sosfilt(const Call& call, Type type, std::span<const double> sos, Expr value,
                            int axis, Expr state, bool gives_state);

} // namespace gpuvec
