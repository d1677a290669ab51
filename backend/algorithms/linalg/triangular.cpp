#include "algorithms/linalg/triangular.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/linalg/batch_solve.hpp"
#include "algorithms/linalg/decompose.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/lu.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/linalg/solve.hpp"
#include "expr/loop.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

bool is_unit(Triangle triangle) { return triangle >= Triangle::unit_upper; }

Term have_zero_on_diagonal(const Call& call, const Expr& a, Triangle triangle) {
    if (is_unit(triangle)) return make_constant(Type::boolean, 0);
    const Expr row = reshaped(diagonals(call, a), a->shape.with_extent(-2, 1));
    return equals(of_matrices(call, size_of_parts(row), least), 0);
}

/// Where each row ends after LAPACK's swaps, which it follows in turn.
Expr rows_after(const Call& call, const View& pivots, std::int64_t rows) {
    const Shape shape = pivots.shape.with_extent(-1, rows);
    const Term starts = shape.rank > 2 ? Term(coordinates(Type::i64, shape, -3)) * pivots.shape.cols
                                       : Term(full(Type::i64, shape, integer(0)));
    const OpenLoop loop = open_loop(pivots.shape.cols, {coordinates(Type::i32, shape, -1)});
    const Term place = loop.state[0], round = loop.round;
    const Term pivot =
        gather(call, flattened(make_leaf(pivots)), starts + round, {Boundary::clamp, {}});
    const Term other = cast(pivot - 1, Type::i32);
    const Term next = where(equals(place, round), other, where(equals(place, other), round, place));
    return cast(close_loop(loop, {}, {next})[0], Type::i64);
}

struct LuResults {
    std::array<Expr, 3> factors;
    Term info;
};

/// Lazily, of matrices that are not empty. A NaN or an infinity counts as zero.
LuResults lu_factors(const Call& call, Type type, const Expr& a, Singular singular) {
    const Term transposes = cast(matrix_transpose(a), type);
    const LuWork work(call,
                      lapack_copy(call, type, where(transposes.with(Op::isfinite), transposes, 0)),
                      singular);
    const Term info = work.factor(call);
    const std::int64_t k = work.pivots.shape.cols;
    const Term left = matrix_transpose(make_leaf(sliced(work.transposes, {-2, 0, k})));
    return {{rows_after(call, work.pivots, a->shape.rows),
             where(is_above_diagonal(left->shape, true), identity(type, left->shape), left),
             upper_triangle(work.transposes, k)},
            info};
}

} // namespace

/// LAPACK sees the transposes, so it solves x' a' = b' with the other triangle.
View substituted(const Call& call, const Expr& a, const Expr& b, Triangle triangle) {
    const Expr triangles = call.contiguous(a);
    View x = lapack_copy(call, b->type, b);
    const bool is_lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
    start_solving(call, x, [&](Command& command, const InPlaceMatrix& matrix) {
        return Job{TriangularJob{matrix, command.read(triangles), is_lower, is_unit(triangle)}};
    });
    return x;
}

View solve_triangular(const Call& call, Type type, const Expr& a, const Expr& b,
                      Triangle triangle) {
    require_square(call, a->shape);
    const Together method = [&](const BatchChunk& chunk) {
        const Expr triangles = cast(chunk.operands[0], type);
        const View x = substituted(call, triangles, cast(chunk.operands[1], type), triangle);
        chunk.doubt_unless(chunk.store(call, 0, make_leaf(x)) & are_finite(call, triangles) &
                           is_not(have_zero_on_diagonal(call, triangles, triangle)));
    };
    const auto alone = [triangle](const Call& own, Type in, const Expr& matrix, const Expr& given) {
        const Expr sides = right_sides(own, in, matrix, given), triangles = cast(matrix, in);
        blas_extent(own, matrix->shape.size);
        require_finite(own, triangles);
        require_finite(own, sides);
        if (matrix->shape.size > 0 &&
            own.read_integer(have_zero_on_diagonal(own, triangles, triangle)) != 0)
            own.refuse_as(GPUVEC_NUMERICAL,
                          "the matrix is singular: it has a zero on its diagonal");
        if (given->shape.size == 0) return View::allocate(own.device, in, given->shape);
        return checked_result(own,
                              shaped_like(given, substituted(own, triangles, sides, triangle)));
    };
    return for_each_system(call, type, a, b, {&method, 1}, alone);
}

std::vector<View> lu_each(const Call& call, Type type, const Expr& a) {
    const std::int64_t m = a->shape.rows, k = std::min(m, a->shape.cols);
    const std::array forms{ResultForm{Type::i64, Shape::vector(m)},
                           ResultForm{type, Shape::matrix(m, k)},
                           ResultForm{type, Shape::matrix(k, a->shape.cols)}};
    std::vector<Together> methods;
    for (const Singular singular : {Singular::only_reported, Singular::factored})
        methods.emplace_back([&call, type, singular](const BatchChunk& chunk) {
            const LuResults found = lu_factors(call, type, chunk.operands[0], singular);
            Term is_sure = are_finite(call, cast(chunk.operands[0], type));
            if (singular == Singular::only_reported) is_sure = is_sure & equals(found.info, 0);
            for (std::size_t index = 0; const Expr& factor : found.factors)
                is_sure = is_sure & chunk.store(call, index++, factor);
            chunk.doubt_unless(is_sure);
        });
    const auto alone = [type](const Call& own, std::span<const Expr> one) {
        require_finite(own, cast(one[0], type));
        std::vector<View> results;
        for (const Expr& factor : lu_factors(own, type, one[0], Singular::factored).factors)
            results.push_back(checked_result(own, factor));
        return results;
    };
    std::vector<View> results = for_each_matrix(call, {&a, 1}, forms, methods, alone);
    if (k == 0 && results[0].shape.size > 0)
        initialise(results[0], *coordinates(Type::i64, results[0].shape, -1));
    return results;
}

} // namespace gpuvec
