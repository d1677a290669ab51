// The functions of <cmath>, element by element. Integers go in as double.
#pragma once

#include <gpu/convert.hpp>
#include <gpu/functions.hpp>

#include <cfloat>
#include <climits>

namespace gpu {
namespace detail {

template <class T> using result_same = T;
template <class T> using result_mask = bool;
template <class T> using result_part = real_of<T>;

template <class X> auto as_floating(X&& x) {
    return gpu::cast<floating<element_of<X>>>(std::forward<X>(x));
}

} // namespace detail

#define GPUVEC_UNARY(name, NAME, result)                                                           \
    template <detail::device_value X> [[nodiscard]] auto name(X&& x) {                             \
        using T = detail::floating<detail::element_of<X>>;                                         \
        return detail::apply<T, detail::result_##result<T>>(GPUVEC_OP_##NAME, std::forward<X>(x)); \
    }
#define GPUVEC_BINARY(name, NAME)                                                                 \
    template <class X, class Y>                                                                   \
        requires detail::operands<X, Y>                                                           \
    [[nodiscard]] auto name(X&& x, Y&& y) {                                                       \
        return detail::apply<detail::common_floating<X, Y>>(GPUVEC_OP_##NAME, std::forward<X>(x), \
                                                            std::forward<Y>(y));                  \
    }

/// Whether each element is NaN.
GPUVEC_UNARY(isnan, ISNAN, mask)
/// Whether each element is an infinity.
GPUVEC_UNARY(isinf, ISINF, mask)
/// Whether each element is neither an infinity nor NaN.
GPUVEC_UNARY(isfinite, ISFINITE, mask)
/// Whether each element has its sign bit set, as -0 has.
GPUVEC_UNARY(signbit, SIGNBIT, mask)
/// The absolute value, as a floating type.
GPUVEC_UNARY(fabs, ABS, part)
/// Rounds down.
GPUVEC_UNARY(floor, FLOOR, same)
/// Rounds up.
GPUVEC_UNARY(ceil, CEIL, same)
/// Rounds towards zero.
GPUVEC_UNARY(trunc, TRUNC, same)
/// Rounds to the nearest whole number, with ties away from zero.
GPUVEC_UNARY(round, ROUND, same)
/// Rounds to the nearest whole number, with ties to even.
GPUVEC_UNARY(rint, RINT, same)
/// The same as `rint`.
GPUVEC_UNARY(nearbyint, RINT, same)
/// The square root, correctly rounded.
GPUVEC_UNARY(sqrt, SQRT, same)
/// The cube root.
GPUVEC_UNARY(cbrt, CBRT, same)
/// e to the power of each element.
GPUVEC_UNARY(exp, EXP, same)
/// 2 to the power of each element.
GPUVEC_UNARY(exp2, EXP2, same)
/// exp(x) - 1, accurate near 0.
GPUVEC_UNARY(expm1, EXPM1, same)
/// The natural logarithm.
GPUVEC_UNARY(log, LOG, same)
/// The logarithm to base 2.
GPUVEC_UNARY(log2, LOG2, same)
/// The logarithm to base 10.
GPUVEC_UNARY(log10, LOG10, same)
/// log(1 + x), accurate near 0.
GPUVEC_UNARY(log1p, LOG1P, same)
/// The binary exponent, as a floating value.
GPUVEC_UNARY(logb, LOGB, same)
/// The sine of an angle in radians.
GPUVEC_UNARY(sin, SIN, same)
/// The cosine of an angle in radians.
GPUVEC_UNARY(cos, COS, same)
/// The tangent of an angle in radians.
GPUVEC_UNARY(tan, TAN, same)
/// The inverse sine, in radians.
GPUVEC_UNARY(asin, ASIN, same)
/// The inverse cosine, in radians.
GPUVEC_UNARY(acos, ACOS, same)
/// The inverse tangent, in radians.
GPUVEC_UNARY(atan, ATAN, same)
/// The hyperbolic sine.
GPUVEC_UNARY(sinh, SINH, same)
/// The hyperbolic cosine.
GPUVEC_UNARY(cosh, COSH, same)
/// The hyperbolic tangent.
GPUVEC_UNARY(tanh, TANH, same)
/// The inverse hyperbolic sine.
GPUVEC_UNARY(asinh, ASINH, same)
/// The inverse hyperbolic cosine.
GPUVEC_UNARY(acosh, ACOSH, same)
/// The inverse hyperbolic tangent.
GPUVEC_UNARY(atanh, ATANH, same)
/// The error function.
GPUVEC_UNARY(erf, ERF, same)
/// 1 - erf(x), accurate for large x.
GPUVEC_UNARY(erfc, ERFC, same)
/// The gamma function.
GPUVEC_UNARY(tgamma, TGAMMA, same)
/// The logarithm of the absolute value of the gamma function.
GPUVEC_UNARY(lgamma, LGAMMA, same)

/// The magnitude of `x` with the sign of `y`.
GPUVEC_BINARY(copysign, COPYSIGN)
/// The lesser of each pair. A NaN loses to a number.
GPUVEC_BINARY(fmin, FMIN)
/// The greater of each pair. A NaN loses to a number.
GPUVEC_BINARY(fmax, FMAX)
/// x - y where that is positive, and otherwise 0.
GPUVEC_BINARY(fdim, FDIM)
/// `x` to the power of `y`. Exact wherever the type holds the result.
GPUVEC_BINARY(pow, POW)
/// The angle in radians of the point that is `x` up and `y` across, as std::atan2(x, y).
GPUVEC_BINARY(atan2, ATAN2)
/// sqrt(x * x + y * y), without early overflow.
GPUVEC_BINARY(hypot, HYPOT)
/// The remainder of x / y, with the sign of `x`.
GPUVEC_BINARY(fmod, FMOD)
/// x - n * y, where n is the whole number nearest to x / y.
GPUVEC_BINARY(remainder, REMAINDER)
/// The next value of the type after `x`, towards `y`.
GPUVEC_BINARY(nextafter, NEXTAFTER)

#undef GPUVEC_UNARY
#undef GPUVEC_BINARY

// The rest are built from those.

#define GPUVEC_TO_INTEGER(name, Integer, rounding)                     \
    template <detail::device_value X> [[nodiscard]] auto name(X&& x) { \
        return gpu::cast<Integer>(gpu::rounding(std::forward<X>(x)));  \
    }
/// `round`, as a long.
GPUVEC_TO_INTEGER(lround, long, round)
/// `round`, as a long long.
GPUVEC_TO_INTEGER(llround, long long, round)
/// `rint`, as a long.
GPUVEC_TO_INTEGER(lrint, long, rint)
/// `rint`, as a long long.
GPUVEC_TO_INTEGER(llrint, long long, rint)
#undef GPUVEC_TO_INTEGER

#define GPUVEC_SCALE(name)                                                           \
    template <class X, class Y>                                                      \
        requires detail::operands<X, Y> && std::is_integral_v<detail::element_of<Y>> \
    [[nodiscard]] auto name(X&& x, Y&& exponent) {                                   \
        return detail::apply<detail::floating<detail::element_of<X>>>(               \
            GPUVEC_OP_LDEXP, std::forward<X>(x), std::forward<Y>(exponent));         \
    }
/// `x` times 2 to the power of `exponent`.
GPUVEC_SCALE(ldexp)
/// `ldexp` by another name.
GPUVEC_SCALE(scalbn)
/// `ldexp` by another name.
GPUVEC_SCALE(scalbln)
#undef GPUVEC_SCALE

#define GPUVEC_PREDICATE(name, formula)               \
    template <class X, class Y>                       \
        requires detail::operands<X, Y>               \
    [[nodiscard]] auto name(const X& x, const Y& y) { \
        return formula;                               \
    }
/// `x > y`.
GPUVEC_PREDICATE(isgreater, x > y)
/// `x >= y`.
GPUVEC_PREDICATE(isgreaterequal, x >= y)
/// `x < y`.
GPUVEC_PREDICATE(isless, x < y)
/// `x <= y`.
GPUVEC_PREDICATE(islessequal, x <= y)
/// `x < y || x > y`.
GPUVEC_PREDICATE(islessgreater, x<y || x> y)
/// Where either is NaN.
GPUVEC_PREDICATE(isunordered, !(x <= y || x > y))
#undef GPUVEC_PREDICATE

/// Where an element is not zero, subnormal, infinite or NaN.
template <detail::device_value X> [[nodiscard]] auto isnormal(X&& x) {
    const auto size = gpu::fabs(std::forward<X>(x));
    constexpr bool is_float = std::is_same_v<detail::element_of<decltype(size)>, float>;
    return gpu::isfinite(size) && size >= (is_float ? double{FLT_MIN} : DBL_MIN);
}

/// INT_MIN for 0 and NaN, INT_MAX for an infinity.
template <detail::device_value X> [[nodiscard]] auto ilogb(X&& x) {
    const auto exponent = gpu::logb(std::forward<X>(x));
    return gpu::where(gpu::isnan(exponent), INT_MIN, gpu::cast<int>(exponent));
}

/// The fraction and the exponent.
template <detail::device_value X> [[nodiscard]] auto frexp(X&& x) {
    const auto value = detail::as_floating(std::forward<X>(x));
    const auto exponent = gpu::where(gpu::isfinite(value) && value != 0, gpu::ilogb(value) + 1, 0);
    return std::pair{gpu::ldexp(value, -exponent), exponent};
}

/// The fractional part and the whole part.
template <detail::device_value X> [[nodiscard]] auto modf(X&& x) {
    const auto value = detail::as_floating(std::forward<X>(x));
    const auto integral = gpu::trunc(value);
    return std::pair{gpu::copysign(gpu::where(gpu::isinf(value), 0, value - integral), value),
                     integral};
}

/// The length of (x, y, z), with no early overflow.
template <class X, class Y, class Z>
    requires detail::operands<X, Y, Z>
[[nodiscard]] auto hypot(X&& x, Y&& y, Z&& z) {
    if constexpr (detail::operands<X, Y>)
        return gpu::hypot(gpu::hypot(std::forward<X>(x), std::forward<Y>(y)), std::forward<Z>(z));
    else return gpu::hypot(std::forward<X>(x), gpu::hypot(std::forward<Y>(y), std::forward<Z>(z)));
}

/// Exactly `from` at 0 and `to` at 1.
template <class X, class Y, class Z>
    requires detail::operands<X, Y, Z>
[[nodiscard]] auto lerp(const X& from, const Y& to, const Z& part) {
    using T = decltype(detail::fold<detail::common_floating, X, Y, Z>());
    auto rest =
        detail::apply<T>(GPUVEC_OP_FMA, detail::apply<T>(GPUVEC_OP_NEGATE, part), from, from);
    return detail::apply<T>(GPUVEC_OP_FMA, part, to, std::move(rest));
}

} // namespace gpu
