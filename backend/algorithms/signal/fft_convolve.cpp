#include "algorithms/signal/fft_convolve.hpp"

#include "algorithms/linalg/fourier.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/signal/rolling.hpp"
#include "command/graph.hpp"
#include "exec/chunks.hpp"

#include <limits>

namespace gpuvec {
namespace {

/// No less, and with only the factors 2, 3 and 5. These are few, so plans are used again.
std::int64_t fast_length(std::int64_t length) {
    const auto eighth = static_cast<std::int64_t>(std::bit_ceil(std::uint64_t(length)) / 16);
    for (const std::int64_t times : {9, 10, 12, 15})
        if (times * eighth >= length) return times * eighth;
    return static_cast<std::int64_t>(std::bit_ceil(std::uint64_t(length)));
}

/// Both operands are real, or both complex.
class Correlator {
public:
    Correlator(const Call& call, const Expr& taps)
        : call_(call), type_(taps->type), taps_(taps), window_(taps->shape) {
        for (int axis = -1; axis >= -window_.rank; --axis)
            if (window_[axis] > 1) axes_.push_back(axis);
    }

    Expr of(const Expr& piece) {
        bool is_alike = static_cast<bool>(spectrum_);
        for (const int axis : axes_) {
            is_alike &= lengths_[axis] == fast_length(piece->shape[axis]);
            lengths_.set(axis, fast_length(piece->shape[axis]));
        }
        if (!is_alike) spectrum_ = spectrum_of(conjugated(taps_));
        Expr sums = spectrum_of(piece) * spectrum_.with(Op::conj);
        for (std::size_t left = axes_.size(); left > 0; --left)
            sums = along(axes_[left - 1], true, sums);
        return mapped(sums, box({}, places_of(window_, piece->shape)));
    }

private:
    /// Only the first transform of real values keeps half of the bins.
    Expr along(int axis, bool is_inverse, const Expr& value) const {
        const bool is_real = !is_complex(type_) && axis == axes_[0];
        const Fourier kind = is_inverse ? (is_real ? Fourier::to_real : Fourier::backward)
                                        : (is_real ? Fourier::from_real : Fourier::forward);
        return fourier_along(call_, kind, complex_of(part_of(type_)), value, axis, lengths_[axis]);
    }
    Term spectrum_of(Expr value) const {
        for (const int axis : axes_) value = along(axis, false, value);
        return value;
    }

    const Call& call_;
    Type type_;
    Term taps_, spectrum_;
    Shape window_;
    std::vector<int> axes_; ///< that the window spans, the last first
    PerAxis lengths_;       ///< of the transforms that `spectrum_` is for
};

/// Of the parts together, in each window.
Term count_in_windows(const Call& call, const Expr& value, Op test, const Shape& window) {
    const Type type = index_type_for(2 * window.size);
    Term count = cast(integer(0), type);
    for (const Expr& part : all_parts({&value, 1})) count = count + Term(part).with(test);
    for (int axis = -window.rank; axis < 0; ++axis)
        if (window[axis] > 1)
            count = call.in_memory(rolled(call, Op::add, type, count, axis, window[axis]));
    return count;
}

/// Its finite parts, scaled down to where no transform overflows, and the power of two for that.
std::pair<Expr, Term> tamed(const Call& call, const Expr& value) {
    const Expr finite = for_parts(
        value, [](const Term& part) -> Expr { return where(part.with(Op::isfinite), part, 0); });
    Term largest = cast(integer(1), part_of(value->type));
    for (const Expr& part : all_parts({&finite, 1}))
        largest = largest.with(Op::maximum, bounds(call, Term(part).with(Op::abs)).max);
    const Term exponent = call.in_memory(largest.with(Op::logb));
    return {for_parts(finite,
                      [&](const Term& part) -> Expr { return part.with(Op::ldexp, -exponent); }),
            exponent};
}

/// A transform would spread a NaN or an infinity everywhere, so they are left out of it. A window
/// with infinities gives one if their products all have one sign, which a second transform counts.
Expr with_special_values(const Call& call, const Expr& piece, const Term& taps) {
    const auto [finite, exponent] = tamed(call, piece);
    const auto [finite_taps, tap_exponent] = tamed(call, taps);
    const Expr sums = Correlator(call, finite_taps).of(finite);
    const auto signs = [](const Expr& value, bool of_infinities) {
        return for_parts(value, [=](const Term& part) -> Expr {
            const Term sign = Term(cast(part > 0, Type::f64)) - (part < 0);
            return of_infinities ? where(part.with(Op::isinf), sign, 0) : sign;
        });
    };
    const Expr balances = Correlator(call, signs(taps, false)).of(signs(piece, true));
    const Term infinities = count_in_windows(call, piece, Op::isinf, taps->shape);
    const Term is_number = equals(count_in_windows(call, piece, Op::isnan, taps->shape), 0) &
                           all(call, taps.with(Op::isfinite));
    const Term scale = exponent + tap_exponent;
    int next = 0;
    return for_parts(sums, [&](const Term& sum) -> Expr {
        const Term balance = is_complex(sums->type) ? component(balances, next++) : balances;
        const Term endless = cast(balance * std::numeric_limits<double>::infinity(), sum->type);
        return where(is_number & equals(balance.with(Op::abs).with(Op::rint), infinities),
                     where(equals(infinities, 0), sum.with(Op::ldexp, scale), endless), no_number);
    });
}

} // namespace

bool are_transforms_faster(const Shape& array, const Shape& window) {
    // In products of a direct sum. Launches and waits count as so many more elements.
    constexpr double transforms = 300, direct_overhead = 2e4, transform_overhead = 2e4;
    const auto size = [](const Shape& shape) { return static_cast<double>(shape.size); };
    return size(window) * (size(places_of(window, array)) + direct_overhead) >
           transforms * (size(array) + transform_overhead);
}

Expr by_transforms(const Call& call, const Expr& value, const Expr& taps) {
    if (is_complex(value->type) != is_complex(taps->type))
        return for_parts(is_complex(value->type) ? value : taps, [&](const Expr& part) {
            return is_complex(value->type) ? by_transforms(call, part, taps)
                                           : by_transforms(call, value, part);
        });
    const Expr stored = call.in_memory(taps);
    Correlator correlator(call, stored);
    const auto of_piece = [&](const Expr& piece) -> Expr {
        if (!Current<Graph>::get()) {
            Term sums = correlator.of(piece);
            if (call.read_integer(all(call, sums.with(Op::isfinite))) != 0) return sums;
        }
        return with_special_values(call, call.in_memory(piece), stored);
    };
    // A CPU transforms what fits its caches several times faster.
    const std::int64_t wanted = chunk_sizes.piece / (call.is_on_cpu() ? 32 : 2);
    return in_pieces(call, value->type, value, taps->shape, std::max(wanted, 16 * taps->shape.size),
                     of_piece);
}

} // namespace gpuvec
