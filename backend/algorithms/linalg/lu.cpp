#include "algorithms/linalg/lu.hpp"

#include "algorithms/index/random.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matching.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/transfer.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// Each new factoring rounds a singular matrix differently, so one of them might pass for regular
/// by chance. Other units must therefore beat the limit by this factor.
constexpr double chance_margin = 8;

Term centred_draws(const Shape& shape, Type type) {
    return Term(uniform({0, 0, shape}, part_of(type))) - 0.5;
}

} // namespace

LuWork::LuWork(const Call& call, View copy, Singular singular) : transposes(std::move(copy)) {
    const Shape& shape = transposes.shape;
    const std::int64_t area = shape.rows * shape.cols;
    const Shape rows = with_sides(shape, 1, std::min(shape.rows, shape.cols));
    const bool is_batched = singular == Singular::only_reported && shape.rows == shape.cols &&
                            suit_batched_call(shape.size / area, area);
    // Pivots that the batched call leaves unwritten must still name rows.
    pivots = is_batched ? call.evaluated(*full(Type::i32, rows, integer(1)))
                        : View::allocate(call.device, Type::i64, rows);
}

Term LuWork::factor(const Call& call) const {
    return start_factoring(call, transposes, [this](Command& command, const InPlaceMatrix& matrix) {
        return Job{LuJob{matrix, command.write(pivots), pivots.type}};
    });
}

EquilibratedLu::EquilibratedLu(const Call& call, Type type, const Expr& a, Singular singular)
    : call_(call), matrix_(cast(a, type)),
      work_(call, lapack_copy(call, type, matrix_transpose(a)), singular) {
    // A formula is not computed twice.
    row_exponents_ = matrix_->kind == Kind::input
                         ? equilibrating(call, Axis::per_row, exponents_of(matrix_))
                         : matrix_transpose(equilibrating(
                               call, Axis::per_column, exponents_of(make_leaf(work_.transposes))));
    equilibrate_columns();
}

/// Rows and columns are scaled in one step, since a column could underflow between two.
void EquilibratedLu::equilibrate_columns() {
    const Term rows = matrix_transpose(row_exponents_);
    const Term columns =
        equilibrating(call_, Axis::per_row, exponents_of(make_leaf(work_.transposes)) + rows);
    scale_or_clear(work_.transposes, rows + columns);
    column_exponents_ = matrix_transpose(columns);
}

Term EquilibratedLu::factor() {
    const Term sizes = Term(make_leaf(work_.transposes)).with(Op::abs);
    norm_ = of_matrices(call_, of_lines(call_, Axis::per_row, sizes, sum_of), greatest);
    return work_.factor(call_);
}

Term EquilibratedLu::spread() const {
    return spread_of(call_, row_exponents_) + spread_of(call_, column_exponents_);
}

Term EquilibratedLu::scaled() const {
    return times_power_of_two(matrix_, row_exponents_ + column_exponents_);
}

void EquilibratedLu::substitute(const View& sides, Transposition how) const {
    if (sides.shape.size == 0) return;
    start_solving(call_, sides, [&](Command& command, const InPlaceMatrix& matrix) {
        return Job{LuSolveJob{matrix, command.read(work_.transposes), command.read(work_.pivots),
                              work_.pivots.type, how}};
    });
}

Term EquilibratedLu::probe() const {
    const Term draws = centred_draws(Shape::vector(matrix_->shape.rows), matrix_->type);
    return cast(mapped(draws, broadcast_to(draws->shape, work_.pivots.shape)), matrix_->type);
}

/// One step of Hager's estimate.
Term EquilibratedLu::condition_from(const Term& solved_probe) const {
    const View signs = call_.evaluated(
        *where(equals(solved_probe, 0), solved_probe, solved_probe / solved_probe.with(Op::abs)));
    substitute(signs, is_complex(signs.type) ? Transposition::conjugate : Transposition::plain);
    return of_matrices(call_, Term(make_leaf(signs)).with(Op::abs), greatest) * norm_;
}

Term EquilibratedLu::to_sides(const Expr& b) const {
    return times_power_of_two(matrix_transpose(b), matrix_transpose(row_exponents_));
}

Term EquilibratedLu::from_solutions(const Expr& solved) const {
    return matrix_transpose(times_power_of_two(solved, column_exponents_));
}

Approximation EquilibratedLu::solve(const Scaled& sides) const {
    const Scaled near_one =
        Scaled{sides.values, row_exponents_ + sides.exponents}.normalised(call_);
    const View work = lapack_copy(call_, matrix_->type, matrix_transpose(near_one.values));
    substitute(work, Transposition::none);
    return {{matrix_transpose(make_leaf(work)),
             near_one.exponents + matrix_transpose(column_exponents_)},
            near_one.exponents};
}

Term EquilibratedLu::signed_pivots() const {
    const Shape& shape = work_.pivots.shape;
    const Term values = reshaped(diagonals(call_, make_leaf(work_.transposes)), shape);
    const Term own_rows = Term(coordinates(work_.pivots.type, shape, -1)) + 1;
    return where(equals(own_rows, make_leaf(work_.pivots)), values, -values);
}

Term EquilibratedLu::determinant_exponent() const {
    return -of_matrices(
        call_, cast(column_exponents_ + matrix_transpose(row_exponents_), Type::f64), sum_of);
}

Term EquilibratedLu::transposed_inverse() const {
    const Shape& shape = matrix_->shape;
    const Term unit = identity(matrix_->type, shape);
    const Expr factors = [&] {
        const Term old = make_leaf(work_.transposes);
        return where(equals(old, 0), unit * (epsilon_of(old->type) / 16), old);
    }();
    assign(work_.transposes, *factors, true);
    const View sides = call_.evaluated(*unit);
    substitute(sides, Transposition::none);
    return make_leaf(sides);
}

ScaledLu::ScaledLu(const Call& call, Type type, const Expr& a) : EquilibratedLu(call, type, a) {
    has_mixed_units_ = require_finite(call, call.read_real(spread())) > like_units;
    factor_work();
}

void ScaledLu::factor_work() {
    has_zero_pivot_ = read_info(call_, factor()) > 0;
    condition_.reset();
}

void ScaledLu::factor_with(const Term& row_exponents) {
    row_exponents_ = call_.in_memory(row_exponents);
    assign(work_.transposes, *transposed(matrix_), false);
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

double ScaledLu::condition() {
    if (has_zero_pivot_) return std::numeric_limits<double>::infinity();
    if (condition_) return *condition_;
    const View start = call_.evaluated(*probe());
    substitute(start, Transposition::none);
    return condition_.emplace(call_.read_real(condition_from(make_leaf(start))));
}

/// Only the rows' exponents are sought, since they alone choose the pivots.
void ScaledLu::rescale() {
    const auto is_clearly_regular = [this] {
        return condition() * chance_margin * epsilon_of(matrix_->type) < 1;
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
    const Type type = matrix_->type;
    const int limit = max_exponent_of(type);
    // Small sides leave room for a large inverse.
    const Term sides = centred_draws(Shape::matrix(probe_count, matrix_->shape.rows), type) *
                       std::exp2(-limit / 2);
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

Expr ScaledLu::solve_in_place(const View& sides) const {
    scale(sides, transposed(row_exponents_));
    substitute(sides, Transposition::none);
    return from_solutions(make_leaf(sides));
}

std::vector<std::complex<double>> ScaledLu::diagonal() const {
    std::vector<std::complex<double>> values(matrix_->shape.rows);
    download(values.data(), *cast(signed_pivots(), Type::c128), 0, matrix_->shape.rows,
             call_.device);
    return values;
}

/// The mantissa is kept apart from the exponent, so that only the result can overflow.
Scaled ScaledLu::determinant() {
    std::vector<std::complex<double>> values = diagonal();
    const auto is_small = [](std::complex<double> z) { return std::abs(z) * good_condition < 1; };
    if (has_mixed_units_ || has_zero_pivot_ || std::ranges::any_of(values, is_small)) {
        rescale();
        values = diagonal();
    }
    std::complex<double> product = has_zero_pivot_ ? 0 : 1;
    std::int64_t exponent = 0;
    for (std::size_t i = 0; i < values.size() && !has_zero_pivot_; ++i) {
        product *= values[i];
        int own = 0;
        std::frexp(std::abs(product), &own);
        product = {std::ldexp(product.real(), -own), std::ldexp(product.imag(), -own)};
        exponent += own;
    }
    const Expr re = constant(Type::f64, product.real());
    return {is_complex(matrix_->type) ? make_pair(re, constant(Type::f64, product.imag())) : re,
            determinant_exponent() + exponent};
}

} // namespace gpuvec
