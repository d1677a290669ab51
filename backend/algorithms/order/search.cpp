#include "algorithms/order/search.hpp"

#include "algorithms/index/select.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "command/graph.hpp"
#include "exec/copy.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

/// Whether a contiguous leaf is sorted, as a bool on the device. That takes a pass over it, so its
/// buffer remembers the answer.
View sorted_flag(const Call& call, const Expr& leaf, Direction direction) {
    const auto question = static_cast<int>(2 * number(leaf->type) + number(direction));
    const HeldView table(*leaf); // or another thread could write it before the memo is added
    const bool keeps_memos = table->buffer->sees_every_write();
    if (keeps_memos)
        if (Ref<Buffer> known = table->buffer->memos().find(table->range(), question))
            return {{}, std::move(known), Type::boolean};
    View flag = call.evaluated(*is_sorted(call, leaf, direction));
    if (keeps_memos) table->buffer->memos().add(table->range(), question, flag.buffer);
    return flag;
}

/// The same for every replay. Only a table that the graph has written need be checked in it.
View recorded_sorted_flag(const Call& call, Graph& graph, const Expr& leaf, Direction direction) {
    const View table = *HeldView(*leaf);
    if (graph.memory().has_written(*table.buffer) || !table.buffer->sees_every_write())
        return call.evaluated(*is_sorted(call, leaf, direction));
    const Graph::Scope paused(nullptr);
    const View flag = View::allocate(call.device, Type::boolean, {});
    graph.before_each_replay([call, table, direction, flag, copied = View{}]() mutable {
        const View latest = sorted_flag(call, make_leaf(table), direction);
        if (latest.buffer.get() != copied.buffer.get()) copy(latest, flag);
        copied = latest;
    });
    return flag;
}

/// In the type of `sorted`.
View search_alike(const Call& call, Expr sorted, Expr keys, Direction direction, bool after_equals,
                  FaultSource fault_source, std::optional<View> flag = {}) {
    View indices = View::allocate(call.device, Type::i64, keys->shape);
    if (indices.shape.size == 0) return indices;
    sorted = call.contiguous(std::move(sorted));
    keys = call.contiguous(cast(std::move(keys), sorted->type));
    if (Graph* graph = Current<Graph>::get();
        !flag && sorted->shape.size > 1 && fault_source != FaultSource::none)
        flag = graph ? recorded_sorted_flag(call, *graph, sorted, direction)
                     : sorted_flag(call, sorted, direction);
    Command command(call.device);
    command.run(
        {SearchJob{sorted->type, direction, after_equals, flag ? fault_source : FaultSource::none,
                   flag ? command.read<std::uint8_t>(*flag) : nullptr, command.read(sorted),
                   sorted->shape.size, command.read(keys), command.write<std::int64_t>(indices),
                   indices.shape.size}});
    return indices;
}

/// Waits.
void require_sorted(const Call& call, const Expr& a, const Expr& b, Direction direction) {
    if (a->shape.size <= 1 && b->shape.size <= 1) return;
    const Term first = is_sorted(call, a, direction);
    const Term second = is_sorted(call, b, direction);
    const std::int64_t unsorted = call.read_integer(where(first, where(second, integer(0), 2), 1));
    if (unsorted != 0)
        call.refuse("the ", unsorted == 1 ? "first" : "second",
                    " operand is not sorted in the order given; see gpu::sorted");
}

// These two take contiguous leaves of one type.

View merge_all(const Call& call, const Expr& a, const Expr& b, Direction direction) {
    View out = call.allocate(a->type, a->shape.size + b->shape.size);
    if (out.shape.size == 0) return out;
    Command command(call.device);
    command.run({MergeJob{a->type, direction, FaultSource::merge, command.read(a), command.read(b),
                          command.write(out), a->shape.size, out.shape.size}});
    return out;
}

/// Waits.
View merge_sets(const Call& call, Merging how, const Expr& a, const Expr& b, Direction direction) {
    const bool keeps_second = how != Merging::both && how != Merging::first_only;
    const std::int64_t first_size = a->shape.size, size = first_size + b->shape.size;
    View out = call.allocate(a->type, keeps_second ? size : first_size);
    if (out.shape.size == 0) {
        require_sorted(call, a, b, direction);
        return out;
    }
    const View count = View::allocate(call.device, Type::i64, Shape{});
    {
        Command command(call.device);
        command.run({SetJob{a->type, direction, how != Merging::both, keeps_second,
                            how == Merging::both || how == Merging::either, command.read(a),
                            command.read(b), command.write(out), command.write<std::int64_t>(count),
                            first_size, size}});
    }
    const std::int64_t found = call.read_integer(make_leaf(count));
    if (found < 0) require_sorted(call, a, b, direction); // which says where
    return fitted(call, out, found);
}

} // namespace

View search(const Call& call, Type type, Expr sorted, Expr keys, Direction direction,
            bool after_equals, FaultSource fault_source) {
    const Type own = sorted->type;
    for (const Type each : {type, own, keys->type}) call.require_ordered(each);
    if (!is_integer(own) || !is_integer(keys->type))
        return search_alike(call, widened(cast(std::move(sorted), type)),
                            cast(std::move(keys), type), direction, after_equals, fault_source);
    if (range_of(own).holds(range_of(keys->type)))
        return search_alike(call, std::move(sorted), std::move(keys), direction, after_equals,
                            fault_source);

    // A key that the vector's type cannot hold goes to one end.
    const std::int64_t size = sorted->shape.size;
    const Expr nearest = saturate(keys, own);
    View indices =
        search_alike(call, std::move(sorted), nearest, direction, after_equals, fault_source);
    const bool rises = direction == Direction::ascending;
    const Expr placed =
        where(equals(keys, nearest), make_leaf(indices),
              where(Term(keys).with(rises ? Op::less : Op::greater, nearest), integer(0), size));
    assign(indices, *placed, true);
    return indices;
}

View search_rising(const Call& call, const Expr& points, Expr keys, FaultSource fault_source) {
    const std::int64_t pairs = points->shape.size - 1;
    std::optional<View> flag;
    if (pairs > 0)
        flag =
            call.evaluated(*all(call, Term(part_of(points, 0, pairs)) < part_of(points, 1, pairs)));
    return search_alike(call, points, std::move(keys), Direction::ascending, true, fault_source,
                        flag);
}

View search_sorted(const Call& call, Expr sorted, Expr keys, bool after_equals) {
    return search_alike(call, std::move(sorted), std::move(keys), Direction::ascending,
                        after_equals, FaultSource::none);
}

View offsets_of_keys(const Call& call, Expr sorted, std::int64_t count) {
    const Type type = index_type_for(sorted->shape.size);
    const Expr numbers = make_position(index_type_for(count + 1), count + 1);
    return call.converted(search_sorted(call, std::move(sorted), numbers, false), type);
}

Expr first_true(const Call& call, const Expr& mask) {
    const std::int64_t size = mask->shape.size;
    if (size == 0) return integer(0);
    const Term index = make_position(index_type_for(size), size);
    return cast(bounds(call, where(as_mask(flattened(mask)), index, size)).min, Type::i64);
}

View merge(const Call& call, Merging how, Type type, Expr a, Expr b, Direction direction) {
    call.require_ordered(type);
    if (is_half(type))
        return call.converted(merge(call, how, Type::f32, cast(std::move(a), type),
                                    cast(std::move(b), type), direction),
                              type);
    a = call.contiguous(cast(std::move(a), type));
    b = call.contiguous(cast(std::move(b), type));
    return how == Merging::merge ? merge_all(call, a, b, direction)
                                 : merge_sets(call, how, a, b, direction);
}

} // namespace gpuvec
