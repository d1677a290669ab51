#include "algorithms/index/movements.hpp"

#include "algorithms/index/gather.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// `from`, which lies between `lowest` and `highest`, brought within `size` if the rule folds.
Term folded(const Call& call, Term from, std::int64_t lowest, std::int64_t highest,
            std::int64_t size, Boundary rule) {
    if (!folds(rule)) return from;
    // One turn spares a division.
    const std::int64_t reach = rule == Boundary::mirror ? size - 1 : size;
    if (rule != Boundary::clamp && (lowest < -reach || highest >= size + reach))
        return bounded(call, from, size, rule);
    if (lowest < 0)
        from = rule == Boundary::wrap     ? where(from < 0, from + size, from)
               : rule == Boundary::clamp  ? from.with(Op::maximum, 0)
               : rule == Boundary::mirror ? from.with(Op::abs)
                                          : from.with(Op::maximum, -1 - from);
    if (highest < size) return from;
    return rule == Boundary::wrap    ? where(from < size, from, from - size)
           : rule == Boundary::clamp ? from.with(Op::minimum, size - 1)
                                     : from.with(Op::minimum, far_turn(rule, size) - from);
}

/// The element at i is the source's at `index`, where `here` is i.
void read_along(IndexedRead& read, int axis, const Term& here, const Term& index) {
    // Moving from where it is needs none of the other coordinates.
    if (read.map().shape.rank > 1) return read.displace(axis, index - here);
    read.map().step(axis) = {};
    read.displace(axis, index);
}

/// A value of `shape`, whose element at i is the source's at i - distance.
Expr slid(const Call& call, const Expr& value, const Shape& shape, const PerAxis& distance,
          const Outside& outside) {
    IndexedRead read(call, IndexMap::identity(shape), outside);
    for (int axis = -shape.rank; axis < 0 && shape.size > 0; ++axis) {
        const std::int64_t size = value->shape[axis];
        const std::int64_t lowest = -distance[axis], highest = lowest + shape[axis] - 1;
        if (lowest == 0 && highest < size) continue;
        if (size == 0 && folds(outside.rule))
            call.refuse("the axis is empty, so there is no element to wrap or clamp to");
        if (size == 1 && folds(outside.rule)) {
            read.map().step(axis) = {};
            continue;
        }
        const Term here = coordinates(index_type_for(2 * std::max(size, shape[axis])), shape, axis);
        const Term from = lowest == 0 ? here : here + lowest;
        read_along(read, axis, here,
                   read.admit(folded(call, from, lowest, highest, size, outside.rule), size));
    }
    return read.of(value);
}

/// A distance that shifts alike, and is no longer than the axis.
std::int64_t shortest(std::int64_t distance, std::int64_t size, Boundary rule) {
    if (!has_period(rule)) return std::clamp(distance, -size, size);
    const std::int64_t period = period_of(rule, size);
    distance = (distance % period + period) % period;
    return distance < size ? distance : distance - period;
}

/// `times` as long along `axis`. `index(i)` is where in the source the element at i is.
template <class Index>
Expr stretched(const Call& call, const Expr& value, std::uint64_t times, int axis,
               const Index& index) {
    const std::int64_t size = value->shape[axis];
    if (static_cast<std::int64_t>(times) < 0) call.refuse("the count is ", count_text(times));
    if (size > 0 && times > static_cast<std::uint64_t>(max_elements / size))
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, times, " times ", size,
                       " elements are past the limit of 2^56");
    const Shape shape = value->shape.with_checked_extent(text("gpu::", call.name), axis,
                                                         static_cast<std::uint64_t>(size) * times);
    const Outside never{Boundary::clamp, {}};
    IndexedRead read(call, IndexMap::identity(shape), never);
    const Term here = coordinates(index_type_for(shape[axis]), shape, axis);
    if (shape.size > 0) read_along(read, axis, here, index(here));
    return read.of(value);
}

} // namespace

Expr shift(const Call& call, const Expr& value, const PerAxis& distance, const Outside& outside) {
    const Shape& shape = value->shape;
    if (shape.size == 0) return value;
    PerAxis near;
    for (int axis = -shape.rank; axis < 0; ++axis)
        near.set(axis, shortest(distance[axis], shape[axis], outside.rule));
    return slid(call, value, shape, near, outside);
}

Expr pad(const Call& call, const Expr& value, int axis, std::uint64_t before, std::uint64_t after,
         const Outside& outside) {
    for (const std::uint64_t width : {before, after})
        if (static_cast<std::int64_t>(width) < 0) call.refuse("a width is ", count_text(width));
    const std::int64_t first = checked_size("gpu::pad", before);
    const std::int64_t extent = first + value->shape[axis] + checked_size("gpu::pad", after);
    return slid(call, value, value->shape.with_checked_extent("gpu::pad", axis, extent),
                PerAxis::on(axis, first), outside);
}

Expr tile(const Call& call, const Expr& value, std::uint64_t times, int axis) {
    return stretched(call, value, times, axis,
                     [&](const Term& here) { return here % value->shape[axis]; });
}

Expr repeat(const Call& call, const Expr& value, std::uint64_t times, int axis) {
    return stretched(call, value, times, axis,
                     [&](const Term& here) { return here / static_cast<std::int64_t>(times); });
}

Expr diff(const Call& call, Type type, const Expr& value, int axis) {
    const Shape& shape = value->shape;
    const std::int64_t count = std::max<std::int64_t>(shape[axis] - 1, 0);
    const Expr source = materialise_if_reread(value, 2);
    const auto from = [&](std::int64_t first) {
        return mapped_within_limits(source, IndexMap::slice(shape, {axis, first, count}),
                                    &call.device);
    };
    return apply(Op::subtract, type, from(shape[axis] - count), from(0));
}

Expr concat_along(const Call& call, Type type, std::span<const Expr> parts, int axis) {
    constexpr std::size_t max_lazy_parts = 8;
    const Shape others = parts[0]->shape.with_extent(axis, 0);
    std::int64_t extent = 0;
    for (const Expr& part : parts) {
        if (part->shape.rank != others.rank || part->shape.with_extent(axis, 0) != others)
            refuse_shapes(call.name, parts[0]->shape, part->shape,
                          text("only axis ", others.rank + axis, " may"));
        extent = checked_size("gpu::concat", extent + part->shape[axis]);
    }
    const Shape shape = others.with_checked_extent("gpu::concat", axis, extent);
    std::int64_t first = 0;
    if (parts.size() > max_lazy_parts) {
        const View out = View::allocate(call.device, type, shape);
        for (const Expr& part : parts) {
            assign(sliced(out, {axis, first, part->shape[axis]}), *part, false);
            first += part->shape[axis];
        }
        return make_leaf(out);
    }
    const Term here = coordinates(index_type_for(extent), shape, axis);
    Term result;
    for (const Expr& part : parts) {
        if (part->shape.size == 0) continue;
        const Term spread =
            cast(slid(call, part, shape, PerAxis::on(axis, first), {Boundary::clamp, {}}), type);
        result = result ? where(here < first, result, spread) : spread;
        first += part->shape[axis];
    }
    return result ? result : full(type, shape, integer(0));
}

} // namespace gpuvec
