// What an index outside an array means, where it is not to be an error.
#pragma once

#include <gpu/detail/algorithm.hpp>

namespace gpu {
namespace detail {

template <std::int32_t number> struct edge {
    static constexpr std::int32_t rule = number;
};

template <class X> struct filling : edge<GPUVEC_BOUNDARY_FILL> {
    X value;
};

using checked = edge<GPUVEC_BOUNDARY_CHECK>;

template <class Rule>
concept read_rule = Rule::rule != GPUVEC_BOUNDARY_SKIP;
template <class Rule>
concept write_rule = Rule::rule != GPUVEC_BOUNDARY_FILL;

/// What a rule puts in place of elements of T, which is unused unless it fills.
template <class T, class Rule> argument fill_of([[maybe_unused]] const Rule& outside) {
    if constexpr (Rule::rule == GPUVEC_BOUNDARY_FILL) {
        require_assignable<T>(outside.value);
        return argument(outside.value);
    } else {
        return argument(0);
    }
}

} // namespace detail

namespace boundary {

/// The index modulo the size.
inline constexpr detail::edge<GPUVEC_BOUNDARY_WRAP> wrap{};
/// The nearer end.
inline constexpr detail::edge<GPUVEC_BOUNDARY_CLAMP> clamp{};
/// c b a | a b c | c b a, as SciPy's mode of that name.
inline constexpr detail::edge<GPUVEC_BOUNDARY_REFLECT> reflect{};
/// c b | a b c | b a, as SciPy's mode of that name.
inline constexpr detail::edge<GPUVEC_BOUNDARY_MIRROR> mirror{};
/// Writing does nothing.
inline constexpr detail::edge<GPUVEC_BOUNDARY_SKIP> skip{};

/// Reading gives `value`.
template <detail::single_value X> detail::filling<X> fill(const X& value) { return {{}, value}; }

} // namespace boundary
} // namespace gpu
