// Reductions, scans and segments with an operator of your own. It is a generic lambda or the like,
// and is called once, with expressions. It must be associative, and need not commute. A value is
// one expression or a std::tuple of them, and results come in the same form.
#pragma once

#include <gpu/detail/traced.hpp>
#include <gpu/reduce.hpp>
#include <gpu/runs.hpp>
#include <gpu/scan.hpp>

namespace gpu {
namespace detail {

template <class X, class... Axes>
concept reducible_fields = elements<X> && are_axes_of<expr<int, rank_in<X>>, Axes...>;

template <class Axis, class X>
concept axis_of_fields = elements<X> && axis_of<Axis, expr<int, rank_in<X>>>;

/// One vector or array with gpu::op::add or its like has kernels of its own.
template <class Function, class X>
concept own_operator = callable<Function> && (built_in<Function> == 0 || !operand<X>);

template <class Init> auto optional_arguments(const Init& init) {
    if constexpr (rank_in<Init> == 0) return arguments_of(init);
    else return static_cast<const gpuvec_operand*>(nullptr);
}

template <class T, class X, class Init, class Function>
auto scan_with(const gpuvec_operand* keys, const X& x, const Init& init, Function& op,
               std::int32_t axis) {
    return with_operator<T>(x, init, op, [&]<class... Ts>(const auto* function, types<Ts...>) {
        return results_like<X, owner_of<Ts, rank_in<X>>...>([&](gpuvec_array** results) {
            return gpuvec_scan_with(function, keys, arguments_of(x), count_in<X>,
                                    optional_arguments(init), axis, results);
        });
    });
}

template <class T, class X, class Init, class Offsets, class Function>
auto segment_reduce_with(const X& x, const Offsets& offsets, const Init& init, Function& op) {
    require_indices<Offsets>();
    return with_operator<T>(x, init, op, [&]<class... Ts>(const auto* function, types<Ts...>) {
        return results_like<X, vector<Ts>...>([&](gpuvec_array** results) {
            return gpuvec_segment_reduce_with(function, arguments_of(x), count_in<X>,
                                              optional_arguments(init), argument(offsets), results);
        });
    });
}

} // namespace detail

/// Combines `init` with all the elements, in order, or with those along some axes.
template <class T = void, class X, detail::single_values Init, detail::callable Function,
          class... Axes>
    requires detail::reducible_fields<X, Axes...>
[[nodiscard]] auto reduce(const X& x, const Init& init, Function op, Axes... lines) {
    using namespace detail;
    return with_operator<T>(x, init, op, [&]<class... Ts>(const auto* function, types<Ts...>) {
        const auto make = [&](gpuvec_array** results, auto... axes_and_flags) {
            return gpuvec_reduce_with(function, arguments_of(x), count_in<X>, arguments_of(init),
                                      axes_and_flags..., results);
        };
        if constexpr (sizeof...(Axes) == 0) {
            return results_like<X, scalar<Ts>...>(
                [&](gpuvec_array** results) { return make(results, nullptr, 0, 0U); });
        } else {
            using form = reduced<rank_in<X>, Axes...>;
            const auto named = detail::as_along(std::get<0>(std::tie(lines...)));
            return results_like<X, typename form::template holder<Ts>...>(
                [&](gpuvec_array** results) {
                    return make(results, &named.axes[0],
                                axes_in<std::remove_const_t<decltype(named)>>, form::flags);
                });
        }
    });
}

/// Element i combines x[0] to x[i].
template <class T = void, detail::sequences X, detail::own_operator<X> Function>
[[nodiscard]] auto inclusive_scan(const X& x, Function op) {
    return detail::scan_with<T>(nullptr, x, x, op, 0);
}
/// The same for each line along an axis.
template <class T = void, class X, detail::callable Function, detail::axis_of_fields<X> Axis>
[[nodiscard]] auto inclusive_scan(const X& x, Function op, Axis lines) {
    if constexpr (!detail::own_operator<Function, X>) return gpu::inclusive_scan<T>(x, lines, op);
    else return detail::scan_with<T>(nullptr, x, x, op, detail::number_of(lines));
}
/// The same, with the axis where it stands for gpu::op::add.
template <class T = void, class X, detail::axis_of_fields<X> Axis, detail::own_operator<X> Function>
[[nodiscard]] auto inclusive_scan(const X& x, Axis lines, Function op) {
    return gpu::inclusive_scan<T>(x, op, lines);
}

/// Element i combines `init` and x[0] to x[i - 1].
template <class T = void, detail::sequences X, detail::single_values Init,
          detail::own_operator<X> Function>
[[nodiscard]] auto exclusive_scan(const X& x, const Init& init, Function op) {
    return detail::scan_with<T>(nullptr, x, init, op, 0);
}
/// The same for each line along an axis.
template <class T = void, class X, detail::single_values Init, detail::callable Function,
          detail::axis_of_fields<X> Axis>
[[nodiscard]] auto exclusive_scan(const X& x, const Init& init, Function op, Axis lines) {
    if constexpr (!detail::own_operator<Function, X>)
        return gpu::exclusive_scan<T>(x, lines, init, op);
    else return detail::scan_with<T>(nullptr, x, init, op, detail::number_of(lines));
}
/// The same, with the axis where it stands for gpu::op::add.
template <class T = void, class X, detail::axis_of_fields<X> Axis, detail::single_values Init,
          detail::own_operator<X> Function>
[[nodiscard]] auto exclusive_scan(const X& x, Axis lines, const Init& init, Function op) {
    return gpu::exclusive_scan<T>(x, init, op, lines);
}

/// Starts again wherever a key differs from the one before it.
template <class T = void, detail::sequence Keys, detail::sequences X,
          detail::own_operator<X> Function>
[[nodiscard]] auto inclusive_scan_by_key(const Keys& keys, const X& x, Function op) {
    return detail::scan_with<T>(detail::argument(keys), x, x, op, 0);
}
/// Like `inclusive_scan_by_key`, but each run starts at `init` and leaves its own element out.
template <class T = void, detail::sequence Keys, detail::sequences X, detail::single_values Init,
          detail::own_operator<X> Function>
[[nodiscard]] auto exclusive_scan_by_key(const Keys& keys, const X& x, const Init& init,
                                         Function op) {
    return detail::scan_with<T>(detail::argument(keys), x, init, op, 0);
}

/// The key and the combined fields of each run.
template <class Key, class... Ts> struct reduce_by_key_result<Key, std::tuple<Ts...>> {
    vector<Key> keys;
    std::tuple<vector<Ts>...> values;
};

/// One key and one value for each run of keys. Waits.
template <class T = void, detail::sequence Keys, detail::sequences X,
          detail::own_operator<X> Function>
[[nodiscard]] auto reduce_by_key(const Keys& keys, const X& x, Function op) {
    using namespace detail;
    return with_operator<T>(x, x, op, [&]<class... Ts>(const auto* function, types<Ts...>) {
        using Key = element_of<Keys>;
        using Value = decltype(like_value<X>(std::tuple<Ts...>{}));
        gpuvec_array* run_keys = nullptr;
        auto values = results_like<X, vector<Ts>...>([&](gpuvec_array** results) {
            return gpuvec_reduce_by_key_with(function, argument(keys), arguments_of(x), count_in<X>,
                                             &run_keys, results);
        });
        return reduce_by_key_result<Key, Value>{access::make_member<vector<Key>>(run_keys),
                                                as_member(std::move(values))};
    });
}

/// Element i combines `init` and x[offsets[i]] up to x[offsets[i + 1]].
template <class T = void, detail::sequences X, detail::sequence Offsets, detail::single_values Init,
          detail::callable Function>
[[nodiscard]] auto segment_reduce(const X& x, const Offsets& offsets, const Init& init,
                                  Function op) {
    return detail::segment_reduce_with<T>(x, offsets, init, op);
}
/// The same with no initial value. An empty segment throws at the next wait, unless the operator
/// only adds, multiplies, takes an extreme or joins bits.
template <class T = void, detail::sequences X, detail::sequence Offsets,
          detail::own_operator<X> Function>
[[nodiscard]] auto segment_reduce(const X& x, const Offsets& offsets, Function op) {
    return detail::segment_reduce_with<T>(x, offsets, x, op);
}

} // namespace gpu
