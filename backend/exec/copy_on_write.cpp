#include "exec/copy_on_write.hpp"

#include "base/log.hpp"
#include "command/deferred.hpp"
#include "exec/copy.hpp"
#include "memory/aliases.hpp"
#include "memory/graph_memory.hpp"
#include "memory/index_map.hpp"
#include "memory/overlap.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace gpuvec {
namespace {

/// The leaves that die with `roots`: only dying nodes refer to them.
std::pmr::vector<const Node*> dying_leaves(std::span<const Node* const> roots, Arena& arena) {
    std::pmr::vector<const Node*> leaves(&arena);
    std::pmr::unordered_map<const Node*, std::uint32_t> references(&arena);
    std::pmr::vector<const Node*> dying(&arena);
    const auto drop = [&](const Node* node) {
        if (const auto count = node->use_count(); count == 1 || ++references[node] == count)
            dying.push_back(node);
    };
    std::ranges::for_each(roots, drop);
    while (!dying.empty()) {
        const Node& node = *dying.back();
        dying.pop_back();
        if (node.kind == Kind::input) leaves.push_back(&node);
        std::ranges::for_each(node.reads(), drop);
    }
    std::ranges::sort(leaves);
    return leaves;
}

/// Those that have elements, do not expire, and pass `is_hit`. It is called under the readers'
/// lock.
template <class IsHit>
std::vector<Expr> endangered_leaves(Buffer& buffer, std::span<const Node* const> expiring,
                                    const IsHit& is_hit) {
    Readers& readers = buffer.readers();
    std::vector<Expr> found; // outlives the lock, which releasing a leaf would take again
    // The thread's deferred work is queued before the write, so it expires too.
    const Deferred::Held deferred = Deferred::any() ? Deferred::own() : Deferred::Held();
    std::vector<const Node*> with_deferred;
    if (deferred.get()) {
        with_deferred = deferred.get()->operands();
        with_deferred.insert(with_deferred.end(), expiring.begin(), expiring.end());
        expiring = with_deferred;
    }
    Arena arena;
    const auto dying = dying_leaves(expiring, arena);
    const std::lock_guard lock(readers.mutex);
    for (const Leaf* leaf = readers.first; leaf; leaf = leaf->next_reader()) {
        if (leaf->shape.size == 0 || std::ranges::binary_search(dying, leaf) || !is_hit(*leaf))
            continue;
        Expr& entry = found.emplace_back();
        if (leaf->try_retain()) entry = Expr::adopt(leaf);
        else found.pop_back();
    }
    return found;
}

/// Without the repetitions of a broadcast.
Shape distinct_part(const Layout& layout) {
    Shape shape = layout.shape;
    for (int axis = -1; axis >= -shape.rank; --axis)
        if (layout.strides[axis] == 0) shape = shape.with_extent(axis, 1);
    return shape;
}

View copy_of(const View& view) {
    const Shape distinct = distinct_part(view);
    const View duplicate = View::allocate(view.device(), view.type, distinct);
    copy(view.with({distinct, view.offset, view.strides}), duplicate);
    return distinct == view.shape ? duplicate
                                  : mapped(duplicate, IndexMap::broadcast(distinct, view.shape));
}

/// They are all on one buffer, whose lock for redirecting is held.
void redirect_to_copies(std::span<const Expr> leaves, std::string_view reason) {
    bool have_one_type = true;
    std::int64_t lowest = max_elements;
    std::int64_t highest = 0;
    std::int64_t elements = 0;
    for (const Expr& leaf : leaves) {
        const View& view = as_leaf(*leaf).view();
        lowest = std::min(lowest, view.lowest());
        highest = std::max(highest, view.highest());
        elements = std::min(elements + distinct_part(view).size, max_elements);
        have_one_type &= leaf->type == leaves[0]->type;
    }
    trace(leaves[0]->device->facts().id, ": copying ", std::min(elements, highest - lowest + 1),
          " elements for an expression that is still alive: ", reason);
    // Whichever is smaller: a copy for each, or one of the span that covers them all.
    std::optional<View> span;
    if (have_one_type && elements > highest - lowest)
        span =
            copy_of(as_leaf(*leaves[0]).view().with({Shape::vector(highest - lowest + 1), lowest}));
    for (const Expr& leaf : leaves) {
        const View& view = as_leaf(*leaf).view();
        as_leaf(*leaf).redirect(span ? span->with({view.shape, view.offset - lowest, view.strides})
                                     : copy_of(view));
    }
}

/// Moves the readers that `is_hit` accepts. `glance` is the same test, for a first look.
template <class Glance, class IsHit>
void move_readers(Buffer& buffer, std::span<const Node* const> expiring, const Glance& glance,
                  const IsHit& is_hit, std::string_view reason) {
    if (endangered_leaves(buffer, expiring, glance).empty()) return;
    // Until a leaf has moved, another thread may take a part of it, which is a new leaf.
    for (;;) {
        std::vector<Expr> leaves; // outlives the lock, since a release can run a deleter
        const std::lock_guard lock(buffer.readers().redirecting);
        leaves = endangered_leaves(buffer, expiring, is_hit);
        if (leaves.empty()) return;
        redirect_to_copies(leaves, reason);
    }
}

/// The readers that one write has looked at and left alone.
class UntouchedReaders {
public:
    void add(const Leaf& leaf) {
        ++count_;
        elements_ = std::min(elements_ + leaf.shape.size, max_elements);
    }

    /// Whether looking at them, write after write, has now cost more than a copy would. Without
    /// one, n live expressions and n writes beside them would take n^2 looks.
    bool cost_more_than_a_copy(Buffer& buffer) const {
        constexpr std::uint64_t crowd = 64, looks_a_move = 256, bytes_a_look = 64;
        if (count_ <= crowd) return false;
        const std::uint64_t bytes =
            std::min(buffer.bytes(), static_cast<std::uint64_t>(elements_) * sizeof(double));
        Readers& readers = buffer.readers();
        const std::lock_guard lock(readers.mutex);
        readers.idle_looks += count_;
        if (readers.idle_looks < count_ * looks_a_move + bytes / bytes_a_look) return false;
        readers.idle_looks = 0;
        return true;
    }

private:
    std::uint64_t count_ = 0;
    std::int64_t elements_ = 0;
};

/// A recorded write concerns only the leaves of its own `recording`. The others are moved when the
/// recording reads them, or else before a replay.
void copy_for_readers(Buffer& buffer, const View& target, std::span<const Node* const> expiring,
                      std::uint32_t recording, std::string_view reason) {
    const auto is_meant = [recording](const Leaf& leaf) {
        return recording == 0 || leaf.recording == recording;
    };
    const auto is_hit = [&](const Leaf& leaf) {
        return is_meant(leaf) && may_overlap(leaf.view(), target);
    };
    UntouchedReaders untouched;
    const auto counting = [&](const Leaf& leaf) {
        if (is_hit(leaf)) return true;
        if (is_meant(leaf)) untouched.add(leaf);
        return false;
    };
    move_readers(buffer, expiring, counting, is_hit, reason);
    // The write does not need this copy, so it must not fail for lack of room.
    if (untouched.cost_more_than_a_copy(buffer))
        quietly([&] {
            move_readers(buffer, expiring, is_meant, is_meant,
                         "many of them slow the writes beside them");
        });
}

/// Calls `visit` with the buffer and its aliases, where expressions read them. Only `written` of it
/// matters, or all if that is null.
template <class Visit> void for_each_read(Buffer& buffer, const View* written, const Visit& visit) {
    const auto if_read = [&visit](Buffer& each) {
        if (each.readers().any.load(std::memory_order_acquire)) visit(each);
    };
    if_read(buffer);
    if (!buffer.is_aliased() || (written && written->shape.size == 0)) return;
    for (const Ref<Buffer>& alias :
         Aliases::being_read(buffer, written ? written->range() : buffer.range()))
        if_read(*alias);
}

/// Why `target` is not given new storage.
std::string_view reason_to_stay(const View& target) {
    if (Current<GraphMemory>::get()) return "a graph overwrites the array";
    if (target.bytes() < target.buffer->bytes()) return "only a part of the array is written";
    if (target.buffer->is_address_known()) return "the array's address has been given out";
    return "a view, a graph or an algorithm that works in place shares the array";
}

} // namespace

void copy_on_write(const View& target, std::span<const Node* const> expiring) {
    if (target.buffer->is_read_only())
        fail(GPUVEC_INVALID_ARGUMENT,
             "writing to an array: its memory was lent read-only; copy it to a vector first");
    const GraphMemory* graph = Current<GraphMemory>::get();
    for_each_read(*target.buffer, &target, [&](Buffer& read) {
        copy_for_readers(read, target, expiring, graph ? graph->number() : 0,
                         reason_to_stay(target));
    });
}

View storage_like(const View& owner) {
    return {Layout(owner), Buffer::allocate(owner.device(), owner.buffer->bytes()), owner.type};
}

std::optional<View> leave_to_readers(const View& target, std::span<const Node* const> expiring) {
    Buffer& buffer = *target.buffer;
    if (!buffer.readers().any.load(std::memory_order_acquire)) return {};
    std::uint64_t bytes = 0;
    const auto counting = [&bytes, &buffer](const Leaf& leaf) {
        bytes =
            std::min(buffer.bytes(), bytes + distinct_part(leaf.view()).size * size_of(leaf.type));
        return false;
    };
    endangered_leaves(buffer, expiring, counting);
    if (bytes == 0) return {};
    std::optional<View> fresh;
    // The copy may fit where this does not.
    if (2 * bytes >= buffer.bytes()) quietly([&] { fresh = storage_like(target); });
    if (!fresh)
        copy_for_readers(buffer, target, expiring, 0,
                         2 * bytes >= buffer.bytes()
                             ? "there is no room for new storage"
                             : "it reads too little to keep all of the array");
    return fresh;
}

void copy_operands(const Node& value) {
    std::unordered_map<const Buffer*, Ref<Buffer>> sources;
    std::unordered_set<const Node*> seen{&value};
    for (std::vector pending{&value}; !pending.empty();) {
        const Node& node = *pending.back();
        pending.pop_back();
        for (const Node* operand : node.reads())
            if (operand->device && seen.insert(operand).second) pending.push_back(operand);
        if (node.kind != Kind::input) continue;
        const HeldView view(node);
        if (!view->buffer->is_expression_only() ||
            view->buffer->is_aliased()) // or nothing can write it
            sources.emplace(view->buffer.get(), view->buffer);
    }
    const auto is_own = [&seen](const Leaf& leaf) { return seen.contains(&leaf); };
    for (const auto& [address, buffer] : sources)
        move_readers(*buffer, {}, is_own, is_own, "it must not change with the array");
}

void copy_on_replay(Buffer& buffer, std::uint32_t graph) {
    const auto is_hit = [graph](const Leaf& leaf) { return leaf.recording != graph; };
    for_each_read(buffer, nullptr, [&](Buffer& read) {
        move_readers(read, {}, is_hit, is_hit, "a graph overwrites the array");
    });
}

} // namespace gpuvec
