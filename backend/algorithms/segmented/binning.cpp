#include "algorithms/segmented/binning.hpp"

#include "algorithms/index/scatter.hpp"
#include "algorithms/order/search.hpp"
#include "algorithms/whole.hpp"

namespace gpuvec {
namespace {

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
Binned integer_bins(const Call& call, Expr value, std::uint64_t count, Whole low, Whole high,
                    Whole end) {
    const std::uint64_t span = high.bits - low.bits; // 0 for 2^64, and for one value
    if (!low.is_natural && high.is_natural && high.bits > low.bits)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "the range is past the limit of 2^64 integers");
    const Whole first = std::max(low, Whole::lowest(value->type));
    const Whole last = std::min(end, Whole::highest(value->type));
    if (first > last) return {};
    if (span - 1 > UINT32_MAX && size_of(value->type) < 8)
        value = cast(std::move(value), Type::i64);

    std::uint64_t rest = span == 0 ? 0 : count % span;
    const std::uint64_t fraction = span == 0 ? count : next_digits(rest, span);
    const std::uint64_t finer = span == 0 ? 0 : next_digits(rest, span);
    Binned binned{value, {}};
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
        binned.bins = bins;
    });
    return binned;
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

// These two are `with_bin` of types/bins.hpp, as formulas.

template <class Bits> Term bin_of(const Expr& value, const IntegerBins<Bits>& bins) {
    const auto wide = [](ops::u64 number) { return constant(Type::u64, std::uint64_t{number}); };
    const Term offset = (Term(cast(value, Type::u64)) - wide(bins.first))
                            .with(Op::bit_and, wide(std::numeric_limits<Bits>::max()));
    const Term distance =
        (offset + wide(bins.skipped))
            .with(Op::bit_and, wide(std::numeric_limits<decltype(bins.skipped)>::max()));
    Term bin = distance * wide(bins.whole) + distance.with(Op::multiply_high, wide(bins.fraction));
    if constexpr (sizeof(Bits) == 8) {
        const Term rest = distance * wide(bins.fraction);
        bin = bin + (rest + distance.with(Op::multiply_high, wide(bins.finer_fraction)) < rest);
    }
    return where(offset <= wide(bins.reach),
                 cast(where(offset < wide(bins.reach), bin, wide(bins.last_bin)), Type::i64), -1);
}

template <class T> Term bin_of(const Expr& value, const FloatBins<T>& bins) {
    const Term x = cast(value, Type::f64);
    const Term bin = ((x - bins.low) * bins.count / bins.width).with(Op::minimum, bins.count - 1);
    return where((x >= double{bins.first}) & (x <= double{bins.last}), cast(bin, Type::i64), -1);
}

/// By value, for any two integer types.
Term is_at_most(const Term& integers, const Expr& limit) {
    const Expr nearest = saturate(limit, integers->type);
    return (integers <= nearest) & (Term(cast(nearest, Type::f64)) <= limit);
}

} // namespace

Binned equal_bins(const Call& call, Expr value, std::uint64_t count, const Node& low,
                  const Node& high) {
    call.require_ordered(value->type);
    if (low.kind != Kind::constant || high.kind != Kind::constant)
        call.refuse("the ends of the range must be host scalars");
    if (count == 0) call.refuse("there are no bins");
    checked_size(text("gpu::", call.name), count);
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
    const auto parts = static_cast<double>(count);
    if (!std::isfinite((to - from) * parts))
        call.refuse(
            "the range times the number of bins is too large for a double; scale the values");

    if (is_exact)
        return integer_bins(call, std::move(value), count, Whole::of(low), Whole::of(high),
                            Whole::of(high));
    if (real == Type::f32) return {std::move(value), float_bins<float>(from, to, parts)};
    return {cast(std::move(value), Type::f64), float_bins<double>(from, to, parts)};
}

Binned unit_bins(const Call& call, Expr keys, std::int64_t count) {
    return integer_bins(call, std::move(keys), static_cast<std::uint64_t>(count), Whole::of(0),
                        Whole::of(count), Whole::of(count - 1));
}

Expr bin_numbers(const Binned& binned) {
    return std::visit([&](const auto& bins) { return bin_of(binned.value, bins); }, binned.bins);
}

Expr bin_numbers(const Call& call, Expr value, Expr edges) {
    for (const Type each : {value->type, edges->type}) call.require_ordered(each);
    const std::int64_t bins = edges->shape.size - 1;
    if (bins < 1) call.refuse("there are no bins: it takes two edges to make one");
    const bool is_exact = is_integer(value->type) && is_integer(edges->type);
    const Type type = is_exact ? edges->type : floating_for(value->type, edges->type);
    // With an infinity after it, a last edge that is NaN is out of order like any other.
    const std::array ended{edges, constant(Type::f64, std::numeric_limits<double>::infinity())};
    edges = is_exact ? call.contiguous(std::move(edges)) : make_leaf(concat(call, type, ended));
    const Term x = call.contiguous(is_exact ? std::move(value) : cast(std::move(value), type));
    const Term after =
        make_leaf(search(call, type, edges, x, Direction::ascending, true, FaultSource::histogram));
    const Expr last = reshaped(part_of(edges, bins, 1), {});
    return where(is_exact ? is_at_most(x, last) : x <= last, after.with(Op::minimum, bins) - 1, -1);
}

} // namespace gpuvec
