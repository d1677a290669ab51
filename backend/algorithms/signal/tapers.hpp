// Window functions, which here are called tapers to tell them from the windows that slide.
#pragma once

#include "algorithms/operands.hpp"

#include <gpu/c/signal.h>

namespace gpuvec {

enum class Taper : std::uint8_t {
    hann = GPUVEC_HANN,
    hamming = GPUVEC_HAMMING,
    blackman = GPUVEC_BLACKMAN,
    kaiser = GPUVEC_KAISER,
};

/// Lazy, in double. A periodic one is a longer one without its last element. `beta` is Kaiser's.
Expr taper(Taper kind, std::int64_t size, bool is_periodic, double beta = 0);

} // namespace gpuvec
