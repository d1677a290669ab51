#include "algorithms/linalg/decompose.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/lu.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "base/rounding.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

View lower_triangle_copy(const Call& call, Type type, const Expr& a) {
    require_square(call, a->shape);
    return lapack_copy(call, type, hermitian_lower(cast(a, type)));
}

// ---- Balancing
//
// The change of units d^-1 a d keeps the eigenvalues and makes them less sensitive. LAPACK's geev
// balances too, but only after scaling the matrix as a whole, in which small elements underflow.
// cuSOLVER does not say that it balances.

/// The units in which elements are nearest in size to their mirror images, by least squares. Steps
/// that look at one line at a time cannot find those of a band, whose inner lines are balanced at
/// any slope.
Term symmetrising(const Call& call, const Term& exponents) {
    const Shape shape = exponents->shape;
    const Term mirrored = transposed(exponents);
    // Pairs that are small in any units have no say: the eigenvectors would pay for evening them.
    const Term products = exponents + mirrored;
    const Term is_pair = products > Term(bounds(call, products).max) - 16;
    const auto sums = [&](const Expr& values) {
        return beside_lines(Axis::per_row,
                            total(call.along(Axis::per_row), Op::add, Type::f64, values));
    };
    // The Laplacian of the pairs. A little more on its diagonal fixes the constant that is free.
    const Term degrees = sums(is_pair).with(Op::maximum, 1) * (1 + 1e-3 / shape.size);
    const ScaledLu laplacian(call, Type::f64, Term(identity(Type::f64, shape)) * degrees - is_pair);
    const Term slopes = sums(where(is_pair, mirrored - exponents, 0)) / 2;
    return call.in_memory(
        cast(laplacian.solve({slopes, integer(0)}).solutions.whole(), exponents->type));
}

/// Balances a square matrix in place, given its transpose, and returns the exponents of d as a
/// column. Null, having done nothing, if each row is already about as large as its column. Waits.
Expr balance(const Call& call, const View& transpose) {
    constexpr int max_iterations = 100;
    Term exponents = exponents_of(make_leaf(transpose));
    const double worst = largest_part(call, imbalance(call, exponents));
    if (worst <= like_units) return {};
    Term d = symmetrising(call, exponents);
    // A steady slope is the matrix's own, as in convection. It adds up to a spread far beyond any
    // line's imbalance, and undoing that would magnify the eigenvectors' errors as much.
    d = where(spread_of(call, d) <= 2 * worst, d, 0);
    // Osborne's steps, but half as long, since all lines move at once.
    for (int step = 0; step < max_iterations; ++step) {
        const Term excess = imbalance(call, exponents + (d - transposed(d)));
        if (largest_part(call, excess) < 1) break;
        d = call.in_memory(d + excess / 4);
    }
    d = d.with(Op::floor);
    exponents = {}; // or what it reads would be copied
    scale(transpose, d - transposed(d));
    return d;
}

// ---- The results of geev

/// The indices that sort each row by the real part and then the imaginary. They count through all
/// the rows.
Expr complex_order(const Call& call, const Expr& values) {
    std::vector<Expr> keys{flattened(component(values, 0)), flattened(component(values, 1))};
    if (values->shape.rank > 2)
        keys.insert(keys.begin(), flattened(coordinates(Type::i32, values->shape, -3)));
    return make_leaf(ranking_by(call, keys, Direction::ascending).back().reshaped(values->shape));
}

/// Column j is geev's vector number `order[j]`, whose value has the imaginary part `heights[j]`.
Expr eigenvectors(const Call& call, const View& packed, const Term& heights, const Term& order) {
    // Without convergence the heights mean nothing, and could lead outside.
    const auto vectors = [&](const Term& numbers) {
        return Term(
            gather(call, flattened(make_leaf(packed)),
                   numbers * packed.shape.cols + line_index(Type::i64, packed.shape, Axis::per_row),
                   {Boundary::clamp, {}}));
    };
    if (is_complex(packed.type)) return vectors(order);
    // Of a conjugate pair, the one above the real axis comes first.
    const Term im = vectors(order + (heights > 0));
    return make_pair(vectors(order - (heights < 0)),
                     where(heights > 0, im, where(heights < 0, -im, 0)));
}

Expr unit_columns(const Call& call, const Scaled& columns) {
    const Term near_one = columns.normalised(call).values;
    return near_one / column_lengths(call, near_one);
}

} // namespace

Expr hermitian_lower(const Expr& a) {
    const auto kept = [&a](const Term& part, bool drops_diagonal) {
        return where(is_above_diagonal(a->shape, drops_diagonal), part - part, part);
    };
    return is_complex(a->type)
               ? make_pair(kept(component(a, 0), false), kept(component(a, 1), true))
               : kept(a, false);
}

View reflect_columns(const Call& call, const View& columns) {
    const Shape& shape = columns.shape;
    View factors = View::allocate(call.device, columns.type,
                                  with_sides(shape, 1, std::min(shape.rows, shape.cols)));
    if (shape.size > 0)
        start_factoring(call, columns, [&](Command& command, const InPlaceMatrix& matrix) {
            return Job{QrJob{matrix, command.write(factors)}};
        });
    return factors;
}

Expr upper_triangle(const View& columns, std::int64_t rows) {
    const Term top = matrix_transpose(make_leaf(sliced(columns, {-1, 0, rows})));
    return where(is_above_diagonal(top->shape, true), top, 0);
}

Term imbalance(const Call& call, const Term& exponents) {
    const Term excess = matrix_transpose(max_of_lines(call, Axis::per_column, exponents)) -
                        max_of_lines(call, Axis::per_row, exponents);
    return call.in_memory(where(excess.with(Op::isfinite), excess, 0));
}

Eigenpairs eigenpairs(const Call& call, View transposes, bool wants_vectors) {
    const Type type = transposes.type;
    const Shape shape = transposes.shape;
    const View found =
        View::allocate(call.device, type, shape.with_extent(-2, is_complex(type) ? 1 : 2));
    const View packed = View::allocate(call.device, type, wants_vectors ? shape : Shape::vector(0));
    const Term info =
        start_factoring(call, transposes, [&](Command& command, const InPlaceMatrix& matrix) {
            return Job{EigJob{matrix, command.write(found), command.write(packed)}};
        });
    transposes = {};

    const auto row = [&](int index) { return make_leaf(sliced(found, {-2, index, 1})); };
    const Expr unordered = is_complex(type) ? row(0) : make_pair(row(0), row(1));
    const Expr order = complex_order(call, unordered);
    const auto ordered = [&](const Expr& values) { return gather(call, flattened(values), order); };
    return {ordered(unordered),
            wants_vectors ? eigenvectors(call, packed, ordered(component(unordered, 1)), order)
                          : Expr{},
            info};
}

View cholesky(const Call& call, Type type, const Expr& a) {
    View work = lower_triangle_copy(call, type, a);
    require_finite(call, make_leaf(work));
    if (const std::int64_t order =
            factor(call, work, [](Command& /*command*/, const InPlaceMatrix& matrix) {
                return Job{CholeskyJob{matrix}};
            }))
        call.refuse_as(GPUVEC_NUMERICAL, "the matrix is not positive definite: its leading ", order,
                       " x ", order, " block is not");
    // cuSOLVER uses the other triangle as workspace.
    const Expr lower =
        where(is_above_diagonal(work.shape, false), cast(integer(0), type), make_leaf(work));
    assign(work, *lower, true);
    return checked_result(call, std::move(work));
}

/// A very tall matrix is reflected in chunks, and then their triangles are. That keeps the rounding
/// of long sums down, and some of OpenBLAS's kernels are wrong past 2^21 rows.
Scaled triangle_of(const Call& call, const View& columns) {
    const std::int64_t n = columns.shape.rows;
    const std::int64_t m = columns.shape.cols;
    const Term exponents = transposed(bring_rows_into_range(call, columns));
    const std::int64_t chunks = blocks_for(m, tallest_chunk);
    if (chunks == 1)
        return {upper_triangle(columns, reflect_columns(call, columns).shape.size), exponents};
    const View stack = View::allocate(call.device, columns.type, Shape::matrix(n, chunks * n));
    for (std::int64_t i = 0; i < chunks; ++i) {
        const auto chunk = [&](const View& whole) {
            const std::int64_t first = whole.shape.cols * i / chunks;
            const std::int64_t end = whole.shape.cols * (i + 1) / chunks;
            return mapped(whole, IndexMap::slice(whole.shape, 1, first, end - first, 1));
        };
        const Scaled r = triangle_of(call, call.evaluated(*make_leaf(chunk(columns))));
        assign(chunk(stack), *transposed(r.whole()), false);
    }
    return {triangle_of(call, stack).whole(), exponents};
}

std::vector<View> qr(const Call& call, Type type, const Expr& a) {
    const View work = lapack_copy(call, type, transposed(a));
    const Expr exponents = transposed(bring_rows_into_range(call, work));
    const View factors = reflect_columns(call, work);
    const View r = checked_result(
        call, times_power_of_two(upper_triangle(work, factors.shape.size), exponents));
    const View q = mapped(work, IndexMap::slice(work.shape, 0, 0, factors.shape.size, 1));
    factor(call, q, [&](Command& command, const InPlaceMatrix& matrix) {
        return Job{ReflectJob{matrix, command.read(factors)}};
    });
    return {checked_result(call, make_leaf(transposed(q))), r};
}

std::vector<View> eigh(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    const View work = lower_triangle_copy(call, type, a);
    const int exponent = bring_into_range(call, work);
    const View values = call.allocate(part_of(type), a->shape.rows);
    require_converged(call, factor(call, work, [&](Command& command, const InPlaceMatrix& matrix) {
                          return Job{EighJob{matrix, command.write(values), wants_vectors}};
                      }));
    restore(call, values, exponent);
    if (!wants_vectors) return {values};
    // LAPACK saw the transpose, which is the conjugate.
    return {values, checked_result(call, adjoint_of(work))};
}

std::vector<View> eig(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    require_square(call, a->shape);
    if (a->shape.size == 0) {
        const View none = call.allocate(complex_of(type), 0);
        if (!wants_vectors) return {none};
        return {none, View::allocate(call.device, none.type, a->shape)};
    }
    View work = lapack_copy(call, type, transposed(a));
    const Expr units = balance(call, work);
    const int exponent = bring_into_range(call, work);
    const Eigenpairs found = eigenpairs(call, std::move(work), wants_vectors);
    require_converged(call, read_info(call, found.info));
    const View values = call.evaluated(*flattened(found.values));
    restore(call, values, exponent);
    if (!wants_vectors) return {values};
    return {values, checked_result(call, units ? unit_columns(call, {found.vectors, units})
                                               : found.vectors)};
}

} // namespace gpuvec
