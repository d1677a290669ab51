#include "algorithms/index/gather.hpp"

#include "exec/materialise.hpp"
#include "expr/loop.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// 0, 1, 2, ... in a type that also holds `highest`.
Expr positions(std::int64_t size, std::int64_t highest) {
    return make_position(index_type_for(std::max(size, highest)), size);
}

/// `here - distance`, brought within `size` if the rule wraps or clamps.
Term moved_back(const Term& here, std::int64_t size, std::int64_t distance, Boundary rule) {
    distance = rule == Boundary::wrap ? (distance % size + size) % size
                                      : std::clamp(distance, -size, size);
    if (distance == 0) return here;
    Term from = here - distance;
    // No index is more than one size out, which spares a division.
    if (rule == Boundary::wrap) return where(from < 0, from + size, from);
    if (rule != Boundary::clamp) return from;
    return distance > 0 ? from.with(Op::maximum, 0) : from.with(Op::minimum, size - 1);
}

std::int64_t repeated_size(const Call& call, std::int64_t size, std::uint64_t times) {
    if (static_cast<std::int64_t>(times) < 0) call.refuse("the count is ", count_text(times));
    if (size > 0 && times > static_cast<std::uint64_t>(max_elements / size))
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, times, " times ", size,
                       " elements are past the limit of 2^56");
    return size * static_cast<std::int64_t>(times);
}

/// `index` if it is below `size`. Otherwise it is 0, and the next wait reports it.
Expr checked_index(const Call& call, Expr index, std::int64_t size) {
    if (index->kind == Kind::counter && cap_of(*index) <= size) return index;
    const Term i = as_indices(std::move(index), size);
    const View one = call.evaluated(*constant(i->type, 1.0));
    return i * make_gather(make_leaf(one.with({Shape::vector(size), 0, {}})), i);
}

} // namespace

Expr bounded(const Call& call, Expr indices, std::int64_t size, Boundary rule) {
    call.require_integers(*indices, "indices");
    if (rule != Boundary::wrap && rule != Boundary::clamp)
        return as_indices(std::move(indices), size);
    if (size == 0 && indices->shape.size > 0)
        call.refuse("the vector is empty, so there is no element to wrap or clamp to");
    // As int64, the upper half of uint64 would be negative.
    if (indices->type != Type::u64) indices = as_indices(std::move(indices), size);
    const Type type = indices->type;
    if (rule == Boundary::clamp)
        return as_indices(apply(Op::clamp, type, std::move(indices), integer(0), integer(size - 1)),
                          size);
    const Term rest = as_indices(Term(std::move(indices)) % size, size);
    return where(rest < 0, rest + size, rest);
}

Expr gather(const Call& call, Expr table, Expr indices, const Outside& outside) {
    const std::int64_t size = table->shape.size;
    const Type type = table->type;
    indices = bounded(call, std::move(indices), size, outside.rule);
    if (outside.rule != Boundary::fill)
        return make_gather(call.in_memory(std::move(table)), indices);
    if (size == 0) return full(type, indices->shape, outside.fill);
    // Read as unsigned, a negative index is past the end too.
    const Term inside = Term(cast(indices, bits_of(indices->type))) < size;
    return where(inside, gather(call, std::move(table), where(inside, indices, 0)), outside.fill);
}

Expr shift(const Call& call, Expr value, std::int64_t distance, const Outside& outside) {
    const std::int64_t size = value->shape.size;
    if (size == 0) return value;
    const Term from = moved_back(positions(size, 2 * size), size, distance, outside.rule);
    return gather(call, std::move(value), from,
                  outside.rule == Boundary::fill ? outside : Outside{});
}

Expr shift(const Call& call, Expr matrix, const PerAxis& distance, const Outside& outside) {
    const Shape shape = matrix->shape;
    if (shape.size == 0) return matrix;
    const Expr leaf = call.in_memory(std::move(matrix));
    // The table is the span of memory that the rows lie in, so a block needs no copy.
    const HeldView view(*leaf);
    const std::int64_t first = view->offset - view->lowest();
    const PerAxis step = view->strides;
    Expr table = make_leaf(view->with(view->span()));
    const Type index = index_type_for(2 * std::max(table->shape.size, shape.size));
    const Term row = moved_back(line_index(index, shape, Axis::per_row), shape.rows, distance.rows,
                                outside.rule);
    const Term col = moved_back(line_index(index, shape, Axis::per_column), shape.cols,
                                distance.cols, outside.rule);
    Term i = row * step.rows + (step.cols == 1 ? col : col * step.cols);
    if (first != 0) i = i + first;
    if (outside.rule == Boundary::wrap || outside.rule == Boundary::clamp)
        return gather(call, std::move(table), i);
    const Term inside = (Term(cast(row, bits_of(index))) < shape.rows) &
                        (Term(cast(col, bits_of(index))) < shape.cols);
    return gather(call, std::move(table), where(inside, i, -1), outside);
}

Expr line_at(const Call& call, const Expr& matrix, Axis axis, Expr index) {
    call.require_integers(*index, "indices");
    const bool is_row = axis == Axis::per_row;
    const bool is_known = index->kind == Kind::constant;
    const IndexMap map = IndexMap::line(matrix->shape, is_row ? GPUVEC_ROW : GPUVEC_COLUMN,
                                        is_known ? integer_bits(*index) : 0);
    if (is_known || map.shape.size == 0) return mapped_within_limits(matrix, map, {}, nullptr);
    const DynamicOffset offset{checked_index(call, std::move(index), matrix->shape.lines(axis)),
                               is_row ? PerAxis{1, 0} : PerAxis{0, 1}};
    return mapped_within_limits(matrix, map, offset, nullptr);
}

Expr tile(const Call& call, Expr value, std::uint64_t times) {
    const std::int64_t size = value->shape.size;
    const Term here = positions(repeated_size(call, size, times), size);
    return gather(call, std::move(value), here % size);
}

Expr repeat(const Call& call, Expr value, std::uint64_t times) {
    const Term here = positions(repeated_size(call, value->shape.size, times), 0);
    return gather(call, std::move(value), here / static_cast<std::int64_t>(times));
}

Expr diff(const Call& call, Type type, Expr value) {
    const std::int64_t size = std::max<std::int64_t>(value->shape.size - 1, 0);
    const Expr leaf = call.in_memory(std::move(value));
    return apply(Op::subtract, type, part_of(leaf, 1, size), part_of(leaf, 0, size));
}

} // namespace gpuvec
