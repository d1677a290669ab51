// From a value to its bin in a histogram, for the kernels of every backend.
#pragma once

#include "core/compute.hpp"

#include <variant>

namespace gpuvec {

inline constexpr ops::u64 no_bin = ~ops::u64{0};

/// For integers, exactly. The range begins `skipped` below `first`, which is the least value in it
/// that the type can hold. Bins per value are a whole number and a binary fraction, rounded up.
template <class Bits> struct IntegerBins {
    using Value = Bits;
    /// Narrower values come with a range of at most 2^32, for which 64 bits of fraction are exact.
    using Distance = std::conditional_t<sizeof(Bits) == 8, ops::u64, ops::u32>;

    Bits first;
    Bits reach; ///< from `first` to the last value that has a bin
    Distance skipped;
    ops::u64 whole, fraction, finer_fraction;
};

template <class Bits> GPUVEC_INLINE ops::u64 bin_of(const IntegerBins<Bits>& bins, Bits x) {
    const auto offset = static_cast<Bits>(x - bins.first);
    if (offset > bins.reach) return no_bin;
    const ops::u64 distance =
        static_cast<typename IntegerBins<Bits>::Distance>(offset + bins.skipped);
    const ops::u64 bin = distance * bins.whole + ops::multiply_high(distance, bins.fraction);
    if constexpr (sizeof(Bits) < 8) return bin;
    const ops::u64 rest = distance * bins.fraction;
    return bin + (rest + ops::multiply_high(distance, bins.finer_fraction) < rest ? 1 : 0);
}

/// For floats, by (x - low) * count / width in double.
template <class T> struct FloatBins {
    using Value = T;

    T first, last; ///< the ends of the values that have a bin
    /// An estimate from these is right unless it is within `doubt` of an edge.
    ops::f32 scale, doubt;
    ops::f64 low, width, count;
};

template <class T> GPUVEC_INLINE ops::u64 bin_of(const FloatBins<T>& bins, T x) {
    if (!(x >= bins.first && x <= bins.last)) return no_bin;
    if constexpr (sizeof(T) == 4) {
        const ops::f32 estimate = (x - bins.first) * bins.scale;
        const ops::f32 edge = ::floorf(estimate);
        if (ops::abs(estimate - edge - 0.5F) < 0.5F - bins.doubt)
            return static_cast<ops::u32>(edge);
    }
    const ops::f64 bin = (x - bins.low) * bins.count / bins.width;
    return static_cast<ops::u64>(bin < bins.count ? bin : bins.count - 1);
}

using Bins =
    std::variant<IntegerBins<std::uint8_t>, IntegerBins<std::uint16_t>, IntegerBins<ops::u32>,
                 IntegerBins<ops::u64>, FloatBins<ops::f32>, FloatBins<ops::f64>>;

/// A key that has no bin, as its error shows it.
template <class Value> GPUVEC_INLINE std::int64_t shown_key(Value key, bool is_signed) {
    if constexpr (ops::is_floating<Value>) return 0;
    else if (is_signed)
        return static_cast<std::make_signed_t<Value>>(key); // NOLINT(*-signed-char-misuse)
    else return static_cast<std::int64_t>(key);
}

} // namespace gpuvec
