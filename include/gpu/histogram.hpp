// Counting into bins, with no sort.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {
namespace detail {

template <class T, class Keys>
vector<T> bincount(const Keys& keys, const gpuvec_operand* weights, const std::uint64_t* bins) {
    require_indices<Keys>();
    return call_for<vector<T>>(gpuvec_bincount, type_number<T>, argument(keys), weights, bins);
}

template <class T, class X, class Edges>
vector<T> between_edges(const X& x, const gpuvec_operand* weights, const Edges& edges) {
    require_order<X>();
    if constexpr (sequence<Edges>) {
        return call_for<vector<T>>(gpuvec_histogram_edges, type_number<T>, argument(x), weights,
                                   argument(edges));
    } else {
        const device_scope beside(x.device());
        return detail::between_edges<T>(x, weights,
                                        vector<std::iter_value_t<iterator_for<Edges>>>(edges));
    }
}

/// On the device or on the host.
template <class X>
concept list_of_edges = sequence<X> || range_of<X, double>;

template <single_value X> element_of<X> on_host(const X& value) { return value; }

} // namespace detail

/// Counts in `bins` equal parts of [low, high]. Each holds its lower edge, and the last its upper
/// edge too. Other values and NaNs are left out. It waits for an end that is on the device.
template <detail::collection X, detail::single_value Low, detail::single_value High>
[[nodiscard]] auto histogram(const X& x, detail::count bins, const Low& low, const High& high) {
    detail::require_order<X>();
    return detail::call_for<vector<std::int64_t>>(gpuvec_histogram, detail::argument(x), bins.value,
                                                  detail::argument(detail::on_host(low)),
                                                  detail::argument(detail::on_host(high)));
}

/// The same bins, with the sum of the weights of each one's values.
template <detail::collection X, detail::collection Weights, detail::single_value Low,
          detail::single_value High>
[[nodiscard]] auto histogram(const X& x, const Weights& weights, detail::count bins, const Low& low,
                             const High& high) {
    detail::require_order<X>();
    using T = detail::summed<detail::element_of<Weights>>;
    return detail::call_for<vector<T>>(gpuvec_histogram_weighted, detail::type_number<T>,
                                       detail::argument(x), detail::argument(weights), bins.value,
                                       detail::argument(detail::on_host(low)),
                                       detail::argument(detail::on_host(high)));
}

/// Counts in the bins between neighbouring `edges`. Edges that fall throw errc::invalid_argument at
/// the next wait.
template <detail::collection X, detail::list_of_edges Edges = std::initializer_list<double>>
[[nodiscard]] auto histogram(const X& x, const Edges& edges) {
    return detail::between_edges<std::int64_t>(x, nullptr, edges);
}

/// The same bins, with the sum of the weights of each one's values.
template <detail::collection X, detail::collection Weights,
          detail::list_of_edges Edges = std::initializer_list<double>>
[[nodiscard]] auto histogram(const X& x, const Weights& weights, const Edges& edges) {
    return detail::between_edges<detail::summed<detail::element_of<Weights>>>(
        x, detail::argument(weights), edges);
}

/// How often each integer from 0 up to `bins` occurs. Any other key throws errc::out_of_range at
/// the next wait.
template <detail::collection Keys>
[[nodiscard]] auto bincount(const Keys& keys, detail::count bins) {
    return detail::bincount<std::int64_t>(keys, nullptr, &bins.value);
}

/// The sum of each key's weights.
template <detail::collection Keys, detail::collection Weights>
[[nodiscard]] auto bincount(const Keys& keys, const Weights& weights, detail::count bins) {
    return detail::bincount<detail::summed<detail::element_of<Weights>>>(
        keys, detail::argument(weights), &bins.value);
}

/// Waits, to make as many bins as the largest key needs.
template <detail::collection Keys> [[nodiscard]] auto bincount(const Keys& keys) {
    return detail::bincount<std::int64_t>(keys, nullptr, nullptr);
}

/// The sum of each key's weights. Waits, to make as many bins as the largest key needs.
template <detail::collection Keys, detail::collection Weights>
[[nodiscard]] auto bincount(const Keys& keys, const Weights& weights) {
    return detail::bincount<detail::summed<detail::element_of<Weights>>>(
        keys, detail::argument(weights), nullptr);
}

} // namespace gpu
