#include "algorithms/segmented/histogram.hpp"

#include "algorithms/index/scatter.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/whole.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

View zeros(const Call& call, Type type, std::uint64_t size) {
    const Shape shape = Shape::vector(checked_size(text("gpu::", call.name), size));
    return call.evaluated(*full(type, shape, integer(0)));
}

void count_into(const Call& call, const View& counts, Expr value, const Bins& bins,
                FaultSource fault_source) {
    if (value->shape.size == 0) return;
    value = call.contiguous(std::move(value));
    Command command(call.device);
    command.run({CountJob{bins, fault_source, is_signed(value->type), command.read(value),
                          value->shape.size, command.update<ops::u64>(counts), counts.shape.size}});
}

/// The next 64 binary digits of `rest / divisor`, which is below 1, by long division.
std::uint64_t next_digits(std::uint64_t& rest, std::uint64_t divisor) {
    std::uint64_t digits = 0;
    for (int index = 0; index < 64; ++index) {
        const bool goes = rest >= divisor - rest;
        rest = 2 * rest - (goes ? divisor : 0);
        digits = 2 * digits + (goes ? 1 : 0);
    }
    return digits;
}

/// In equal parts of the range from `low` to `high`, whose middle is `low` if they are equal.
/// Values above `end` are left out, and that is `high` or the integer before.
void count_integers(const Call& call, const View& counts, Expr value, Whole low, Whole high,
                    Whole end, FaultSource fault_source) {
    const std::uint64_t span = high.bits - low.bits; // 0 for 2^64, and for one value
    if (!low.is_natural && high.is_natural && high.bits > low.bits)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "the range is past the limit of 2^64 integers");
    const Whole first = std::max(low, Whole::lowest(value->type));
    const Whole last = std::min(end, Whole::highest(value->type));
    if (first > last) return;
    if (span - 1 > UINT32_MAX && size_of(value->type) < 8)
        value = cast(std::move(value), Type::i64);

    const auto count = static_cast<std::uint64_t>(counts.shape.size);
    std::uint64_t rest = span == 0 ? 0 : count % span;
    const std::uint64_t fraction = span == 0 ? count : next_digits(rest, span);
    const std::uint64_t finer = span == 0 ? 0 : next_digits(rest, span);
    with_bits_of(value->type, [&]<class Bits>(Bits) {
        IntegerBins<Bits> bins{
            static_cast<Bits>(first.bits),
            static_cast<Bits>(last.bits - first.bits),
            static_cast<typename IntegerBins<Bits>::Distance>(first.bits - low.bits),
            low == high ? count / 2 : count - 1,
            span == 0 ? 0 : count / span,
            fraction + (sizeof(Bits) < 8 ? 1 : 0),
            finer + 1};
        if (last != high) bins.last_bin = bin_at(bins, bins.reach);
        count_into(call, counts, value, bins, fault_source);
    });
}

template <class T> FloatBins<T> float_bins(double low, double high, double count) {
    FloatBins<T> bins{static_cast<T>(low), static_cast<T>(high), 0, 0, 0, low, high - low, count};
    const double scale = count / (high - low);
    const double doubt = count * 0x1p-21; // the estimate is rounded four times
    if (scale > 0x1p-100 && scale < 0x1p100 && doubt < 0.5) {
        bins.scale = static_cast<float>(scale);
        bins.sure = static_cast<float>(0.5 - doubt);
        bins.estimated_bins = static_cast<ops::u32>(count);
    }
    return bins;
}

} // namespace

View histogram(const Call& call, Expr value, std::uint64_t bins, const Node& low,
               const Node& high) {
    call.require_ordered(value->type);
    if (low.kind != Kind::constant || high.kind != Kind::constant)
        call.refuse("the ends of the range must be host scalars");
    if (bins == 0) call.refuse("there are no bins");
    value = widened(std::move(value));
    const bool is_exact = is_integer(value->type) && is_integer(low.type) && is_integer(high.type);
    // The ends take the type of float values, as in `x >= low`.
    const Type real = value->type == Type::f32 ? Type::f32 : Type::f64;
    const auto in_type = [](const Node& end, Type type) {
        return floating_value(*cast_constant(end, type));
    };
    // As in NumPy, a range of one value reaches half a unit to either side.
    const bool is_point = is_exact ? Whole::of(low) == Whole::of(high)
                                   : in_type(low, Type::f64) == in_type(high, Type::f64);
    const double margin = is_point ? 0.5 : 0;
    const double from = floating_value(*constant(real, in_type(low, real) - margin));
    const double to = floating_value(*constant(real, in_type(high, real) + margin));
    if (!std::isfinite(from) || !std::isfinite(to))
        call.refuse("the ends of the range must be finite in ", name_of(real));
    if (!is_point && (is_exact ? Whole::of(low) > Whole::of(high) : from >= to))
        call.refuse("the range of the bins is empty: low must not be above high");
    const auto count = static_cast<double>(bins);
    if (!std::isfinite((to - from) * count))
        call.refuse(
            "the range times the number of bins is too large for a double; scale the values");

    View counts = zeros(call, Type::i64, bins);
    if (is_exact)
        count_integers(call, counts, std::move(value), Whole::of(low), Whole::of(high),
                       Whole::of(high), FaultSource::none);
    else if (real == Type::f32)
        count_into(call, counts, std::move(value), float_bins<float>(from, to, count),
                   FaultSource::none);
    else
        count_into(call, counts, cast(std::move(value), Type::f64),
                   float_bins<double>(from, to, count), FaultSource::none);
    return counts;
}

View bincount(const Call& call, Type type, Expr keys, const Expr& weights,
              std::optional<std::uint64_t> bins) {
    call.require_integers(*keys, "keys");
    if (type == Type::boolean) call.refuse("bool cannot hold a sum");
    if (weights) call.require_same_shape(*keys, *weights);
    if (is_complex(type) && weights)
        return call.evaluated(*by_parts(weights, [&](const Expr& part) {
            return make_leaf(bincount(call, part_of(type), keys, part, bins));
        }));
    if (!bins && keys->shape.size > 0) {
        keys = call.contiguous(std::move(keys));
        const std::int64_t largest = call.read_integer(bounds(call, keys).max);
        if (largest >= max_elements)
            fail(GPUVEC_LIMIT_EXCEEDED, "gpu::bincount: a key is past the limit of 2^56 bins");
        bins = static_cast<std::uint64_t>(std::max<std::int64_t>(largest, -1)) + 1;
    }

    // Floats are added in double, since a bin's total would soon dwarf each weight.
    View totals = zeros(call, weights && is_floating(widened(type)) ? Type::f64 : Type::i64,
                        bins.value_or(0));
    if (weights || totals.shape.size == 0)
        scatter(call, totals, std::move(keys),
                !weights            ? integer(1)
                : !is_integer(type) ? weights
                                    : cast(weights, type),
                Boundary::check, true, FaultSource::bincount);
    else
        count_integers(call, totals, std::move(keys), Whole::of(0), Whole::of(totals.shape.size),
                       Whole::of(totals.shape.size - 1), FaultSource::bincount);
    return call.converted(std::move(totals), type);
}

} // namespace gpuvec
