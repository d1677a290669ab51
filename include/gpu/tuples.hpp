// Choosing between tuples of expressions, and comparing them, as your own operators often do.
#pragma once

#include <gpu/detail/fields.hpp>
#include <gpu/functions.hpp>
#include <gpu/operators.hpp>

namespace gpu {
namespace detail {

template <class X, class Y>
concept comparable_fields = elements<X> && one_or_several<Y> && count_in<X> == count_in<Y>;

/// From that field on. `if_equal` is the answer where all of them are equal.
template <bool if_equal, std::size_t field = 0, class X, class Y>
auto comes_first(const X& x, const Y& y) {
    const auto& a = std::get<field>(x);
    const auto& b = std::get<field>(y);
    if constexpr (field + 1 < count_in<X>)
        return a < b || (a == b && detail::comes_first<if_equal, field + 1>(x, y));
    else if constexpr (if_equal) return a <= b;
    else return a < b;
}

} // namespace detail

/// `where` on each field.
template <detail::device_value Condition, class... Xs, class... Ys>
    requires(sizeof...(Xs) == sizeof...(Ys))
[[nodiscard]] auto where(const Condition& condition, const std::tuple<Xs...>& x,
                         const std::tuple<Ys...>& y) {
    return [&]<std::size_t... each>(std::index_sequence<each...>) {
        return std::make_tuple(gpu::where(condition, std::get<each>(x), std::get<each>(y))...);
    }(std::index_sequence_for<Xs...>{});
}

#define GPUVEC_OF_TUPLES(function, if_equal, first, second)                               \
    template <class... Xs, class... Ys>                                                   \
        requires detail::comparable_fields<std::tuple<Xs...>, std::tuple<Ys...>>          \
    [[nodiscard]] auto function(const std::tuple<Xs...>& x, const std::tuple<Ys...>& y) { \
        return detail::comes_first<if_equal>(first, second);                              \
    }

/// By the first field that differs, element by element.
GPUVEC_OF_TUPLES(operator<, false, x, y)
/// By the first field that differs, element by element.
GPUVEC_OF_TUPLES(operator<=, true, x, y)
/// By the first field that differs, element by element.
GPUVEC_OF_TUPLES(operator>, false, y, x)
/// By the first field that differs, element by element.
GPUVEC_OF_TUPLES(operator>=, true, y, x)

#undef GPUVEC_OF_TUPLES

} // namespace gpu
