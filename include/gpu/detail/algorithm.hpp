// What the algorithms' headers share.
#pragma once

#include <gpu/array.hpp>
#include <gpu/detail/promotion.hpp>
#include <gpu/scalar.hpp>

namespace gpu::detail {

inline std::int32_t to_c(axis lines) { return static_cast<std::int32_t>(lines); }

/// How many axes an argument names, or 0 if it names none.
template <class Axes> inline constexpr int axes_in = 0;
template <int Count> inline constexpr int axes_in<along<Count>> = Count;
template <> inline constexpr int axes_in<axis> = 1;

/// gpu::along, or for rank 2 and up gpu::per_row or per_column.
template <class Axes, class X>
concept axes_of = device_value<X> && axes_in<Axes> > 0 &&
                  rank_of<X> >= (std::is_same_v<Axes, axis> ? 2 : 1);

template <class Axis, class X>
concept axis_of = axes_of<Axis, X> && axes_in<Axis> == 1;

/// The same, or a plain number, where that can mean nothing else.
template <class Axis, class X>
concept axis_or_number =
    axis_of<Axis, X> || (std::is_integral_v<Axis> && device_value<X> && rank_of<X> > 0);

template <class Axes> constexpr auto as_along(const Axes& axes) {
    if constexpr (std::is_same_v<Axes, axis>) return along(axes == per_row ? -1 : -2);
    else return along(axes);
}
template <class Axis> constexpr std::int32_t number_of(const Axis& axis) {
    return detail::as_along(axis).axes[0];
}

template <int Rank> constexpr along<Rank> every_axis() {
    return []<int... each>(std::integer_sequence<int, each...>) {
        return along<Rank>(each...);
    }(std::make_integer_sequence<int, Rank>{});
}

/// A vector, view or expression of rank 1.
template <class X>
concept sequence = of_rank<X, 1>;

/// A matrix, or a view or expression of rank 2.
template <class X>
concept table = of_rank<X, 2>;

template <class X>
concept sequence_or_table = sequence<X> || table<X>;

/// Anything with an axis. Where none is given, it counts as its rows end to end.
template <class X>
concept collection = device_value<X> && rank_of<X> > 0;

/// A number or a gpu::scalar.
template <class X>
concept single_value = operand<X> && rank_of<X> == 0;

/// An array or view whose elements can be changed.
template <class X>
concept writable_collection = collection<X> && requires(X& values) {
    { values.data() } -> std::same_as<element_of<X>*>;
};

template <class X>
concept writable = sequence<X> && writable_collection<X>;

template <class X> constexpr void require_indices() {
    static_assert(std::is_integral_v<element_of<X>>,
                  "gpu: indices, offsets and counts must be integers; use gpu::cast");
}

template <class X> constexpr void require_order() {
    static_assert(!complex_number<element_of<X>>,
                  "gpu: complex numbers have no order; use gpu::real, gpu::imag or gpu::abs");
}

/// The type in which elements of T are added up.
template <class T>
using summed = std::conditional_t<
    inexact<T>, widened<T>,
    std::conditional_t<std::is_unsigned_v<T> && sizeof(T) >= 4, std::uint64_t, std::int64_t>>;

template <class Chosen, class Default>
using or_default = std::conditional_t<std::is_void_v<Chosen>, Default, Chosen>;

/// An operand that converts to the pointer that a C function takes, for one statement.
class argument {
public:
    template <operand X> explicit argument(const X& value) : operand_(to_operand(value)) {}
    operator const gpuvec_operand*() const { return &operand_; }

private:
    gpuvec_operand operand_;
};

/// Calls a C function whose last parameter receives the handle of a Result.
template <class Result, class Function, class... Arguments>
Result call_for(Function function, const Arguments&... arguments) {
    constexpr bool gives_array = std::is_invocable_v<Function, Arguments..., gpuvec_array**>;
    std::conditional_t<gives_array, gpuvec_array, gpuvec_expr>* handle = nullptr;
    check(function(arguments..., &handle));
    return access::make<Result>(handle);
}

/// What holds a result of the rank of X.
template <class T, class X> using like = owner_of<T, rank_of<X>>;

/// A view of all of `values`, which has a handle even if they have none.
template <collection X> auto whole_view(X& values) {
    using T = std::remove_pointer_t<decltype(values.data())>;
    return access::make<view_of<T, rank_of<X>>>(access::whole_handle(values));
}

template <class View> gpuvec_array* array_of(const View& values) {
    return const_cast<gpuvec_array*>(to_operand(values).as.array);
}

} // namespace gpu::detail
