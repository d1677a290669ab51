// Reductions. Each is one pass over its operand, which is never stored, and none waits.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {
namespace detail {

template <class T, class X> scalar<T> reduce(std::int32_t reduction, const X& x) {
    return call_for<scalar<T>>(gpuvec_reduce, reduction, type_number<T>, argument(x));
}

template <class X> auto statistic(std::int32_t wanted, const X& x, count ddof) {
    return call_for<scalar<floating<element_of<X>>>>(gpuvec_stats, argument(x), ddof.value, &wanted,
                                                     1);
}

} // namespace detail

/// Integers and bool accumulate in 64 bits; `sum<T>` casts the elements to T and adds in T.
template <class T = void, detail::sequence X> [[nodiscard]] auto sum(const X& x) {
    return detail::reduce<detail::or_default<T, detail::summed<detail::element_of<X>>>>(
        GPUVEC_REDUCE_SUM, x);
}

template <class T = void, detail::sequence X> [[nodiscard]] auto product(const X& x) {
    return detail::reduce<detail::or_default<T, detail::summed<detail::element_of<X>>>>(
        GPUVEC_REDUCE_PRODUCT, x);
}

#define GPUVEC_REDUCTION(name, REDUCTION, Result)                       \
    template <detail::sequence X> [[nodiscard]] auto name(const X& x) { \
        return detail::reduce<Result>(GPUVEC_REDUCE_##REDUCTION, x);    \
    }

// A NaN wins, and an empty operand throws. `amin` and `amax` are for where the others are macros.
GPUVEC_REDUCTION((min), MIN, detail::element_of<X>)
GPUVEC_REDUCTION((max), MAX, detail::element_of<X>)
GPUVEC_REDUCTION(amin, MIN, detail::element_of<X>)
GPUVEC_REDUCTION(amax, MAX, detail::element_of<X>)

// The index of the first NaN, or else of the first of equals.
GPUVEC_REDUCTION(argmin, ARGMIN, std::int64_t)
GPUVEC_REDUCTION(argmax, ARGMAX, std::int64_t)

// NaN only if every element is.
GPUVEC_REDUCTION(nanmin, NANMIN, detail::element_of<X>)
GPUVEC_REDUCTION(nanmax, NANMAX, detail::element_of<X>)

// Worked out in double. The norm is Euclidean.
GPUVEC_REDUCTION(mean, MEAN, detail::floating<detail::element_of<X>>)
GPUVEC_REDUCTION(norm, NORM, detail::floating<detail::element_of<X>>)

// An element is true when it is not zero.
GPUVEC_REDUCTION(count, COUNT, std::int64_t)
GPUVEC_REDUCTION(any, ANY, bool)
GPUVEC_REDUCTION(all, ALL, bool)

#undef GPUVEC_REDUCTION

/// Integers are multiplied and added in 64 bits.
template <class T = void, detail::sequence X, detail::sequence Y>
[[nodiscard]] auto dot(const X& x, const Y& y) {
    using Sum = detail::or_default<T, detail::summed<detail::common<X, Y>>>;
    return detail::call_for<scalar<Sum>>(gpuvec_dot, detail::type_number<Sum>, detail::argument(x),
                                         detail::argument(y));
}

/// Divides by the size less `ddof`: pass 1 for a sample's.
template <detail::sequence X> [[nodiscard]] auto variance(const X& x, detail::count ddof = 0) {
    return detail::statistic(GPUVEC_STAT_VARIANCE, x, ddof);
}

template <detail::sequence X> [[nodiscard]] auto stddev(const X& x, detail::count ddof = 0) {
    return detail::statistic(GPUVEC_STAT_STDDEV, x, ddof);
}

template <class T> struct minmax_result {
    scalar<T> min, max;
};

// NOLINTBEGIN(*-avoid-c-arrays): <array> would slow every user's build

template <detail::sequence X> [[nodiscard]] auto minmax(const X& x) {
    using T = detail::element_of<X>;
    const std::int32_t wanted[] = {GPUVEC_STAT_MIN, GPUVEC_STAT_MAX};
    gpuvec_expr* results[2] = {};
    detail::check(gpuvec_stats(detail::argument(x), 0, wanted, 2, results));
    return minmax_result<T>{detail::access::make<scalar<T>>(results[0]),
                            detail::access::make<scalar<T>>(results[1])};
}

template <class T> struct stats_result {
    std::int64_t count;
    scalar<detail::floating<T>> mean, variance;
    scalar<T> min, max;
    scalar<detail::floating<T>> stddev;
};

/// An empty operand throws, as it does for `min`.
template <detail::sequence X> [[nodiscard]] auto stats(const X& x, detail::count ddof = 0) {
    using T = detail::element_of<X>;
    using Moment = scalar<detail::floating<T>>;
    using detail::access;
    const auto size = static_cast<std::int64_t>(x.size());
    const std::int32_t wanted[] = {GPUVEC_STAT_MEAN, GPUVEC_STAT_VARIANCE, GPUVEC_STAT_MIN,
                                   GPUVEC_STAT_MAX, GPUVEC_STAT_STDDEV};
    gpuvec_expr* results[5] = {};
    detail::check(gpuvec_stats(detail::argument(x), ddof.value, wanted, 5, results));
    return stats_result<T>{size,
                           access::make<Moment>(results[0]),
                           access::make<Moment>(results[1]),
                           access::make<scalar<T>>(results[2]),
                           access::make<scalar<T>>(results[3]),
                           access::make<Moment>(results[4])};
}

// NOLINTEND(*-avoid-c-arrays)

} // namespace gpu
