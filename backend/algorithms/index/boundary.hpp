// What an index outside an array means.
#pragma once

#include "algorithms/operands.hpp"

#include <gpu/c/algorithms.h>

namespace gpuvec {

enum class Boundary : std::uint8_t {
    check = GPUVEC_BOUNDARY_CHECK,
    wrap = GPUVEC_BOUNDARY_WRAP,
    clamp = GPUVEC_BOUNDARY_CLAMP,
    fill = GPUVEC_BOUNDARY_FILL,
    skip = GPUVEC_BOUNDARY_SKIP,
};

struct Outside {
    Boundary rule = Boundary::check;
    Expr fill;
};

} // namespace gpuvec
