#include "algorithms/signal/fft_convolve.hpp"

#include "algorithms/linalg/fourier.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/signal/rolling.hpp"
#include "command/graph.hpp"
#include "exec/chunks.hpp"
#include "expr/sources.hpp"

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

class Correlator {
public:
    Correlator(const Call& call, Type type, const Expr& taps)
        : call_(call), type_(type), taps_(call.contiguous(cast(taps, type))), window_(taps->shape) {
        for (int axis = -1; axis >= -window_.rank; --axis)
            if (window_[axis] > 1) axes_.push_back(axis);
    }

    Expr of(const Expr& piece) {
        if (!Current<Graph>::get()) {
            const Term sums = transformed(piece);
            if (call_.read_integer(all(call_, sums.with(Op::isfinite))) != 0) return sums;
        }
        return with_special_values(call_.contiguous(piece));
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

    Expr transformed(const Expr& piece) {
        bool is_alike = static_cast<bool>(spectrum_);
        for (const int axis : axes_) {
            is_alike &= lengths_[axis] == fast_length(piece->shape[axis]);
            lengths_.set(axis, fast_length(piece->shape[axis]));
        }
        if (!is_alike) spectrum_ = spectrum_of(is_complex(type_) ? taps_.with(Op::conj) : taps_);
        Expr sums = spectrum_of(piece) * spectrum_.with(Op::conj);
        for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis)
            sums = along(*axis, true, sums);
        return mapped(sums, box({}, places_of(window_, piece->shape)));
    }

    /// A transform would spread a NaN or an infinity everywhere, so they are left out of it. A
    /// window with a NaN gives NaN, and one with an infinity or an overflow is summed directly.
    Expr with_special_values(const Term& piece) {
        const Term is_finite = piece.with(Op::isfinite);
        Term worst = where(is_finite, constant(Type::i32, std::int64_t{0}),
                           where(piece.with(Op::isnan), constant(Type::i32, std::int64_t{2}), 1));
        for (const int axis : axes_)
            worst =
                call_.in_memory(rolled(call_, Op::maximum, Type::i32, worst, axis, window_[axis]));
        const Term has_nan = equals(worst, 2) | any(call_, taps_.with(Op::isnan));
        const Term sums = transformed(where(is_finite, piece, 0));
        const Term is_direct =
            (equals(worst, 1) | equals(sums.with(Op::isfinite), 0)) & equals(has_nan, 0);

        const WindowTable table(call_, piece, window_);
        const Expr nan = constant(part_of(type_), std::numeric_limits<double>::quiet_NaN());
        const OpenLoop loop =
            open_loop(static_cast<std::uint64_t>(window_.size),
                      {where(is_direct, cast(integer(0), type_),
                             where(has_nan, is_complex(type_) ? make_pair(nan, nan) : nan, sums))});
        const Expr distance =
            WindowTable::at_known(flattened(call_.in_memory(table.distances)), loop.round);
        const Term product = Term(WindowTable::at_known(flattened(taps_), loop.round)) *
                             table.at(table.starts + distance);
        return close_loop(loop, is_direct, {Term(loop.state[0]) + product})[0];
    }

    const Call& call_;
    Type type_;
    Term taps_, spectrum_;
    Shape window_;
    std::vector<int> axes_; ///< that the window spans, the last first
    PerAxis lengths_;       ///< of the transforms that `spectrum_` is for
};

} // namespace

bool are_transforms_faster(const Shape& array, const Shape& window) {
    // In products of a direct sum. Launches and waits count as so many more elements.
    constexpr double transforms = 300, direct_overhead = 2e4, transform_overhead = 2e4;
    const auto size = [](const Shape& shape) { return static_cast<double>(shape.size); };
    return size(window) * (size(places_of(window, array)) + direct_overhead) >
           transforms * (size(array) + transform_overhead);
}

Expr by_transforms(const Call& call, Type type, const Expr& value, const Expr& taps) {
    Correlator correlator(call, type, taps);
    // A CPU transforms what fits its caches several times faster.
    const std::int64_t wanted =
        chunk_sizes.piece / (call.device.facts().kind == GPUVEC_DEVICE_CPU ? 32 : 2);
    return in_pieces(call, type, value, taps->shape, std::max(wanted, 16 * taps->shape.size),
                     [&](const Expr& piece) { return correlator.of(piece); });
}

} // namespace gpuvec
