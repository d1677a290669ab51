#include "algorithms/signal/spectra.hpp"

#include "algorithms/linalg/fourier.hpp"
#include "algorithms/lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/signal/stencil.hpp"
#include "exec/chunks.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

class Frames {
public:
    Frames(const Call& call, Type type, const Expr& value, const Expr& window,
           std::uint64_t given_hop, int axis)
        : size(window->shape.size), hop(checked_extent(call, size == 0 ? 1 : given_hop, "the hop")),
          call_(call), type_(type), axis_(axis), is_real_(!is_complex(value->type)) {
        if (!is_complex(type))
            call.refuse("the spectrum needs a complex type, not ", name_of(type));
        if (size == 0) call.refuse("the window is empty");
        if (is_complex(window->type)) call.refuse("the window is complex; it must be real");
        require_window_within(call, static_cast<std::uint64_t>(size), value->shape, axis);
        require_rank_within_limit(text("gpu::", call.name), value->shape.rank + 1U);
    }

    bool is_real() const { return is_real_; }

    /// `axis` counts them, and a new last axis runs along each.
    Term of(const Expr& value) const {
        return cast(mapped(value, windows(value->shape, size, hop, axis_)),
                    is_real_ ? part_of(type_) : type_);
    }
    /// A vector, beside the last axis of `like`.
    static Expr beside_last(const Expr& vector, const Shape& like) {
        return reshaped(vector, window_along(like, -1, vector->shape.size));
    }
    Term spectra(const Term& segments, const Expr& weights) const {
        return fourier_along(call_, is_real_ ? Fourier::from_real : Fourier::forward, type_,
                             segments * beside_last(weights, segments->shape), -1, size);
    }
    /// The frequencies and the segments trade axes.
    Expr traded(const Expr& spectra) const {
        IndexMap map = IndexMap::identity(spectra->shape);
        std::swap(map.step(-1), map.step(axis_ - 1));
        map.shape = map.shape.with_extent(-1, spectra->shape[axis_ - 1])
                        .with_extent(axis_ - 1, spectra->shape[-1]);
        return mapped(spectra, map);
    }

    std::int64_t size, hop;

private:
    const Call& call_;
    Type type_;
    int axis_;
    bool is_real_;
};

} // namespace

Expr stft(const Call& call, Type type, const Expr& value, const Expr& window, std::uint64_t hop,
          int axis) {
    const Frames frames(call, type, value, window, hop, axis);
    const std::int64_t half = frames.size / 2;
    const std::int64_t rest = (value->shape[axis] + 2 * half - frames.size) % frames.hop;
    const Halo halo{PerAxis::on(axis, half),
                    PerAxis::on(axis, half + (frames.hop - rest) % frames.hop % frames.size)};
    const Term wide = call.in_memory(cast(window, Type::f64));
    const Expr weights =
        call.in_memory(cast(wide / total(call, Op::add, Type::f64, wide), part_of(type)));
    const Expr longer = padded(call, value, halo, {Boundary::fill, integer(0)}, frames.size);
    return frames.traded(frames.spectra(frames.of(longer), weights));
}

Expr welch(const Call& call, Type type, const Expr& value, const Expr& window, std::uint64_t hop,
           int axis) {
    const Frames frames(call, type, value, window, hop, axis);
    const Term all = frames.of(materialise_if_heavy(value));
    const std::int64_t count = all->shape[axis - 1];
    const Term wide = call.in_memory(cast(window, Type::f64));
    const Expr weights = call.in_memory(cast(wide / norm(call, Type::f64, wide), part_of(type)));
    const std::int64_t at_once = std::max<std::int64_t>(
        chunk_sizes.piece / std::max<std::int64_t>(all->shape.size / count, 1), 1);
    Term sum;
    for (std::int64_t first = 0; first < count; first += at_once) {
        const Term some = sliced(all, {axis - 1, first, std::min(at_once, count - first)});
        const Term means =
            reduced_along(call, std::array{-1}, some, [&](const Call& lines, Expr matrix) {
                return lines.in_memory(mean(lines, some->type, std::move(matrix)));
            });
        const Term bins = frames.spectra(some - means, weights);
        const Term re = cast(component(bins, 0), Type::f64),
                   im = cast(component(bins, 1), Type::f64);
        const Term own = reduced_along(
            call, std::array{axis - 1}, re * re + im * im, [](const Call& lines, Expr matrix) {
                return lines.in_memory(total(lines, Op::add, Type::f64, std::move(matrix)));
            });
        sum = sum ? Term(call.in_memory(sum + own)) : own;
    }
    Term density = sum / count;
    if (frames.is_real()) { // the other bins stand for two each
        const Term bin = coordinates(Type::i64, sum->shape, -1);
        density = where(equals(bin, 0) | equals(2 * bin, frames.size), density, 2 * density);
    }
    return reshaped(frames.traded(cast(density, part_of(type))),
                    value->shape.with_extent(axis, sum->shape[-1]));
}

} // namespace gpuvec
