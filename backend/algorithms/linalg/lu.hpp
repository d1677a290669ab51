// The LU factors of a square matrix, in units that keep it from seeming singular.
#pragma once

#include "algorithms/linalg/refine.hpp"

#include <complex>
#include <optional>

namespace gpuvec {

/// No other units could gain much on this.
inline constexpr double good_condition = 256;

/// What becomes of a singular matrix in a batch. cuBLAS's batched call is far quicker than a call
/// for each, but its factors are wrong after a pivot of zero.
enum class Singular : std::uint8_t { only_reported, factored };

/// LAPACK's factors of a matrix, or of each of a batch, which need not be square.
struct LuWork {
    /// Allocates the pivots, as a row for each matrix.
    LuWork(const Call& call, View copy, Singular singular);
    /// Returns `info`, and does not wait.
    Term factor(const Call& call) const;

    View transposes, pivots;
};

/// Of a square matrix or a batch, whose rows and columns are scaled by powers of two. That
/// equilibrates them, which is enough for a matrix that is dense or in like units. Nothing waits.
class EquilibratedLu {
public:
    /// `a` is not empty. The factors are there after `factor`.
    EquilibratedLu(const Call& call, Type type, const Expr& a,
                   Singular singular = Singular::only_reported);
    /// Returns `info`.
    Term factor();

    /// Of the exponents. It is not finite if the matrix is not.
    Term spread() const;
    /// The scaled matrix, lazily.
    Term scaled() const;

    /// Overwrites `sides`, which has a right side of the scaled matrix in each row.
    void substitute(const View& sides, Transposition how) const;
    /// A random one of those, from whose solution `condition_from` goes on.
    Term probe() const;
    /// Of the scaled matrix in the 1-norm, from below. Infinite or NaN for some singular ones.
    Term condition_from(const Term& solved_probe) const;

    // Between the user's units, in columns, and those of `substitute`. Both are lazy.
    Term to_sides(const Expr& b) const;
    Term from_solutions(const Expr& solved) const;
    /// For right sides of any size, in columns.
    Approximation solve(const Scaled& sides) const;

    /// The pivots, as a row, each negated if its row was swapped.
    Term signed_pivots() const;
    /// Their product times 2 to this power is the determinant.
    Term determinant_exponent() const;
    /// The transpose of the scaled matrix's inverse, or if it is singular of one that is near to
    /// it. That changes the factors.
    Term transposed_inverse() const;

protected:
    void equilibrate_columns();

    const Call& call_;
    Expr matrix_;
    LuWork work_;
    Term row_exponents_, column_exponents_;
    Expr norm_;
};

/// Of one matrix, which can look for better units. It waits.
class ScaledLu : public EquilibratedLu {
public:
    /// Throws if `a` holds a NaN or an infinity.
    ScaledLu(const Call& call, Type type, const Expr& a);

    bool has_mixed_units() const { return has_mixed_units_; }
    double condition();
    /// Factors it again, if other units give a far lower condition.
    void rescale();

    /// Overwrites `sides`, which has a right side in each row. Returns the solutions in columns,
    /// lazily.
    Expr solve_in_place(const View& sides) const;

    Scaled determinant();

private:
    void factor_work();
    void factor_with(const Term& row_exponents);
    bool try_other(const Term& row_exponents);
    bool follow_inverse();
    std::vector<std::complex<double>> diagonal() const;

    std::optional<double> condition_;
    bool has_mixed_units_ = false;
    bool has_zero_pivot_ = false;
};

} // namespace gpuvec
