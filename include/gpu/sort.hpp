// Sorting. Every sort is stable, puts NaNs last in both directions, and takes -0 as equal to +0.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {

/// The direction of a sort.
enum class order : std::int32_t { ascending = GPUVEC_ASCENDING, descending = GPUVEC_DESCENDING };
/// The least first.
inline constexpr order ascending = order::ascending;
/// The greatest first.
inline constexpr order descending = order::descending;

namespace detail {

inline std::int32_t to_c(order direction) { return static_cast<std::int32_t>(direction); }

template <class X>
concept column_or_order = writable<X> || std::is_same_v<std::remove_cvref_t<X>, order>;

/// Turns the arguments into views one by one, and sorts when none is left.
template <class... Views> struct sorter {
    static void run(Views&... views, order direction = ascending) {
        gpuvec_array* const arrays[] = {array_of(views)...}; // NOLINT(*-avoid-c-arrays)
        check(gpuvec_sort(arrays[0], arrays + 1, std::int32_t{sizeof...(Views)} - 1,
                          to_c(direction)));
    }

    template <writable Next, class... Rest>
    static void run(Views&... views, Next& next, Rest&... rest) {
        auto all = whole_view(next);
        sorter<Views..., decltype(all)>::run(views..., all, rest...);
    }
};

} // namespace detail

/// In place. Does not wait.
template <detail::writable X> void sort(X&& x, order direction = ascending) {
    detail::require_order<X>();
    detail::sorter<>::run(x, direction);
}

/// Each line along an axis, in place.
template <detail::writable_collection X, detail::axis_of<X> Axis>
void sort(X&& x, Axis lines, order direction = ascending) {
    detail::require_order<X>();
    detail::check(gpuvec_sort_along(detail::array_of(detail::whole_view(x)),
                                    detail::number_of(lines), detail::to_c(direction)));
}

/// Sorts `keys` in place and moves the elements of each column with them. An order may come last.
template <detail::writable Keys, detail::column_or_order... Columns>
void sort_by_key(Keys&& keys, Columns&&... columns) {
    detail::sorter<>::run(keys, columns...);
}

/// A sorted copy.
template <detail::sequence X> [[nodiscard]] auto sorted(const X& x, order direction = ascending) {
    detail::require_order<X>();
    return detail::call_for<vector<detail::element_of<X>>>(gpuvec_sorted, detail::argument(x),
                                                           detail::to_c(direction));
}

/// A copy with each line along an axis sorted.
template <class X, detail::axis_of<X> Axis>
[[nodiscard]] auto sorted(const X& x, Axis lines, order direction = ascending) {
    detail::require_order<X>();
    return detail::call_for<detail::like<detail::element_of<X>, X>>(
        gpuvec_sorted_along, detail::argument(x), detail::number_of(lines),
        detail::to_c(direction));
}

/// The indices that gather `x` into sorted order.
template <detail::sequence X> [[nodiscard]] auto argsort(const X& x, order direction = ascending) {
    detail::require_order<X>();
    return detail::call_for<vector<std::int64_t>>(gpuvec_argsort, detail::argument(x),
                                                  detail::to_c(direction));
}

/// Indices within each line, as `take_along_axis` takes them.
template <class X, detail::axis_of<X> Axis>
[[nodiscard]] auto argsort(const X& x, Axis lines, order direction = ascending) {
    detail::require_order<X>();
    return detail::call_for<detail::like<std::int64_t, X>>(
        gpuvec_argsort_along, detail::argument(x), detail::number_of(lines),
        detail::to_c(direction));
}

/// Whether the elements are in order, as a scalar on the device.
template <detail::sequence X>
[[nodiscard]] auto is_sorted(const X& x, order direction = ascending) {
    return detail::call_for<scalar<bool>>(gpuvec_is_sorted, detail::argument(x),
                                          detail::to_c(direction));
}

/// The chosen elements, and where they were.
template <class T, int Rank = 1> struct top_k_result {
    detail::owner_of<T, Rank> values;
    detail::owner_of<std::int64_t, Rank> indices;
};

namespace detail {

template <class X, class Function, class... Arguments>
auto best_of(Function function, const X& x, Arguments... arguments) {
    gpuvec_array* values = nullptr;
    gpuvec_array* indices = nullptr;
    check(function(argument(x), arguments..., &values, &indices));
    return top_k_result<element_of<X>, rank_of<X>>{
        access::make_member<like<element_of<X>, X>>(values),
        access::make_member<like<std::int64_t, X>>(indices)};
}

} // namespace detail

/// The first `k` elements that a sort would give: by default the largest. May wait.
template <detail::sequence X>
[[nodiscard]] auto top_k(const X& x, detail::count k, order direction = descending) {
    return detail::best_of(gpuvec_top_k, x, k.value, detail::to_c(direction));
}

/// The same of each line along an axis, with indices within the line.
template <class X, detail::axis_of<X> Axis>
[[nodiscard]] auto top_k(const X& x, detail::count k, Axis lines, order direction = descending) {
    detail::require_order<X>();
    return detail::best_of(gpuvec_top_k_along, x, k.value, detail::number_of(lines),
                           detail::to_c(direction));
}

} // namespace gpu
