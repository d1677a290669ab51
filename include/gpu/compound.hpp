// Compound assignment. `x += y` is `x = cast<T>(x + y)`, so integers wrap.
#pragma once

#include <gpu/array.hpp>
#include <gpu/convert.hpp>
#include <gpu/operators.hpp>

namespace gpu {
namespace detail {

template <class X, class Y>
concept updatable_by = device_value<X> && operand<Y> && rank_of<Y> <= rank_of<X> &&
                       std::is_assignable_v<X, expr<element_of<X>, rank_of<X>>>;

// These two are named for the compiler's message about a deleted function.
template <class X, class Y>
concept writes_to_what_is_read_only =
    device_value<X> && operand<Y> && !std::is_assignable_v<X, expr<element_of<X>, rank_of<X>>>;

template <class X, class Y>
concept puts_floats_into_integers =
    updatable_by<X, Y> && std::is_integral_v<element_of<X>> && inexact<element_of<Y>>;

template <class X, class Value> void update(X& x, Value value) {
    // Not by assignment, or broadcasting could change the shape of an array.
    if constexpr (rank_of<X> > 1 && std::is_base_of_v<owner_of<element_of<X>, rank_of<X>>, X>)
        access::write(x, std::move(value));
    else x = std::move(value);
}

} // namespace detail

#define GPUVEC_COMPOUND(compound, symbol)                                                 \
    template <class X, class Y>                                                           \
        requires detail::updatable_by<X, Y>                                               \
    X&& operator compound(X && x, Y && y) {                                               \
        detail::update(x, gpu::cast<detail::element_of<X>>(x symbol std::forward<Y>(y))); \
        return std::forward<X>(x);                                                        \
    }                                                                                     \
    template <class X, class Y>                                                           \
        requires detail::puts_floats_into_integers<X, Y>                                  \
    void operator compound(X&&, Y&&) = delete; /* use gpu::cast<T> or gpu::saturate<T> */ \
    template <class X, class Y>                                                           \
        requires detail::writes_to_what_is_read_only<X, Y>                                \
    void operator compound(X&&, Y&&) = delete; /* const, or an expression: see scatter_add */

/// `x = x + y`, in place.
GPUVEC_COMPOUND(+=, +)
/// `x = x - y`, in place.
GPUVEC_COMPOUND(-=, -)
/// `x = x * y`, in place.
GPUVEC_COMPOUND(*=, *)
/// `x = x / y`, in place.
GPUVEC_COMPOUND(/=, /)
/// `x = x % y`, in place.
GPUVEC_COMPOUND(%=, %)
/// `x = x & y`, in place.
GPUVEC_COMPOUND(&=, &)
/// `x = x | y`, in place.
GPUVEC_COMPOUND(|=, |)
/// `x = x ^ y`, in place.
GPUVEC_COMPOUND(^=, ^)
/// `x = x << y`, in place.
GPUVEC_COMPOUND(<<=, <<)
/// `x = x >> y`, in place.
GPUVEC_COMPOUND(>>=, >>)

#undef GPUVEC_COMPOUND

} // namespace gpu
