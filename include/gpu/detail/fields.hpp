// Values of several fields, as tuples of operands.
#pragma once

#include <gpu/detail/algorithm.hpp>

#include <tuple>

namespace gpu::detail {

/// Not a lambda in the concept, which nvcc cannot compile.
template <class X, std::size_t... each>
constexpr bool holds_operands(std::index_sequence<each...> /*places*/) {
    return sizeof...(each) > 0 && (operand<std::tuple_element_t<each, X>> && ...);
}

/// A std::tuple, pair or array of operands.
template <class X>
concept tuple_of_operands = !operand<X> && requires {
    std::tuple_size<X>::value;
} && detail::holds_operands<X>(std::make_index_sequence<std::tuple_size<X>::value>{});

template <class X>
concept one_or_several = operand<X> || tuple_of_operands<X>;

/// A tuple as it is, and a single value as a tuple of one.
template <class X> auto fields_of(const X& value) {
    if constexpr (operand<X>) return std::tie(value);
    else return std::apply([](const auto&... fields) { return std::tie(fields...); }, value);
}

/// The reverse of that, for a value like X.
template <class X, class Tuple> auto like_value(Tuple&& fields) {
    if constexpr (operand<X>) return std::get<0>(std::forward<Tuple>(fields));
    else return std::forward<Tuple>(fields);
}

template <class... Xs> constexpr int highest_in(const std::tuple<Xs...>* /*fields*/) {
    return rank_of<Xs...>;
}
template <class X> using fields_in = decltype(detail::fields_of(std::declval<const X&>()));
template <class X> inline constexpr int count_in = std::tuple_size_v<fields_in<X>>;
template <class X> inline constexpr int rank_in = highest_in(static_cast<fields_in<X>*>(nullptr));

/// An array or an expression, or a tuple with one among its fields.
template <class X>
concept elements = one_or_several<X> && rank_in<X> > 0;
template <class X>
concept sequences = one_or_several<X> && rank_in<X> == 1;
template <class X>
concept single_values = one_or_several<X> && rank_in<X> == 0;

/// A gpu::vector or view of structs.
template <class X>
concept records = requires { typename std::remove_cvref_t<X>::record_type; };

/// `fields_of`, for those too.
template <class X> auto flat_fields(const X& x) {
    if constexpr (records<X>) return x.fields();
    else return detail::fields_of(x);
}

// NOLINTBEGIN(*-avoid-c-arrays): <array> would slow every user's build

/// Converts to the list that a C function takes, for one statement.
template <int Count> class arguments {
public:
    template <class... Xs>
    explicit arguments(const std::tuple<Xs...>& fields)
        : arguments(fields, std::index_sequence_for<Xs...>{}) {}
    operator const gpuvec_operand*() const { return operands_; }

private:
    template <class Tuple, std::size_t... each>
    arguments(const Tuple& fields, std::index_sequence<each...> /*places*/)
        : operands_{to_operand(std::get<each>(fields))...} {}

    gpuvec_operand operands_[Count];
};

template <class X> arguments<count_in<X>> arguments_of(const X& value) {
    return arguments<count_in<X>>(detail::fields_of(value));
}

/// Calls `make` with a place for a handle of each of the Results. Gives one of those, or else a
/// tuple, as X is.
template <class X, class... Results, class Make> auto results_like(const Make& make) {
    gpuvec_array* handles[sizeof...(Results)] = {};
    check(make(&handles[0]));
    if constexpr (operand<X>) {
        return access::make<Results...>(handles[0]);
    } else {
        const auto member = []<class Result>(gpuvec_array* handle, const Result* /*type*/) {
            // One move into the tuple, and one out of it.
            if constexpr (Result::rank > 0) return access::make_member<Result>(handle, 2);
            else return access::make<Result>(handle);
        };
        return [&]<std::size_t... each>(std::index_sequence<each...>) {
            return std::tuple<Results...>(member(handles[each], static_cast<Results*>(nullptr))...);
        }(std::index_sequence_for<Results...>{});
    }
}

// NOLINTEND(*-avoid-c-arrays)

} // namespace gpu::detail
