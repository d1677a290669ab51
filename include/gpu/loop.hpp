// Loops that each element runs by itself, within one kernel.
#pragma once

#include <gpu/detail/fields.hpp>

namespace gpu {
namespace detail {

// NOLINTBEGIN(*-avoid-c-arrays)

/// A loop whose body is being built, from the expressions that stand for its state.
template <int Rank, class... Ts> class open_loop {
    static constexpr std::int32_t size = sizeof...(Ts);

public:
    template <class... Xs> open_loop(count cap, const std::tuple<Xs...>& initial) {
        gpuvec_expr* handle = nullptr;
        gpuvec_expr* handles[size]{};
        std::apply(
            [&](const auto&... values) {
                const gpuvec_operand list[] = {to_operand(values)...};
                check(gpuvec_loop_begin(cap.value, list, size, &handle, handles));
            },
            initial);
        round_ = access::make<expr<int, 0>>(handle);
        state_ = adopt<Rank>(handles);
    }

    const expr<int, 0>& round() const { return round_; }

    /// `function(first..., state...)`
    template <class Function, class... First>
    auto call(Function& function, const First&... first) const {
        static_assert(std::is_invocable_v<Function&, const First&..., const expr<Ts, Rank>&...>,
                      "gpu::loop: give the function an auto parameter for the round, unless in "
                      "loop_while, and one for each of the state");
        return std::apply([&](const auto&... state) { return function(first..., state...); },
                          state_);
    }

    template <int LeastRank, class... Xs>
    auto end(const gpuvec_operand* condition, const std::tuple<Xs...>& next) const {
        static_assert(sizeof...(Xs) == size,
                      "gpu::loop: the body must return one value for each of the state");
        gpuvec_expr* results[size]{};
        [&]<std::size_t... places>(std::index_sequence<places...>) {
            (require_assignable<Ts>(std::get<places>(next)), ...);
            const gpuvec_expr* const state[] = {to_operand(std::get<places>(state_)).as.expr...};
            const gpuvec_operand list[] = {to_operand(std::get<places>(next))...};
            check(
                gpuvec_loop_end(to_operand(round_).as.expr, state, condition, list, size, results));
        }(std::index_sequence_for<Ts...>{});
        return adopt<rank_of<expr<bool, Rank>, expr<bool, LeastRank>, Xs...>>(results);
    }

private:
    template <int OfRank> static auto adopt(gpuvec_expr* const* handles) {
        return [handles]<std::size_t... places>(std::index_sequence<places...>) {
            return std::make_tuple(access::make<expr<Ts, OfRank>>(handles[places])...);
        }(std::index_sequence_for<Ts...>{});
    }

    expr<int, 0> round_;
    std::tuple<expr<Ts, Rank>...> state_;
};

// NOLINTEND(*-avoid-c-arrays)

template <class... Xs>
open_loop(count, const std::tuple<Xs...>&) -> open_loop<rank_of<Xs...>, element_of<Xs>...>;

} // namespace detail

/// For each element, `rounds` times: `state = body(round, state...)`. Gives the last state, lazily.
/// `state` is a value or a tuple of them, and keeps their element types. `body` is called once,
/// with expressions: `round` counts from 0, and can choose a `row` or `col`, or be gathered at.
template <class State, class Body>
[[nodiscard]] auto loop(detail::count rounds, const State& state, Body&& body) {
    const detail::open_loop open(rounds, detail::fields_of(state));
    const auto next = open.call(body, open.round());
    return detail::like_value<State>(open.template end<0>(nullptr, detail::fields_of(next)));
}

/// The same with `state = body(state...)`, for as long as an element's `condition(state...)` holds,
/// and at most `cap` times.
template <class State, class Condition, class Body>
[[nodiscard]] auto loop_while(detail::count cap, const State& state, Condition&& condition,
                              Body&& body) {
    const detail::open_loop open(cap, detail::fields_of(state));
    const auto goes_on = open.call(condition);
    const auto next = open.call(body);
    return detail::like_value<State>(open.template end<detail::rank_of<decltype(goes_on)>>(
        detail::argument(goes_on), detail::fields_of(next)));
}

} // namespace gpu
