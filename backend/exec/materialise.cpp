#include "exec/materialise.hpp"

#include "base/arena.hpp"
#include "base/error.hpp"
#include "exec/evaluate.hpp"
#include "expr/apply.hpp"
#include "memory/graph_memory.hpp"

#include <algorithm>
#include <unordered_set>

namespace gpuvec {
namespace {

constexpr std::size_t max_held_vectors = 4;
constexpr std::uint8_t max_generations = 2 * 8;

bool is_overbuilt(const Node& root) {
    return std::atomic_ref(root.generation).load(std::memory_order_relaxed) >= max_generations;
}

bool may_hold_many_vectors(const Node& root) {
    if (Buffer::live_expression_only() < max_held_vectors || !root.device) return false;
    const std::uint64_t searched = std::atomic_ref(root.searched).load(std::memory_order_relaxed);
    return Buffer::expression_only_so_far() - (searched >> Node::patience_bits) >=
           max_held_vectors + static_cast<std::uint16_t>(searched);
}

/// Whether `root` reads several vectors that only expressions keep.
bool holds_many_vectors(const Node& root) {
    Arena arena;
    const std::uint64_t so_far = Buffer::expression_only_so_far();
    std::pmr::unordered_set<const Buffer*> expression_only(&arena);
    std::pmr::unordered_set<const Node*> shared(&arena);
    std::pmr::vector<const Node*> nodes({&root}, &arena);
    for (std::size_t next = 0; next < nodes.size(); ++next) {
        const Node& node = *nodes[next];
        if (node.kind == Kind::input && node.shape.rank > 0)
            if (const HeldView view(node); view->buffer->is_expression_only())
                expression_only.insert(view->buffer.get());
        if (expression_only.size() == max_held_vectors) return true;
        for (const Node* operand : node.reads())
            if (operand->device && (operand->use_count() == 1 || shared.insert(operand).second))
                nodes.push_back(operand);
    }
    // Those vectors were other expressions'. Enough new ones must pay for the next search, or
    // building a long expression beside them would take quadratic time.
    const auto nodes_per_vector =
        static_cast<std::size_t>(std::clamp<std::int64_t>(root.shape.size / 16, 256, 4096));
    const std::uint64_t searched =
        (so_far - std::min<std::uint64_t>(so_far, expression_only.size())) << Node::patience_bits |
        std::min<std::size_t>(nodes.size() / nodes_per_vector, UINT16_MAX);
    for (const Node* node : nodes)
        std::atomic_ref(node->searched).store(searched, std::memory_order_relaxed);
    return false;
}

/// A heavier expression is computed before it is rearranged. Otherwise a loop that rearranges its
/// own result would copy an ever longer graph, and one that does so twice a round, as a stencil
/// does, would double it.
bool is_heavy(const Node& root) {
    constexpr std::uint32_t max_depth = 64;
    constexpr std::size_t max_nodes = 512;
    if (root.loop != 0 || root.depth < 4) return false;
    if (root.depth > max_depth && root.device) return true;
    std::unordered_set<const Node*> seen{&root};
    for (std::vector pending{&root}; !pending.empty() && seen.size() <= max_nodes;) {
        const Node& node = *pending.back();
        pending.pop_back();
        for (const Node* operand : node.reads())
            if ((operand->shape.rank > 0 || operand->loop != 0) && seen.insert(operand).second)
                pending.push_back(operand);
    }
    return seen.size() > max_nodes;
}

/// Whether an element takes more than about `limit` simple steps.
bool costs_more_than(std::int64_t limit, const Node& root) {
    constexpr std::int64_t long_step = 8;
    std::unordered_set<const Node*> seen{&root};
    for (std::vector pending{&root}; !pending.empty() && limit >= 0;) {
        const Node& node = *pending.back();
        pending.pop_back();
        if (node.kind == Kind::result) return true;
        const bool is_long = node.kind == Kind::random || node.kind == Kind::gather ||
                             (node.kind == Kind::operation && node.op > Op::rint);
        limit -= is_long ? long_step : node.kind == Kind::alias ? 0 : 1;
        for (const Node* operand : node.reads())
            if (operand->shape.rank > 0 && seen.insert(operand).second) pending.push_back(operand);
    }
    return limit < 0;
}

Expr stored(const Expr& value, Device& device) {
    return make_leaf(evaluate(*value, value->type, device));
}

} // namespace

Expr stored_once(const Expr& value, Device& device) {
    if (value->kind == Kind::input) return value;
    const std::atomic_ref kept(value->stored);
    const Node* known = kept.load(std::memory_order_acquire);
    // What a recording has stored exists only in its replays.
    const GraphMemory* graph = Current<GraphMemory>::get();
    if (known && known->device == &device && known->recording == (graph ? graph->number() : 0))
        return Expr::share(*known);
    Expr result = stored(value, device);
    Expr reference = result;
    if (!known && kept.compare_exchange_strong(known, reference.get())) reference.detach();
    return result;
}

Expr materialise_if_reread(const Expr& value, std::int64_t times) {
    // About what it costs to write an element to memory and read it back.
    constexpr std::int64_t steps_a_store = 32;
    if (!value->device || value->loop != 0 || value->kind == Kind::input) return value;
    const std::atomic_ref moves(value->moves);
    times = std::min<std::int64_t>(times + moves.load(std::memory_order_relaxed), UINT8_MAX);
    moves.store(static_cast<std::uint8_t>(times), std::memory_order_relaxed);
    if (times <= 1 || !costs_more_than(steps_a_store / (times - 1), *value)) return value;
    return stored_once(value, *value->device);
}

Expr materialise_if_heavy(Expr value) {
    if (value->device && is_heavy(*value)) return stored_once(value, *value->device);
    return value;
}

void prepare_to_broadcast(std::string_view caller, std::span<Expr> values) {
    const std::int64_t size = common_shape(caller, values).size;
    for (Expr& value : values)
        if (value && value->shape.rank > 0 && value->shape.size < size)
            value = materialise_if_heavy(std::move(value));
}

Expr mapped_within_limits(const Expr& value, const IndexMap& map, Device* otherwise,
                          std::span<const Displacement> displacements) {
    Device* device = value->device ? value->device : otherwise;
    if (!device || !is_heavy(*value)) return mapped(value, map, displacements);
    value->note_computed();
    // Taking each row in turn must not compute the whole matrix for each.
    if (displacements.empty() && map.shape.size <= value->shape.size / 2)
        return stored(mapped(value, map), *device);
    return mapped(stored_once(value, *device), map, displacements);
}

Expr materialise_deep(Expr value, Device& (*otherwise)()) {
    if (value->depth > max_steps) refuse_large_expression();
    if (value->reads_placeholder || value->loop != 0) return value;
    const auto computed = [&] {
        return stored(value, value->device ? *value->device : otherwise());
    };
    if (may_hold_many_vectors(*value) && holds_many_vectors(*value)) return computed();
    if (!is_overbuilt(*value)) return value;
    try {
        return computed();
    } catch (const Error& error) { // it may be far too large, and only ever reduced
        if (error.status() != GPUVEC_OUT_OF_MEMORY) throw;
        return value;
    }
}

} // namespace gpuvec
