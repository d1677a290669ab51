// Functions of NumPy and SciPy that <cmath> lacks. Each is a formula, and fuses like any other.
#pragma once

#include <gpu/math.hpp>
#include <gpu/reduce.hpp>

namespace gpu {
namespace detail {

/// A number or a value on the device, as an expression of T that can be read several times.
template <class T, class X> auto named_as(X&& x) {
    return access::make<expr<T, rank_of<X>>>(convert<T>(GPUVEC_CAST, std::forward<X>(x)));
}

/// The remainder of a division that rounds towards zero.
template <class X, class Y> auto truncated_rest(const X& x, const Y& y) {
    if constexpr (std::is_integral_v<element_of<X>>) return gpu::where(y == 0, y, x % y);
    else return gpu::fmod(x, y);
}

template <class Rest, class Y> auto rounded_up(const Rest& rest, const Y& y) {
    return rest != 0 && (rest < 0) != (y < 0);
}

} // namespace detail

/// -1, 0 or 1, and NaN for NaN. A complex number keeps its direction.
template <detail::device_value X> [[nodiscard]] auto sign(X&& x) {
    using T = detail::promoted<detail::element_of<X>>;
    const auto value = detail::named_as<T>(std::forward<X>(x));
    if constexpr (detail::complex_number<T>) {
        const auto scaled =
            value / gpu::maximum(gpu::abs(gpu::real(value)), gpu::abs(gpu::imag(value)));
        return gpu::where(value == 0, value, scaled / gpu::abs(scaled));
    } else {
        return gpu::where(value == value, gpu::cast<T>((value > 0) - (value < 0)), value);
    }
}

/// x * x
template <detail::device_value X> [[nodiscard]] auto square(X&& x) {
    const expr value(std::forward<X>(x));
    return value * value;
}

/// 1 / x. Integers go in as double.
template <detail::device_value X> [[nodiscard]] auto reciprocal(X&& x) {
    return 1 / detail::as_floating(std::forward<X>(x));
}

/// 1 / sqrt(x)
template <detail::device_value X> [[nodiscard]] auto rsqrt(X&& x) {
    return 1 / gpu::sqrt(std::forward<X>(x));
}

/// Python's `%`: the remainder has the sign of `y`. An integer divided by 0 leaves 0.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto mod(X&& x, Y&& y) {
    using T = detail::common<X, Y>;
    const auto divisor = detail::named_as<T>(std::forward<Y>(y));
    const auto rest = detail::truncated_rest(detail::named_as<T>(std::forward<X>(x)), divisor);
    auto floored = gpu::where(detail::rounded_up(rest, divisor), rest + divisor, rest);
    if constexpr (std::is_integral_v<T>) return floored;
    else return gpu::copysign(std::move(floored), divisor);
}

/// Python's `//`: the quotient rounded down, which `mod` is the remainder of.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto floor_divide(X&& x, Y&& y) {
    using T = detail::common<X, Y>;
    const auto dividend = detail::named_as<T>(std::forward<X>(x));
    const auto divisor = detail::named_as<T>(std::forward<Y>(y));
    const auto rest = detail::truncated_rest(dividend, divisor);
    const auto excess = gpu::cast<T>(detail::rounded_up(rest, divisor));
    if constexpr (std::is_integral_v<T>) {
        return dividend / divisor - excess;
    } else {
        // Flooring x / y would be one too high where that is rounded up to a whole number.
        const auto rough = (dividend - rest) / divisor - excess, below = gpu::floor(rough);
        const auto plain = dividend / divisor;
        return gpu::where(divisor == 0, plain,
                          gpu::copysign(below + gpu::cast<T>(rough - below > 0.5), plain));
    }
}

/// log(exp(x) + exp(y)), with no overflow.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto logaddexp(X&& x, Y&& y) {
    using T = detail::common_floating<X, Y>;
    const auto a = detail::named_as<T>(std::forward<X>(x));
    const auto b = detail::named_as<T>(std::forward<Y>(y));
    const auto gap = gpu::where(a == b, T{}, -gpu::abs(a - b)); // equal infinities have none
    return gpu::maximum(a, b) + gpu::log1p(gpu::exp(gap));
}

/// `exp(x) / sum(exp(x))` along the axes, or of all elements, with no overflow.
template <class X, class... Axes>
    requires(sizeof...(Axes) <= 1) && detail::reducible<X, Axes...>
[[nodiscard]] auto softmax(const X& x, Axes... lines) {
    auto value = detail::named_as<detail::floating<detail::element_of<X>>>(x);
    if (value.empty()) return value;
    const auto powers = gpu::exp(value - gpu::amax(value, lines..., (void(lines), keepdims)...));
    return powers / gpu::sum(powers, lines..., (void(lines), keepdims)...);
}

/// Where just one of them is not zero.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto logical_xor(X&& x, Y&& y) {
    return detail::named_as<bool>(std::forward<X>(x)) != detail::named_as<bool>(std::forward<Y>(y));
}

/// Where |x - y| <= atol + rtol * |y|. An infinity is close only to itself, and NaN to nothing.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto isclose(X&& x, Y&& y, double rtol = 1e-5, double atol = 1e-8) {
    using T = detail::common_floating<X, Y>;
    const auto a = detail::named_as<T>(std::forward<X>(x));
    const auto b = detail::named_as<T>(std::forward<Y>(y));
    return a == b || (gpu::isfinite(b) && gpu::abs(a - b) <= atol + rtol * gpu::abs(b));
}

/// Whether all are close, as a scalar on the device.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] scalar<bool> allclose(X&& x, Y&& y, double rtol = 1e-5, double atol = 1e-8) {
    const auto each = gpu::isclose(std::forward<X>(x), std::forward<Y>(y), rtol, atol);
    if constexpr (detail::rank_of<X, Y> == 0) return each;
    else return gpu::all(each);
}

} // namespace gpu
