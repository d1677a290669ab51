// Convolution and correlation with taps on the device. The taps have the rank of the value.
#pragma once

#include "algorithms/signal/stencil.hpp"

#include <gpu/c/signal.h>

namespace gpuvec {

enum class ConvolutionMode : std::uint8_t {
    full = GPUVEC_CONV_FULL,
    same = GPUVEC_CONV_SAME,
    valid = GPUVEC_CONV_VALID,
};

/// As scipy.signal.convolve, or with `correlates` its correlate. It may use transforms, and wait.
Expr convolve(const Call& call, Type type, Expr value, Expr taps, ConvolutionMode mode,
              bool correlates);

/// As scipy.ndimage.correlate, and always by direct sums.
Expr filter(const Call& call, Type type, const Expr& value, const Expr& taps,
            const Outside& outside);

} // namespace gpuvec
