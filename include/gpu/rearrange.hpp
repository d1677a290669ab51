// Moving elements along axes. All but `concat` of vectors are lazy, and fuse with what reads them.
#pragma once

#include <gpu/functions.hpp>
#include <gpu/gather.hpp>
#include <gpu/sources.hpp>

namespace gpu {
namespace detail {

template <class X, class... Rest> constexpr auto choose_among() {
    if constexpr (sizeof...(Rest) == 0) return X{};
    else {
        using Others = decltype(choose_among<Rest...>());
        using T = chosen<X, Others>;
        return std::conditional_t<device_value<X> || device_value<Others>, expr<T>, T>{};
    }
}

template <class X>
using kind_of = std::conditional_t<device_value<X>, expr<element_of<X>>, element_of<X>>;

template <class... Parts> using joined = element_of<decltype(choose_among<kind_of<Parts>...>())>;

/// With `new_axes`, it stacks.
template <int new_axes = 0, class First, class... Rest>
auto concat_along(std::int32_t axis, const First& first, const Rest&... rest) {
    static_assert(collection<First> && (of_rank<Rest, rank_of<First>> && ...),
                  "gpu: the parts must have one rank; add axes with gpu::newaxis");
    using T = joined<First, Rest...>;
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    const gpuvec_operand list[] = {to_operand(first), to_operand(rest)...};
    return call_for<expr<T, rank_of<First> + new_axes>>(
        new_axes == 0 ? gpuvec_concat_along : gpuvec_stack, type_number<T>, &list[0],
        std::int32_t{1 + sizeof...(Rest)}, axis);
}

template <int new_axes, class X> auto concat_all(const std::vector<X>& parts, std::int32_t axis) {
    std::vector<gpuvec_operand> list;
    list.reserve(parts.size());
    for (const X& part : parts) list.push_back(to_operand(part));
    using T = element_of<X>;
    return call_for<expr<T, rank_of<X> + new_axes>>(
        new_axes == 0 ? gpuvec_concat_along : gpuvec_stack, type_number<T>, list.data(),
        static_cast<std::int32_t>(list.size()), axis);
}

/// Which diagonal of the last two axes each element is on.
template <int Rank> auto diagonal_index(const shape<Rank>& extents) {
    return gpu::index<std::int64_t>(extents, -1) - gpu::index<std::int64_t>(extents, -2);
}

template <class X> inline constexpr bool names_axis = axes_in<X> == 1;

/// `join(axis, parts...)`, where the last of `arguments` is the axis, or else that is 0.
template <bool has_axis, class Join, class... Arguments>
auto with_axis_last(const Join& join, const Arguments&... arguments) {
    constexpr int otherwise = 0;
    const auto all = std::tie(arguments..., otherwise);
    return [&]<std::size_t... each>(std::index_sequence<each...>) {
        return join(number_of(std::get<sizeof...(each)>(all)), std::get<each>(all)...);
    }(std::make_index_sequence<sizeof...(Arguments) - (has_axis ? 1 : 0)>{});
}

} // namespace detail

/// x[i - distance], lazily, so a positive distance moves elements towards the end.
template <detail::sequence X, detail::read_rule Rule = detail::filling<int>>
[[nodiscard]] auto shift(const X& x, std::int64_t distance, const Rule& outside = {}) {
    using T = detail::element_of<X>;
    return detail::call_for<expr<T>>(gpuvec_shift, detail::argument(x), distance, Rule::rule,
                                     detail::fill_of<T>(outside));
}

/// x(i - down, j - right), lazily.
template <detail::table X, detail::read_rule Rule = detail::filling<int>>
[[nodiscard]] auto shift(const X& x, std::int64_t down, std::int64_t right,
                         const Rule& outside = {}) {
    using T = detail::element_of<X>;
    return detail::call_for<expr<T, 2>>(gpuvec_shift_matrix, detail::argument(x), down, right,
                                        Rule::rule, detail::fill_of<T>(outside));
}

/// The same along one axis of any rank.
template <class X, detail::axis_of<X> Axis, detail::read_rule Rule = detail::filling<int>>
[[nodiscard]] auto shift(const X& x, std::int64_t distance, Axis axis, const Rule& outside = {}) {
    using T = detail::element_of<X>;
    return detail::call_for<expr<T, detail::rank_of<X>>>(gpuvec_shift_along, detail::argument(x),
                                                         distance, detail::number_of(axis),
                                                         Rule::rule, detail::fill_of<T>(outside));
}

/// A shift in which what leaves at one end comes in at the other.
template <class X, detail::axis_or_number<X> Axis>
[[nodiscard]] auto roll(const X& x, std::int64_t distance, Axis axis) {
    return gpu::shift(x, distance, detail::as_along(axis), boundary::wrap);
}
/// The same over the elements as one vector. The shape stays.
template <detail::collection X> [[nodiscard]] auto roll(const X& x, std::int64_t distance) {
    return gpu::reshape(gpu::roll(gpu::flatten(x), distance, 0), x.shape());
}

/// With more elements `before` and `after` those along each of the axes: by default zeros.
template <class X, detail::axes_or_number<X> Axes, detail::read_rule Rule = detail::filling<int>>
[[nodiscard]] auto pad(const X& x, detail::count before, detail::count after, Axes axes,
                       const Rule& outside = {}) {
    using T = detail::element_of<X>;
    const auto all = detail::as_along(axes);
    expr<T, detail::rank_of<X>> padded = x;
    for (const std::int32_t each : all.axes)
        padded = detail::call_for<decltype(padded)>(gpuvec_pad, detail::argument(padded),
                                                    before.value, after.value, each, Rule::rule,
                                                    detail::fill_of<T>(outside));
    return padded;
}
/// The same along every axis.
template <detail::collection X, detail::read_rule Rule = detail::filling<int>>
[[nodiscard]] auto pad(const X& x, detail::count before, detail::count after,
                       const Rule& outside = {}) {
    return gpu::pad(x, before, after, detail::every_axis<detail::rank_of<X>>(), outside);
}

/// Each element `times` times in a row. With a vector of times, one for each element, it waits.
template <detail::sequence X, detail::operand Times>
    requires detail::host_value<Times> || detail::sequence<Times>
[[nodiscard]] auto repeat(const X& x, const Times& times) {
    detail::require_indices<Times>();
    return detail::call_for<expr<detail::element_of<X>>>(gpuvec_repeat, detail::argument(x),
                                                         detail::argument(times));
}

/// The same for each slice along an axis.
template <class X, detail::operand Times, detail::axis_or_number<X> Axis>
    requires detail::host_value<Times> || detail::sequence<Times>
[[nodiscard]] auto repeat(const X& x, const Times& times, Axis axis) {
    detail::require_indices<Times>();
    return detail::call_for<expr<detail::element_of<X>, detail::rank_of<X>>>(
        gpuvec_repeat_along, detail::argument(x), detail::argument(times), detail::number_of(axis));
}

/// The whole of `x`, `times` times along an axis: by default the last.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto tile(const X& x, detail::count times, Axis axis = -1) {
    return detail::call_for<expr<detail::element_of<X>, detail::rank_of<X>>>(
        gpuvec_tile_along, detail::argument(x), times.value, detail::number_of(axis));
}
/// The same with a count for each axis.
template <detail::collection X>
[[nodiscard]] auto tile(const X& x, const shape<detail::rank_of<X>>& times) {
    expr<detail::element_of<X>, detail::rank_of<X>> tiled = x;
    for (int each = 0; each < detail::rank_of<X>; ++each)
        if (times[each] != 1) tiled = gpu::tile(tiled, times[each], each);
    return tiled;
}

/// x[i + 1] - x[i] along an axis, by default the last: one element fewer.
template <detail::collection X, detail::axis_of<X> Axis = along<1>>
[[nodiscard]] auto diff(const X& x, Axis axis = along(-1)) {
    using T = detail::promoted<detail::element_of<X>>;
    return detail::call_for<expr<T, detail::rank_of<X>>>(
        gpuvec_diff_along, detail::type_number<T>, detail::argument(x), detail::number_of(axis));
}

/// Vectors and single values end to end, as a vector of the type that `where` would give.
template <class... Parts>
    requires detail::operands<Parts...> && (detail::rank_of<Parts...> <= 1)
[[nodiscard]] auto concat(const Parts&... parts) {
    using T = detail::joined<Parts...>;
    const gpuvec_operand list[] = {detail::to_operand(parts)...}; // NOLINT(*-avoid-c-arrays)
    return detail::call_for<vector<T>>(gpuvec_concat, detail::type_number<T>, &list[0],
                                       std::int32_t{sizeof...(Parts)});
}
/// Parts of one rank end to end along the axis that comes last, as in `concat(a, b, along(1))`, or
/// else along the first.
template <detail::collection First, class... Rest>
    requires(detail::rank_of<First> > 1 || (detail::names_axis<Rest> || ...))
[[nodiscard]] auto concat(const First& first, const Rest&... rest) {
    return detail::with_axis_last<!(detail::device_value<Rest> && ...)>(
        [](std::int32_t axis, const auto&... parts) {
            return detail::concat_along(axis, parts...);
        },
        first, rest...);
}

/// Parts of one shape as the slices along a new axis, which comes last, or else is the first.
template <detail::collection First, class... Rest>
[[nodiscard]] auto stack(const First& first, const Rest&... rest) {
    return detail::with_axis_last<!(detail::device_value<Rest> && ...)>(
        [](std::int32_t axis, const auto&... parts) {
            return detail::concat_along<1>(axis, parts...);
        },
        first, rest...);
}

/// `concat` for as many parts as a `std::vector` has.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto concat(const std::vector<X>& parts, Axis axis = 0) {
    return detail::concat_all<0>(parts, detail::number_of(axis));
}
/// `stack` for as many parts as a `std::vector` has.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto stack(const std::vector<X>& parts, Axis axis = 0) {
    return detail::concat_all<1>(parts, detail::number_of(axis));
}

/// Zeros above diagonal number `k` of the last two axes, where 0 is the main one.
template <detail::collection X>
    requires(detail::rank_of<X> > 1)
[[nodiscard]] auto tril(const X& x, std::int64_t k = 0) {
    return gpu::where(detail::diagonal_index(x.shape()) <= k, x, detail::element_of<X>{});
}
/// Zeros below diagonal number `k`.
template <detail::collection X>
    requires(detail::rank_of<X> > 1)
[[nodiscard]] auto triu(const X& x, std::int64_t k = 0) {
    return gpu::where(detail::diagonal_index(x.shape()) >= k, x, detail::element_of<X>{});
}

/// A tuple of the vectors, each repeated over the grid of them all. As in NumPy, the first runs
/// along the rows and the second down the columns.
template <detail::sequence... Xs>
    requires(sizeof...(Xs) > 1)
[[nodiscard]] auto meshgrid(const Xs&... vectors) {
    shape grid{vectors.size()...};
    std::swap(grid.data()[0], grid.data()[1]);
    int place = 0;
    const auto spread = [&](const auto& vector) {
        auto line = shape{(static_cast<void>(vectors), 1)...};
        line.data()[place < 2 ? 1 - place : place] = vector.size();
        ++place;
        return gpu::broadcast_to(gpu::reshape(vector, line), grid);
    };
    return std::tuple{spread(vectors)...};
}

} // namespace gpu
