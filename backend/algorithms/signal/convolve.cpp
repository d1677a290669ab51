#include "algorithms/signal/convolve.hpp"

#include "algorithms/signal/fft_convolve.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

namespace gpuvec {
namespace {

void require_operands(const Call& call, Type type, const Node& value, const Node& taps) {
    if (taps.shape.size == 0) call.refuse("the taps are empty");
    if (type == Type::boolean || is_half(type))
        call.refuse(name_of(type), " cannot hold a sum of products");
    if (is_integer(type) && !(is_integer(value.type) && is_integer(taps.type)))
        call.refuse("an operand is floating, and ", name_of(type), " is not");
    if (!is_complex(type) && (is_complex(value.type) || is_complex(taps.type)))
        call.refuse("an operand is complex, and ", name_of(type), " is not");
}

/// In the precision of `type`, but real if it was.
Expr with_precision(Type type, const Expr& value) {
    return cast(value, is_complex(value->type) ? type : part_of(type));
}

/// The sum of each window's elements times the taps, none of which is conjugated.
Expr directly(const Call& call, Type type, const Expr& value, const Expr& taps, const Halo& halo,
              const Outside& outside) {
    const Shape& window = taps->shape;
    const Expr stored = call.in_memory(taps);
    const auto real_sum = [&](const Expr& part, const Expr& weights, const Expr& start = {}) {
        const auto weight = [&](std::int64_t number) {
            return mapped(weights, box(coordinates_in(window, number), {}));
        };
        return weighted_sum(call, part_of(type), part, window, weight, start);
    };
    if (!is_complex(value->type)) {
        const Expr source = padded(call, value, halo, outside, window.size);
        return cast(
            for_parts(stored, [&](const Expr& weights) { return real_sum(source, weights); }),
            type);
    }
    // Stored apart, each part's neighbours are next to each other.
    int next = 0;
    const Expr source = for_parts(value, [&](const Expr& part) {
        const Expr fill = outside.fill ? component(cast(outside.fill, type), next++) : Expr{};
        return padded(call, part, halo, {outside.rule, fill}, window.size);
    });
    if (!is_complex(stored->type))
        return for_parts(source, [&](const Expr& part) { return real_sum(part, stored); });
    const Expr re = component(source, 0), im = component(source, 1);
    const Term tap_re = component(stored, 0), tap_im = component(stored, 1);
    Expr real = real_sum(im, -tap_im, real_sum(re, tap_re));
    return make_pair(std::move(real), real_sum(im, tap_re, real_sum(re, tap_im)));
}

Halo halo_for(const Call& call, ConvolutionMode mode, const Shape& array, const Shape& window) {
    if (mode == ConvolutionMode::same) return Halo::centring(window);
    Halo halo;
    for (int axis = -window.rank; axis < 0; ++axis) {
        if (mode == ConvolutionMode::full) halo.before.set(axis, window[axis] - 1);
        else if (window[axis] > array[axis])
            call.refuse_as(GPUVEC_SIZE_MISMATCH, "conv::valid needs taps that fit the data, but ",
                           "along axis ", array.rank + axis, " there are ", window[axis],
                           " taps and ", array[axis], " elements");
    }
    halo.after = halo.before;
    return halo;
}

} // namespace

Expr convolve(const Call& call, Type type, Expr value, Expr taps, ConvolutionMode mode,
              bool correlates) {
    require_operands(call, type, *value, *taps);
    const auto flipped = [&call](const Expr& array) {
        return mapped_within_limits(array, arranged(array->shape, GPUVEC_FLIP, {}), &call.device);
    };
    if (correlates) taps = conjugated(flipped(taps));
    // With a NaN the two would differ, where it meets the zeros round the other.
    if (is_integer(type) && mode == ConvolutionMode::full && value->shape.size > 0 &&
        value->shape.size < taps->shape.size)
        std::swap(value, taps);
    taps = with_precision(type, flipped(taps));
    // Taps further from the middle than the data is long meet only zeros.
    for (int axis = -taps->shape.rank; axis < 0 && mode == ConvolutionMode::same; ++axis)
        if (const std::int64_t size = value->shape[axis], count = taps->shape[axis];
            size > 0 && count > 2 * size)
            taps = sliced(taps, {axis, count / 2 - (size - 1), 2 * size - 1});

    const Halo halo = halo_for(call, mode, value->shape, taps->shape);
    const Outside zeros{Boundary::fill, integer(0)};
    const Expr longer = lazily_padded(call, full(Type::u8, value->shape, zeros.fill), halo, zeros);
    if (value->shape.size == 0)
        return full(type, places_of(taps->shape, longer->shape), zeros.fill);
    if (!is_integer(type) && are_transforms_faster(longer->shape, taps->shape)) {
        try {
            const Expr own = with_precision(type, value);
            return cast(by_transforms(call, lazily_padded(call, own, halo, zeros), taps), type);
        } catch (const Error& error) { // the driver alone must do
            if (error.status() != GPUVEC_LIBRARY_MISSING) throw;
        }
    }
    return directly(call, type, value, taps, halo, zeros);
}

Expr filter(const Call& call, Type type, const Expr& value, const Expr& taps,
            const Outside& outside) {
    require_operands(call, type, *value, *taps);
    if (value->shape.size == 0) return cast(value, type);
    return directly(call, type, value, with_precision(type, conjugated(taps)),
                    Halo::centring(taps->shape), outside);
}

} // namespace gpuvec
