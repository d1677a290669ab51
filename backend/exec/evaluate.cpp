#include "exec/evaluate.hpp"

#include "base/log.hpp"
#include "exec/copy.hpp"
#include "exec/copy_on_write.hpp"
#include "exec/materialise.hpp"
#include "exec/run.hpp"
#include "expr/apply.hpp"
#include "expr/convert.hpp"
#include "expr/rearrange.hpp"
#include "lower/planner.hpp"
#include "memory/overlap.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// Whether new storage for it would not be mostly spare capacity.
bool fills_most(const View& owner) { return 2 * owner.bytes() >= owner.buffer->bytes(); }

void trace_temporary(const View& out) {
    trace(out.device().facts().id, ": copying ", out.shape.size,
          " elements from a temporary: the value reads the destination at other positions");
}

/// If there is a `moved`, a temporary is not copied to `out` but left there, to take its place.
void write(const View& out, const Node& value, std::int64_t first, Contents contents,
           View* moved = nullptr) {
    if (out.shape.size == 0) return;
    const Expr converted =
        value.type == out.type ? Expr{} : cast_bits(Expr::share(value), out.type);
    const Node& source = converted ? *converted : value;
    if (Deferred::any() && first == 0 &&
        Deferred::absorb({&out, 1}, std::array{Expr::share(source)},
                         [&] { write(out, source, 0, contents); }))
        return;
    Command command(out.device());
    if (value.kind == Kind::input && !converted && first == 0 &&
        try_transposing(command.hold(value), out, command))
        return;
    const Planned planned = make_plan(source, first, out, command);
    if (!planned.needs_temporary) return run(planned.plan, command, contents);

    const bool is_copy = source.kind == Kind::input && source.shape == out.shape;
    if (is_copy && !may_overlap(command.hold(source), out)) return copy(command.hold(source), out);
    const bool moves = moved && fills_most(out);
    View temporary = moves ? storage_like(out) : View::allocate(out.device(), out.type, out.shape);
    if (is_copy) {
        copy(command.hold(source), temporary);
    } else {
        Command apart(out.device());
        run(make_plan(source, first, temporary, apart).plan, apart);
    }
    if (moves) {
        *moved = std::move(temporary);
        return;
    }
    trace_temporary(out);
    copy(temporary, out);
}

void write_assigned(const View& out, const Node& value, bool broadcasts, Contents contents,
                    View* moved = nullptr) {
    if (broadcasts)
        write(out, *broadcast(materialise_if_heavy(Expr::share(value)), out.shape), 0, contents,
              moved);
    else write(out, value, 0, contents, moved);
}

void require_assignable(const Shape& out, const Shape& value) {
    if (out.rank > 1) {
        const Shape own = beside("assign", value, out);
        int axis = -out.rank;
        while (axis < 0 && (own[axis] == out[axis] || own[axis] == 1)) ++axis;
        if (axis == 0) return;
    } else if (value.rank == 1 && value.size == out.size) {
        return;
    }
    fail(GPUVEC_SIZE_MISMATCH, "gpu::assign: ", out.rank > 1 ? "shapes" : "sizes",
         " differ: the destination has ", out, " elements and the value ", value);
}

/// Throws unless `value` can be assigned to `out`. True if it must be broadcast first.
bool check_assignment(const View& out, const Node& value) {
    const bool fits = value.shape.rank == 0 || value.shape == out.shape;
    if (!fits) require_assignable(out.shape, value.shape);
    require_same_device("assign", &out.device(), value.device);
    return !fits && out.shape.rank > 1;
}

/// False, having done nothing, if the outputs overlap each other or need temporaries.
bool try_one_pass(std::span<const View> outs, std::span<const Expr> values,
                  Contents contents = Contents::kept) {
    for (std::size_t index = 1; index < outs.size(); ++index)
        for (const View& earlier : outs.first(index))
            if (may_overlap(earlier, outs[index])) return false;
    if (Deferred::any() &&
        Deferred::absorb(outs, values, [&] { try_one_pass(outs, values, contents); }))
        return true;
    Command command(outs[0].device());
    const Planned planned = make_plan(values, outs, command);
    if (!planned.needs_temporary) run(planned.plan, command, contents);
    return !planned.needs_temporary;
}

/// Contiguous `held` is apart from all else.
void exchange(const View& out, View& held) {
    if (try_one_pass(std::array{out, held}, std::array{make_leaf(held), make_leaf(out)})) return;
    View old = View::allocate(out.device(), out.type, out.shape);
    copy(out, old);
    copy(held, out);
    held = std::move(old);
}

/// Each output trades places with its temporary, so that it can be put back if a later one fails.
void store_in_turn(std::span<const View> outs, std::span<View> temporaries) {
    std::size_t stored = 0;
    try {
        for (; stored + 1 < outs.size(); ++stored) exchange(outs[stored], temporaries[stored]);
        copy(temporaries.back(), outs.back());
    } catch (...) {
        while (stored-- > 0) copy(temporaries[stored], outs[stored]);
        throw;
    }
}

enum class Role : std::uint8_t {
    fresh,   ///< overlaps nothing and has no contents to keep, so it needs no temporary
    movable, ///< a temporary can take its place
    fixed
};

void write_together(std::span<View> outs, std::span<const Expr> values,
                    std::span<const Role> roles) {
    const Contents contents = std::ranges::count(roles, Role::fresh) == std::ssize(roles)
                                  ? Contents::disposable
                                  : Contents::kept;
    if (outs.size() == 1)
        return write(outs[0], *values[0], 0, contents,
                     roles[0] == Role::movable ? outs.data() : nullptr);
    const bool are_alike = std::ranges::all_of(outs, [&](const View& out) {
        return out.shape.size == outs[0].shape.size && &out.device() == &outs[0].device();
    });
    if (outs.empty() || (are_alike && try_one_pass(outs, values, contents))) return;
    std::vector<View> apart(outs.begin(), outs.end());
    std::vector<View> waiting;
    std::vector<View> temporaries;
    std::vector<Expr> results;
    for (std::size_t index = 0; index < outs.size(); ++index) {
        if (roles[index] == Role::movable) apart[index] = storage_like(outs[index]);
        if (roles[index] != Role::fixed) continue;
        const View& out = waiting.emplace_back(outs[index]);
        trace_temporary(out);
        apart[index] = temporaries.emplace_back(View::allocate(out.device(), out.type, out.shape));
        results.push_back(make_leaf(apart[index]));
    }
    if (!are_alike || !try_one_pass(apart, values, Contents::disposable))
        for (std::size_t index = 0; index < outs.size(); ++index)
            initialise(apart[index], *values[index]);
    if (!waiting.empty() && !(are_alike && try_one_pass(waiting, results)))
        store_in_turn(waiting, temporaries);
    for (std::size_t index = 0; index < outs.size(); ++index)
        if (roles[index] == Role::movable) outs[index] = std::move(apart[index]);
}

} // namespace

void assign(const View& out, const Node& value, bool last_use) {
    const bool broadcasts = check_assignment(out, value);
    const Node* const expiring = &value;
    copy_on_write(out, {&expiring, last_use ? 1U : 0U});
    write_assigned(out, value, broadcasts, Contents::kept);
}

void assign_or_move(View& out, const Node& value, bool last_use) {
    const bool broadcasts = check_assignment(out, value);
    const Node* const expiring = &value;
    std::optional<View> fresh = leave_to_readers(out, {&expiring, last_use ? 1U : 0U});
    if (!fresh) return write_assigned(out, value, broadcasts, Contents::kept, &out);
    write_assigned(*fresh, value, broadcasts, Contents::disposable);
    out = std::move(*fresh);
}

void assign_together(std::span<View> outs, std::span<const Node* const> values,
                     std::span<const Node* const> expiring, Movable movable) {
    for (std::size_t index = 0; index < outs.size(); ++index)
        check_assignment(outs[index], *values[index]);
    // Before any further reference to the values, which would hide that they expire.
    for (std::size_t index = 0; View & out : outs) {
        if (!movable[index++]) copy_on_write(out, expiring);
        else if (std::optional<View> fresh = leave_to_readers(out, expiring))
            out = std::move(*fresh);
    }
    Arena arena;
    std::pmr::vector<View> written(&arena);
    std::pmr::vector<Expr> sources(&arena);
    std::pmr::vector<Role> roles(&arena);
    for (std::size_t index = 0; index < outs.size(); ++index) {
        const View& out = outs[index];
        Expr value = Expr::share(*values[index]);
        if (out.shape.size == 0) continue;
        if (check_assignment(out, *value))
            value = broadcast(materialise_if_heavy(std::move(value)), out.shape);
        roles.push_back(out.buffer->use_count() == 1        ? Role::fresh
                        : movable[index] && fills_most(out) ? Role::movable
                                                            : Role::fixed);
        written.push_back(out);
        sources.push_back(cast(std::move(value), out.type));
    }
    write_together(written, sources, roles);
    for (auto place = written.begin(); View & out : outs)
        if (out.shape.size > 0) out = std::move(*place++);
}

void initialise(const View& out, const Node& value) { write(out, value, 0, Contents::disposable); }

View evaluate(const Node& value, Type type, Device& device) {
    View out = View::allocate(device, type, value.shape);
    initialise(out, value);
    return out;
}

View evaluate_part(const Node& value, std::int64_t first, std::int64_t count, Device& device) {
    View out = View::allocate(device, value.type, Shape::vector(count));
    write(out, value, first, Contents::disposable);
    return out;
}

} // namespace gpuvec
