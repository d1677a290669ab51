#include "fuzz/arguments.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace fuzz {
namespace {

double real(Input& input) {
    using Limits = std::numeric_limits<double>;
    if (input.one_in(8)) return std::bit_cast<double>(input.number(8));
    if (!input.one_in(4)) return (static_cast<double>(input.below(16)) - 4) / 2;
    const double magnitude =
        input.among({0.0, Limits::infinity(), Limits::quiet_NaN(), Limits::max(),
                     Limits::denorm_min(), 0x1p31, 0x1p63, 0x1p128});
    return input.one_in(2) ? -magnitude : magnitude;
}

gpuvec_operand host_value(Call& call) {
    gpuvec_operand value{GPUVEC_OPERAND_VALUE, call.input.one_in(2) ? type(call) : GPUVEC_I64, {}};
    call.type = value.type;
    if (value.type < GPUVEC_F32) value.as.i = offset(call);
    else value.as = {.z = {real(call.input), real(call.input)}};
    return value;
}

const gpuvec_operand* kept(Call& call, gpuvec_operand (*make)(Call&)) {
    auto* stored = call.room_or_null<gpuvec_operand>();
    if (stored) *stored = make(call);
    return stored;
}

const gpuvec_expr* any_variable(Call& call) {
    const std::vector<const gpuvec_expr*>& state = call.session.loops.back().state;
    return state[call.input.below(state.size())];
}

} // namespace

std::int32_t enumerator(Call& call, std::int32_t first, std::int32_t last) {
    Input& input = call.input;
    if (!input.one_in(32)) return first + static_cast<std::int32_t>(input.below(last - first + 1));
    // The last two would be good if they were cut to 8 or 16 bits.
    return input.among(
        {first - 1, last + 1, last + 2, -1, INT32_MIN, INT32_MAX, first + 256, first + 65536});
}

std::int32_t type(Call& call) { return call.type = enumerator(call, GPUVEC_BOOL, GPUVEC_BF16); }

std::int32_t inexact_type(Call& call) {
    call.calls_library = true;
    return enumerator(call, GPUVEC_F32, GPUVEC_C128);
}

std::int32_t op(Call& call) {
#define OP_AND_ARITY(NAME, name, number, arity, ...) std::pair{number, arity},
    static constexpr std::array ops{GPUVEC_OPS(OP_AND_ARITY) GPUVEC_COMPLEX_OPS(OP_AND_ARITY)};
#undef OP_AND_ARITY
    if (call.input.one_in(16)) return enumerator(call, 1, 255);
    const auto [number, arity] = ops[call.input.below(call.input.one_in(2) ? ops.size() : 28)];
    call.list_length = arity;
    return number;
}

std::int32_t combiner(Call& call) {
    if (call.input.one_in(16)) return enumerator(call, 1, 255);
    return call.input.among(
        {GPUVEC_OP_ADD, GPUVEC_OP_MULTIPLY, GPUVEC_OP_MINIMUM, GPUVEC_OP_MAXIMUM});
}

std::uint32_t flags(Call& call) { return enumerator(call, 0, 7); }

std::uint64_t size(Call& call) {
    Input& input = call.input;
    const Session& session = call.session;
    switch (input.below(16)) {
    case 15:
    case 14: return input.edge();
    case 13: return input.one_in(4) ? input.number(8) : input.below(5000);
    case 12:
    case 11:
    case 10: return input.below(6);
    default:
        return input.among({session.rows, session.rows, session.cols, session.rows * session.cols,
                            call.subject.rank > 0 ? call.subject.size : session.rows});
    }
}

const std::uint64_t* optional_size(Call& call) {
    if (call.input.one_in(2)) return nullptr;
    return &(*call.room<std::uint64_t>() = size(call));
}

std::uint64_t place(Call& call) {
    return call.input.one_in(4) ? size(call) - call.input.below(3) : call.input.below(3);
}

std::int64_t offset(Call& call) {
    const std::uint64_t distance = place(call);
    return static_cast<std::int64_t>(call.input.one_in(4) ? 0 - distance : distance);
}

std::int32_t rank(Call& call) {
    if (!call.rank)
        call.rank = enumerator(call, call.input.one_in(8) ? 0 : 1, call.input.one_in(4) ? 5 : 2);
    return *call.rank;
}

const std::uint64_t* shape(Call& call) {
    const auto axes = static_cast<std::size_t>(std::max(rank(call), 0));
    auto* extents = axes <= GPUVEC_MAX_AXES ? call.room_or_null<std::uint64_t>(axes) : nullptr;
    if (extents) std::generate_n(extents, axes, [&call] { return size(call); });
    return extents;
}

gpuvec_rng* rng(Call& call) {
    auto* state = call.room_or_null<gpuvec_rng>();
    if (state) *state = {size(call), size(call)};
    return state;
}

std::int32_t count(Call& call) {
    if (call.list_length) return *call.list_length;
    call.list_length = call.input.one_in(16)
                           ? call.input.among({0, -1, INT32_MIN, INT32_MAX, 32, 33, 256, 257})
                           : call.input.among({1, 1, 2, 3});
    return *call.list_length;
}

std::size_t entries(Call& call) { return count(call) == INT32_MAX ? 0 : std::max(count(call), 0); }

gpuvec_operand any_operand(Call& call) {
    const std::size_t choice = call.input.below(32);
    call.subject = {};
    if (choice < 28) {
        const Kind kind =
            choice % 2 == 0 && !call.session.live(Kind::array).empty() ? Kind::array : Kind::expr;
        return operand_of(kind, call.handle(kind));
    }
    if (choice < 31) return host_value(call);
    return {enumerator(call, GPUVEC_OPERAND_EMPTY, GPUVEC_OPERAND_EMPTY_ARRAY),
            type(call),
            {rank(call)}};
}

const gpuvec_operand* operand(Call& call) { return kept(call, any_operand); }

const gpuvec_operand* scalar(Call& call) {
    return kept(call, call.input.one_in(5) ? any_operand : host_value);
}

const gpuvec_operand* fill(Call& call) {
    const bool had_bad_handle = call.has_bad_handle;
    const gpuvec_operand* value = scalar(call);
    call.has_bad_handle = had_bad_handle;
    return value;
}

void* sized_struct(Call& call, std::size_t bytes) {
    const std::uint64_t stated = call.input.one_in(4)
                                     ? call.input.among<std::uint64_t>({0, 8, bytes - 1, bytes + 8})
                                     : bytes;
    void* memory = call.room_or_null<std::byte>(std::max(stated, sizeof stated));
    if (memory) std::memcpy(memory, &stated, sizeof stated);
    return memory;
}

std::uint64_t loop_cap(Call& call) {
    return *(call.host_length = place(call) + call.input.below(3));
}

gpuvec_expr** new_round(Call& call) {
    gpuvec_expr** round = new_expr(call);
    call.on_success = [&call, round] {
        call.session.loops.push_back({*round, {}});
        call.session.rounds *= std::max(static_cast<double>(*call.host_length), 1.0);
    };
    return round;
}

gpuvec_expr** new_state(Call& call) {
    gpuvec_expr** state = new_exprs(call);
    call.on_success = [&call, state, note_round = std::move(call.on_success)] {
        note_round();
        call.session.loops.back().state.assign(state, state + entries(call));
    };
    return state;
}

const gpuvec_expr* loop_round(Call& call) {
    std::vector<Loop>& loops = call.session.loops;
    if (loops.empty() || call.input.one_in(16)) return expr(call);
    if (!call.input.one_in(8)) call.on_success = [&loops] { loops.pop_back(); };
    return loops.back().round;
}

const gpuvec_expr* const* loop_state(Call& call) {
    if (call.session.loops.empty() || call.input.one_in(8)) return list_of<expr>(call);
    const std::vector<const gpuvec_expr*>& state = call.session.loops.back().state;
    if (call.input.one_in(4)) return list_of<any_variable>(call);
    call.list_length = static_cast<std::int32_t>(state.size());
    return state.data();
}

const std::int32_t* parameter_types(Call& call) {
    auto* types =
        count(call) == INT32_MAX ? nullptr : call.room_or_null<std::int32_t>(2 * entries(call));
    for (std::size_t at = 0; types && at < entries(call); ++at)
        types[at] = types[entries(call) + at] = type(call);
    call.host_length = 1;
    return types;
}

std::int32_t parameter_count(Call& call) {
    return entries(call) == 0 ? count(call) : 2 * count(call);
}

gpuvec_expr** new_parameters(Call& call) {
    auto** parameters =
        reinterpret_cast<gpuvec_expr**>(call.outputs(Kind::expr, 2 * entries(call)));
    call.on_success = [&call, parameters, note_trace = std::move(call.on_success)] {
        note_trace();
        call.session.loops.back().state.assign(parameters, parameters + 2 * entries(call));
    };
    return parameters;
}

const gpuvec_function* function(Call& call) {
    auto* made = call.room_or_null<gpuvec_function>();
    if (!made || call.session.loops.empty()) return made;
    const std::vector<const gpuvec_expr*>& state = call.session.loops.back().state;
    const auto size = static_cast<std::int32_t>(state.size());
    const std::int32_t results = call.input.one_in(3) ? 1 : size / 2;
    if (!call.input.one_in(16)) call.list_length = size / 2;
    auto* list = call.room<gpuvec_operand>(static_cast<std::size_t>(results));
    for (gpuvec_operand& result : std::span(list, static_cast<std::size_t>(results))) {
        result.kind = GPUVEC_OPERAND_EXPR;
        if (call.input.one_in(2)) result.as.expr = state[call.input.below(state.size())];
        else result = any_operand(call);
    }
    *made = {loop_round(call), const_cast<gpuvec_expr* const*>(state.data()), list, size, results};
    return made;
}

} // namespace fuzz
