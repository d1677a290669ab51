// The statements of a random program that transform, multiply, solve or decompose. Their results
// have no single right answer, so each is held to a bound.
#include "differential/program.hpp"
#include "support/dense.hpp"

#include <algorithm>
#include <optional>

namespace test::differential {
namespace {

using dense::Dense;

/// A vector counts as one column.
Dense dense_of(const Item& item) {
    Dense result = item.shape.rank == 2 ? Dense(item.shape.rows, item.shape.cols)
                                        : Dense(item.shape.size(), 1);
    for (std::size_t i = 0; i < result.values.size(); ++i)
        result.values[i] = {static_cast<double>(as_real(item.at(i))),
                            static_cast<double>(item.at(i).imaginary)};
    return result;
}

/// Few, since each new one costs a GPU a plan.
std::size_t random_extent(Dice& dice) {
    return dice.one_in(25) ? 0 : dice.any_of({1, 2, 3, 4, 5, 8, 9});
}

Shape random_matrix_shape(Dice& dice) {
    const std::size_t rows = random_extent(dice);
    return Shape::matrix(rows, random_extent(dice));
}

// ---- Operands

Item combined(int op, const Item& item, auto other_at) {
    const std::size_t size = item.shape.size(), cols = item.shape.cols;
    if (size == 0) return item;
    const int type = item.type();
    const Term others = array_term(
        table<Value>(
            size, [&](auto i) { return make_real(part_type(type), other_at(i / cols, i % cols)); }),
        size);
    const Item shaped = item_of(part_type(type), item.shape, others.period, gpuvec_reshape,
                                &others.operand, item.shape.rank, item.shape.extents().data());
    return {apply_term(op, type, {item, cast(shaped, type)}), item.shape};
}

/// An expression over the program's views, whose parts are from -4 to 4.
Item small_numbers(Program& p, int type, Shape shape) {
    const Item re = p.integers(shape, -4, 4);
    if (!is_complex(type)) return cast(re, type);
    return {apply_term(GPUVEC_OP_MAKE_COMPLEX, type, {re, p.integers(shape, -4, 4)}), shape};
}

/// With a diagonal that outweighs the rest, so that it is well conditioned.
Item dominant(Program& p, int type, Shape shape) {
    const auto weight = static_cast<Real>(8 * std::max(shape.rows, shape.cols) + 4);
    return combined(GPUVEC_OP_ADD, small_numbers(p, type, shape),
                    [&](std::size_t i, std::size_t j) { return i == j ? weight : 0; });
}

/// A value as it is, in a view, or in an expression whose view has since been written.
class Input {
public:
    Input(Program& p, const Item& value) : item_(value) {
        if (p.dice.one_in(4)) return;
        View view = p.memory.any_view(value.shape);
        const auto is_kept = [&](const Value& each) {
            return agrees(convert(GPUVEC_CAST, convert(GPUVEC_CAST, each, view.type()), each.type),
                          each, 0);
        };
        if (is_complex(view.type()) != is_complex(value.type()) ||
            !std::ranges::all_of(value.period, is_kept))
            view = p.memory.new_view(value.shape, value.type());
        const auto store = [&view](const Term& term) {
            succeed(gpuvec_assign(view.array(), &term.operand, 0));
            view.expect(term);
        };
        store(value);
        if (p.dice.one_in(4)) {
            item_ = cast(view.contents(), value.type());
            store(number(GPUVEC_I32, 1));
        } else {
            view_ = view;
        }
    }

    /// A later input may overlap the view, and so change it.
    Item now() const { return view_ ? view_->contents() : item_; }

private:
    Item item_;
    std::optional<View> view_;
};

// ---- Results

/// A result whose values are not known yet.
template <class Function, class... Arguments>
Item pending(int type, Shape shape, Function function, const Arguments&... arguments) {
    return item_of(type, shape, {}, function, arguments...);
}

/// Gives it the values that the device found, and checks its type and shape.
Item found(Item item) {
    const Bytes bytes = read_bytes(item, item.shape.size());
    const int type = item.type();
    item.period.resize(std::max<std::size_t>(item.shape.size(), 1), {type});
    for (std::size_t i = 0; i < item.shape.size(); ++i) item.period[i] = value_at(type, bytes, i);
    verify(item);
    return item;
}

void expect_near(const std::string& what, int type, const Dense& actual, const Dense& expected) {
    const double error = dense::distance(actual, expected);
    const double size = dense::largest_of(expected);
    // Operands are small whole numbers, so anything less is a zero that the reference has rounded.
    const bool is_zero = size < dense::tolerance(GPUVEC_F64);
    if (!(error <= dense::tolerance(type) * (is_zero ? 1 : size)))
        expect_none(what + " is off by " + printed(error) + " in " + printed(size));
}

/// Either now, so that later statements can read it, or at the end, so that nothing waits.
void expect_result(Program& p, const char* what, const Item& result, const Dense& expected) {
    const auto checked = [=] {
        Item item = found(result);
        expect_near(what, item.type(), dense_of(item), expected);
        return item;
    };
    if (p.dice.one_in(3)) p.hold(checked());
    else p.checks.emplace_back(checked);
}

/// A result of a call that has waited.
Dense factor_from(Program& p, gpuvec_array* array, int type, Shape shape) {
    return dense_of(p.hold(found(item_from(array, type, shape, {}))));
}

void expect_orthonormal(int type, const Dense& columns) {
    expect_near("orthonormality", type, adjoint_of(columns) * columns, dense::eye(columns.cols));
}

void expect_ascending(const Dense& values) {
    if (!std::ranges::is_sorted(values.values, {}, [](auto z) { return z.real(); }))
        expect_none("the values are out of order");
}

/// The Hermitian matrix with this lower triangle.
Dense mirrored(Dense a) {
    for (std::size_t i = 0; i < a.rows; ++i) {
        a(i, i).imag(0);
        for (std::size_t j = 0; j < i; ++j) a(j, i) = std::conj(a(i, j));
    }
    return a;
}

// ---- Transforms

Dense inverse_dft(const Dense& a) { return dft(a, 1) * (1 / static_cast<double>(a.rows)); }

Dense down_columns(int kind, const Dense& a, std::size_t length) {
    Dense whole = resized(a, length, a.cols);
    switch (kind) {
    case GPUVEC_FFT: return dft(whole, -1);
    case GPUVEC_IFFT: return inverse_dft(whole);
    case GPUVEC_RFFT: return resized(dft(whole, -1), length == 0 ? 0 : length / 2 + 1, a.cols);
    default:
        for (std::size_t i = a.rows; i < length; ++i)
            for (std::size_t j = 0; j < a.cols; ++j) whole(i, j) = std::conj(a(length - i, j));
        return dense::real_part(inverse_dft(whole));
    }
}

void transform(Program& p) {
    const int kind = p.dice.any_of({GPUVEC_FFT, GPUVEC_IFFT, GPUVEC_RFFT, GPUVEC_IRFFT});
    const int type = p.dice.pick(dense::complex_types);
    Shape shape = random_matrix_shape(p.dice);
    if (p.dice.one_in(3)) shape = Shape::vector(shape.size());
    const int axis = p.dice.one_in(3) ? GPUVEC_WHOLE : p.axis_of(shape);
    std::size_t& extent = axis == GPUVEC_PER_COLUMN ? shape.rows : shape.cols;
    const bool has_length = kind == GPUVEC_IRFFT || p.dice.one_in(4);
    const u64 length = has_length ? random_extent(p.dice) : extent;
    if (kind == GPUVEC_IRFFT) extent = length == 0 ? 0 : length / 2 + 1;
    const bool is_real = kind == GPUVEC_RFFT || p.dice.one_in(5);
    const Item values = Input(p, small_numbers(p, is_real ? part_type(type) : type, shape)).now();

    Dense expected = dense_of(values);
    const bool goes_across = shape.rank == 2 && axis != GPUVEC_PER_COLUMN;
    const bool is_plane = goes_across && axis == GPUVEC_WHOLE;
    const bool is_inverse = kind == GPUVEC_IFFT || kind == GPUVEC_IRFFT;
    if (is_plane && is_inverse) expected = inverse_dft(expected);
    expected = goes_across
                   ? dense::transposed(down_columns(kind, dense::transposed(expected), length))
                   : down_columns(kind, expected, length);
    if (is_plane && !is_inverse) expected = dft(expected, -1);

    const Shape result = shape.rank == 1 ? Shape::vector(expected.rows)
                                         : Shape::matrix(expected.rows, expected.cols);
    expect_result(p, "the transform",
                  pending(kind == GPUVEC_IRFFT ? part_type(type) : type, result, gpuvec_fft, kind,
                          type, values, axis, has_length ? &length : nullptr),
                  expected);
}

// ---- Products and systems

/// A vector of that size, or a matrix with as many rows.
Shape random_sides(Dice& dice, std::size_t rows) {
    return dice.one_in(2) ? Shape::vector(rows) : Shape::matrix(rows, random_extent(dice));
}

Shape with_rows(Shape sides, std::size_t rows) {
    return sides.rank == 1 ? Shape::vector(rows) : Shape::matrix(rows, sides.cols);
}

void multiply(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const Shape shape = random_matrix_shape(p.dice), sides = random_sides(p.dice, shape.cols);
    const bool is_row = sides.rank == 2 && p.dice.one_in(3);
    const Input first(p, small_numbers(p, type, is_row ? Shape::vector(shape.cols) : shape));
    Item right = Input(p, small_numbers(p, type, sides)).now();
    if (is_complex(type) && p.dice.one_in(3))
        right = {apply_term(GPUVEC_OP_CONJ, type, {right}), sides};
    const Item left = first.now();
    expect_result(p, "the product",
                  pending(type, is_row ? Shape::vector(sides.cols) : with_rows(sides, shape.rows),
                          gpuvec_matmul, type, left, right),
                  (is_row ? dense::transposed(dense_of(left)) : dense_of(left)) * dense_of(right));
}

void solve_square(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const std::size_t n = random_extent(p.dice);
    const Input sides(p, small_numbers(p, type, random_sides(p.dice, n)));
    // Rows in other units take another path.
    const i64 reach = p.dice.one_in(2) ? 6 : 0;
    const auto units = table<int>(n, [&](auto) { return p.dice.between(-reach, reach); });
    const Item a = Input(p, combined(GPUVEC_OP_MULTIPLY, dominant(p, type, Shape::matrix(n, n)),
                                     [&](auto i, auto) { return std::ldexp(1.0L, units[i]); }))
                       .now();
    const Item b = sides.now();
    const dense::Elimination inverse(dense_of(a), dense::eye(n));
    switch (p.dice.below(4)) {
    case 0:
        return expect_result(p, "the inverse", pending(type, a.shape, gpuvec_inverse, type, a),
                             inverse.x);
    case 1:
        return expect_result(p, "the determinant", pending(type, {}, gpuvec_det, type, a),
                             Dense(1, 1, inverse.determinant));
    default:
        return expect_result(p, "the solution", pending(type, b.shape, gpuvec_solve, type, a, b),
                             dense::Elimination(dense_of(a), dense_of(b)).x);
    }
}

void fit(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const Shape shape = random_matrix_shape(p.dice);
    const Input sides(p, small_numbers(p, type, random_sides(p.dice, shape.rows)));
    const Item matrix = Input(p, dominant(p, type, shape)).now(), right = sides.now();
    const Dense a = dense_of(matrix), b = dense_of(right), h = adjoint_of(a);
    // The normal equations of whole numbers are exact.
    const Dense x =
        a.rows > a.cols ? dense::Elimination(h * a, h * b).x : h * dense::Elimination(a * h, b).x;
    expect_result(
        p, "the fit",
        pending(type, with_rows(right.shape, shape.cols), gpuvec_lstsq, type, matrix, right), x);
}

// ---- Decompositions

void cholesky(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const std::size_t n = random_extent(p.dice);
    const Item a = Input(p, dominant(p, type, Shape::matrix(n, n))).now();
    const Dense l = dense_of(p.hold(found(pending(type, a.shape, gpuvec_cholesky, type, a))));
    expect_near("l l^H", type, lower_triangle(l) * adjoint_of(l), mirrored(dense_of(a)));
}

void qr(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const Item a = Input(p, small_numbers(p, type, random_matrix_shape(p.dice))).now();
    const std::size_t k = std::min(a.shape.rows, a.shape.cols);
    std::array<gpuvec_array*, 2> made{};
    succeed(gpuvec_qr(type, a, made.data(), &made[1]));
    const Dense q = factor_from(p, made[0], type, Shape::matrix(a.shape.rows, k));
    const Dense r = factor_from(p, made[1], type, Shape::matrix(k, a.shape.cols));
    expect_orthonormal(type, q);
    expect_near("r's triangle", type, r, adjoint_of(lower_triangle(adjoint_of(r))));
    expect_near("q r", type, q * r, dense_of(a));
}

void eigenpairs(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const bool is_hermitian = p.dice.one_in(2);
    const std::size_t n = random_extent(p.dice);
    const Item given = Input(p, dominant(p, type, Shape::matrix(n, n))).now();
    std::array<gpuvec_array*, 2> made{};
    succeed((is_hermitian ? gpuvec_eigh : gpuvec_eig)(type, given, made.data(), &made[1]));
    const int both = dense::complex_type(type);
    const Dense w =
        factor_from(p, made[0], is_hermitian ? part_type(type) : both, Shape::vector(n));
    const Dense v = factor_from(p, made[1], is_hermitian ? type : both, given.shape);
    const Dense a = is_hermitian ? mirrored(dense_of(given)) : dense_of(given);
    expect_ascending(w);
    expect_near("a v", type, a * v, v * dense::diagonal_of(w.values));
    if (is_hermitian) return expect_orthonormal(type, v);
    const Dense products = adjoint_of(v) * v;
    Dense trace(1, 1);
    for (std::size_t i = 0; i < n; ++i) {
        expect_near("a length", type, Dense(1, 1, products(i, i)), dense::eye(1));
        trace(0, 0) += a(i, i);
    }
    expect_near("the values' sum", type, Dense(1, n, 1) * w, trace);
}

void singular_values(Program& p) {
    const int type = p.dice.pick(dense::inexact_types);
    const Item a = Input(p, small_numbers(p, type, random_matrix_shape(p.dice))).now();
    const std::size_t k = std::min(a.shape.rows, a.shape.cols);
    std::array<gpuvec_array*, 3> made{};
    succeed(gpuvec_svd(type, a, made.data(), &made[1], &made[2]));
    const Dense u = factor_from(p, made[0], type, Shape::matrix(a.shape.rows, k));
    const Dense s = factor_from(p, made[1], part_type(type), Shape::vector(k));
    const Dense vh = factor_from(p, made[2], type, Shape::matrix(k, a.shape.cols));
    expect_ascending(resized(s, k + 1, 1) * -1);
    expect_orthonormal(type, u);
    expect_orthonormal(type, adjoint_of(vh));
    expect_near("u s vh", type, u * dense::diagonal_of(s.values) * vh, dense_of(a));
}

} // namespace

const std::vector<Statement>& numerical_statements() {
    static const std::vector<Statement> all{{"transform", transform}, {"transform", transform},
                                            {"transform", transform}, {"matmul", multiply},
                                            {"matmul", multiply},     {"solve", solve_square},
                                            {"solve", solve_square},  {"lstsq", fit},
                                            {"cholesky", cholesky},   {"qr", qr},
                                            {"eig", eigenpairs},      {"svd", singular_values}};
    return all;
}

} // namespace test::differential
