// Systems and determinants of tiny matrices.
#include "algorithms/linalg/batch_solve.hpp"
#include "algorithms/linalg/solve.hpp"
#include "algorithms/linalg/tiny.hpp"
#include "algorithms/linalg/tiny_terms.hpp"

namespace gpuvec {
namespace {

TermRows for_elements(TermRows rows, const auto& function) {
    for (Terms& row : rows)
        for (Term& value : row) value = function(value);
    return rows;
}

/// The 1-norm.
Term largest_sum(const TermRows& columns) {
    return fold_terms(Op::maximum, columns.size(), [&](std::size_t j) {
        return fold_terms(Op::add, columns.size(),
                          [&](std::size_t i) { return columns[j][i].with(Op::abs); });
    });
}

/// Elimination with partial pivoting, after the rows and then the columns are equilibrated. A line
/// of zeros, or one that is too small to be scaled, fills it with NaNs.
struct TinyLu {
    explicit TinyLu(const TermRows& a) : n(a.size()), scaled(a), swaps(n, Terms(n)) {
        for (Terms& row : scaled) {
            row_sizes.push_back(largest_size(row));
            row_exponents.push_back(-exponents_of(row_sizes.back()));
            row_units.push_back(power_of_two(row_exponents.back()));
            for (Term& value : row) value = value * row_units.back();
        }
        for (const Terms& column : columns_of(scaled)) {
            column_exponents.push_back(-exponents_of(largest_size(column)));
            column_units.push_back(power_of_two(column_exponents.back()));
        }
        for (Terms& row : scaled)
            for (std::size_t j = 0; j < n; ++j) row[j] = row[j] * column_units[j];
        factors = scaled;
        for (std::size_t k = 0; k < n; ++k) eliminate(k);
    }

    void eliminate(std::size_t k) {
        for (std::size_t i = k + 1; i < n; ++i) {
            swaps[k][i] = size_of_parts(factors[i][k]) > size_of_parts(factors[k][k]);
            for (std::size_t j = k; j < n; ++j) swap_if(swaps[k][i], factors[k][j], factors[i][j]);
        }
        // As in inverse iteration, a singular matrix gets the inverse of one that is near to it.
        const Term& pivot = factors[k][k];
        const Term divisor = where(
            equals(pivot, 0), cast(Term::alike(epsilon_of(pivot->type) / 16), pivot->type), pivot);
        reciprocals.push_back(1 / divisor);
        for (std::size_t i = k + 1; i < n; ++i) {
            factors[i][k] = factors[i][k] / divisor;
            for (std::size_t j = k + 1; j < n; ++j)
                factors[i][j] = factors[i][j] - factors[i][k] * factors[k][j];
        }
    }

    /// In the scaled units.
    Terms substitute(Terms x) const {
        for (std::size_t k = 0; k < n; ++k) {
            for (std::size_t i = k + 1; i < n; ++i) swap_if(swaps[k][i], x[k], x[i]);
            for (std::size_t i = k + 1; i < n; ++i) x[i] = x[i] - factors[i][k] * x[k];
        }
        for (std::size_t k = n; k-- > 0;) {
            for (std::size_t j = k + 1; j < n; ++j) x[k] = x[k] - factors[k][j] * x[j];
            x[k] = x[k] * reciprocals[k];
        }
        return x;
    }

    Terms solve(Terms x) const {
        for (std::size_t i = 0; i < n; ++i) x[i] = x[i] * row_units[i];
        x = substitute(std::move(x));
        for (std::size_t i = 0; i < n; ++i) x[i] = x[i] * column_units[i];
        return x;
    }

    /// The columns of the scaled matrix's.
    TermRows inverse() const {
        const Term zero = cast(integer(0), scaled[0][0]->type), one = cast(integer(1), zero->type);
        TermRows columns;
        for (std::size_t j = 0; j < n; ++j) {
            Terms unit(n, zero);
            unit[j] = one;
            columns.push_back(substitute(unit));
        }
        return columns;
    }

    Term has_zero_pivot() const {
        return fold_terms(Op::logical_or, n,
                          [&](std::size_t k) { return equals(factors[k][k], 0); });
    }

    std::size_t n;
    TermRows scaled, factors, swaps;
    Terms row_sizes, row_exponents, column_exponents, row_units, column_units, reciprocals;
};

Term spread_among(const Terms& exponents) {
    const auto each = [&](std::size_t i) { return exponents[i]; };
    return fold_terms(Op::maximum, exponents.size(), each) -
           fold_terms(Op::minimum, exponents.size(), each);
}

/// Whether the equation holds to the rounding of its own terms.
Term is_met(const Terms& row, const Terms& x, const Term& side) {
    const Term terms = size_of_parts(side) + fold_terms(Op::add, x.size(), [&](std::size_t j) {
                           return size_of_parts(row[j] * x[j]);
                       });
    const double rounding = epsilon_of(side->type) * static_cast<double>(x.size() + 1);
    return (size_of_parts(side - inner_product(row, x)) <= terms * rounding) &
           terms.with(Op::isfinite);
}

} // namespace

/// One step of refinement is nearly free here, and nearly always all that mixed units need.
void solve_tiny(Type type, const BatchChunk& chunk, double limit) {
    const TermRows a = term_rows(chunk.operands[0], type, chunk.results[0]);
    const TinyLu lu(a);
    const Term has_like_units =
        spread_among(lu.row_exponents) + spread_among(lu.column_exponents) <= like_units;
    Term is_sure = (largest_sum(columns_of(lu.scaled)) * largest_sum(lu.inverse()) < limit) &
                   is_not(lu.has_zero_pivot());
    TermRows solutions;
    for (const Terms& side : columns_of(term_rows(chunk.operands[1], type, chunk.results[0]))) {
        Terms x = lu.solve(side), rest;
        for (std::size_t i = 0; i < lu.n; ++i) rest.push_back(side[i] - inner_product(a[i], x));
        rest = lu.solve(rest);
        for (std::size_t i = 0; i < lu.n; ++i) x[i] = x[i] + rest[i];
        const Term all_are_met = fold_terms(
            Op::logical_and, lu.n, [&](std::size_t i) { return is_met(a[i], x, side[i]); });
        is_sure = is_sure & (has_like_units | all_are_met) & largest_size(x).with(Op::isfinite);
        solutions.push_back(x);
    }
    store_rows(chunk.results, {columns_of(solutions), {{is_not(is_sure)}}});
}

void determinant_tiny(Type type, const BatchChunk& chunk, bool as_logarithm) {
    const TermRows a = term_rows(chunk.operands[0], type, chunk.results[0]);
    const TinyLu lu(a);
    const std::size_t n = lu.n;
    Term product = fold_terms(Op::multiply, n, [&](std::size_t k) { return lu.factors[k][k]; });
    for (std::size_t k = 0; k < n; ++k)
        for (std::size_t i = k + 1; i < n; ++i) product = where(lu.swaps[k][i], -product, product);
    const Term exponent = -fold_terms(
        Op::add, n, [&](std::size_t i) { return lu.row_exponents[i] + lu.column_exponents[i]; });
    const Term zero = cast(integer(0), type);
    const TermRows are_zero = for_elements(a, [&](const Term& x) { return equals(x, zero); });
    const Term has_zero_line = fold_terms(Op::logical_or, n, [&](std::size_t j) {
        return equals(lu.row_sizes[j], 0) |
               fold_terms(Op::logical_and, n, [&](std::size_t i) { return are_zero[i][j]; });
    });
    const Term is_regular = is_not(has_zero_line);
    const std::vector<Expr> results = determinant_results(
        {where(is_regular, product, 0), where(is_regular, exponent, 0)}, type, as_logarithm);

    const TermRows weights = for_elements(lu.inverse(), size_of_parts),
                   sizes = for_elements(lu.scaled, size_of_parts);
    const auto over_elements = [n](Op op, const auto& term) {
        return fold_terms(op, n * n, [&](std::size_t at) { return term(at / n, at % n); });
    };
    // So few elements cannot hide bad units in their zeros alone.
    const Term least_size = constant(part_of(type), std::exp2(-like_units));
    const Term is_even = over_elements(Op::logical_and, [&](std::size_t i, std::size_t j) {
        return are_zero[i][j] | (sizes[i][j] >= least_size);
    });
    const Term suits_units =
        is_even |
        units_suit_determinant(
            static_cast<std::int64_t>(n),
            over_elements(Op::add, [&](auto i, auto j) { return weights[i][j]; }),
            over_elements(Op::add, [&](auto i, auto j) { return weights[i][j] * sizes[i][j]; }));
    // Nothing that matters may have underflowed, in scaling or in the product.
    const int limit = max_exponent_of(type);
    const Term is_in_range =
        (fold_terms(Op::maximum, n, [&](std::size_t j) { return lu.column_exponents[j]; }) <
         limit / 2) &
        ((size_of_parts(product) > std::exp2(8 - limit)) | lu.has_zero_pivot()) &
        product.with(Op::isfinite) & Term(results[0]).with(Op::isfinite);
    const Term is_finite = fold_terms(Op::maximum, n, [&](std::size_t i) {
                               return lu.row_sizes[i];
                           }).with(Op::isfinite);
    std::vector<TermRows> values;
    values.reserve(results.size() + 1);
    for (const Expr& result : results) values.push_back({{result}});
    values.push_back({{is_not(is_finite & (has_zero_line | (suits_units & is_in_range)))}});
    store_rows(chunk.results, values);
}

} // namespace gpuvec
