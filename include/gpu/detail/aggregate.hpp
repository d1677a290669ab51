// The members of a plain struct, found without its help.
#pragma once

#include <gpu/detail/element.hpp>

#include <tuple>

namespace gpu::detail {

/// What gpu::vector takes as a record. Any other struct is refused as an element.
template <class T>
concept aggregate = std::is_class_v<T> && std::is_aggregate_v<T>;

struct any_element {
    template <element T> operator T() const;
};

template <int count> using counted = std::integral_constant<int, count>;

inline constexpr int max_members = 16;

/// How many numbers it takes in braces, where those of an array or an inner struct count one by
/// one.
template <class T, class... Numbers> constexpr int number_count() {
    if constexpr (sizeof...(Numbers) <= max_members && requires { T{Numbers{}..., any_element{}}; })
        return number_count<T, Numbers..., any_element>();
    else return sizeof...(Numbers);
}

/// No bit-field can be bound so.
template <class... Ts> void bind_each(Ts&...);

// Neither a list of braces nor one of names can come from a pack. Each pair of braces takes one
// member, whatever that is.
#define GPUVEC_MEMBERS(count, braces, ...)                                                        \
    template <class T>                                                                            \
        requires requires { T{GPUVEC_LIST braces}; }                                              \
    auto members_of(T& record, counted<count> /*count*/) {                                        \
        auto& [__VA_ARGS__] = record;                                                             \
        if constexpr (requires { detail::bind_each(__VA_ARGS__); }) return std::tie(__VA_ARGS__); \
        else return std::tie(record);                                                             \
    }
#define GPUVEC_LIST(...) __VA_ARGS__
GPUVEC_MEMBERS(1, ({}), a)
GPUVEC_MEMBERS(2, ({}, {}), a, b)
GPUVEC_MEMBERS(3, ({}, {}, {}), a, b, c)
GPUVEC_MEMBERS(4, ({}, {}, {}, {}), a, b, c, d)
GPUVEC_MEMBERS(5, ({}, {}, {}, {}, {}), a, b, c, d, e)
GPUVEC_MEMBERS(6, ({}, {}, {}, {}, {}, {}), a, b, c, d, e, f)
GPUVEC_MEMBERS(7, ({}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g)
GPUVEC_MEMBERS(8, ({}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h)
GPUVEC_MEMBERS(9, ({}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i)
GPUVEC_MEMBERS(10, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j)
GPUVEC_MEMBERS(11, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k)
GPUVEC_MEMBERS(12, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j,
               k, l)
GPUVEC_MEMBERS(13, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i,
               j, k, l, m)
GPUVEC_MEMBERS(14, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h,
               i, j, k, l, m, n)
GPUVEC_MEMBERS(15, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f,
               g, h, i, j, k, l, m, n, o)
GPUVEC_MEMBERS(16, ({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e,
               f, g, h, i, j, k, l, m, n, o, p)
#undef GPUVEC_LIST
#undef GPUVEC_MEMBERS

/// A tuple of references.
template <class T> auto members_of(T& record) {
    return detail::members_of(record, counted<number_count<T>()>{});
}

template <class... Ts> std::tuple<Ts...> without_references(const std::tuple<Ts&...>&);

template <class Members> inline constexpr bool are_elements = false;
template <class... Ts>
inline constexpr bool are_elements<std::tuple<Ts&...>> = (element<Ts> && ...);

template <class T>
concept flat_aggregate =
    std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T> && requires(T& record) {
        requires are_elements<decltype(detail::members_of(record, counted<number_count<T>()>{}))>;
    };

/// A tuple of the types of its members.
template <class T> auto member_types() {
    static_assert(
        flat_aggregate<T>,
        "gpu: a struct can be an element if it is an aggregate of 1 to 16 numbers, with no "
        "array, pointer, enumeration, bit-field, base class or other struct in it");
    if constexpr (flat_aggregate<T>)
        return decltype(detail::without_references(detail::members_of(std::declval<T&>()))){};
    else return std::tuple<int>{};
}

} // namespace gpu::detail
