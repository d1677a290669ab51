// Reading and writing by index. Unless a gpu::boundary rule says otherwise, an index out of range
// touches no memory and throws errc::out_of_range at the next wait.
#pragma once

#include <gpu/boundary.hpp>
#include <gpu/reshape.hpp>

#include <tuple>

namespace gpu {
namespace detail {

template <class Target, class Indices, class X>
void scatter(Target& target, Indices&& indices, X&& x, std::int32_t rule, std::uint32_t flags) {
    require_indices<Indices>();
    if (is_expiring<Indices>) flags |= GPUVEC_SCATTER_LAST_INDICES;
    if (is_expiring<X>) flags |= GPUVEC_SCATTER_LAST_VALUES;
    check(gpuvec_scatter_with(array_of(whole_view(target)), argument(indices), argument(x), rule,
                              flags));
    release_if_expiring<Indices>(indices);
    release_if_expiring<X>(x);
}

template <class Target, class X> constexpr void require_addable() {
    static_assert(fits_in<element_of<X>, element_of<Target>> || std::is_integral_v<element_of<X>>,
                  "gpu: this can lose values; use gpu::cast or gpu::saturate");
}

template <class Target, class Indices, class X>
void scatter_along(Target& target, const Indices& indices, const X& x, std::int32_t axis,
                   std::int32_t rule, std::uint32_t flags) {
    require_indices<Indices>();
    require_rank<rank_of<Target>, X>();
    check(gpuvec_scatter_along(array_of(whole_view(target)), argument(indices), argument(x), axis,
                               rule, flags));
}

template <class X, class Rule, class... Indices>
auto gather_at(const X& x, const Rule& outside, const Indices&... indices) {
    (require_indices<Indices>(), ...);
    require_matching_ranks<rank_of<Indices...>, Indices...>();
    const gpuvec_operand list[] = {to_operand(indices)...}; // NOLINT(*-avoid-c-arrays)
    return call_for<expr<element_of<X>, rank_of<Indices...>>>(gpuvec_gather_at, argument(x),
                                                              &list[0], rank_of<X>, Rule::rule,
                                                              fill_of<element_of<X>>(outside));
}

} // namespace detail

/// x[indices[i]], lazily: it fuses into whatever reads it. An expression `x` is computed first.
template <detail::sequence X, detail::device_value Indices,
          detail::read_rule Rule = detail::checked>
[[nodiscard]] auto gather(const X& x, const Indices& indices, const Rule& outside = {}) {
    detail::require_indices<Indices>();
    using T = detail::element_of<X>;
    return detail::call_for<expr<T, detail::rank_of<Indices>>>(
        gpuvec_gather, detail::argument(x), detail::argument(indices), Rule::rule,
        detail::fill_of<T>(outside));
}

/// x(i, j, ...), lazily, with indices for each axis, which broadcast together. A rule may come
/// last.
template <detail::collection X, class... Indices>
    requires(detail::rank_of<X> > 1 && (0 + ... + detail::operand<Indices>) == detail::rank_of<X> &&
             sizeof...(Indices) <= detail::rank_of<X> + 1)
[[nodiscard]] auto gather(const X& x, const Indices&... indices) {
    constexpr detail::checked otherwise{};
    const auto all = std::tie(indices..., otherwise);
    return [&]<std::size_t... each>(std::index_sequence<each...>) {
        return detail::gather_at(x, std::get<sizeof...(each)>(all), std::get<each>(all)...);
    }(std::make_index_sequence<detail::rank_of<X>>{});
}

/// Whole slices, lazily. The axes of `indices` take the place of `axis`.
template <class X, detail::device_value Indices, detail::axis_or_number<X> Axis,
          detail::read_rule Rule = detail::checked>
[[nodiscard]] auto take(const X& x, const Indices& indices, Axis axis, const Rule& outside = {}) {
    detail::require_indices<Indices>();
    using T = detail::element_of<X>;
    return detail::call_for<expr<T, detail::rank_of<X> - 1 + detail::rank_of<Indices>>>(
        gpuvec_take, detail::argument(x), detail::argument(indices), detail::number_of(axis),
        Rule::rule, detail::fill_of<T>(outside));
}
/// The same from the elements as one vector.
template <detail::collection X, detail::device_value Indices,
          detail::read_rule Rule = detail::checked>
[[nodiscard]] auto take(const X& x, const Indices& indices, const Rule& outside = {}) {
    return gpu::take(gpu::flatten(x), indices, 0, outside);
}

/// From each line along `axis`, the elements that its own line of `indices` names, lazily.
template <class X, detail::of_rank<detail::rank_of<X>> Indices,
          detail::axis_or_number<X> Axis = int, detail::read_rule Rule = detail::checked>
[[nodiscard]] auto take_along_axis(const X& x, const Indices& indices, Axis axis = -1,
                                   const Rule& outside = {}) {
    detail::require_indices<Indices>();
    using T = detail::element_of<X>;
    return detail::call_for<expr<T, detail::rank_of<X>>>(
        gpuvec_take_along_axis, detail::argument(x), detail::argument(indices),
        detail::number_of(axis), Rule::rule, detail::fill_of<T>(outside));
}

/// target[indices[i]] = x[i], or one value. Of equal indices, any one wins.
template <detail::writable Target, detail::sequence Indices, detail::operand X,
          detail::write_rule Rule = detail::checked>
void scatter(Target&& target, Indices&& indices, X&& x, Rule /*outside*/ = {}) {
    detail::require_assignable<detail::element_of<Target>>(x);
    detail::scatter(target, std::forward<Indices>(indices), std::forward<X>(x), Rule::rule, 0);
}

/// target[indices[i]] += x[i], or one value, in no fixed order.
template <detail::writable Target, detail::sequence Indices, detail::operand X,
          detail::write_rule Rule = detail::checked>
void scatter_add(Target&& target, Indices&& indices, X&& x, Rule /*outside*/ = {}) {
    detail::require_addable<Target, X>();
    detail::scatter(target, std::forward<Indices>(indices), std::forward<X>(x), Rule::rule,
                    GPUVEC_SCATTER_ADD);
}

/// Writes the slices that `take` would read. `x` broadcasts to them. Of equal indices, any one
/// wins.
template <detail::writable_collection Target, detail::sequence Indices, detail::operand X,
          detail::axis_or_number<Target> Axis, detail::write_rule Rule = detail::checked>
void scatter(Target&& target, const Indices& indices, const X& x, Axis axis,
             Rule /*outside*/ = {}) {
    detail::require_assignable<detail::element_of<Target>>(x);
    detail::scatter_along(target, indices, x, detail::number_of(axis), Rule::rule, 0);
}

/// Adds to the slices that `take` would read, in no fixed order.
template <detail::writable_collection Target, detail::sequence Indices, detail::operand X,
          detail::axis_or_number<Target> Axis, detail::write_rule Rule = detail::checked>
void scatter_add(Target&& target, const Indices& indices, const X& x, Axis axis,
                 Rule /*outside*/ = {}) {
    detail::require_addable<Target, X>();
    detail::scatter_along(target, indices, x, detail::number_of(axis), Rule::rule,
                          GPUVEC_SCATTER_ADD);
}

} // namespace gpu
