// Element-wise functions that take integers as well as floats, and whole-vector equality.
#pragma once

#include <gpu/operators.hpp>
#include <gpu/scalar.hpp>

namespace gpu {

/// A NaN on either side gives NaN.
template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto minimum(X&& x, Y&& y) {
    return detail::apply<detail::chosen<X, Y>>(GPUVEC_OP_MINIMUM, std::forward<X>(x),
                                               std::forward<Y>(y));
}

template <class X, class Y>
    requires detail::operands<X, Y>
[[nodiscard]] auto maximum(X&& x, Y&& y) {
    return detail::apply<detail::chosen<X, Y>>(GPUVEC_OP_MAXIMUM, std::forward<X>(x),
                                               std::forward<Y>(y));
}

/// minimum(maximum(x, low), high)
template <class X, class Low, class High>
    requires detail::operands<X, Low, High>
[[nodiscard]] auto clamp(X&& x, Low&& low, High&& high) {
    using T = decltype(detail::fold<detail::chosen, X, Low, High>());
    return detail::apply<T>(GPUVEC_OP_CLAMP, std::forward<X>(x), std::forward<Low>(low),
                            std::forward<High>(high));
}

/// `x` where the condition is not zero, else `y`. Both are evaluated everywhere.
template <class Condition, class X, class Y>
    requires detail::operands<Condition, X, Y>
[[nodiscard]] auto where(Condition&& condition, X&& x, Y&& y) {
    return detail::apply<detail::chosen<X, Y>>(GPUVEC_OP_WHERE, std::forward<Condition>(condition),
                                               std::forward<X>(x), std::forward<Y>(y));
}

/// x * y + z, rounded once. Nothing else is ever contracted.
template <class X, class Y, class Z>
    requires detail::operands<X, Y, Z>
[[nodiscard]] auto fma(X&& x, Y&& y, Z&& z) {
    using T = decltype(detail::fold<detail::common, X, Y, Z>());
    return detail::apply<T>(GPUVEC_OP_FMA, std::forward<X>(x), std::forward<Y>(y),
                            std::forward<Z>(z));
}

template <detail::device_value X> [[nodiscard]] auto abs(X&& x) {
    return detail::apply<detail::promoted<detail::element_of<X>>>(GPUVEC_OP_ABS,
                                                                  std::forward<X>(x));
}

// The parts of a complex number, for real elements, so that generic code serves both.

template <detail::device_value X> [[nodiscard]] auto real(X&& x) {
    return expr(std::forward<X>(x));
}
template <detail::device_value X> [[nodiscard]] auto conj(X&& x) {
    return gpu::real(std::forward<X>(x));
}

template <detail::device_value X> [[nodiscard]] auto imag(X&& x) {
    return gpu::where(false, std::forward<X>(x), detail::element_of<X>{});
}

template <detail::device_value X> [[nodiscard]] auto arg(X&& x) {
    return detail::apply<detail::floating<detail::element_of<X>>>(GPUVEC_OP_ATAN2, 0,
                                                                  std::forward<X>(x));
}

template <detail::device_value X> [[nodiscard]] auto abs2(X&& x) {
    const auto value = gpu::real(std::forward<X>(x));
    return value * value;
}

/// Whether both have one size and equal elements. Does not wait until the answer is read.
template <detail::device_value X, detail::device_value Y>
    requires detail::of_rank<Y, detail::rank_of<X>>
[[nodiscard]] scalar<bool> equal(const X& x, const Y& y) {
    const gpuvec_operand left = detail::to_operand(x);
    const gpuvec_operand right = detail::to_operand(y);
    gpuvec_expr* answer = nullptr;
    detail::check(
        gpuvec_equal(detail::type_number<detail::compared<X, Y>>, &left, &right, &answer));
    return detail::access::make<scalar<bool>>(answer);
}

} // namespace gpu
