#include "algorithms/index/scatter.hpp"

#include "algorithms/index/gather.hpp"
#include "exec/copy_on_write.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

#include <bit>

namespace gpuvec {
namespace {

/// Where values go, and what else a write there needs to know.
struct Destination {
    const View& target;
    const Expr& indices; ///< a contiguous leaf
    FaultSource fault_source;
    std::span<const Node* const> expiring;
};

/// See LeaderJob.
Expr leaders_of(const Call& call, const Expr& indices) {
    const std::int64_t size = indices->shape.size;
    if (size == 1) return make_position(Type::i64, 1);
    // At most half full.
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(2 * size - 1)));
    const View table = call.zeros(Type::u64, Shape::vector(std::int64_t{1} << bits));
    const View leaders = call.allocate(Type::i64, size);
    Command command(call.device);
    command.run({LeaderJob{read_indices(command, indices), command.update<ops::u64>(table), bits,
                           command.write<std::int64_t>(leaders), size}});
    return make_leaf(leaders);
}

/// In one launch. `value` has a type that a ScatterJob takes.
void store_at(const Call& call, const Destination& to, Expr value, bool adds) {
    const View& target = to.target;
    value = call.contiguous(std::move(value));
    copy_on_write(target, to.expiring); // which also moves the operands, if they read it
    Command command(call.device);
    const int shift = target.type == Type::c128 ? 1 : 0;
    const auto number_of = [shift](Type type) { return shift == 1 ? part_of(type) : type; };
    command.run({ScatterJob{adds, number_of(target.type), number_of(value->type), to.fault_source,
                            command.update(target), target.shape.size << shift,
                            Spacing{target.strides.cols, shift}, read_indices(command, to.indices),
                            command.read(value), Spacing{value->shape.rank > 0 ? 1 : 0, shift},
                            to.indices->shape.size << shift}});
}

/// Hardware adds atomically only in 32 and 64 bits, and in float a large total drops each small
/// value.
Type sum_type_for(Type type) { return is_integer(type) ? compute_type_of(type) : double_of(type); }

/// Adds to a wider copy of the target, or of just those elements that the indices name.
void add_widely(const Call& call, const Destination& to, Expr value) {
    // A copy of this many elements costs about as much as matching one index.
    constexpr std::int64_t elements_an_index = 8;
    const Type wide = sum_type_for(to.target.type);
    if (to.target.shape.size <= elements_an_index * to.indices->shape.size) {
        const View sums = evaluate(*make_leaf(to.target), wide, call.device);
        store_at(call, {sums, to.indices, to.fault_source, {}}, std::move(value), true);
        return assign(to.target, *make_leaf(sums), true);
    }
    const Expr leaders = call.contiguous(leaders_of(call, to.indices));
    const View sums =
        evaluate(*gather(call, make_leaf(to.target), to.indices, {Boundary::fill, integer(0)}),
                 wide, call.device);
    store_at(call, {sums, leaders, FaultSource::none, {}}, std::move(value), true);
    store_at(call, to, cast(gather(call, make_leaf(sums), leaders), to.target.type), false);
}

} // namespace

void scatter(const Call& call, const View& target, Expr indices, Expr value, Boundary rule,
             bool adds, FaultSource fault_source, std::span<const Node* const> expiring) {
    if (adds && target.type == Type::boolean) call.refuse("bool cannot hold a sum");
    if (value->shape.rank > 0) call.require_same_size(indices->shape.size, value->shape.size);
    indices = bounded(call, std::move(indices), target.shape.size, rule);
    if (indices->shape.size == 0) return;
    if (!adds || !ScatterJob::widens(value->type, target.type))
        value = cast(std::move(value), target.type);
    indices = call.contiguous(std::move(indices));
    const Destination to{target, indices, rule == Boundary::skip ? FaultSource::none : fault_source,
                         expiring};

    if (adds && target.type != sum_type_for(target.type)) {
        const Type compute_type = compute_type_of(widened(target.type));
        return add_widely(call, to, cast(std::move(value), compute_type));
    }
    // The parts are written apart, so those of two values for one index could mix.
    if (!adds && target.type == Type::c128 && value->shape.rank > 0)
        value = gather(call, std::move(value), leaders_of(call, indices));
    store_at(call, to, std::move(value), adds);
}

void scatter_columns(const Call& call, std::span<const View> targets, Expr indices,
                     std::vector<Expr> values, Boundary rule) {
    for (std::size_t index = 0; const Expr& value : values) {
        call.require_same_size(targets[0].shape.size, targets[index++].shape.size);
        if (value->shape.rank > 0) call.require_same_size(indices->shape.size, value->shape.size);
    }
    indices = call.contiguous(bounded(call, std::move(indices), targets[0].shape.size, rule));
    if (indices->shape.size == 0) return;
    const Expr leaders = leaders_of(call, indices);
    // All that takes memory comes first, so that no record is left part written.
    for (auto target = targets.begin(); Expr & value : values) {
        if (value->shape.rank > 0) value = gather(call, value, leaders, {Boundary::clamp, {}});
        value = call.contiguous(cast(std::move(value), target++->type));
    }
    for (const View& target : targets) copy_on_write(target);
    FaultSource fault_source = rule == Boundary::skip ? FaultSource::none : FaultSource::scatter;
    for (auto value = values.begin(); const View& target : targets)
        store_at(call, {target, indices, std::exchange(fault_source, FaultSource::none), {}},
                 *value++, false);
}

void scatter_along(const Call& call, const View& target, const Expr& indices, Expr value, int axis,
                   Boundary rule, bool adds) {
    if (!target.is_even()) {
        const View whole = call.evaluated(*make_leaf(target));
        scatter_along(call, whole, indices, std::move(value), axis, rule, adds);
        return assign(target, *make_leaf(whole), true);
    }
    const std::int64_t size = target.shape[axis], count = indices->shape.size;
    const Shape shape = target.shape.with_checked_extent(text("gpu::", call.name), axis, count);
    if (value->shape.rank > 0) {
        const std::array both{full(value->type, shape, integer(0)), value};
        if (common_shape(call.name, both) != shape) refuse_shapes(call.name, shape, value->shape);
        value = broadcast(materialise_if_heavy(std::move(value)), shape);
    }
    const Term at = call.in_memory(bounded(call, indices, size, rule));
    // Of slices with one index, any wins, but all of it.
    if (!adds && value->shape.rank > 0 && count > 0)
        value =
            take(call, value, leaders_of(call, call.contiguous(at)), axis, {Boundary::clamp, {}});

    Term outside = integer(-1);
    if (rule == Boundary::check) {
        // A scatter of the indices alone reports them. Reading what it wrote passes that error on.
        const View checked = call.allocate(Type::u8, std::max<std::int64_t>(size, 1));
        scatter(call, checked.part(0, size), at, integer(0), rule, false);
        outside = outside.with(Op::minimum, make_leaf(checked.with({})));
    }
    const Type type = index_type_for(std::max(target.shape.size, shape.size));
    IndexMap spread(shape), others = IndexMap::identity(shape);
    spread.step(axis).cols = 1;
    others.step(axis) = {};
    const Term index = mapped(at, spread);
    const Term start = offsets_in(others.applied_to(Layout::dense(target.shape)), type);
    const Term offsets = start + Term(cast(index, type)) * target.shape.dense_strides()[axis];
    scatter(call, target.part(0, target.shape.size),
            flattened(where(is_within(index, size), offsets, cast(outside, type))),
            flattened(std::move(value)), Boundary::skip, adds);
}

View concat(const Call& call, Type type, std::span<const Expr> parts) {
    std::int64_t size = 0;
    for (const Expr& part : parts) size = checked_size("gpu::concat", size + part->shape.size);
    View out = call.allocate(type, size);
    for (std::int64_t first = 0; const Expr& part : parts) {
        assign(out.part(first, part->shape.size), *part, false);
        first += part->shape.size;
    }
    return out;
}

} // namespace gpuvec
