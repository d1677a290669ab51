// C entry points: several outputs, and loops.
#include "algorithms/index/gather.hpp"
#include "api/call.hpp"
#include "exec/materialise.hpp"
#include "expr/loop.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

std::vector<Expr> all_of_any_rank(Operands& operands, const gpuvec_operand* list, int32_t count,
                                  std::string_view argument) {
    required(list, argument);
    std::vector<Expr> values;
    for (const gpuvec_operand& operand : std::span(list, operands.columns(count, 1)))
        values.push_back(operands.any_rank(&operand, argument));
    return values;
}

} // namespace

gpuvec_status gpuvec_assign_together(gpuvec_array* const* arrays, const gpuvec_operand* values,
                                     int32_t count, uint32_t flags) {
    return guarded([&] {
        const std::size_t size = Operands("tie").columns(count, 1);
        require_flags(flags, GPUVEC_ASSIGN_RESIZE | GPUVEC_ASSIGN_LAST_USE);
        required(arrays, "arrays");
        required(values, "values");
        std::vector<Borrowed> borrowed;
        std::vector<const Node*> sources;
        std::vector<const Node*> expiring;
        std::vector<View> outs;
        for (std::size_t index = 0; index < size; ++index) {
            const Array& target = unnoted_array_of(arrays[index], "arrays");
            const Borrowed& source = borrowed.emplace_back(values[index]);
            sources.push_back(source.node);
            if (source.is_last_use(flags)) expiring.push_back(source.node);
            const bool resizes = (flags & GPUVEC_ASSIGN_RESIZE) != 0 && target.is_owner();
            outs.push_back(resizes ? target.room_for(*source.node) : target.view());
        }
        Movable movable;
        for (std::size_t index = 0; index < size; ++index)
            movable[index] =
                destination_of(arrays[index], *sources[index], flags).can_leave(outs[index]);
        assign_together(outs, sources, expiring, movable);
        for (std::size_t index = 0; index < size; ++index)
            unnoted_array_of(arrays[index]).settle_in(std::move(outs[index]));
    });
}

gpuvec_status gpuvec_loop_begin(uint64_t cap, const gpuvec_operand* initial, int32_t count,
                                gpuvec_expr** round, gpuvec_expr** state) {
    return guarded([&] {
        required(round, "round");
        required(state, "state");
        Operands operands("loop");
        std::vector<Expr> values = all_of_any_rank(operands, initial, count, "initial");
        prepare_to_broadcast("loop", values);
        const std::uint64_t epoch = Epoch::begin();
        OpenLoop loop = open_loop(cap, std::move(values));
        loop.state.push_back(loop.round);
        std::vector<gpuvec_expr*> handles(loop.state.size());
        hand_over(loop.state, handles.data());
        *round = handles.back();
        note_open_loop(*round, epoch);
        std::copy_n(handles.begin(), count, state);
    });
}

gpuvec_status gpuvec_loop_end(const gpuvec_expr* round, const gpuvec_expr* const* state,
                              const gpuvec_operand* condition, const gpuvec_operand* next,
                              int32_t count, gpuvec_expr** results) {
    return guarded([&] {
        required(state, "state");
        required(results, "results");
        Operands operands("loop");
        std::vector<Expr> values = all_of_any_rank(operands, next, count, "next");
        OpenLoop loop{Expr::share(node_of(round, "round")), {}};
        for (const gpuvec_expr* variable : std::span(state, values.size())) {
            const Node& node = node_of(variable, "state");
            if (std::ranges::count(loop.state, &node, &Expr::get) > 0)
                operands.refuse("`state` has the same variable twice");
            operands.meet(node.device);
            loop.state.push_back(Expr::share(node));
        }
        require_no_outer_assignment(round);
        Expr test = condition ? operands.any_rank(condition, "condition") : Expr{};
        hand_over(close_loop(loop, std::move(test), std::move(values)), results);
    });
}

gpuvec_status gpuvec_line_at(const gpuvec_operand* values, int32_t line,
                             const gpuvec_operand* index, gpuvec_expr** expr) {
    return compute_into(expr, line == GPUVEC_ROW ? "row" : "col", [&](Operands& operands) {
        operands.choice(line, GPUVEC_COLUMN, "a row or a column");
        const Expr matrix = operands.matrix(values, "values");
        const Expr i = operands.scalar(index, "index");
        return line_at(operands.call(), matrix,
                       line == GPUVEC_ROW ? Axis::per_row : Axis::per_column, i);
    });
}
