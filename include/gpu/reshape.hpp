// The same elements in another arrangement. Nothing is copied: what is in memory gives a view,
// which writes through, and an expression gives an expression.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {
namespace detail {

template <class X>
concept stored = requires(X& x) { x.data(); };

/// The rows of a view may have gaps between them, which a view of another shape cannot have.
template <class X>
concept evenly_spaced = stored<X> && (rank_of<X> == 1 || !any_view<X>);

/// One of a pair of C functions, for a view or for an expression.
template <int Rank, bool as_view, class X, class OfArray, class OfOperand, class... Arguments>
auto rearranged(X& x, OfArray of_array, OfOperand of_operand, Arguments... arguments) {
    if constexpr (as_view) {
        using T = std::remove_pointer_t<decltype(x.data())>;
        const in_memory<element_of<X>, rank_of<X>>& elements = x;
        return access::make<view_of<T, Rank>>(
            access::view_handle(elements, of_array, arguments...));
    } else {
        return call_for<expr<element_of<X>, Rank>>(of_operand, argument(x), arguments...);
    }
}

/// The result has `added` more axes.
template <int added, class X, int Count>
auto arranged(X& x, std::int32_t how, const along<Count>& axes) {
    static_assert(rank_of<X> + added > 0,
                  "gpu::squeeze: an axis must stay; for the element, write a(0, 0)");
    return rearranged<rank_of<X> + added, stored<X>>(x, gpuvec_array_arrange, gpuvec_arrange, how,
                                                     &axes.axes[0], Count);
}

template <class Axes, class X>
concept axes_or_number = axes_of<Axes, X> || axis_or_number<Axes, X>;

template <class Axes>
inline constexpr int axes_named = std::is_integral_v<Axes> ? 1 : axes_in<Axes>;

} // namespace detail

/// Row by row. The size must stay. Of a view of rank 2 or more, it gives an expression.
template <detail::collection X, int Rank>
[[nodiscard]] auto reshape(X&& x, const shape<Rank>& extents) {
    return detail::rearranged<Rank, detail::evenly_spaced<X>>(x, gpuvec_array_reshape,
                                                              gpuvec_reshape, Rank, extents.data());
}
/// The same into a matrix.
template <detail::collection X>
[[nodiscard]] auto reshape(X&& x, detail::count rows, detail::count cols) {
    return gpu::reshape(x, shape{rows, cols});
}
/// The elements as a vector, row by row.
template <detail::collection X> [[nodiscard]] auto flatten(X&& x) {
    return gpu::reshape(x, shape{x.size()});
}

/// A matrix of one row, which is repeated to fit any matrix that it meets.
template <detail::sequence X> [[nodiscard]] auto as_row(X&& x) {
    return gpu::reshape(x, 1, x.size());
}
/// A matrix of one column, which is repeated to fit any matrix that it meets.
template <detail::sequence X> [[nodiscard]] auto as_column(X&& x) {
    return gpu::reshape(x, x.size(), 1);
}

/// Rows for columns. Copies nothing.
template <detail::table X> [[nodiscard]] auto transpose(X&& x) {
    return detail::rearranged<2, detail::stored<X>>(x, gpuvec_array_transpose, gpuvec_transpose);
}

/// x(i, i)
template <detail::table X> [[nodiscard]] auto diagonal(X&& x) {
    return detail::rearranged<1, detail::stored<X>>(x, gpuvec_array_line, gpuvec_line,
                                                    GPUVEC_DIAGONAL, std::uint64_t{0});
}

/// Axis i of the result is axis `axes[i]` of `x`, as in `permute(image, {2, 0, 1})`.
template <detail::collection X, std::size_t Count>
[[nodiscard]] auto permute(X&& x, const std::int32_t (&axes)[Count]) { // NOLINT(*-avoid-c-arrays)
    static_assert(Count == detail::rank_of<X>, "gpu::permute: name each axis once");
    return detail::rearranged<detail::rank_of<X>, detail::stored<X>>(
        x, gpuvec_array_arrange, gpuvec_arrange, GPUVEC_PERMUTE, &axes[0], std::int32_t{Count});
}

/// The same for an order that is a `std::array` or a `std::vector` of int.
template <detail::collection X, class Axes>
    requires requires(const Axes& axes) { axes.data() + axes.size(); }
[[nodiscard]] auto permute(X&& x, const Axes& axes) {
    return detail::rearranged<detail::rank_of<X>, detail::stored<X>>(
        x, gpuvec_array_arrange, gpuvec_arrange, GPUVEC_PERMUTE, axes.data(),
        static_cast<std::int32_t>(axes.size()));
}

/// Axis `from` goes to the place `to`, and the others keep their order.
template <class X, detail::axis_or_number<X> From, detail::axis_or_number<X> To>
[[nodiscard]] auto moveaxis(X&& x, From from, To to) {
    return detail::arranged<0>(x, GPUVEC_MOVEAXIS,
                               along(detail::number_of(from), detail::number_of(to)));
}

/// Those axes, or all, run backwards.
template <detail::collection X, detail::axes_or_number<X> Axes = along<detail::rank_of<X>>>
[[nodiscard]] auto flip(X&& x, Axes axes = detail::every_axis<detail::rank_of<X>>()) {
    return detail::arranged<0>(x, GPUVEC_FLIP, detail::as_along(axes));
}

/// With new axes of size 1, at those places of the result.
template <class X, detail::axes_or_number<X> Axes>
[[nodiscard]] auto expand_dims(X&& x, Axes axes) {
    return detail::arranged<detail::axes_named<Axes>>(x, GPUVEC_EXPAND_DIMS,
                                                      detail::as_along(axes));
}

/// Without those axes, which must have size 1.
template <class X, detail::axes_or_number<X> Axes> [[nodiscard]] auto squeeze(X&& x, Axes axes) {
    return detail::arranged<-detail::axes_named<Axes>>(x, GPUVEC_SQUEEZE, detail::as_along(axes));
}

/// The slices along an axis, in a std::vector.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
    requires(detail::rank_of<X> > 1)
[[nodiscard]] auto unstack(X&& x, Axis axis = 0) {
    const auto moved = gpu::moveaxis(x, axis, 0);
    std::vector<decltype(moved(0, whole))> slices;
    const std::size_t size = moved.extent(0);
    slices.reserve(size);
    for (std::size_t index = 0; index < size; ++index) slices.push_back(moved(index, whole));
    return slices;
}

// These two repeat elements, so they give expressions, which cannot be written.

/// Axes are matched from the last. Those that are missing or have size 1 are repeated.
template <detail::operand X, int Rank>
[[nodiscard]] auto broadcast_to(const X& x, const shape<Rank>& extents) {
    static_assert(detail::rank_of<X> <= Rank, "gpu::broadcast_to: the shape has too few axes");
    return detail::call_for<expr<detail::element_of<X>, Rank>>(
        gpuvec_broadcast_to, detail::argument(x), Rank, extents.data());
}

/// Sliding windows of `size` elements, `hop` apart. The axis counts them, and a new last axis runs
/// along each.
template <detail::collection X, detail::axis_or_number<X> Axis = int>
[[nodiscard]] auto windows(const X& x, detail::count size, detail::count hop = 1, Axis axis = -1) {
    return detail::call_for<expr<detail::element_of<X>, detail::rank_of<X> + 1>>(
        gpuvec_windows, detail::argument(x), size.value, hop.value, detail::number_of(axis));
}
/// The same with a hop of 1.
template <class X, detail::axis_of<X> Axis>
[[nodiscard]] auto windows(const X& x, detail::count size, Axis axis) {
    return gpu::windows(x, size, 1, axis);
}

} // namespace gpu
