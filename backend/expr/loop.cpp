#include "expr/loop.hpp"

#include "base/error.hpp"
#include "expr/apply.hpp"
#include "expr/convert.hpp"

#include <gpu/c/programs.h>

#include <algorithm>
#include <unordered_set>

namespace gpuvec {
namespace {

/// In a counter's `bits`, above the cap.
constexpr std::uint64_t closed_flag = std::uint64_t{1} << 32;

/// Ending a loop walks all those within it.
constexpr std::uint64_t deepest_nesting = 32;

std::atomic_ref<std::uint64_t> bits_of_counter(const Node& round) {
    return std::atomic_ref(const_cast<Node&>(round).bits);
}

/// Broadcasts the values that are neither null nor scalars to one shape, and returns that.
Shape bring_together(std::span<Expr> values) {
    const Device* device = nullptr;
    for (const Expr& value : values) {
        if (!value || !value->device) continue;
        require_same_device("loop", device, value->device);
        device = value->device;
    }
    return broadcast_together("loop", values);
}

/// Finds what a loop reads from outside itself, which is computed once, before it.
class Invariants {
public:
    explicit Invariants(const Node& round) : round_(round) {}

    void add(const Node& root) {
        if (root.loop > round_.loop) refuse_loop_state();
        for (std::vector pending{&root}; !pending.empty();) {
            const Node& node = *pending.back();
            pending.pop_back();
            if (!seen_.insert(&node).second || node.kind == Kind::constant) continue;
            if (node.loop < round_.loop) {
                found_.push_back(&node);
                continue;
            }
            if (node.kind == Kind::result) nesting_ = std::max(nesting_, node.bits + 1);
            for (std::size_t index = 0; index < node.arity; ++index)
                if (node.kind != Kind::gather || index != gather_table)
                    pending.push_back(node.operands[index]);
        }
    }

    bool reads_round() const { return seen_.contains(&round_); }
    /// 1 for a loop with none in it. Its results keep this in their `bits`.
    std::uint64_t nesting() const { return nesting_; }
    std::span<const Node* const> found() const { return found_; }

private:
    const Node& round_;
    std::unordered_set<const Node*> seen_;
    std::vector<const Node*> found_;
    std::uint64_t nesting_ = 1;
};

void require_state_of(const Node& round, std::span<const Expr> variables) {
    const auto belongs = [&round](const Expr& value) {
        return value->kind == Kind::variable && value->loop == round.loop;
    };
    if (round.kind != Kind::counter || !std::ranges::all_of(variables, belongs))
        fail(
            GPUVEC_INVALID_ARGUMENT,
            "gpu: the round and the state, or the trace and the parameters, are not those that one "
            "loop or function began with");
}

} // namespace

std::int64_t cap_of(const Node& round) {
    return static_cast<std::int64_t>(bits_of_counter(round).load() % closed_flag);
}

bool is_closed(const Node& round) { return bits_of_counter(round).load() >= closed_flag; }

void refuse_loop_state() {
    fail(GPUVEC_INVALID_ARGUMENT,
         "gpu::loop, or a function of your own: its state, round or parameters can only be used in "
         "its body, element by element, as can a random draw that is made there; they cannot be "
         "read, assigned, reduced or rearranged there");
}

void end_trace(const OpenLoop& trace) {
    require_state_of(*trace.round, all_parts(trace.state));
    bits_of_counter(*trace.round).fetch_or(closed_flag);
}

OpenLoop open_loop(std::uint64_t cap, std::vector<Expr> initial) {
    if (static_cast<std::int64_t>(cap) < 0)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::loop: the number of rounds is ", count_text(cap));
    if (cap > GPUVEC_MAX_LOOP_CAP)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::loop: ", cap, " rounds are past the limit of ",
             GPUVEC_MAX_LOOP_CAP);
    const Shape shape = bring_together(initial);

    static std::atomic<std::uint64_t> latest{0};
    const std::uint64_t number = ++latest;
    OpenLoop loop{make_in_loop(Kind::counter, number, Type::i32, {}, {}, cap), {}};
    for (const Expr& value : initial) {
        loop.state.push_back(for_parts(value, [&](const Expr& part) {
            return make_in_loop(Kind::variable, number, part->type, shape, {part});
        }));
    }
    return loop;
}

std::vector<Expr> close_loop(const OpenLoop& loop, Expr condition, std::vector<Expr> next) {
    const Node& round = *loop.round;
    const std::vector<Expr> variables = all_parts(loop.state);
    require_state_of(round, variables);
    if (condition) condition = cast(std::move(condition), Type::boolean);
    std::vector<Expr> values{variables.front(), std::move(condition)};
    for (std::size_t index = 0; index < next.size(); ++index)
        values.push_back(cast(std::move(next[index]), loop.state[index]->type));
    const Shape shape = bring_together(values);
    condition = std::move(values[1]);
    const std::vector<Expr> updates = all_parts(std::span(values).subspan(2));

    Invariants invariants(round);
    if (condition) invariants.add(*condition);
    if (invariants.reads_round())
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::loop_while: the condition reads the round, or makes a random draw; count or "
             "draw in the body, and keep that in the state");
    for (const auto* list : {&variables, &updates})
        for (const Expr& value : *list) invariants.add(*value);
    if (invariants.nesting() > deepest_nesting)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::loop: it is past the limit of ", deepest_nesting,
             " loops within each other; run the outer ones from the host");

    Expr chain = make_constant(Type::i32, 0);
    const auto link = [&](Kind kind, Expr a = {}, Expr b = {}, std::uint64_t bits = 0) {
        chain = make_in_loop(kind, round.loop, Type::i32, shape,
                             {std::move(chain), std::move(a), std::move(b)}, bits);
    };
    std::uint64_t outer_loop = 0;
    for (const Node* invariant : invariants.found()) {
        link(Kind::after, Expr::share(*invariant));
        outer_loop = std::max(outer_loop, invariant->loop);
    }
    for (const Expr& variable : variables) link(Kind::after, variable);
    link(Kind::loop, {}, {}, static_cast<std::uint64_t>(cap_of(round)));
    if (condition) link(Kind::test, condition);
    for (std::size_t index = 0; index < variables.size(); ++index)
        link(Kind::update, variables[index], updates[index]);
    link(Kind::repeat);

    std::vector<Expr> results;
    results.reserve(loop.state.size());
    for (const Expr& value : loop.state)
        results.push_back(for_parts(value, [&](const Expr& variable) {
            if (cap_of(round) == 0)
                return make_alias(Expr::share(*variable->operands[0]), variable->type, shape);
            return make_in_loop(Kind::result, outer_loop, variable->type, shape, {chain, variable},
                                invariants.nesting());
        }));
    // A plan would give two loops the same variables.
    if (bits_of_counter(round).fetch_or(closed_flag) >= closed_flag)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::loop: it has been ended already");
    return results;
}

} // namespace gpuvec
