// Changing the element type.
#pragma once

#include <gpu/expr.hpp>

namespace gpu {
namespace detail {

template <class T, class X> constexpr void require_parts_kept() {
    static_assert(!complex_number<element_of<X>> || complex_number<T> || std::is_same_v<T, bool>,
                  "gpu: this would drop the imaginary parts; use gpu::real, gpu::imag or gpu::abs");
}

} // namespace detail

/// Integers wrap. Floats truncate and clamp, and NaN gives 0. To bool, it is `x != 0`.
template <class T, detail::device_value X> [[nodiscard]] auto cast(X&& x) {
    detail::require_parts_kept<T, X>();
    return detail::access::make<expr<T, detail::rank_of<X>>>(
        detail::convert<T>(GPUVEC_CAST, std::forward<X>(x)));
}

/// Clamps to the range of T. Floats round to nearest, ties to even, and NaN gives 0.
template <class T, detail::device_value X> [[nodiscard]] auto saturate(X&& x) {
    detail::require_parts_kept<T, X>();
    return detail::access::make<expr<T, detail::rank_of<X>>>(
        detail::convert<T>(GPUVEC_SATURATE, std::forward<X>(x)));
}

/// The same bits, read as a T.
template <class T, detail::device_value X> [[nodiscard]] auto bit_cast(X&& x) {
    static_assert(sizeof(T) == sizeof(detail::element_of<X>),
                  "gpu::bit_cast: the two types differ in size");
    static_assert(!std::is_same_v<T, bool>,
                  "gpu::bit_cast: not every byte is a bool; use gpu::cast");
    return detail::access::make<expr<T, detail::rank_of<X>>>(
        detail::convert<T>(GPUVEC_BIT_CAST, std::forward<X>(x)));
}

} // namespace gpu
