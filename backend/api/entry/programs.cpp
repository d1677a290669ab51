// C entry points: several outputs, and loops.
#include "algorithms/index/gather.hpp"
#include "api/call.hpp"
#include "exec/materialise.hpp"
#include "expr/loop.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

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
        for (std::size_t index = 0; index < size; ++index) {
            const Borrowed& source = borrowed.emplace_back(values[index]);
            sources.push_back(source.node);
            if (source.is_last_use(flags)) expiring.push_back(source.node);
        }
        assign_to_arrays(arrays, sources, expiring, flags);
    });
}

gpuvec_status gpuvec_loop_begin(uint64_t cap, const gpuvec_operand* initial, int32_t count,
                                gpuvec_expr** round, gpuvec_expr** state) {
    return guarded([&] {
        required(round, "round");
        required(state, "state");
        Operands operands("loop");
        std::vector<Expr> values = operands.list(initial, count, "initial");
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
        std::vector<Expr> values = operands.list(next, count, "next");
        OpenLoop loop{Expr::share(node_of(round, "round")), {}};
        for (const gpuvec_expr* variable : std::span(state, values.size())) {
            const Node& node = node_of(variable, "state");
            if (std::ranges::count(loop.state, &node, &Expr::get) > 0)
                operands.refuse("`state` has the same variable twice");
            operands.meet(node.device);
            loop.state.push_back(Expr::share(node));
        }
        require_no_outer_assignment("loop", round);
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
