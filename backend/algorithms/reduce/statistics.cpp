#include "algorithms/reduce/statistics.hpp"

#include "algorithms/reduce/results.hpp"
#include "expr/rearrange.hpp"

#include <bit>

namespace gpuvec {
namespace {

using ShortMoments = reductions::Moments<float>;
using WideMoments = reductions::LongMoments<double>;

/// Past this length, the moments of 64 bits take over.
Type type_for_moments(Type type, std::int64_t length) {
    if (is_long(type) || length <= reductions::exact_integers) return type;
    return is_integer(type) ? Type::i64 : double_of(type);
}

Expr piece_of_lines(const Call& call, const Expr& value, std::int64_t first, std::int64_t count) {
    if (call.axis == Axis::none) return sliced(flattened(value), {-1, first, count});
    return sliced(value, {axis_along(call.axis), first, count});
}

} // namespace

Statistics::Statistics(const Call& call, const Expr& value)
    : call_(call), type_(value->type), shape_(value->shape), length_(reduced_length(call, shape_)),
      reduced_type_(type_for_moments(type_, length_)) {
    if (length_ == 0 && result_shape(call, shape_).size > 0) return;
    const auto add = [this](const Call& own, const Expr& piece, std::int64_t length) {
        const auto found = reduce_parts(own, Reduction::moments, piece);
        parts_.resize(found.size());
        for (std::size_t part = 0; part < found.size(); ++part)
            parts_[part].push_back({found[part], length});
    };
    constexpr std::int64_t longest = reductions::exact_floats;
    if (length_ <= longest || is_integer(type_) || is_long(reduced_type_)) {
        add(call, cast(value, reduced_type_), length_);
        return;
    }
    for (std::int64_t first = 0; first < length_; first += longest) {
        const std::int64_t count = std::min(longest, length_ - first);
        add(call.along(call.axis), piece_of_lines(call, value, first, count), count);
    }
}

Bounds Statistics::bounds() const {
    require_extremes(call_, type_, shape_);
    Bounds ends;
    for (const Piece& piece : parts_[0]) {
        const Bounds own = bounds_at(piece, reduced_type_,
                                     is_long(reduced_type_) ? offsetof(WideMoments, range)
                                                            : offsetof(ShortMoments, range));
        ends = !ends.min ? own
                         : Bounds{Term(ends.min).with(Op::minimum, own.min),
                                  Term(ends.max).with(Op::maximum, own.max)};
    }
    return {cast(ends.min, type_), cast(ends.max, type_)};
}

Expr Statistics::mean() const {
    if (parts_.empty()) return rounded({});
    return from_parts(parts_, [this](const Pieces& part) {
        const LongSum sum = is_long(reduced_type_) ? LongSum::at(part[0], part_of(reduced_type_))
                                                   : LongSum{sum_of(part), {}};
        return rounded(sum.over(integer(length_)));
    });
}

Expr Statistics::variance(std::uint64_t ddof) const {
    const std::optional<Squares> squares = squares_over(ddof);
    return rounded(squares ? squares->total() : Term{});
}

Expr Statistics::stddev(std::uint64_t ddof) const {
    const std::optional<Squares> squares = squares_over(ddof);
    return rounded(squares ? squares->root() : Term{});
}

/// By the tree of types/accumulators.hpp.
Term Statistics::sum_of(std::span<const Piece> pieces) const {
    if (pieces.size() == 1) return pieces[0].field(is_integer(type_) ? Type::i64 : Type::f64);
    const std::size_t half = std::bit_ceil(pieces.size()) / 2;
    return sum_of(pieces.first(half)) + sum_of(pieces.subspan(half));
}

// Both measure from a pivot, the possible element that is nearest to the mean, so that all which
// cancels is exact. The sum of (x - pivot)^2 is that of x^2, less pivot * (sum + excess).

Term Statistics::squares_of_floats(const Pieces& pieces) const {
    const double share = 1 / static_cast<double>(length_);
    const Term pivot = cast(cast(sum_of(pieces) * share, Type::f32), Type::f64);
    Term squares, excess;
    for (const Piece& piece : pieces) {
        const Term sum = piece.field(Type::f64), own_excess = sum - pivot * piece.length;
        const Term own =
            (-pivot).with(Op::fma, sum, piece.field(Type::f64, offsetof(ShortMoments, high))) +
            piece.field(Type::f64, offsetof(ShortMoments, low)) - pivot * own_excess;
        squares = squares ? squares + own : own;
        excess = excess ? excess + own_excess : own_excess;
    }
    return squares - excess * excess * share;
}

Term Statistics::squares_of_integers(const Piece& line) const {
    const auto real = [](const Term& value) -> Term { return cast(value, Type::f64); };
    const Term sum = line.field(Type::i64);
    const Term high = line.field(Type::u64, offsetof(ShortMoments, high));
    const Term low = line.field(Type::i64, offsetof(ShortMoments, low));
    const Term pivot = cast((real(sum) / length_).with(Op::rint), Type::i64);
    const Term excess = sum - pivot * length_;
    const LongSum squares{
        Term(cast(high, Type::i64)) * (std::int64_t{1} << 32) + low - pivot * (sum + excess),
        (real(high) * 0x1p32 + real(low) - real(pivot) * (real(sum) + real(excess))) *
            reductions::coarse_scale};
    return squares.unwrapped() - real(excess) * real(excess) / length_;
}

std::optional<Squares> Statistics::squares_over(std::uint64_t ddof) const {
    if (ddof >= static_cast<std::uint64_t>(length_)) return {};
    const std::int64_t count = length_ - static_cast<std::int64_t>(ddof);
    const Squares squares = summed(parts_, [this](const Pieces& part) {
        if (is_long(reduced_type_)) return Squares::at(part[0], offsetof(WideMoments, squares));
        return Squares{is_integer(type_) ? squares_of_integers(part[0]) : squares_of_floats(part),
                       {}};
    });
    // Each thread that holds a row does this, and a float needs no exact quotient.
    if (complex_of(type_) == Type::c64)
        return Squares{squares.value * (1 / static_cast<double>(count)), squares.unit};
    return squares.over(count);
}

/// Null stands for no answer, and becomes NaN.
Expr Statistics::rounded(const Expr& value) const {
    const Type type = part_of(complex_of(type_));
    return value ? settled(call_, value, type)
                 : for_all(call_, shape_, type, constant(type, no_number));
}

} // namespace gpuvec
