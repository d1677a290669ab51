// Discrete Fourier transforms of any length, by cuFFT or FFTW, which load at first use. Integers go
// in as double. None waits or writes its input.
#pragma once

#include <gpu/complex.hpp>

namespace gpu {
namespace detail {

template <std::int32_t transform, class X, class... Axis>
auto fourier(const X& x, const std::uint64_t* length, Axis... lines) {
    static_assert(rank_of<X> <= 2 || sizeof...(Axis) > 0,
                  "gpu: above rank 2 a transform needs an axis, such as gpu::along(-1)");
    static_assert(transform != GPUVEC_RFFT || !complex_number<element_of<X>>,
                  "gpu::rfft: the values are complex; use gpu::fft");
    using Bin = complex_for<X>;
    using T = std::conditional_t<transform == GPUVEC_IRFFT, real_of<Bin>, Bin>;
    if constexpr (sizeof...(Axis) == 0)
        return call_for<like<T, X>>(gpuvec_fft, transform, type_number<Bin>, argument(x),
                                    GPUVEC_WHOLE, length);
    else
        return call_for<like<T, X>>(gpuvec_fft_along, transform, type_number<Bin>, argument(x),
                                    number_of(lines)..., length);
}

template <class X, int Count>
auto rolled_by_half(const X& x, std::int64_t sign, const along<Count>& axes) {
    expr<element_of<X>, rank_of<X>> rolled = x;
    for (const std::int32_t each : axes.axes)
        rolled = gpu::roll(rolled, sign * static_cast<std::int64_t>(x.extent(each) / 2), each);
    return rolled;
}

} // namespace detail

// With no axis a matrix is transformed in two dimensions, and `n` is then the length of its rows.

#define GPUVEC_WITH_LENGTH(name, TRANSFORM)                                                \
    template <detail::collection X> [[nodiscard]] auto name(const X& x, detail::count n) { \
        return detail::fourier<TRANSFORM>(x, &n.value);                                    \
    }                                                                                      \
    template <class X, detail::axis_of<X> Axis>                                            \
    [[nodiscard]] auto name(const X& x, detail::count n, Axis lines) {                     \
        return detail::fourier<TRANSFORM>(x, &n.value, lines);                             \
    }

#define GPUVEC_TRANSFORM(name, TRANSFORM)                                                         \
    template <detail::collection X> [[nodiscard]] auto name(const X& x) {                         \
        return detail::fourier<TRANSFORM>(x, nullptr);                                            \
    }                                                                                             \
    template <class X, detail::axis_of<X> Axis> [[nodiscard]] auto name(const X& x, Axis lines) { \
        return detail::fourier<TRANSFORM>(x, nullptr, lines);                                     \
    }                                                                                             \
    template <detail::table X> [[nodiscard]] auto name##2(const X& x) { return gpu::name(x); }    \
    GPUVEC_WITH_LENGTH(name, TRANSFORM)

/// The Fourier transform, unscaled. With `n`, the input is first cut or padded with zeros.
GPUVEC_TRANSFORM(fft, GPUVEC_FFT)
/// The inverse of `fft`, which divides by the number of points.
GPUVEC_TRANSFORM(ifft, GPUVEC_IFFT)
/// The transform of n real values: the first n / 2 + 1 bins.
GPUVEC_TRANSFORM(rfft, GPUVEC_RFFT)

/// From n / 2 + 1 bins to n real values. An odd and an even n have as many bins, so n is needed.
GPUVEC_WITH_LENGTH(irfft, GPUVEC_IRFFT)

#undef GPUVEC_TRANSFORM
#undef GPUVEC_WITH_LENGTH

/// The inverse of `rfft2`, to rows of `n` real values.
template <detail::table X> [[nodiscard]] auto irfft2(const X& x, detail::count n) {
    return gpu::irfft(x, n);
}

/// Moves the bin of frequency zero to the middle of each axis, or of those named, lazily.
template <detail::collection X, detail::axes_of<X> Axes = along<detail::rank_of<X>>>
[[nodiscard]] auto fftshift(const X& x, Axes axes = detail::every_axis<detail::rank_of<X>>()) {
    return detail::rolled_by_half(x, 1, detail::as_along(axes));
}
/// Undoes `fftshift`.
template <detail::collection X, detail::axes_of<X> Axes = along<detail::rank_of<X>>>
[[nodiscard]] auto ifftshift(const X& x, Axes axes = detail::every_axis<detail::rank_of<X>>()) {
    return detail::rolled_by_half(x, -1, detail::as_along(axes));
}

} // namespace gpu
