// Each function makes one argument of a call: mostly a good one, and now and then any bad one.
#pragma once

#include "fuzz/call.hpp"

namespace fuzz {

// ---- Numbers

/// Mostly from `first` to `last`.
std::int32_t enumerator(Call& call, std::int32_t first, std::int32_t last);
template <std::int32_t last, std::int32_t first = 1> std::int32_t up_to(Call& call) {
    return enumerator(call, first, last);
}
std::int32_t type(Call& call);
/// For a call of FFTW or LAPACK.
std::int32_t inexact_type(Call& call);
/// An element-wise operation. Its number of operands becomes the call's `count`.
std::int32_t op(Call& call);
std::int32_t combiner(Call& call);
std::uint32_t flags(Call& call);
std::uint64_t size(Call& call);
const std::uint64_t* optional_size(Call& call);
/// A place, a distance or a stride.
std::int64_t offset(Call& call);
std::uint64_t place(Call& call);
std::int32_t rank(Call& call);
const std::uint64_t* shape(Call& call);
gpuvec_rng* rng(Call& call);

// ---- Lists, which all have `count` entries

std::int32_t count(Call& call);
/// 0 for a count that is negative, or too large to be honest about.
std::size_t entries(Call& call);

template <auto make> auto list_of(Call& call) {
    auto* list =
        count(call) == INT32_MAX ? nullptr : call.room_or_null<decltype(make(call))>(entries(call));
    for (std::size_t at = 0; list && at < entries(call); ++at) list[at] = make(call);
    return list;
}

// ---- Handles and operands

template <class Opaque, Kind kind> Opaque* handle(Call& call) {
    return static_cast<Opaque*>(call.handle(kind));
}
inline constexpr auto device = handle<gpuvec_device, Kind::device>;
inline constexpr auto array = handle<gpuvec_array, Kind::array>;
inline constexpr auto expr = handle<gpuvec_expr, Kind::expr>;
inline constexpr auto graph = handle<gpuvec_graph, Kind::graph>;
inline constexpr auto stream = handle<gpuvec_stream, Kind::stream>;
inline constexpr auto event = handle<gpuvec_event, Kind::event>;

template <auto make> auto maybe(Call& call) { return call.input.one_in(2) ? make(call) : nullptr; }

template <auto make, Kind kind> auto retained(Call& call) {
    auto* chosen = make(call);
    if (chosen) call.on_success = [&call, chosen] { call.session.live(kind).push_back(chosen); };
    return chosen;
}
template <auto make, Kind kind> auto released(Call& call) {
    auto* chosen = make(call);
    if (chosen) call.on_success = [&call, chosen] { call.session.forget(kind, chosen); };
    return chosen;
}

gpuvec_operand any_operand(Call& call);
const gpuvec_operand* operand(Call& call);
/// Mostly a host value.
const gpuvec_operand* scalar(Call& call);
/// One that a call may ignore.
const gpuvec_operand* fill(Call& call);

template <auto make, Need need> auto mostly(Call& call) {
    call.need = call.input.one_in(12) ? Need::nothing : need;
    const auto argument = make(call);
    call.need = Need::nothing;
    return argument;
}
inline constexpr auto vector = mostly<operand, Need::vector>;
inline constexpr auto matrix = mostly<operand, Need::matrix>;
inline constexpr auto indices = mostly<operand, Need::indices>;
inline constexpr auto vector_array = mostly<array, Need::vector>;
inline constexpr auto matrix_array = mostly<array, Need::matrix>;

// ---- Results

template <class T> T* out(Call& call) { return call.room_or_null<T>(); }

/// As long as its `struct_size` says.
void* sized_struct(Call& call, std::size_t bytes);
template <class T> T* described(Call& call) {
    return static_cast<T*>(sized_struct(call, sizeof(T)));
}

template <class Opaque, Kind kind, bool is_list = false> Opaque** made(Call& call) {
    return reinterpret_cast<Opaque**>(call.outputs(kind, is_list ? entries(call) : 1));
}
inline constexpr auto new_array = made<gpuvec_array, Kind::array>;
inline constexpr auto new_expr = made<gpuvec_expr, Kind::expr>;
inline constexpr auto new_graph = made<gpuvec_graph, Kind::graph>;
inline constexpr auto new_stream = made<gpuvec_stream, Kind::stream>;
inline constexpr auto new_event = made<gpuvec_event, Kind::event>;
inline constexpr auto new_arrays = made<gpuvec_array, Kind::array, true>;
inline constexpr auto new_exprs = made<gpuvec_expr, Kind::expr, true>;

// ---- Loops

std::uint64_t loop_cap(Call& call);
/// Both of gpuvec_loop_begin's results, in its order.
gpuvec_expr** new_round(Call& call);
gpuvec_expr** new_state(Call& call);
/// Mostly those of the latest loop.
const gpuvec_expr* loop_round(Call& call);
const gpuvec_expr* const* loop_state(Call& call);

// ---- A user's functions

/// Always the call's `count` twice, with the types that two values would have.
const std::int32_t* parameter_types(Call& call);
std::int32_t parameter_count(Call& call);
gpuvec_expr** new_parameters(Call& call);
/// Mostly on the parameters of the latest. It sets the call's `count`.
const gpuvec_function* function(Call& call);

} // namespace fuzz
