// What can stand in an expression, and how it is handed to the C interface.
#pragma once

#include <gpu/detail/access.hpp>
#include <gpu/detail/element.hpp>
#include <gpu/error.hpp>

namespace gpu {

template <class T, int Rank> class array;
template <class T, int Rank> class array_view;
template <class T> class axis_vector;
template <class T, int Rank = 1> class expr;
template <class T> class matrix;
template <class T> class matrix_view;
template <class T> class scalar;
template <class T> class vector;
template <class T> class view;

namespace detail {

template <class T> class element_reference;
template <class T, int Rank> class readable;

template <class T, int Rank> const readable<T, Rank>& as_readable(const readable<T, Rank>& value) {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter)
}

/// An array, view, expression or gpu::scalar.
template <class X>
concept device_value = requires(const X& value) { detail::as_readable(value); };

template <class X> struct host_element {};
template <host_number T> struct host_element<T> {
    using value_type = T;
    static constexpr int rank = 0;
};
template <class T> struct host_element<element_reference<T>> : host_element<T> {};

/// A number, or `v[i]`.
template <class X>
concept host_value = requires { typename host_element<std::remove_cvref_t<X>>::value_type; };

template <class X>
concept operand = device_value<X> || host_value<X>;

/// Keeps our operators away from expressions that have nothing to do with us.
template <class... Xs>
concept operands = (operand<Xs> && ...) && (device_value<Xs> || ...);

template <class X>
using traits = std::conditional_t<device_value<X>, std::remove_cvref_t<X>,
                                  host_element<std::remove_cvref_t<X>>>;
template <class X> using element_of = typename traits<X>::value_type;
template <class... Xs> constexpr int highest_rank() {
    int highest = 0;
    ((highest = traits<Xs>::rank > highest ? traits<Xs>::rank : highest), ...);
    return highest;
}
template <class... Xs> inline constexpr int rank_of = highest_rank<Xs...>();

/// What holds a result of that rank, and what views one.
template <class T, int Rank>
using owner_of = std::conditional_t<
    Rank == 0, scalar<T>,
    std::conditional_t<Rank == 1, vector<T>,
                       std::conditional_t<Rank == 2, matrix<T>, array<T, Rank>>>>;
template <class T, int Rank>
using view_of =
    std::conditional_t<Rank == 1, view<T>,
                       std::conditional_t<Rank == 2, matrix_view<T>, array_view<T, Rank>>>;

/// Only the library knows whether a vector lies along an axis of a matrix.
template <int Rank, class... Xs> constexpr void require_matching_ranks() {
    static_assert(Rank <= 2 || ((rank_of<Xs> == 0 || rank_of<Xs> == Rank) && ...),
                  "gpu: the ranks must match; add axes with gpu::newaxis or gpu::broadcast_to");
}

template <class X, int Rank>
concept of_rank = device_value<X> && rank_of<X> == Rank;

template <class X, class T>
concept converts_to = device_value<X> && fits_in<element_of<X>, T>;

/// Named for the compiler's message about a deleted function.
template <class X, class T>
concept needs_cast_or_saturate = device_value<X> && !fits_in<element_of<X>, T>;

template <class X>
concept no_mask = operand<X> && !std::is_same_v<element_of<X>, bool>;

template <class X> inline constexpr bool is_view = false;
template <class T> inline constexpr bool is_view<view<T>> = true;
template <class T> inline constexpr bool is_view<matrix_view<T>> = true;
template <class T, int Rank> inline constexpr bool is_view<array_view<T, Rank>> = true;

template <class X>
concept any_view = is_view<std::remove_cvref_t<X>>;

/// An expression that its caller has given up.
template <class X> inline constexpr bool is_expiring = false;
template <class T, int Rank> inline constexpr bool is_expiring<expr<T, Rank>> = true;

/// Lets go of a temporary expression now rather than at the end of the statement, so that
/// `x = (x + y) * 2` finds nothing that still needs the old `x`.
template <class X> void release_if_expiring([[maybe_unused]] std::remove_reference_t<X>& value) {
    if constexpr (is_expiring<X>) access::release(value);
}

/// The same, where the library has released it already.
template <class X> void forget_if_expiring([[maybe_unused]] std::remove_reference_t<X>& value) {
    if constexpr (is_expiring<X>) access::forget(value);
}

template <operand X> gpuvec_operand to_operand(const X& value) {
    if constexpr (device_value<X>) {
        if constexpr (std::is_same_v<X, scalar<element_of<X>>>) access::pin(value);
        if constexpr (requires { value.data(); }) access::recorded_handle(as_readable(value));
        return access::operand(as_readable(value));
    } else {
        using T = element_of<X>;
        const T number = value;
        gpuvec_operand result{GPUVEC_OPERAND_VALUE, type_number<T>, {}};
        if constexpr (complex_number<T>) {
            result.as.z[0] = static_cast<double>(number.real());
            result.as.z[1] = static_cast<double>(number.imag());
        } else if constexpr (real_float<T>) {
            result.as.f = static_cast<double>(number);
        } else if constexpr (std::is_signed_v<T>) {
            result.as.i = number; // NOLINT(*-signed-char-misuse)
        } else {
            result.as.u = number;
        }
        return result;
    }
}

} // namespace detail
} // namespace gpu
