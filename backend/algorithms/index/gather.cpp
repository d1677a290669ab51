#include "algorithms/index/gather.hpp"

#include "base/rounding.hpp"
#include "exec/materialise.hpp"
#include "expr/loop.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// Reports an index that is not below `size`, and is then 0. Otherwise it is anything.
Term checking(const Call& call, const Expr& index, std::int64_t size) {
    return make_gather(make_leaf(call.allocate(Type::u8, 1).with({Shape::vector(size), 0, {}})),
                       index);
}

/// `index` if it is below `size`. Otherwise it is 0, and the next wait reports it.
Expr checked_index(const Call& call, Expr index, std::int64_t size) {
    if (index->kind == Kind::counter && cap_of(*index) <= size) return index;
    const Term i = as_indices(std::move(index), size);
    return where(is_within(i, size), i, checking(call, i, size));
}

/// Reads `axis` of the source at `indices`, which `spread` brings to the shape of the result.
void read_at(const Call& call, IndexedRead& read, int axis, std::int64_t size, const Expr& indices,
             const IndexMap& spread, Boundary rule) {
    // A loop's state cannot be mapped, even onto itself.
    const Expr each = indices->shape == spread.shape
                          ? indices
                          : mapped_within_limits(indices, spread, &call.device);
    read.displace(axis, read.admit(bounded(call, each, size, rule), size));
}

} // namespace

Expr bounded(const Call& call, Expr indices, std::int64_t size, Boundary rule) {
    call.require_integers(*indices, "indices");
    if (!folds(rule)) return as_indices(std::move(indices), size);
    if (size == 0 && indices->shape.size > 0)
        call.refuse("the vector or axis is empty, so there is no element to wrap or clamp to");
    const std::int64_t period = rule == Boundary::clamp ? size : period_of(rule, size);
    // As int64, the upper half of uint64 would be negative.
    if (indices->type != Type::u64) indices = as_indices(std::move(indices), period);
    const Type type = indices->type;
    if (rule == Boundary::clamp)
        return as_indices(apply(Op::clamp, type, std::move(indices), integer(0), integer(size - 1)),
                          size);
    const Term rest = as_indices(Term(std::move(indices)) % period, period);
    const Term wrapped = where(rest < 0, rest + period, rest);
    return period == size ? wrapped : wrapped.with(Op::minimum, far_turn(rule, size) - wrapped);
}

// Read as unsigned, a negative index is past the end too.
Term is_within(const Expr& indices, std::int64_t size) {
    return Term(cast(indices, bits_of(indices->type))) < size;
}

Term IndexedRead::admit(const Term& index, std::int64_t size) {
    if (folds(outside_.rule)) return index;
    const Term inside = is_within(index, size);
    inside_ = inside_ ? inside_ & inside : inside;
    if (outside_.rule == Boundary::check) {
        const Term check = checking(call_, index, size);
        checks_ = checks_ ? checks_.with(Op::bit_and, check) : check;
    }
    return where(inside, index, 0);
}

Expr IndexedRead::of(const Expr& value) const {
    const Type type = value->type;
    const Shape& shape = map_.shape;
    const Expr otherwise = checks_ ? Expr(checks_) : outside_.fill ? outside_.fill : integer(0);
    if (value->shape.size == 0 || shape.size == 0)
        return make_alias(cast(otherwise, type), type, shape);
    const auto varies_by_round = [](const Displacement& by) { return by.times->loop != 0; };
    const Expr source =
        value->loop == 0 && std::ranges::any_of(displacements_, varies_by_round)
            ? stored_once(value, call_.device)
            : materialise_if_reread(value, blocks_for(shape.size, 2 * value->shape.size));
    const Term read = mapped_within_limits(source, map_, &call_.device, displacements_);
    return inside_ ? where(inside_, read, otherwise) : read;
}

Expr gather(const Call& call, Expr table, Expr indices, const Outside& outside) {
    const std::int64_t size = table->shape.size;
    const Type type = table->type;
    indices = bounded(call, std::move(indices), size, outside.rule);
    if (outside.rule != Boundary::fill)
        return make_gather(stored_once(table, call.device), indices);
    if (size == 0) return full(type, indices->shape, outside.fill);
    const Term inside = is_within(indices, size);
    return where(inside, gather(call, std::move(table), where(inside, indices, 0)), outside.fill);
}

Expr gather_inside(const Expr& table, Expr indices) {
    return make_gather(table, cast(std::move(indices), index_type_for(table->shape.size)), true);
}

Expr gather_at(const Call& call, const Expr& value, std::span<Expr> indices,
               const Outside& outside) {
    const Shape& source = value->shape;
    if (indices.size() != source.rank)
        call.refuse("it needs indices for each of ", source.rank, " axes, and has ",
                    indices.size());
    prepare_to_broadcast(call.name, indices);
    Shape shape = broadcast_together(call.name, indices);
    shape.along = Axis::none;
    IndexedRead read(call, IndexMap(shape), outside);
    for (int axis = -source.rank; const Expr& index : indices) {
        read_at(call, read, axis, source[axis], index, IndexMap::identity(shape), outside.rule);
        ++axis;
    }
    return read.of(value);
}

Expr take(const Call& call, const Expr& value, const Expr& indices, int axis,
          const Outside& outside) {
    const Shape& source = value->shape;
    if (source.rank == 1 && value->kind == Kind::input)
        return gather(call, value, indices, outside);
    MapBuilder map(call.name, source), spread(call.name, indices->shape);
    for (int each = -source.rank; each < 0; ++each) {
        if (each != axis) {
            map.keep(each);
            spread.add(static_cast<std::uint64_t>(source[each]));
            continue;
        }
        for (int own = -indices->shape.rank; own < 0; ++own) {
            map.add(static_cast<std::uint64_t>(indices->shape[own]));
            spread.keep(own);
        }
    }
    IndexedRead read(call, map.finish(), outside);
    read_at(call, read, axis, source[axis], indices, spread.finish(), outside.rule);
    return read.of(value);
}

Expr take_along_axis(const Call& call, const Expr& value, const Expr& indices, int axis,
                     const Outside& outside) {
    const Shape& source = value->shape;
    if (indices->shape.rank != source.rank)
        refuse_shapes(call.name, source, indices->shape, "the indices need the same rank");
    const Shape others = source.with_extent(axis, 1);
    Shape shape = indices->shape.with_extent(axis, indices->shape[axis]);
    for (int each = -source.rank; each < 0; ++each) {
        if (others[each] == 1 || others[each] == shape[each]) continue;
        if (shape[each] != 1) refuse_shapes(call.name, source, indices->shape);
        shape = shape.with_checked_extent(text("gpu::", call.name), each, others[each]);
    }
    IndexedRead read(call, IndexMap::broadcast(others, shape), outside);
    read_at(call, read, axis, source[axis], indices, IndexMap::broadcast(indices->shape, shape),
            outside.rule);
    return read.of(value);
}

Expr line_at(const Call& call, const Expr& matrix, Axis axis, Expr index) {
    call.require_integers(*index, "indices");
    const bool is_row = axis == Axis::per_row;
    const bool is_known = index->kind == Kind::constant;
    const IndexMap map = IndexMap::line(matrix->shape, is_row ? GPUVEC_ROW : GPUVEC_COLUMN,
                                        is_known ? integer_bits(*index) : 0);
    if (is_known || map.shape.size == 0) return mapped_within_limits(matrix, map, nullptr);
    const Displacement to_line{checked_index(call, std::move(index), matrix->shape.lines(axis)),
                               is_row ? PerAxis{1, 0} : PerAxis{0, 1}};
    return mapped_within_limits(matrix, map, nullptr, {&to_line, 1});
}

} // namespace gpuvec
