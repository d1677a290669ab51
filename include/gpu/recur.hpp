// Recurrences along an axis, by default the last. None waits.
#pragma once

#include <gpu/combine.hpp>
#include <gpu/reshape.hpp>

namespace gpu {

/// The type of `backward`.
struct backward_t {
    /// Only by name.
    explicit backward_t() = default;
};
/// From the last element of each line to the first.
inline constexpr backward_t backward{};

/// In order along each line, `state = body(state, x[i])`. Gives every state, in the shape of `x`.
/// Each of `x` and `state` is a value or a tuple, and `state` keeps its element types. It is one
/// value for all lines, or has one for each. `body` is called once, with expressions.
template <detail::elements X, detail::one_or_several State, detail::callable Body,
          detail::axis_of_fields<X> Axis = along<1>, std::same_as<backward_t>... Direction>
[[nodiscard]] auto recur(const X& x, const State& state, Body body, Axis lines = along(-1),
                         Direction... /*direction*/) {
    using namespace detail;
    decltype(auto) own = detail::generic(body);
    const detail::trace<State, types_of<State>, X, types_of<X>> traced(x);
    const auto next = traced.call(own);
    require_next(types_of<State>{}, next);
    return [&]<class... Ts>(types<Ts...>) {
        return results_like<State, owner_of<Ts, rank_in<X>>...>([&](gpuvec_array** results) {
            return traced.end(next, [&](const gpuvec_function* function) {
                return gpuvec_recur(function, arguments_of(x), count_in<X>, arguments_of(state),
                                    count_in<State>, number_of(lines),
                                    sizeof...(Direction) > 0 ? GPUVEC_BACKWARD : 0, results);
            });
        });
    }(types_of<State>{});
}
/// The same along the last axis, from its end.
template <detail::elements X, detail::one_or_several State, detail::callable Body>
[[nodiscard]] auto recur(const X& x, const State& state, Body body, backward_t direction) {
    return gpu::recur(x, state, body, along(-1), direction);
}

/// y[i] = a[i] * y[i - 1] + b[i], from 0, in parallel along each line. Either may be a number.
template <detail::operand A, detail::operand B,
          detail::axis_of_fields<std::tuple<const A&, const B&>> Axis = along<1>>
[[nodiscard]] auto linear_scan(const A& a, const B& b, Axis lines = along(-1)) {
    using T = detail::common<A, B>;
    detail::require_matching_ranks<detail::rank_of<A, B>, A, B>();
    return detail::call_for<detail::owner_of<T, detail::rank_of<A, B>>>(
        gpuvec_linear_scan, detail::type_number<T>, detail::argument(a), detail::argument(b),
        detail::number_of(lines));
}
/// y[i] = a[i] * y[i + 1] + b[i], from the end of each line.
template <detail::operand A, detail::operand B,
          detail::axis_of_fields<std::tuple<const A&, const B&>> Axis>
[[nodiscard]] auto linear_scan(const A& a, const B& b, Axis lines, backward_t /*direction*/) {
    const auto flipped = [lines]<class X>(const X& x) {
        if constexpr (detail::rank_of<X> == 0) return x;
        else return gpu::flip(x, lines);
    };
    const auto ahead = gpu::linear_scan(flipped(a), flipped(b), lines);
    return std::remove_const_t<decltype(ahead)>(flipped(ahead));
}
/// The same along the last axis.
template <detail::operand A, detail::operand B>
[[nodiscard]] auto linear_scan(const A& a, const B& b, backward_t direction) {
    return gpu::linear_scan(a, b, along(-1), direction);
}

} // namespace gpu
