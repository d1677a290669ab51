// Lazy arrays that occupy no memory, and run on the device of whatever they are used with. And new
// arrays in the likeness of another.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {

/// Copies of a host number or a gpu::scalar. `full<T>` casts it to T.
template <class T = void, int Rank, detail::single_value X>
[[nodiscard]] auto full(const shape<Rank>& extents, const X& value) {
    using Element = detail::or_default<T, detail::element_of<X>>;
    if constexpr (std::integral<X>) detail::require_assignable<Element>(value);
    return detail::call_for<expr<Element, Rank>>(gpuvec_full, detail::type_number<Element>, Rank,
                                                 extents.data(), detail::argument(value));
}
/// The same as a vector.
template <class T = void, detail::single_value X>
[[nodiscard]] auto full(detail::count size, const X& value) {
    return gpu::full<T>(shape{size}, value);
}
/// The same as a matrix.
template <class T = void, detail::single_value X>
[[nodiscard]] auto full(detail::count rows, detail::count cols, const X& value) {
    return gpu::full<T>(shape{rows, cols}, value);
}

/// Each element's index along an axis.
template <class T = std::int64_t, int Rank, detail::axis_or_number<expr<bool, Rank>> Axis>
[[nodiscard]] expr<T, Rank> index(const shape<Rank>& extents, Axis axis) {
    return detail::call_for<expr<T, Rank>>(gpuvec_index, detail::type_number<T>, Rank,
                                           extents.data(), detail::number_of(axis));
}

/// i at (i, j).
template <class T = std::int64_t>
[[nodiscard]] expr<T, 2> row_index(detail::count rows, detail::count cols) {
    return detail::call_for<expr<T, 2>>(gpuvec_line_index, detail::type_number<T>, GPUVEC_ROW,
                                        rows.value, cols.value);
}

/// j at (i, j).
template <class T = std::int64_t>
[[nodiscard]] expr<T, 2> col_index(detail::count rows, detail::count cols) {
    return detail::call_for<expr<T, 2>>(gpuvec_line_index, detail::type_number<T>, GPUVEC_COLUMN,
                                        rows.value, cols.value);
}

/// start + step * i, computed in T.
template <class T>
[[nodiscard]] expr<T> iota(detail::count size, detail::element_value<T> start = T(0),
                           detail::step_value<T> step = T(1)) {
    const gpuvec_operand first = detail::to_operand(T(start));
    const gpuvec_operand gap = detail::to_operand(T(step));
    gpuvec_expr* result = nullptr;
    detail::check(gpuvec_iota(detail::type_number<T>, size.value, &first, &gap, &result));
    return detail::access::make<expr<T>>(result);
}

/// 0, 1, 2, ...
[[nodiscard]] inline expr<std::int64_t> iota(detail::count size) {
    return iota<std::int64_t>(size);
}

/// `size` evenly spaced values, both ends exact. Floats are worked out in double; integers are
/// exact and round down.
template <class T = double>
[[nodiscard]] expr<T> linspace(detail::element_value<T> first, detail::element_value<T> last,
                               detail::count size) {
    const gpuvec_operand from = detail::to_operand(T(first));
    const gpuvec_operand to = detail::to_operand(T(last));
    gpuvec_expr* result = nullptr;
    detail::check(gpuvec_linspace(detail::type_number<T>, &from, &to, size.value, &result));
    return detail::access::make<expr<T>>(result);
}

/// A new array with the shape and device of `x`, and its type or else T. The elements are unset.
template <class T = void, detail::collection X> [[nodiscard]] auto empty_like(const X& x) {
    const device_scope here(x.device());
    return detail::like<detail::or_default<T, detail::element_of<X>>, X>(x.shape(), uninitialized);
}
/// The same, filled with `value`.
template <class T = void, detail::collection X, detail::single_value Value>
[[nodiscard]] auto full_like(const X& x, const Value& value) {
    auto filled = gpu::empty_like<T>(x);
    filled = value;
    return filled;
}
/// The same, of zeros.
template <class T = void, detail::collection X> [[nodiscard]] auto zeros_like(const X& x) {
    return gpu::full_like<T>(x, 0);
}
/// The same, of ones.
template <class T = void, detail::collection X> [[nodiscard]] auto ones_like(const X& x) {
    return gpu::full_like<T>(x, 1);
}

} // namespace gpu
