#include "api/recorded_expressions.hpp"

#include "base/error.hpp"
#include "command/graph.hpp"
#include "exec/array.hpp"
#include "exec/copy_on_write.hpp"
#include "exec/evaluate.hpp"

#include <algorithm>

namespace gpuvec::api {
namespace {

HandleEntry& entry_of(const gpuvec_expr* expr) { return entry_of(HandleKind::expr, expr, "expr"); }

const Node& node_in(const HandleEntry& entry) { return *static_cast<const Node*>(entry.object); }

/// Each reference to the handle is one to its node.
void replace_by_result(HandleEntry& entry) {
    const Node& formula = node_in(entry);
    const Expr result = make_leaf(evaluate(formula, formula.type, *formula.device));
    const_cast<Node&>(*result).is_graph_result = true;
    entry.object = const_cast<Node*>(result.get());
    for (std::uint64_t left = entry.references; left > 0; --left) {
        result->retain();
        release(&formula);
    }
}

} // namespace

/// Of every graph, and guarded by `lock_variables`.
struct RecordedExpressions::AllMarks {
    std::unordered_multimap<const gpuvec_expr*, Mark*> by_handle;
    std::atomic<bool> any{false};
};

RecordedExpressions::AllMarks& RecordedExpressions::all_marks() {
    static auto* const leaked = new AllMarks;
    return *leaked;
}

RecordedExpressions::Mark* RecordedExpressions::mark_of(const gpuvec_expr* expr) {
    if (made_.contains(expr)) return nullptr;
    const auto [found, is_new] = marks_.try_emplace(expr);
    if (is_new) {
        const auto lock = lock_variables();
        all_marks().by_handle.emplace(expr, &found->second);
        all_marks().any = true;
    }
    return &found->second;
}

void RecordedExpressions::note_read(const gpuvec_expr* expr) {
    Mark* mark = mark_of(expr);
    if (!mark || mark->is_used) return;
    if (const Node& node = node_in(entry_of(expr)); node.device && !node.is_graph_result) {
        const Graph::Scope paused(nullptr);
        copy_operands(node);
    }
    mark->is_used = true;
}

void RecordedExpressions::note_taken(const gpuvec_expr* expr) {
    if (Mark* mark = mark_of(expr)) mark->is_used = true;
}

void RecordedExpressions::note_replaced(const gpuvec_expr* expr) { mark_of(expr); }

void RecordedExpressions::note_last_release(const gpuvec_expr* expr) {
    if (made_.erase(expr) == 0 && marks_.contains(expr)) note_moved(expr);
}

void RecordedExpressions::note_moved(const gpuvec_expr* expr) {
    AllMarks& all = all_marks();
    if (!all.any.load(std::memory_order_relaxed)) return;
    const auto lock = lock_variables();
    for (auto [next, end] = all.by_handle.equal_range(expr); next != end; ++next)
        next->second->is_moved = true;
}

bool RecordedExpressions::is_followed(const gpuvec_expr* expr) {
    AllMarks& all = all_marks();
    if (!all.any.load(std::memory_order_relaxed)) return false;
    const auto lock = lock_variables();
    return all.by_handle.contains(expr);
}

void RecordedExpressions::finish() {
    if (has_changed())
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::graph: the statements use a gpu::expr from before the recording and also "
             "assign or move it, so a second call would not do the same; keep it in a vector "
             "or a scalar");
    for (const gpuvec_expr* expr : std::exchange(made_, {})) {
        HandleEntry* entry = find_entry(HandleKind::expr, expr);
        if (!entry) continue; // another thread has released it
        const Node& node = node_in(*entry);
        if (node.device && node.loop == 0 && !node.reads_placeholder) replace_by_result(*entry);
        mark_of(expr)->is_used = true;
    }
}

void RecordedExpressions::forget() noexcept {
    if (marks_.empty()) return;
    const auto lock = lock_variables();
    AllMarks& all = all_marks();
    for (auto& [expr, mark] : marks_)
        for (auto [next, end] = all.by_handle.equal_range(expr); next != end; ++next)
            if (next->second == &mark) {
                all.by_handle.erase(next);
                break;
            }
    all.any = !all.by_handle.empty();
    marks_.clear();
}

bool RecordedExpressions::has_changed() const {
    if (marks_.empty()) return false;
    const auto lock = lock_variables();
    return std::ranges::any_of(
        marks_, [](const auto& entry) { return entry.second.is_used && entry.second.is_moved; });
}

void RecordedExpressions::require_unchanged() const {
    if (has_changed())
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::graph: an expression that it reads or makes has been assigned or moved since it "
             "was recorded; keep that in a vector or a scalar, or record the graph again");
}

} // namespace gpuvec::api
