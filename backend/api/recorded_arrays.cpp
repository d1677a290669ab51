#include "api/recorded_arrays.hpp"

#include "base/error.hpp"
#include "exec/evaluate.hpp"

#include <map>
#include <unordered_set>

namespace gpuvec::api {
namespace {

bool have_one_shape(const View& a, const View& b) {
    return a.type == b.type && a.shape == b.shape && a.shape.along == b.shape.along;
}

bool are_the_same(const View& a, const View& b) {
    return have_one_shape(a, b) &&
           (a.shape.size == 0 || (a.buffer.get() == b.buffer.get() && a.matches(b)));
}

/// If so, it matters which storage a variable has, and not only what that holds.
bool has_other_names(const View& view) {
    return view.buffer->has_views() || view.buffer->is_borrowed();
}

[[noreturn]] void refuse_other_names() {
    fail(GPUVEC_INVALID_ARGUMENT,
         "gpu::graph: the statements swap, move or grow a vector that has a view or is adopted "
         "memory, which a replay cannot follow; swap an even number of times, or assign instead");
}

/// Records one copy for each size, which reads all of them first.
void copy_together(std::span<const View> from, std::span<const View> to) {
    std::map<std::int64_t, std::vector<std::size_t>> by_size;
    for (std::size_t index = 0; index < to.size(); ++index)
        by_size[to[index].shape.size].push_back(index);
    for (const auto& [size, indices] : by_size) {
        std::vector<View> outs;
        std::vector<Expr> values;
        std::vector<const Node*> nodes;
        for (const std::size_t index : indices) {
            outs.push_back(to[index]);
            nodes.push_back(values.emplace_back(make_leaf(from[index])).get());
        }
        assign_together(outs, nodes, nodes);
    }
}

} // namespace

RecordedArrays::Entry& RecordedArrays::entry_for(Array& array) {
    const auto lock = lock_variables();
    const std::shared_ptr<Variable>& variable = array.variable();
    if (const auto known = index_.find(variable.get()); known != index_.end())
        return entries_[known->second];
    entries_.push_back({variable, array.view(), array.role()});
    index_.emplace(variable.get(), entries_.size() - 1);
    return entries_.back();
}

void RecordedArrays::note_made(Array& array) {
    Entry& entry = entry_for(array);
    entry.before = {};
    // An empty one may be the first handle of a variable that was there before.
    if (array.view().shape.size > 0) entry.first_use = FirstUse::replaced;
}

void RecordedArrays::note_use(Array& array, FirstUse use) {
    if (Entry& entry = entry_for(array); entry.first_use == FirstUse::none) entry.first_use = use;
}

View RecordedArrays::home_of(const Entry& entry, const Array& array, const Graph& graph) {
    const View& now = array.view();
    const View& before = entry.before;
    if (before.buffer ? are_the_same(now, before) : now.shape.size == 0) return now;
    const bool is_owner = array.is_owner() && entry.role == Array::Role::owner;
    if (is_owner && before.buffer && before.buffer.get() != now.buffer.get()) {
        const bool fits = have_one_shape(now, before);
        if (has_other_names(before) || (fits && has_other_names(now))) refuse_other_names();
        if (fits) return before;
    }
    if (entry.first_use == FirstUse::read) {
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::graph: the statements use ",
             is_owner ? "an array and then change its size, shape or axis"
                      : "a view and then rebind it",
             ", so a second call would not do the same; do that before the recording");
    }
    // It is a result, and keeps what it has, unless that is where another variable belongs.
    const bool is_its_own =
        graph.memory().has_made(*now.buffer) || now.buffer.get() == before.buffer.get();
    if (is_its_own || !array.is_owner() || now.shape.size == 0) return now;
    const Graph::Scope paused(nullptr); // so that it is no temporary's
    return evaluate(*make_leaf(now), now.type, now.device());
}

void RecordedArrays::finish(const Graph& graph) {
    std::vector<Array*> arrays;
    std::vector<View> from;
    std::vector<View> to;
    for (const Entry& entry : entries_) {
        Array* array = entry.array();
        if (!array && entry.before.buffer && entry.first_use == FirstUse::read)
            fail(GPUVEC_INVALID_ARGUMENT,
                 "gpu::graph: the statements destroy an array that they use, so a second call "
                 "would not do the same; assign to it instead, and reserve room in containers");
        if (!array) continue;
        View home = home_of(entry, *array, graph);
        const bool has_new_storage =
            entry.before.buffer && !are_the_same(entry.before, array->view());
        bindings_.push_back(
            {entry.variable, home, array->is_owner() && entry.was_moved && has_new_storage});
        if (are_the_same(home, array->view())) continue;
        arrays.push_back(array);
        from.push_back(array->view());
        to.push_back(std::move(home));
    }
    copy_together(from, to);
    for (std::size_t index = 0; index < arrays.size(); ++index) arrays[index]->settle_in(to[index]);
    require_unchanged();
}

void RecordedArrays::commit() noexcept {
    entries_ = std::vector<Entry>();
    index_.clear();
}

void RecordedArrays::restore() noexcept {
    bindings_.clear();
    for (const Entry& entry : entries_)
        if (Array* array = entry.array(); array && entry.before.buffer)
            array->rebind(entry.before, entry.role);
    quietly([&] {
        // A container that has grown has moved its elements to new variables, which keep them.
        std::unordered_set<const Buffer*> relocated;
        for (const Entry& entry : entries_)
            if (!entry.array()) relocated.insert(entry.before.buffer.get());
        for (const Entry& entry : entries_)
            if (Array* array = entry.array();
                array && !entry.before.buffer && !relocated.contains(array->view().buffer.get()))
                array->settle_in(array->emptied());
    });
    commit();
}

void RecordedArrays::require_unchanged() {
    const auto lock = lock_variables();
    for (Binding& binding : bindings_) {
        while (!binding.variable->array && binding.variable->successor)
            binding.variable = std::shared_ptr(binding.variable->successor);
        if (binding.was_moved && has_other_names(binding.view)) refuse_other_names();
        if (const Array* array = binding.variable->array;
            array && !are_the_same(array->view(), binding.view))
            fail(GPUVEC_INVALID_ARGUMENT,
                 "gpu::graph: a vector, matrix, view or scalar that it uses has been resized, "
                 "swapped, moved or rebound since it was recorded; assign to it instead (to a "
                 "struct, member by member), or record the graph again");
    }
}

} // namespace gpuvec::api
