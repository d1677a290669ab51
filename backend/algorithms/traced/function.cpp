#include "algorithms/traced/function.hpp"

#include <unordered_set>

namespace gpuvec {
namespace {

std::span<const Node* const> operands_but_table(const Node& node) {
    return node.reads().first(node.kind == Kind::gather ? gather_table : node.arity);
}

} // namespace

Function::Function(const Call& call, OpenLoop trace, Fields results)
    : trace_(std::move(trace)), results_(std::move(results)) {
    const std::uint64_t number = trace_.round->loop;
    std::unordered_set<const Node*> seen;
    for (const Expr& parameter : all_parts(trace_.state)) seen.insert(parameter.get());
    std::vector<std::pair<const Node*, std::size_t>> path;
    const auto enter = [&](const Node& node) {
        if (!seen.insert(&node).second) return;
        if (&node == trace_.round.get())
            call.refuse("the function makes a random draw; draw outside it, and pass the numbers "
                        "as one more operand");
        if (node.loop == 0) return add_invariant(call, node);
        if (node.loop < number || (node.kind == Kind::variable && node.loop == number))
            refuse_loop_state();
        path.emplace_back(&node, 0);
    };
    for (Expr& result : results_) {
        if (result->loop > number) refuse_loop_state();
        // As a pair, its parts are the same nodes each time that they are taken.
        result = for_parts(result, std::identity{});
    }
    for (const Expr& part : all_parts(results_)) {
        for (enter(*part); !path.empty();) {
            auto& [node, done] = path.back();
            if (done < operands_but_table(*node).size()) {
                enter(*node->operands[done++]);
            } else {
                body_.push_back(node);
                path.pop_back();
            }
        }
    }
}

void Function::add_invariant(const Call& call, const Node& node) {
    const Node* bare = &node;
    while (bare->kind == Kind::alias) bare = bare->operands[0];
    if (bare->shape.rank > 0) return captures_.push_back(Expr::share(node));
    Expr scalar = make_alias(Expr::share(*bare), node.type, {});
    const bool is_ready = bare->arity == 0 || bare->kind == Kind::component;
    scalars_.emplace(&node, is_ready ? std::move(scalar) : call.in_memory(std::move(scalar)));
}

bool Function::reads(std::size_t parameter) const {
    const Fields results = all_parts(results_);
    return std::ranges::any_of(all_parts({&trace_.state[parameter], 1}), [&](const Expr& part) {
        const auto reads_part = [&part](const Node* node) {
            return std::ranges::count(node->reads(), part.get()) > 0;
        };
        return std::ranges::any_of(body_, reads_part) ||
               std::ranges::count(results, part.get(), &Expr::get) > 0;
    });
}

Fields Function::operator()(const Fields& arguments) const {
    const Shape shape = common_shape("", arguments);
    std::unordered_map<const Node*, Expr> made = scalars_;
    const Fields given = all_parts(arguments);
    for (std::size_t index = 0; const Expr& own : joined(all_parts(trace_.state), captures_))
        made.emplace(own.get(), given.at(index++));
    for (const Node* node : body_) {
        std::array<Expr, 3> operands;
        for (std::size_t index = 0; const Node* operand : operands_but_table(*node))
            operands[index++] = made.at(operand);
        if (node->kind == Kind::gather)
            operands[gather_table] = Expr::share(*node->operands[gather_table]);
        const Shape own = node->shape.rank == 0 ? Shape{} : shape;
        // The result of a loop within the function no longer depends on the trace.
        const bool leaves_trace = node->kind == Kind::result && node->loop == trace_.round->loop;
        made.emplace(node, node->kind == Kind::counter ? Expr::share(*node)
                           : leaves_trace
                               ? make_in_loop(node->kind, 0, node->type, own, operands, node->bits)
                               : make_like(*node, own, operands));
    }
    Fields results;
    for (const Expr& result : results_)
        results.push_back(for_parts(result, [&](const Expr& part) {
            return make_alias(made.at(part.get()), part->type, shape);
        }));
    return results;
}

} // namespace gpuvec
