// Quantiles, as NumPy's: between two elements they are interpolated linearly.
#pragma once

#include <gpu/reduce.hpp>

namespace gpu {
namespace detail {

/// With `is_list`, the result has a first axis for `q`.
template <bool is_list, class X, class Axes = along<rank_of<X>>, class... Keep>
auto quantiles(const X& x, const double* q, std::uint64_t count,
               const Axes& axes = every_axis<rank_of<X>>(), Keep... /*keep*/) {
    require_order<X>();
    using form = reduced<rank_of<X>, Axes, Keep...>;
    using T = floating<element_of<X>>;
    using Result =
        std::conditional_t<is_list, owner_of<T, form::rank + 1>, typename form::template holder<T>>;
    const auto named = detail::as_along(axes);
    return call_for<Result>(gpuvec_quantile, type_number<T>, argument(x), q, count, &named.axes[0],
                            axes_in<Axes>,
                            is_list ? form::flags | GPUVEC_QUANTILE_LIST : form::flags);
}

} // namespace detail

/// The value below which the share `q` of the elements lie, from 0 to 1. NaN if there is one.
template <class X, class Q, class... Axes>
    requires detail::reducible<X, Axes...> && std::is_arithmetic_v<Q>
[[nodiscard]] auto quantile(const X& x, Q q, Axes... lines) {
    const auto share = static_cast<double>(q);
    return detail::quantiles<false>(x, &share, 1, lines...);
}

/// The same for each of a list of shares, along a new first axis.
template <class X, detail::range_of<double> List = std::initializer_list<double>, class... Axes>
    requires detail::reducible<X, Axes...>
[[nodiscard]] auto quantile(const X& x, const List& q, Axes... lines) {
    const std::vector<double> shares(std::begin(q), std::end(q));
    return detail::quantiles<true>(x, shares.data(), shares.size(), lines...);
}

/// The same for shares on the device, which it waits for.
template <class X, detail::sequence List, class... Axes>
    requires detail::reducible<X, Axes...>
[[nodiscard]] auto quantile(const X& x, const List& q, Axes... lines) {
    return gpu::quantile(x, q.to_host(), lines...);
}

} // namespace gpu
