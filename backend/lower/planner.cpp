#include "lower/planner.hpp"

#include "expr/loop.hpp"
#include "lower/loop_steps.hpp"
#include "lower/reach.hpp"
#include "memory/overlap.hpp"

#include <algorithm>
#include <unordered_map>

namespace gpuvec {
namespace {

/// Walks the graph with a stack of its own, because a chain can be deeper than the thread's.
class Planner {
public:
    /// `outs` has the destinations that are views.
    Planner(Planned& result, std::span<const View> outs, std::span<const Binding> bindings,
            Reach reach, Command& command)
        : result_(result), outs_(outs), bindings_(bindings), reach_(reach), command_(command),
          steps_(result.plan, command.arena()), shared_(&command.arena()), path_(&command.arena()) {
        path_.reserve(usual_steps);
    }

    std::uint32_t add(const Node& root) {
        if (root.loop != 0) refuse_loop_state();
        root.note_computed();
        std::uint32_t finished = enter(root);
        while (!path_.empty()) {
            Visit& visit = path_.back();
            const Node& node = *visit.node;
            if (finished != no_step) visit.operands[node.order[visit.done++]] = finished;
            if (visit.done == node.arity) finished = leave();
            else if (node.kind == Kind::gather && node.order[visit.done] == gather_table)
                finished = 0; // a table is an address, not a step
            else finished = enter(*node.operands[node.order[visit.done]]);
        }
        return finished;
    }

    [[gnu::always_inline]] std::uint32_t load(const View& view, int component) {
        if (view.shape.rank > (reach_ == Reach::strides ? 2 : 1) &&
            !can_follow(result_.plan, view, reach_))
            return add_by_offsets(steps_, result_.plan, view, command_.read(view), component);
        return steps_.insert(
            command_.step(Kind::input, view, result_.plan.first_position, component));
    }

    std::uint32_t copy_of(std::uint32_t index) { return steps_.copy_of(index); }

    RowSteps& hold_rows() { return rows_.emplace(steps_, result_.plan); }

    /// Once the outputs or stages are in the plan.
    void finish() const {
        if (loops_) drop_unused_steps(result_.plan);
    }

private:
    struct Visit {
        const Node* node = nullptr;
        std::array<std::uint32_t, 3> operands{};
        std::uint32_t done = 0;
    };

    /// The node's step, or `no_step` if its operands must come first.
    [[gnu::always_inline]] std::uint32_t enter(const Node& node) {
        if (node.kind == Kind::input || node.kind == Kind::placeholder) return input(node, 0);
        if (node.kind == Kind::component)
            return input(*node.operands[0], static_cast<int>(node.bits));
        if (node.kind == Kind::constant)
            return steps_.insert(
                {.kind = node.kind, .type = bits_of(node.compute_type), .bits = node.bits});
        if (node.kind == Kind::position || node.kind == Kind::parameter)
            return steps_.insert({.kind = node.kind, .op = node.op, .type = node.compute_type});
        // The kernels of jobs do not count rows and columns.
        if (node.kind == Kind::offsets)
            return add_offsets(steps_, result_.plan, layout_of(node), node.type,
                               outs_.empty() ? Reach::offsets : reach_);
        if (node.kind == Kind::counter) return loops().counter(node);
        if (node.use_count() > 1 || node.kind == Kind::result)
            if (const auto known = shared_.find(&node); known != shared_.end())
                return known->second;
        path_.emplace_back().node = &node;
        return no_step;
    }

    [[gnu::flatten]] std::uint32_t input(const Node& node, int component) {
        if (node.kind == Kind::placeholder) return host_input(node, component);
        const View& view = command_.hold(node);
        if (rows_ && view.buffer->awaited() != 0) return rows_->read(view);
        for (const View& out : outs_)
            if (may_share_memory(*view.buffer, *out.buffer))
                result_.needs_temporary |= overlaps_unsafely(view, out);
        return load(view, component);
    }

    [[gnu::noinline]] std::uint32_t host_input(const Node& node, int component) {
        const std::uint32_t loaded =
            steps_.insert(Step::access(Kind::input, node.type, data_of(node), 1, component));
        if (node.type != Type::boolean) return loaded;
        // From C they may be any bytes.
        const std::uint32_t zero = steps_.insert({.kind = Kind::constant, .type = Type::u32});
        return steps_.insert({.kind = Kind::operation,
                              .op = Op::not_equal,
                              .type = Type::u32,
                              .arity = 2,
                              .operands = {loaded, zero}});
    }

    const void* data_of(const Node& placeholder) const {
        const auto binding = std::ranges::find(bindings_, &placeholder, &Binding::placeholder);
        if (binding == bindings_.end()) refuse_placeholder();
        return binding->data;
    }

    Step gather(const Visit& visit) {
        const View& table = command_.hold(*visit.node->operands[gather_table]);
        for (const View& out : outs_) result_.needs_temporary |= may_overlap(table, out);
        if (rows_ && (table.buffer->awaited() != 0 || visit.node->op != known_inside))
            rows_->refuse();
        Step step = command_.step(Kind::gather, table, 0, static_cast<int>(visit.node->bits));
        step.op = visit.node->op;
        if (step.op != known_inside) result_.plan.fault = command_.fault();
        step.arity = 2;
        step.operands = visit.operands;
        if (loops_) step.operands[0] = loops_->masked_index(step.operands[0]);
        return step;
    }

    LoopSteps& loops() { return loops_ ? *loops_ : loops_.emplace(steps_); }

    std::uint32_t leave() {
        const Visit& visit = path_.back();
        const Node& node = *visit.node;
        std::uint32_t index = visit.operands[0];
        if (node.kind == Kind::operation)
            index = steps_.insert(
                {.kind = node.kind,
                 .op = node.op,
                 .type = node.compute_type,
                 .arity = node.arity,
                 .operands = {visit.operands[0], visit.operands[1], visit.operands[2]}});
        else if (node.kind == Kind::gather) index = steps_.insert(gather(visit));
        else if (node.kind == Kind::random)
            index = steps_.insert({.kind = node.kind,
                                   .type = node.compute_type,
                                   .arity = node.arity,
                                   .operands = visit.operands,
                                   .bits = node.bits});
        else if (node.kind != Kind::alias) index = loops().add(node, visit.operands);
        path_.pop_back();
        // Anything else that is planned twice is merged, but a loop's variables serve only once.
        if (node.use_count() == 1 && node.kind != Kind::result) return index;
        if (!path_.empty() || node.kind == Kind::result) shared_.emplace(&node, index);
        node.note_computed();
        return index;
    }

    Planned& result_;
    std::span<const View> outs_;
    std::span<const Binding> bindings_;
    Reach reach_;
    Command& command_;
    StepSet steps_;
    std::optional<LoopSteps> loops_;
    std::optional<RowSteps> rows_;
    std::pmr::unordered_map<const Node*, std::uint32_t> shared_;
    std::pmr::vector<Visit> path_;
};

/// A store keeps the low bits anyway, so a final wrap to the same width has nothing to do.
const Node& without_final_wrap(const Node& value, Type stored) {
    const Node* node = &value;
    while (node->kind == Kind::alias) node = node->operands[0];
    const bool implied = node->kind == Kind::operation &&
                         (size_of(stored) == 1   ? is_one_of(node->op, Op::wrap_i8, Op::wrap_u8)
                          : size_of(stored) == 2 ? is_one_of(node->op, Op::wrap_i16, Op::wrap_u16)
                                                 : false);
    return implied ? *node->operands[0] : *node;
}

Step storing(Step output, std::uint32_t value) {
    output.arity = 1;
    output.operands[0] = value;
    return output;
}

/// `output(component)` gives the step that stores.
template <class Output>
void add_stored(Planner&& planner, const Node& value, Type type, const Output& output,
                Planned& result) {
    auto& steps = result.plan.steps;
    if (!is_complex(type)) {
        steps.push_back(storing(output(0), planner.add(without_final_wrap(value, type))));
        return planner.finish();
    }
    const std::array parts{component(Expr::share(value), 0), component(Expr::share(value), 1)};
    const std::uint32_t re = planner.add(*parts[0]);
    const std::uint32_t im = planner.add(*parts[1]);
    // The part that was computed last is stored first, while it is at hand.
    steps.push_back(storing(output(1), im));
    result.needs_temporary |= steps[re].kind == Kind::input && steps[re].bits == steps.back().bits;
    steps.push_back(storing(output(0), re));
    planner.finish();
}

Planned empty_plan(std::int64_t size, std::int64_t first, Command& command) {
    Planned result{Plan(&command.arena())};
    result.plan.size = size;
    result.plan.first_position = first;
    return result;
}

/// The outputs go first to choose the planes, since they cannot be reached by offsets.
Planned plan_for(std::span<const View> outs, std::int64_t first, Reach reach, Command& command) {
    Planned result = empty_plan(outs[0].shape.size, first, command);
    for (const View& out : outs)
        result.needs_temporary |= out.shape.rank > 2 && !can_follow(result.plan, out, reach);
    return result;
}

/// `make(reach)`, with planes unless the device refuses those.
template <class Make> Planned with_best_reach(const Command& command, const Make& make) {
    Planned result = make(Reach::strides);
    settle_planes(result.plan);
    if (result.plan.plane_size != 0 && !result.needs_temporary &&
        !command.device().stream().fits(result.plan))
        result = make(Reach::offsets);
    return result;
}

/// A formula that treats both parts alike, such as z + 2 * w, is one on twice as many reals. Those
/// are neighbours in memory, which the parts are not.
std::optional<Planned> as_reals(const Node& value, std::int64_t first, const View& out, Reach reach,
                                Command& command) {
    const auto plan_part = [&](int which) {
        Planned part = plan_for({&out, 1}, first, reach, command);
        const std::uint32_t last =
            Planner(part, {&out, 1}, {}, reach, command).add(*component(Expr::share(value), which));
        part.plan.steps.push_back(storing(command.step(Kind::output, out, 0, which), last));
        return part;
    };
    const int bytes = size_of(part_of(out.type));
    const auto are_alike = [bytes](const Step& re, const Step& im) {
        if (!re.has_structure_of(im)) return false;
        if (re.streams())
            return re.stride == 2 && size_of(re.type) == bytes && re.bits + bytes == im.bits;
        return re.bits == im.bits &&
               (re.kind == Kind::constant || re.kind == Kind::input || re.kind == Kind::operation);
    };
    Planned result = plan_part(0);
    const Planned other = plan_part(1);
    if (!std::ranges::equal(result.plan.steps, other.plan.steps, are_alike)) return {};
    result.needs_temporary |= other.needs_temporary;
    result.plan.size *= 2;
    result.plan.first_position *= 2;
    result.plan.plane_size *= 2;
    for (Step& step : result.plan.steps) {
        if (step.streams()) step.stride = 1;
        step.width *= 2;
    }
    return result;
}

Planned plan_one(const Node& value, std::int64_t first, const View& out, Reach reach,
                 Command& command) {
    constexpr std::int64_t worth_a_second_plan = 4096;
    Planned result = plan_for({&out, 1}, first, reach, command);
    if (result.needs_temporary) return result;
    if (is_complex(out.type) && out.shape.size >= worth_a_second_plan)
        if (std::optional<Planned> reals = as_reals(value, first, out, reach, command))
            return std::move(*reals);
    add_stored(
        Planner(result, {&out, 1}, {}, reach, command), value, out.type,
        [&](int which) { return command.step(Kind::output, out, 0, which); }, result);
    return result;
}

Planned plan_several(std::span<const Expr> values, std::span<const View> outs, Reach reach,
                     Command& command) {
    Planned result = plan_for(outs, 0, reach, command);
    if (result.needs_temporary) return result;
    auto& steps = result.plan.steps;
    Planner planner(result, outs, {}, reach, command);
    // Those that may be inputs too are written after everything is read.
    std::pmr::vector<Step> late(&command.arena());
    for (std::size_t index = 0; const View& out : outs) {
        const Expr& value = values[index++];
        for (int part = 0; part < (is_complex(out.type) ? 2 : 1); ++part) {
            const Step output = command.step(Kind::output, out, 0, part);
            const std::uint32_t step = is_complex(out.type)
                                           ? planner.add(*component(value, part))
                                           : planner.add(without_final_wrap(*value, out.type));
            if (!out.buffer->readers().any && !out.buffer->is_aliased())
                steps.push_back(storing(output, step));
            else if (steps[step].kind != Kind::input) late.push_back(storing(output, step));
            else late.push_back(storing(output, planner.copy_of(step)));
        }
    }
    steps.insert(steps.end(), late.rbegin(), late.rend());
    planner.finish();
    return result;
}

Planned plan_copy(const View& from, const View& to, Reach reach, Command& command) {
    Planned result = plan_for({&to, 1}, 0, reach, command);
    if (result.needs_temporary) return result;
    Plan& plan = result.plan;
    plan.size = from.shape.size;
    Planner planner(result, {}, {}, reach, command);
    const bool moves_bytes = from.is_contiguous() && to.is_contiguous() && is_complex(from.type);
    for (int part = 0; part < (is_complex(from.type) && !moves_bytes ? 2 : 1); ++part)
        plan.steps.push_back(
            storing(command.step(Kind::output, to, 0, part), planner.load(from, part)));
    if (moves_bytes) {
        plan.size *= 2;
        for (Step& step : plan.steps) step.stride = 1;
    }
    return result;
}

void add_stages(Planned& result, std::span<const Expr> values, Reach reach, Command& command) {
    Planner planner(result, {}, {}, reach, command);
    for (std::uint64_t index = 0; const Expr& value : values) {
        const Step stage{
            .kind = Kind::stage, .type = bits_of(compute_type_of(value->type)), .bits = index++};
        result.plan.steps.push_back(storing(stage, planner.add(*value)));
    }
    planner.finish();
}

} // namespace

Planned make_plan(const Node& value, std::int64_t first, const View& out, Command& command) {
    return with_best_reach(
        command, [&](Reach reach) { return plan_one(value, first, out, reach, command); });
}

Planned make_plan(std::span<const Expr> values, std::span<const View> outs, Command& command) {
    return with_best_reach(command,
                           [&](Reach reach) { return plan_several(values, outs, reach, command); });
}

Planned make_plan(const View& from, const View& to, Command& command) {
    return with_best_reach(command,
                           [&](Reach reach) { return plan_copy(from, to, reach, command); });
}

std::optional<Plan> make_staging_plan(std::span<const Expr> values, std::int64_t first,
                                      std::int64_t count, std::int64_t row_length,
                                      Command& command) {
    for (const Reach reach : {Reach::strides, Reach::offsets}) {
        Planned result = empty_plan(count, first, command);
        result.plan.row_length = row_length;
        add_stages(result, values, reach, command);
        if (command.device().stream().fits(result.plan)) return std::move(result.plan);
        if (result.plan.plane_size == 0 && row_length == 0) break;
    }
    return {};
}

Plan make_part(std::span<const Expr> values, std::int64_t count, Command& command) {
    Planned result = empty_plan(count, 0, command);
    add_stages(result, values, Reach::offsets, command);
    return std::move(result.plan);
}

std::optional<Plan> make_row_plan(const Shape& matrix, std::span<const RowResult> results,
                                  std::span<const Expr> values, std::span<const View> outs,
                                  Command& command) {
    Planned result = empty_plan(matrix.size, 0, command);
    Plan& plan = result.plan;
    plan.row_length = matrix.cols;
    plan.holds_rows = true;
    for (const View& out : outs)
        if (out.buffer->awaited() != 0 || !can_follow(plan, out, Reach::offsets)) return {};
    Planner planner(result, outs, {}, Reach::offsets, command);
    RowSteps& rows = planner.hold_rows();
    std::pmr::vector<Step> outputs(&command.arena());
    for (std::size_t index = 0; index < results.size(); ++index) {
        rows.add(results[index], planner.add(*results[index].value));
        if (!results[index].is_stored) continue;
        const View& target = results[index].target;
        const Type type = !results[index].combiner     ? target.type
                          : rows.bytes_of(target) == 4 ? Type::u32
                                                       : Type::u64;
        Step output = Step::access(Kind::output, type, command.write(target), 0);
        output.width = matrix.cols;
        output.pitch = 1;
        outputs.push_back(storing(output, rows.whole(index)));
    }
    bool gains = outs.empty();
    for (auto value = values.begin(); const View& out : outs) {
        for (int part = 0; const Expr& each : all_parts({&*value++, 1})) {
            const std::uint32_t step = planner.add(*each);
            gains = gains || rows.is_behind(step);
            outputs.push_back(
                storing(command.step(Kind::output, out, 0, part++),
                        plan.steps[step].kind == Kind::input ? planner.copy_of(step) : step));
        }
    }
    plan.steps.insert(plan.steps.end(), outputs.begin(), outputs.end());
    if (result.needs_temporary || rows.is_refused() || has_loop(plan) || !gains) return {};
    return std::move(plan);
}

Plan make_host_plan(const Node& value, std::span<const Binding> bindings, void* out,
                    std::int64_t size, Command& command) {
    Planned result = empty_plan(size, 0, command);
    add_stored(
        Planner(result, {}, bindings, Reach::offsets, command), value, value.type,
        [&](int which) { return Step::access(Kind::output, value.type, out, 1, which); }, result);
    return std::move(result.plan);
}

} // namespace gpuvec
