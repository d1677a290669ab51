// Many lines are filtered side by side. Few are first cut into chunks: each chunk is filtered from
// rest for its last state, those give the state that each truly begins with, and it is filtered
// again from there.
#include "algorithms/signal/sosfilt.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/lines.hpp"
#include "algorithms/segmented/scan.hpp"
#include "algorithms/signal/stencil.hpp"
#include "algorithms/traced/recur.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

#include <gpu/c/signal.h>

#include <cmath>

namespace gpuvec {
namespace {

constexpr std::size_t row_size = 6, sections_at_once = 4;

/// One sample through the sections. `fma(coefficient, x, y)` is in the state's own arithmetic.
template <class T, class Fma>
T filter_one(std::span<const double> sos, T* state, T x, const T& zero, const Fma& fma) {
    for (std::size_t first = 0; first < sos.size(); first += row_size, state += 2) {
        const double* row = &sos[first];
        const T y = fma(row[0], x, state[0]);
        state[0] = fma(-row[4], y, fma(row[1], x, state[1]));
        state[1] = fma(-row[5], y, fma(row[2], x, zero));
        x = y;
    }
    return x;
}

/// What so many samples of silence do to a state. Beside poles near 1 or -1 a section's two values
/// nearly cancel, and powers of its matrix would magnify their rounding. So here its second value
/// is their sum or difference.
class Transition {
public:
    explicit Transition(std::span<const double> sos) : sos_(sos), size_(sos.size() / 3) {
        for (std::size_t from = 0; from < size_; ++from) {
            std::vector<long double> state(size_);
            state[from | 1] = from % 2 == 0 ? -sign(from) : sign(from);
            if (from % 2 == 0) state[from] = 1;
            filter_one(sos, state.data(), 0.0L, 0.0L,
                       [](auto a, auto b, auto c) { return a * b + c; });
            for (std::size_t to = 0; to < size_; ++to)
                at(to, from) = to % 2 == 0 ? state[to] : state[to - 1] + sign(to) * state[to];
        }
    }

    void square() {
        Transition old = *this;
        entries_ = {};
        for (std::size_t to = 0; to < size_; ++to)
            for (std::size_t from = 0; from < size_; ++from)
                for (std::size_t via = 0; via < size_; ++via)
                    at(to, from) += old.at(to, via) * old.at(via, from);
    }
    /// The sum of its entries' sizes.
    double size() const {
        double sum = 0;
        for (const long double entry : entries_) sum += std::abs(static_cast<double>(entry));
        return sum;
    }

    Fields into_basis(Fields state) const {
        for (std::size_t each = 0; each < size_; ++each) {
            const Term own = cast(state[each], Type::f64);
            state[each] = each % 2 == 0 ? own : own * sign(each) + state[each - 1];
        }
        return state;
    }
    Fields out_of_basis(Fields state) const {
        for (std::size_t each = 1; each < size_; each += 2)
            state[each] = (Term(state[each]) - state[each - 1]) * sign(each);
        return state;
    }
    /// A section depends on none after it.
    Fields added_to(Fields sum, const Fields& state) {
        for (std::size_t to = 0; to < size_; ++to)
            for (std::size_t from = 0; from <= (to | 1); ++from)
                sum[to] =
                    Term(state[from])
                        .with(Op::fma, Term::alike(static_cast<double>(at(to, from))), sum[to]);
        return sum;
    }

private:
    static constexpr std::size_t max_size = 2 * sections_at_once;

    long double& at(std::size_t to, std::size_t from) { return entries_[to * max_size + from]; }
    double sign(std::size_t field) const { return sos_[field / 2 * row_size + 4] <= 0 ? 1 : -1; }

    std::span<const double> sos_;
    std::size_t size_;
    std::array<long double, max_size * max_size> entries_{};
};

Shape shape_of(std::initializer_list<std::int64_t> extents) {
    return Shape::checked("gpu::sosfilt",
                          std::vector<std::uint64_t>(extents.begin(), extents.end()));
}

/// A few sections on real values of (outer, chunk, step, inner).
class Cascade {
public:
    Cascade(const Call& call, Type type, std::span<const double> sos)
        : call_(call), type_(type), sos_(sos) {}

    /// Each of `state` has one position along the axis. With `advances` it becomes the last state.
    Expr of(const Expr& value, int axis, std::span<Expr> state, bool advances) const {
        const auto [outer, length, inner, unused] = lines_along(value->shape, axis);
        const std::int64_t steps = chunk_length(length, outer * inner);
        const std::int64_t chunks = blocks_for(length, steps);
        const Expr longer =
            pad(call_, value, axis, 0, chunks * steps - length, {Boundary::fill, integer(0)});
        const Expr cut = reshaped(cast(longer, type_), shape_of({outer, chunks, steps, inner}));
        Fields starts;
        for (const Expr& field : state)
            starts.push_back(broadcast(reshaped(field, shape_of({outer, 1, 1, inner})),
                                       cut->shape.with_extent(-2, 1)));
        if (chunks > 1) starts = true_starts(cut, starts);
        if (advances) {
            const Slice last{-3, chunks - 1, 1};
            const Expr tail = sliced(sliced(cut, last), {-2, 0, length - last.first * steps});
            std::ranges::copy(last_states(tail, sliced(starts, last)), state.begin());
            for (Expr& field : state) field = reshaped(field, value->shape.with_extent(axis, 1));
        }
        const View out = run(TracedJob::Form::recur, cut, starts, 0, 1)[0];
        return sliced(make_leaf(out.reshaped(longer->shape)), {axis, 0, length});
    }

private:
    /// A power of two, or else all. The powers of an unstable filter's transition may overflow.
    std::int64_t chunk_length(std::int64_t length, std::int64_t lines) const {
        constexpr std::int64_t many_lines = 2048, wanted_chunks = 1 << 15, shortest = 64;
        const std::int64_t steps = std::max(
            std::int64_t{1} << shift_over(blocks_for(length * lines, wanted_chunks)), shortest);
        if (lines >= many_lines || length <= 2 * steps) return length;
        Transition transition(sos_);
        for (std::int64_t done = 1; done < length; done *= 2) transition.square();
        return std::isfinite(transition.size()) ? steps : length;
    }

    /// The state of the recurrence is the output and then the filter's own. It stores some of them.
    Columns run(TracedJob::Form form, const Expr& cut, const Fields& starts, std::size_t first,
                std::size_t count) const {
        const auto step = [this](Fields all) {
            const auto fma = [](double coefficient, const Term& x, const Term& sum) -> Expr {
                return sum ? x.with(Op::fma, Term::alike(coefficient), sum) : x * coefficient;
            };
            all[0] = filter_one<Expr>(sos_, &all[1], all.back(), {}, fma);
            all.pop_back();
            return all;
        };
        const auto kept = [=](const Fields& all) {
            return joined({}, std::span(all).subspan(first, count));
        };
        return recur_with(call_, {form, -2, {cut}, joined({starts[0]}, starts), step, kept});
    }
    Fields last_states(const Expr& cut, const Fields& starts) const {
        return leaves_of(run(TracedJob::Form::last_state, cut, starts, 1, starts.size()));
    }

    Fields from_earlier_chunk(Fields state, std::int64_t distance) const {
        for (Expr& field : state)
            field = shift(call_, field, PerAxis::on(-3, distance), {Boundary::fill, integer(0)});
        return state;
    }

    /// A scan by doubling, which ends early once the filter has forgotten all but a NaN.
    Fields true_starts(const Expr& cut, Fields given) const {
        const Shape shape = given[0]->shape;
        const Term is_first = equals(coordinates(Type::i32, shape, -3), 0);
        for (Expr& field : given) field = where(is_first, field, 0);
        Transition transition(sos_);
        for (std::int64_t done = 1; done < cut->shape[-2]; done *= 2) transition.square();
        const auto stored = [&](const Fields& all) {
            return leaves_of(stored_fields(call_, all, shape));
        };
        Fields ends = stored(transition.into_basis(last_states(cut, given)));
        std::int64_t distance = 1;
        for (; distance < shape[-3] && transition.size() > 0; distance *= 2, transition.square())
            ends = stored(transition.added_to(ends, from_earlier_chunk(ends, distance)));
        if (distance < shape[-3]) {
            const Term last = ends.back();
            const Expr nans = make_leaf(scan_along(call_, Op::add, Type::f64, last - last, -3, {}));
            for (Expr& field : ends) field = Term(field) + nans;
        }
        const Fields starts = from_earlier_chunk(stored(transition.out_of_basis(ends)), 1);
        for (auto start = starts.begin(); Expr & field : given)
            field = where(is_first, field, cast(*start++, type_));
        return stored(given);
    }

    const Call& call_;
    Type type_;
    std::span<const double> sos_;
};

/// For the value of that number, two to a section.
IndexMap field_of(const Shape& state, std::size_t number, int axis, const Shape& each_line) {
    PerAxis first = PerAxis::on(axis, static_cast<std::int64_t>(number % 2));
    first.set(-state.rank, static_cast<std::int64_t>(number / 2));
    return box(first, each_line);
}

Expr checked_state(const Call& call, Type type, const Expr& given, std::size_t sections,
                   const Shape& each_line, int axis) {
    MapBuilder all(call.name, each_line);
    all.add(sections);
    for (int each = -each_line.rank; each < 0; ++each)
        all.add(each == axis ? 2 : static_cast<std::uint64_t>(each_line[each]));
    const Shape shape = all.finish().shape;
    if (!given || given->shape.size == 0) return full(type, shape, integer(0));
    if (given->shape != shape)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "the state is ", given->shape,
                       ", but for these sections and values it must be ", shape, ", or empty");
    return call.in_memory(cast(given, type));
}

} // namespace

void require_sections(const Call& call, const double* sos, std::uint64_t rows, std::uint64_t cols) {
    if (cols != row_size || rows == 0)
        call.refuse("sos is ", rows, " x ", cols,
                    "; it needs a row for each section, of b0, b1, b2, 1, a1 and a2");
    if (rows > GPUVEC_MAX_SECTIONS)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, rows, " sections are past the limit of ",
                       GPUVEC_MAX_SECTIONS);
    for (std::uint64_t index = 0; index < rows * cols; ++index) {
        if (!std::isfinite(sos[index]))
            call.refuse("section ", index / cols, " of sos has the coefficient ", sos[index]);
        if (index % cols == 3 && sos[index] != 1)
            call.refuse("section ", index / cols, " of sos has a0 = ", sos[index],
                        "; divide its row by that");
    }
}

std::array<Expr, 2> sosfilt(const Call& call, Type type, std::span<const double> sos, Expr value,
                            int axis, Expr state, bool gives_state) {
    const Shape each_line = value->shape.with_checked_extent("gpu::sosfilt", axis, 1);
    if (state || gives_state)
        state = checked_state(call, type, state, sos.size() / row_size, each_line, axis);
    if (value->shape.size == 0) return {cast(std::move(value), type), state};
    // As the kernels have them, or a chunk would begin in another filter's state.
    std::vector<double> rounded(sos.begin(), sos.end());
    for (double& number : rounded) number = floating_value(*constant(part_of(type), number));

    Fields fields;
    for (std::size_t number = 0; number < sos.size() / 3; ++number)
        fields.push_back(state ? mapped(state, field_of(state->shape, number, axis, each_line))
                               : full(type, each_line, integer(0)));
    std::array<Fields, 2> parts;
    for (std::size_t next = 0; const Expr& part : all_parts(fields))
        parts.at(is_complex(type) ? next++ % 2 : 0).push_back(part);
    std::size_t own = 0;
    value = materialise_if_heavy(is_complex(type) ? cast(value, type) : value);
    value = for_parts(value, [&](Expr signal) {
        for (std::span left(parts.at(own++)); !left.empty();) {
            const std::span some = left.first(std::min(left.size(), 2 * sections_at_once));
            const std::span rows = std::span(rounded).last(3 * left.size()).first(3 * some.size());
            signal = Cascade(call, part_of(type), rows).of(signal, axis, some, gives_state);
            left = left.subspan(some.size());
        }
        return signal;
    });
    if (!gives_state) return {value, {}};
    const View last = View::allocate(call.device, type, state->shape);
    Columns targets;
    for (std::size_t number = 0; number < fields.size(); ++number) {
        targets.push_back(mapped(last, field_of(last.shape, number, axis, each_line)));
        fields[number] =
            is_complex(type) ? make_pair(parts[0][number], parts[1][number]) : parts[0][number];
    }
    store_fields(targets, fields);
    return {value, make_leaf(last)};
}

} // namespace gpuvec
