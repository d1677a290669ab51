#include "algorithms/signal/stencil.hpp"

#include "algorithms/index/movements.hpp"
#include "exec/materialise.hpp"

#include <gpu/c/core.h>

namespace gpuvec {
namespace {

Shape grown(const Call& call, Shape shape, const Halo& halo) {
    for (int axis = -shape.rank; axis < 0; ++axis)
        shape = shape.with_checked_extent(
            text("gpu::", call.name), axis,
            static_cast<std::uint64_t>(halo.before[axis] + shape[axis] + halo.after[axis]));
    return shape;
}

/// The value is computed once. Its halo is then copied from it, one axis after another.
View stored_with_halo(const Call& call, const Expr& value, const Halo& halo,
                      const Outside& outside) {
    const View all = View::allocate(call.device, value->type, grown(call, value->shape, halo));
    PerAxis first = halo.before;
    View done = mapped(all, box(first, value->shape));
    assign(done, *value, false);
    for (int axis = -all.shape.rank; axis < 0; ++axis) {
        const std::int64_t before = halo.before[axis], after = halo.after[axis];
        first.set(axis, 0);
        const View wider = mapped(all, box(first, done.shape.with_extent(axis, all.shape[axis])));
        for (const Slice& edge :
             {Slice{axis, 0, before}, Slice{axis, all.shape[axis] - after, after}}) {
            if (edge.count == 0) continue;
            const Expr source =
                outside.rule == Boundary::fill
                    ? outside.fill
                    : sliced(pad(call, make_leaf(done), axis, before, after, outside), edge);
            assign(sliced(wider, edge), *source, true);
        }
        done = wider;
    }
    return all;
}

/// Halves the axis that is the most windows long, since halves overlap by a window.
void fill_pieces(const View& out, const Expr& value, const Shape& window, std::int64_t max_size,
                 const std::function<Expr(const Expr&)>& compute) {
    int cut = -window.rank;
    for (int axis = cut; axis < 0; ++axis)
        if (out.shape[axis] / window[axis] > out.shape[cut] / window[cut]) cut = axis;
    const std::int64_t extent = out.shape[cut];
    if (value->shape.size <= max_size || extent < 2 * window[cut]) {
        const Expr result = compute(value);
        return assign(out, *result, true);
    }
    for (const Slice& half : {Slice{cut, 0, extent / 2}, Slice{cut, extent / 2, (extent + 1) / 2}})
        fill_pieces(sliced(out, half),
                    sliced(value, {cut, half.first, half.count + window[cut] - 1}), window,
                    max_size, compute);
}

} // namespace

std::int64_t checked_extent(const Call& call, std::uint64_t extent, std::string_view what) {
    if (static_cast<std::int64_t>(extent) <= 0)
        call.refuse(what, " is ", count_text(extent), "; it must be at least 1");
    if (extent > max_window_extent)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, what, " is ", extent, ", past the limit of 2^24");
    return static_cast<std::int64_t>(extent);
}

void require_window_within(const Call& call, std::uint64_t size, const Shape& array, int axis) {
    if (size > static_cast<std::uint64_t>(array[axis]))
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "a window of ", size, " is longer than the ",
                       array[axis], " elements along axis ", array.rank + axis);
}

Shape window_along(const Shape& array, int axis, std::int64_t extent) {
    Shape window = array;
    for (int each = -array.rank; each < 0; ++each) window = window.with_extent(each, 1);
    return window.with_extent(axis, extent);
}

Shape places_of(const Shape& window, const Shape& array) {
    Shape places = array;
    for (int axis = -array.rank; axis < 0; ++axis)
        places = places.with_extent(axis, array[axis] - window[axis] + 1);
    return places;
}

IndexMap box(const PerAxis& first, const Shape& shape) {
    IndexMap map = IndexMap::identity(shape);
    map.origin = first;
    return map;
}

Halo Halo::centring(const Shape& window) {
    Halo halo;
    for (int axis = -window.rank; axis < 0; ++axis) {
        halo.before.set(axis, window[axis] / 2);
        halo.after.set(axis, (window[axis] - 1) / 2);
    }
    return halo;
}

Expr lazily_padded(const Call& call, Expr value, const Halo& halo, const Outside& outside) {
    for (int axis = -value->shape.rank; axis < 0; ++axis)
        if (halo.before[axis] + halo.after[axis] > 0)
            value = pad(call, value, axis, halo.before[axis], halo.after[axis], outside);
    return value;
}

bool has_fast_gathers(const Call& call) { return !call.is_on_cpu(); }

std::int64_t max_gathers(const Call& call) { return has_fast_gathers(call) ? 9 : 1; }

Expr padded(const Call& call, const Expr& value, const Halo& halo, const Outside& outside,
            std::int64_t reads) {
    if (reads > max_gathers(call) && grown(call, value->shape, halo) != value->shape)
        return make_leaf(stored_with_halo(call, value, halo, outside));
    if (reads > max_gathers(call)) return call.in_memory(value);
    const Expr light = materialise_if_heavy(value);
    return lazily_padded(call, reads > 1 ? materialise_if_reread(light, reads) : light, halo,
                         outside);
}

PerAxis coordinates_in(const Shape& window, std::int64_t number) {
    PerAxis place;
    for (int axis = -1; axis >= -window.rank; number /= window[axis--])
        place.set(axis, number % window[axis]);
    return place;
}

Expr element_of_windows(const Expr& value, const Shape& window, std::int64_t number) {
    return mapped(value, box(coordinates_in(window, number), places_of(window, value->shape)));
}

Expr weighted_sum(const Call& call, Type type, const Expr& value, const Shape& window,
                  const std::function<Expr(std::int64_t)>& weight, const Expr& start) {
    constexpr std::int64_t in_registers = 64;
    const auto some_from = [&](std::int64_t first) -> Term {
        Term sum;
        for (std::int64_t number = first; number < std::min(first + in_registers, window.size);
             ++number) {
            const Expr factor = weight(number);
            if (!factor) continue;
            const Term own = cast(element_of_windows(value, window, number), type);
            sum = sum ? own.with(Op::fma, factor, sum) : own * factor;
        }
        return sum;
    };
    if (window.size <= in_registers)
        return start ? some_from(0) + call.in_memory(start) : some_from(0);
    // Added up in float, many passes would lose their last digits.
    const bool is_long = type == Type::f32 && window.size > in_registers * in_registers;
    const View total = evaluate(*(start ? some_from(0) + start : some_from(0)),
                                is_long ? Type::f64 : type, call.device);
    for (std::int64_t first = in_registers; first < window.size; first += in_registers) {
        Expr sum = some_from(first);
        if (!sum) continue;
        sum = Term(make_leaf(total)) + sum;
        assign(total, *sum, true);
    }
    return cast(make_leaf(total), type);
}

Expr in_pieces(const Call& call, Type type, const Expr& value, const Shape& window,
               std::int64_t max_size, const std::function<Expr(const Expr&)>& compute) {
    const View out = View::allocate(call.device, type, places_of(window, value->shape));
    fill_pieces(out, materialise_if_heavy(value), window, max_size, compute);
    return make_leaf(out);
}

WindowTable::WindowTable(const Call& call, const Expr& value, const Shape& window)
    : elements(flattened(call.contiguous(value))) {
    const PerAxis strides = value->shape.dense_strides();
    const Type type = index_type_for(value->shape.size);
    starts = offsets_in({places_of(window, value->shape), 0, strides}, type);
    distances = offsets_in({window, 0, strides}, type);
}

} // namespace gpuvec
