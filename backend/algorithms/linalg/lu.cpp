#include "algorithms/linalg/lu.hpp"

#include "algorithms/index/random.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matching.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/transfer.hpp"
#include "expr/rearrange.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// No other units could gain much on this.
constexpr double good_condition = 256;

/// Each new factoring rounds a singular matrix differently, so one of them might pass for regular
/// by chance. Other units must therefore beat the limit by this factor.
constexpr double chance_margin = 8;

Term centred_draws(const Shape& shape, Type type) {
    return Term(uniform({0, 0, shape}, part_of(type))) - 0.5;
}

} // namespace

ScaledLu::ScaledLu(const Call& call, Type type, const Expr& a)
    : call_(call), matrix_(cast(a, type)), work_(lapack_copy(call, type, transposed(a))),
      pivots_(call.allocate(Type::i64, a->shape.rows)) {
    row_exponents_ =
        transposed(equilibrating(call, Axis::per_column, exponents_of(make_leaf(work_))));
    equilibrate_columns();
    const double spread =
        call.read_real(spread_of(call, row_exponents_) + spread_of(call, column_exponents_));
    require_finite(call, spread);
    has_mixed_units_ = spread > like_units;
    factor_work();
}

/// Rows and columns are scaled in one step, since a column could underflow between two.
void ScaledLu::equilibrate_columns() {
    const Term rows = transposed(row_exponents_);
    const Term columns = equilibrating(call_, Axis::per_row, exponents_of(make_leaf(work_)) + rows);
    scale(work_, rows + columns);
    column_exponents_ = transposed(columns);
}

void ScaledLu::factor_work() {
    norm_ = bounds(call_, total(call_.along(Axis::per_row), Op::add, part_of(work_.type),
                                Term(make_leaf(work_)).with(Op::abs)))
                .max;
    has_zero_pivot_ = factor(call_, work_, [this](Command& command, const InPlaceMatrix& matrix) {
                          return Job{LuJob{matrix, command.write<std::int64_t>(pivots_)}};
                      }) > 0;
    condition_.reset();
}

void ScaledLu::factor_with(const Term& row_exponents) {
    row_exponents_ = call_.in_memory(row_exponents);
    assign(work_, *transposed(matrix_), false);
    equilibrate_columns();
    factor_work();
}

/// False, with the factors kept, if those exponents are much like the present ones.
bool ScaledLu::try_other(const Term& row_exponents) {
    if (call_.read_real(spread_of(call_, row_exponents - row_exponents_)) < like_units)
        return false;
    factor_with(row_exponents);
    return true;
}

/// One step of Hager's estimate, from a random start.
double ScaledLu::condition() {
    if (has_zero_pivot_) return std::numeric_limits<double>::infinity();
    if (condition_) return *condition_;
    const Type type = work_.type;
    const View start =
        evaluate(*centred_draws(Shape::vector(work_.shape.rows), type), type, call_.device);
    substitute(start, Transposition::none);
    const Term image = make_leaf(start);
    const View signs =
        call_.evaluated(*where(equals(image, 0), image, image / image.with(Op::abs)));
    substitute(signs, is_complex(type) ? Transposition::conjugate : Transposition::plain);
    return condition_.emplace(
        call_.read_real(Term(bounds(call_, Term(make_leaf(signs)).with(Op::abs)).max) * norm_));
}

/// Only the rows' exponents are sought, since they alone choose the pivots.
void ScaledLu::rescale() {
    const auto is_clearly_regular = [this] {
        return condition() * chance_margin * epsilon_of(work_.type) < 1;
    };
    const Term first = row_exponents_;
    const Term equilibrated = exponents_of(matrix_) + first + column_exponents_;
    // The factors of a matrix that seems singular may say nothing of its inverse. A matching needs
    // none, but is the last resort, since it takes up to n^3 steps on the host.
    if (!follow_inverse() && !is_clearly_regular() &&
        try_other(first + matching_exponents(call_, equilibrated)))
        follow_inverse();
    if (!is_clearly_regular() && row_exponents_.get() != first.get()) factor_with(first);
}

/// The best units for x are the Perron vector of |a^-1| |a| (Bauer). These are steps of the power
/// method, in which the solutions for a few random sides stand for the rows of |a^-1|. True if they
/// come to rest.
bool ScaledLu::follow_inverse() {
    constexpr int max_iterations = 4;
    constexpr int probe_count = 4;
    const Type type = work_.type;
    const int limit = max_exponent_of(type);
    // Small sides leave room for a large inverse.
    const Term sides =
        centred_draws(Shape::matrix(probe_count, work_.shape.rows), type) * std::exp2(-limit / 2);
    for (int step = 0; step < max_iterations; ++step) {
        if (has_zero_pivot_) return false;
        if (condition() < good_condition) return true;
        const View probes = evaluate(*sides, type, call_.device);
        substitute(probes, Transposition::none);
        const Term sizes = max_of_lines(call_, Axis::per_column, exponents_of(make_leaf(probes)));
        const Term units = column_exponents_ + where(sizes < limit, sizes, limit);
        if (!try_other(equilibrating(call_, Axis::per_row, exponents_of(matrix_) + units)))
            return std::isfinite(condition());
    }
    return false;
}

void ScaledLu::substitute(const View& sides, Transposition how) const {
    factor(call_, sides, [&](Command& command, const InPlaceMatrix& matrix) {
        return Job{
            LuSolveJob{matrix, command.read(work_), command.read<std::int64_t>(pivots_), how}};
    });
}

Expr ScaledLu::solve_in_place(const View& sides) const {
    scale(sides, transposed(row_exponents_));
    substitute(sides, Transposition::none);
    return transposed(times_power_of_two(make_leaf(sides), column_exponents_));
}

Approximation ScaledLu::solve(const Scaled& sides) const {
    const Scaled near_one =
        Scaled{sides.values, row_exponents_ + sides.exponents}.normalised(call_);
    const View work = lapack_copy(call_, work_.type, transposed(near_one.values));
    substitute(work, Transposition::none);
    return {{make_leaf(transposed(work)), near_one.exponents + transposed(column_exponents_)},
            near_one.exponents};
}

std::vector<std::complex<double>> ScaledLu::diagonal() const {
    const View line = mapped(work_, IndexMap::line(work_.shape, GPUVEC_DIAGONAL, 0));
    std::vector<std::complex<double>> values(line.shape.size);
    download(values.data(), *cast(make_leaf(line), Type::c128), 0, line.shape.size, call_.device);
    return values;
}

/// The mantissa is kept apart from the exponent, so that only the result can overflow.
std::complex<double> ScaledLu::determinant() {
    std::vector<std::complex<double>> values = diagonal();
    const auto is_small = [](std::complex<double> z) { return std::abs(z) * good_condition < 1; };
    if (has_mixed_units_ || has_zero_pivot_ || std::ranges::any_of(values, is_small)) {
        rescale();
        values = diagonal();
    }
    if (has_zero_pivot_) return 0;
    const std::int64_t n = work_.shape.rows;
    std::vector<std::int64_t> swaps(n);
    download(swaps.data(), *make_leaf(pivots_), 0, n, call_.device);
    auto exponent = static_cast<int>(-call_.read_integer(
        total(call_, Op::add, Type::i64, column_exponents_ + transposed(row_exponents_))));
    std::complex<double> product = 1;
    const auto shifted = [&product](int by) {
        return std::complex(std::ldexp(product.real(), by), std::ldexp(product.imag(), by));
    };
    for (std::int64_t i = 0; i < n; ++i) {
        product *= swaps[i] == i + 1 ? values[i] : -values[i];
        int own = 0;
        std::frexp(std::abs(product), &own);
        product = shifted(-own);
        exponent += own;
    }
    return shifted(exponent);
}

} // namespace gpuvec
