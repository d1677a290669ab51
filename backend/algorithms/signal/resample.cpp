#include "algorithms/signal/resample.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/order/search.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/scan.hpp"
#include "algorithms/signal/stencil.hpp"
#include "algorithms/signal/tapers.hpp"
#include "exec/materialise.hpp"
#include "expr/loop.hpp"
#include "expr/sources.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace gpuvec {
namespace {

constexpr std::int64_t max_unrolled = 32;

/// A sinc under a Kaiser window, with a gain of `up`, and then zeros up to a multiple of `up`.
Expr low_pass(const Call& call, Type type, std::int64_t half, std::int64_t rate, std::int64_t up) {
    const std::int64_t size = 2 * half + 1;
    const Term angle = (Term(cast(make_position(Type::i32, size), Type::f64)) - half) *
                       (std::numbers::pi / static_cast<double>(rate));
    const Term taps =
        call.in_memory(where(equals(angle, 0), angle + 1, angle.with(Op::sin) / angle) *
                       taper(Taper::kaiser, size, false, 5));
    const Expr scaled = cast(taps * up / total(call, Op::add, Type::f64, taps), type);
    return call.in_memory(
        pad(call, scaled, -1, 0, blocks_for(size, up) * up - size, {Boundary::fill, integer(0)}));
}

} // namespace

Expr blend(const Expr& a, const Expr& b, const Term& share) {
    int next = 0;
    return for_parts(a, [&](const Term& from) -> Expr {
        const Term to = is_complex(b->type) ? component(b, next++) : b;
        const Term t = cast(share, from->type), gap = to - from;
        // The first keeps a constant exactly, and the second an infinity.
        const Term between = where(gap.with(Op::isfinite), t.with(Op::fma, gap, from),
                                   t.with(Op::fma, to, (1 - t) * from));
        return where(equals(t, 0), from, between);
    });
}

Expr resample_poly(const Call& call, Type type, const Expr& value, std::uint64_t given_up,
                   std::uint64_t given_down, int axis) {
    std::int64_t up = checked_extent(call, given_up, "`up`");
    std::int64_t down = checked_extent(call, given_down, "`down`");
    const std::int64_t common = std::gcd(up, down), length = value->shape[axis];
    up /= common;
    down /= common;
    if (length > max_elements / up)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, up, " times ", length, " is past the limit of 2^56");
    const Shape shape = value->shape.with_checked_extent(
        "gpu::resample_poly", axis, static_cast<std::uint64_t>(blocks_for(length * up, down)));
    if (shape.size == 0) return full(type, shape, integer(0));
    if (up == down) return cast(value, type);

    const std::int64_t rate = std::max(up, down), half = 10 * rate;
    const Expr taps = low_pass(call, part_of(type), half, rate, up);
    const std::int64_t rounds = taps->shape.size / up;
    const Halo halo{PerAxis::on(axis, rounds - 1), PerAxis::on(axis, half / up + 1)};
    const Expr longer = padded(call, value, halo, {Boundary::fill, integer(0)}, rounds);
    const Type index = index_type_for(std::max(longer->shape.size, length * up + 2 * half));
    Layout lines{shape, 0, longer->shape.dense_strides()};
    const std::int64_t stride = lines.strides[axis];
    lines.strides.set(axis, 0);

    // In the signal with `up` times the rate, only each `up`th element is not zero.
    const Term centre = Term(coordinates(index, shape, axis)) * down + half;
    const Term whole = centre / up, phase = centre - whole * up;
    const Term earliest = whole * stride + offsets_in(lines, index);
    const auto product = [](const Term& tap, const Expr& sample) -> Term {
        return for_parts(sample, [&tap](const Expr& part) -> Expr { return tap * part; });
    };
    const auto at = gather_inside;
    const Expr samples = flattened(call.contiguous(longer));
    Term sum = full(type, shape, integer(0));
    if (rounds > max_unrolled) {
        const OpenLoop loop = open_loop(static_cast<std::uint64_t>(rounds), {sum});
        const Term round = cast(loop.round, index);
        sum = product(at(taps, phase + round * up),
                      cast(at(samples, earliest + (rounds - 1 - round) * stride), type));
        return call.in_memory(close_loop(loop, {}, {sum + loop.state[0]})[0]);
    }
    // Unrolled, the terms share their indices, and each table begins at another place.
    const auto from = [](const Expr& table, std::int64_t start) {
        return part_of(table, start, table->shape.size - start);
    };
    for (std::int64_t round = 0; round < rounds; ++round)
        sum = sum + product(at(from(taps, round * up), phase),
                            cast(at(from(samples, (rounds - 1 - round) * stride), earliest), type));
    return call.in_memory(sum);
}

Expr interp(const Call& call, Type type, const Expr& places, const Expr& points,
            const Expr& values) {
    const std::int64_t count = points->shape.size;
    if (count == 0) call.refuse("there are no sample points");
    if (count != values->shape.size)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "there are ", count, " sample points and ",
                       values->shape.size, " values");
    for (const Type each : {places->type, points->type}) call.require_ordered(each);
    const Type key =
        part_of(type) == Type::f32 ? floating_for(places->type, points->type) : Type::f64;
    const Expr table = call.contiguous(cast(points, key)), heights = call.in_memory(values);
    const Term x = call.contiguous(flattened(cast(places, key)));
    const Term next = make_leaf(search_rising(call, table, x, FaultSource::interp));
    // A search that reports the points leaves any index.
    const Term below = (next - 1).with(Op::clamp, integer(0), integer(count - 1));
    const Term above = next.with(Op::clamp, integer(0), integer(count - 1));
    const auto at = gather_inside;
    const Term left = at(table, below), right = at(table, above);
    const Term scale = where((right - left).with(Op::isinf), Term(constant(key, 0.5)), 1);
    // Beyond the ends both are one point, and only a NaN has a share.
    const Term share =
        where(left < right, (x * scale - left * scale) / (right * scale - left * scale),
              where(equals(x, x), Term(constant(key, 0.0)), x));
    return reshaped(blend(cast(at(heights, below), type), cast(at(heights, above), type), share),
                    places->shape);
}

Expr unwrap(const Call& call, Type type, const Expr& value, double period, int axis) {
    call.require_ordered(value->type);
    if (!(period > 0) || std::isinf(period))
        call.refuse("the period is ", period, "; it must be positive and finite");
    const Term own = cast(materialise_if_reread(value, 3), Type::f64);
    if (own->shape.size == 0) return cast(own, type);
    // Whole turns are counted, which cannot drift. A step of just half a turn stays.
    const Term step =
        (own - shift(call, own, PerAxis::on(axis, 1), {Boundary::clamp, {}})) / period;
    const Term turns = (step.with(Op::abs) - 0.5).with(Op::ceil).with(Op::copysign, step);
    const Term so_far = make_leaf(scan_along(call, Op::add, Type::f64, turns, axis, {}));
    return cast(own - so_far * period, type);
}

} // namespace gpuvec
