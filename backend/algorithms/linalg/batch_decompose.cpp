#include "algorithms/linalg/batch_decompose.hpp"

#include "algorithms/linalg/decompose.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/linalg/svd.hpp"
#include "algorithms/linalg/tiny.hpp"
#include "algorithms/linalg/triangular.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

/// Each matrix with its largest element at about 1, or zeros if it is not finite.
struct InRange {
    InRange(const Call& call, const Term& matrices) {
        const Term size = of_matrices(call, size_of_parts(matrices), greatest);
        exponent = call.in_memory(where(equals(size, 0), size, exponents_of(size)));
        is_finite = exponent.with(Op::isfinite);
        values = where(is_finite, times_power_of_two(matrices, -exponent), 0);
    }

    Term values, exponent, is_finite;
};

std::vector<ResultForm> eigen_forms(const Shape& shape, Type values, Type vectors,
                                    bool wants_vectors) {
    std::vector<ResultForm> forms{{values, Shape::vector(shape.rows)}};
    if (wants_vectors) forms.push_back({vectors, Shape::matrix(shape.rows, shape.rows)});
    return forms;
}

void cholesky_together(const Call& call, Type type, const BatchChunk& chunk) {
    const Expr lower = hermitian_lower(cast(chunk.operands[0], type));
    const View& work = chunk.results[0];
    const Term is_finite = are_finite(call, lower);
    initialise(work, *where(is_finite, lower, 0));
    const Term info =
        start_factoring(call, work, [](Command& /*command*/, const InPlaceMatrix& matrix) {
            return Job{CholeskyJob{matrix}};
        });
    // cuSOLVER uses the other triangle as workspace.
    const Expr cleared = where(is_not(is_above_diagonal(work.shape, false)), make_leaf(work), 0);
    assign(work, *cleared, true);
    chunk.doubt_unless(is_finite & equals(info, 0) & are_finite(call, make_leaf(work)));
}

void eigh_together(const Call& call, Type type, const BatchChunk& chunk, bool wants_vectors) {
    const InRange a(call, hermitian_lower(cast(chunk.operands[0], type)));
    const View work = call.evaluated(*a.values);
    const View values = View::allocate(call.device, part_of(type), chunk.results[0].shape);
    const Term info =
        start_factoring(call, work, [&](Command& command, const InPlaceMatrix& matrix) {
            return Job{EighJob{matrix, command.write(values), wants_vectors}};
        });
    Term is_sure = a.is_finite & equals(info, 0) &
                   chunk.store(call, 0, times_power_of_two(make_leaf(values), a.exponent));
    // LAPACK saw the transpose, which is the conjugate.
    if (wants_vectors) is_sure = is_sure & chunk.store(call, 1, adjoint_of(work));
    chunk.doubt_unless(is_sure);
}

/// Matrices that need balancing are left in doubt.
void eig_together(const Call& call, Type type, const BatchChunk& chunk, bool wants_vectors) {
    const Term transposes = cast(matrix_transpose(chunk.operands[0]), type);
    const Term excess = imbalance(call, exponents_of(transposes)).with(Op::abs);
    const InRange a(call, transposes);
    const Eigenpairs found = eigenpairs(call, call.evaluated(*a.values), wants_vectors);
    Term is_sure = a.is_finite & equals(found.info, 0) &
                   (of_matrices(call, excess, greatest) <= like_units) &
                   chunk.store(call, 0, times_power_of_two(found.values, a.exponent));
    if (wants_vectors) is_sure = is_sure & chunk.store(call, 1, found.vectors);
    chunk.doubt_unless(is_sure);
}

/// Of square matrices in range, with whether each converged.
std::pair<SvdFactors, Term> svd_of_squares(const Call& call, const Expr& squares,
                                           bool wants_vectors) {
    const bool is_jacobi = !call.is_on_cpu();
    const View work = call.evaluated(*squares);
    const Shape shape = wants_vectors || is_jacobi ? work.shape : Shape::vector(0);
    const View left = View::allocate(call.device, work.type, shape);
    const View right = View::allocate(call.device, work.type, shape);
    const View s = View::allocate(call.device, part_of(work.type), work.shape.with_extent(-2, 1));
    // LAPACK sees the transpose, whose factors are swapped.
    const Term info =
        start_factoring(call, work, [&](Command& command, const InPlaceMatrix& matrix) {
            return Job{SvdJob{matrix, command.write(s), command.write(right), command.write(left),
                              nullptr, is_jacobi}};
        });
    if (!wants_vectors) return {{{}, make_leaf(s), {}}, equals(info, 0)};
    return {{is_jacobi ? adjoint_of(left) : make_leaf(left), make_leaf(s), make_leaf(right)},
            equals(info, 0)};
}

/// Reflections first make each matrix square.
std::pair<SvdFactors, Term> svd_together(const Call& call, const Expr& matrices,
                                         bool wants_vectors) {
    const Shape& shape = matrices->shape;
    const bool is_wide = shape.rows < shape.cols;
    const InRange a(call, is_wide ? matrix_transpose(matrices) : Term(matrices));
    std::optional<ScaledQr> reduced;
    if (shape.rows != shape.cols) reduced.emplace(call, a.values);
    auto [factors, has_converged] = svd_of_squares(
        call, reduced ? times_power_of_two(reduced->r, reduced->exponents) : Expr(a.values),
        wants_vectors);
    factors.s = times_power_of_two(factors.s, a.exponent);
    if (wants_vectors && reduced) factors.u = product_of(call, reduced->q, factors.u);
    if (wants_vectors && is_wide)
        factors = {matrix_transpose(factors.vh), factors.s, matrix_transpose(factors.u)};
    return {factors, has_converged & a.is_finite & are_finite(call, factors.s)};
}

} // namespace

/// No library forms q for a batch. It is the first columns of 1 - v t v^H, where the reflectors are
/// the columns of v, and the inverse of t is the triangle of v^H v with the inverses of their
/// factors on its diagonal (Puglisi).
ScaledQr::ScaledQr(const Call& call, const Expr& a) {
    const Type type = a->type;
    const std::int64_t k = std::min(a->shape.rows, a->shape.cols);
    View work = call.evaluated(*matrix_transpose(a));
    const Term to_one = equilibrating(call, Axis::per_row, exponents_of(make_leaf(work)));
    scale_or_clear(work, to_one);
    exponents = -matrix_transpose(to_one);
    is_finite = are_finite(call, to_one);
    const Term factors = make_leaf(reflect_columns(call, work));
    r = call.in_memory(upper_triangle(work, k));

    // A factor of 0 stands for no reflection.
    const Term is_used = is_not(equals(factors, 0));
    const Term unit = identity(type, a->shape.with_extent(-1, k));
    const Expr v =
        call.in_memory(where(is_used,
                             where(is_above_diagonal(unit->shape, true), unit,
                                   matrix_transpose(make_leaf(sliced(work, {-2, 0, k})))),
                             0));
    work = {};
    const View mixed = [&] {
        const View inverse_of_t = matmul(call, type, adjoint_of(v), v);
        const Expr triangle = where(is_above_diagonal(inverse_of_t.shape, false),
                                    make_leaf(inverse_of_t), where(is_used, 1 / factors, 1));
        assign(inverse_of_t, *triangle, true);
        return substituted(call, make_leaf(inverse_of_t), adjoint_of(sliced(v, {-2, 0, k})),
                           Triangle::upper);
    }();
    q = unit - product_of(call, v, make_leaf(mixed));
}

View cholesky_each(const Call& call, Type type, const Expr& a) {
    if (a->shape.rank == 2) return cholesky(call, type, a);
    require_square(call, a->shape);
    const Together method = [&](const BatchChunk& chunk) { cholesky_together(call, type, chunk); };
    return for_each_matrix(
        call, {&a, 1}, std::array{ResultForm{type, Shape::matrix(a->shape.rows, a->shape.rows)}},
        {&method, 1}, [type](const Call& own, std::span<const Expr> one) {
            return std::vector{cholesky(own, type, one[0])};
        })[0];
}

std::vector<View> qr_each(const Call& call, Type type, const Expr& a) {
    if (a->shape.rank == 2) return qr(call, type, a);
    const std::int64_t k = std::min(a->shape.rows, a->shape.cols);
    const std::array forms{ResultForm{type, Shape::matrix(a->shape.rows, k)},
                           ResultForm{type, Shape::matrix(k, a->shape.cols)}};
    const Together method = [&](const BatchChunk& chunk) {
        const ScaledQr factors(call, cast(chunk.operands[0], type));
        chunk.doubt_unless(factors.is_finite & chunk.store(call, 0, factors.q) &
                           chunk.store(call, 1, times_power_of_two(factors.r, factors.exponents)));
    };
    return for_each_matrix(
        call, {&a, 1}, forms, {&method, 1},
        [type](const Call& own, std::span<const Expr> one) { return qr(own, type, one[0]); });
}

std::vector<View> eigh_each(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    if (a->shape.rank == 2) return eigh(call, type, a, wants_vectors);
    require_square(call, a->shape);
    const Together method = [&](const BatchChunk& chunk) {
        if (a->shape.rows <= max_tiny_side && !is_complex(type))
            eigh_tiny(type, chunk, wants_vectors);
        else eigh_together(call, type, chunk, wants_vectors);
    };
    return for_each_matrix(call, {&a, 1}, eigen_forms(a->shape, part_of(type), type, wants_vectors),
                           {&method, 1}, [&](const Call& own, std::span<const Expr> one) {
                               return eigh(own, type, one[0], wants_vectors);
                           });
}

std::vector<View> eig_each(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    if (a->shape.rank == 2) return eig(call, type, a, wants_vectors);
    require_square(call, a->shape);
    const Together method = [&](const BatchChunk& chunk) {
        eig_together(call, type, chunk, wants_vectors);
    };
    return for_each_matrix(call, {&a, 1},
                           eigen_forms(a->shape, complex_of(type), complex_of(type), wants_vectors),
                           {&method, 1}, [&](const Call& own, std::span<const Expr> one) {
                               return eig(own, type, one[0], wants_vectors);
                           });
}

std::vector<View> from_svd(const Call& call, Type type, const Expr& a, bool wants_vectors,
                           std::span<const ResultForm> forms,
                           const std::function<std::vector<Expr>(const SvdFactors&)>& finish) {
    const Together method = [&](const BatchChunk& chunk) {
        auto [factors, is_sure] = svd_together(call, cast(chunk.operands[0], type), wants_vectors);
        for (std::size_t index = 0; const Expr& result : finish(factors))
            is_sure = is_sure & chunk.store(call, index++, result);
        chunk.doubt_unless(is_sure);
    };
    const auto alone = [&](const Call& own, std::span<const Expr> one) {
        const std::vector<View> found = svd(own, type, one[0], wants_vectors);
        const Term s = beside_lines(Axis::per_column, make_leaf(found[wants_vectors ? 1 : 0]));
        std::vector<View> results;
        for (const Expr& result :
             finish(wants_vectors ? SvdFactors{make_leaf(found[0]), s, make_leaf(found[2])}
                                  : SvdFactors{{}, s, {}}))
            results.push_back(checked_result(own, result));
        return results;
    };
    const bool has_method =
        a->shape.rank > 2 &&
        (call.is_on_cpu() || std::min(a->shape.rows, a->shape.cols) <= SvdJob::max_for_jacobi);
    return for_each_matrix(call, {&a, 1}, forms, {&method, has_method ? 1U : 0U}, alone);
}

std::vector<View> svd_each(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    if (a->shape.rank == 2) return svd(call, type, a, wants_vectors);
    const std::int64_t k = std::min(a->shape.rows, a->shape.cols);
    const std::array forms{ResultForm{type, Shape::matrix(a->shape.rows, k)},
                           ResultForm{part_of(type), Shape::vector(k)},
                           ResultForm{type, Shape::matrix(k, a->shape.cols)}};
    if (!wants_vectors)
        return from_svd(call, type, a, false, {&forms[1], 1},
                        [](const SvdFactors& all) { return std::vector<Expr>{all.s}; });
    return from_svd(call, type, a, true, forms,
                    [](const SvdFactors& all) { return std::vector<Expr>{all.u, all.s, all.vh}; });
}

} // namespace gpuvec
