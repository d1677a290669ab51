// Spectra of overlapping segments, as in scipy.signal. `type` is the complex one that they are
// computed in. Frequencies take the place of `axis`, and real values give only half of them.
#pragma once

#include "algorithms/operands.hpp"

namespace gpuvec {

/// A new last axis counts the segments.
Expr stft(const Call& call, Type type, const Expr& value, const Expr& window, std::uint64_t hop,
          int axis);
/// The power spectral density, for a sampling rate of 1.
Expr welch(const Call& call, Type type, const Expr& value, const Expr& window, std::uint64_t hop,
           int axis);

} // namespace gpuvec
