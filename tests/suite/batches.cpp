// Systems in batches: each matrix gets the answer, or the error, that it would get alone.
#include "support/pile.hpp"

#include <gpu/linalg.hpp>

using namespace test;
using namespace test::dense;

namespace {

using gpu::newaxis;
using gpu::range;
using gpu::shape;
using gpu::whole;

static_assert(std::is_same_v<decltype(gpu::solve(Floats(), gpu::vector<c64>())), gpu::matrix<c64>>);
static_assert(std::is_same_v<decltype(gpu::matmul(gpu::matrix<float>(), Floats())), Floats>);
static_assert(std::is_same_v<decltype(gpu::det(Floats())), gpu::vector<float>>);
static_assert(std::is_same_v<decltype(gpu::eigh(Floats()).values), gpu::matrix<float>>);

Dense regular(int type, std::size_t n, u64 seed) {
    return with_singular_values(type, {n, n}, ramp(n, 2, 0.5), seed);
}

/// Small whole numbers with many zeros, in rows that are out of order, and far from singular.
Dense sparse_regular(int type, std::size_t n, u64 seed) {
    Dense a = random_matrix(type, {n, n}, seed);
    for (Number& value : a.values)
        value =
            value.real() < 0.2 ? 0 : Number(std::round(3 * value.real()), std::round(value.imag()));
    for (std::size_t i = 0; i < n; ++i) a(i, (i + seed) % n) = 4 * static_cast<double>(n);
    return a;
}

void check_systems(int type, std::size_t n) {
    const Pile a = pile_of(9, [&](u64 seed) { return regular(type, n, seed); });
    const Pile b = pile_of(9, [&](u64 seed) { return random_matrix(type, {n, 2}, seed); });
    const Pile x = solved_together(gpuvec_solve, type, a, b);
    const Pile inverses = of_each(gpuvec_inverse, type, a, {n, n});
    const Pile determinants = of_each(gpuvec_det, type, a, {1, 1});
    for (std::size_t i = 0; i < a.size(); ++i) {
        const Elimination expected(a[i], b[i]);
        check_close(x[i], expected.x, tolerance(type));
        check_close(a[i] * inverses[i], eye(n), tolerance(type));
        check_close(determinants[i], {{expected.determinant}}, tolerance(type));
    }
}

} // namespace

TEST_CASE("batches of tiny matrices are solved by formulas, which need no library") {
    for (const int type : inexact_types)
        for (std::size_t n = 1; n <= (is_complex(type) && is_simulated() ? 2 : 4); ++n) {
            INFO("type ", type, ", side ", n);
            check_systems(type, n);
        }
}

TEST_CASE("batches of tiny whole numbers have exact determinants of zero") {
    const Floats a(std::vector<float>{0, 0, 0, 0, 1, 2, 2, 4, 0, 3, 0, 5, 0, 1, 1, 0},
                   shape{4, 2, 2});
    CHECK_ELEMENTS(gpu::det(a), float, 0, 0, 0, -1);
    const auto [sign, logarithm] = gpu::slogdet(a);
    CHECK_ELEMENTS(sign, float, 0, 0, 0, -1);
    CHECK_ELEMENTS(logarithm, float, -inf, -inf, -inf, 0);
}

TEST_SUITE_BEGIN("libraries");

TEST_CASE("batches are solved, inverted and given determinants in every type") {
    for (const int type : inexact_types)
        for (const std::size_t n : {5, 33, 70}) {
            INFO("type ", type, ", side ", n);
            check_systems(type, n);
        }
}

TEST_CASE("batches of a few large matrices are right too") {
    const Floats a = small_integers({2, 300, 300}, 1) + 200 * gpu::identity<float>(300)(newaxis);
    const Floats x = small_integers({2, 300, 2}, 2), upper = gpu::triu(a);
    const auto is_near = [](const Floats& found, const Floats& expected) {
        return gpu::max(gpu::abs(found - expected)).get() <
               1e-4F * gpu::max(gpu::abs(expected)).get();
    };
    CHECK(is_near(gpu::solve(a, gpu::matmul(a, x)), x));
    CHECK(is_near(gpu::solve_triangular(upper, gpu::matmul(upper, x)), x));
    const Floats gram = gpu::matmul(gpu::adjoint(upper), upper);
    CHECK(is_near(gpu::cholesky(gram), gpu::adjoint(upper)));
    const auto [q, r] = gpu::qr(a);
    CHECK(is_near(gpu::matmul(q, r), a));
    const auto [w, v] = gpu::eigh(gram);
    CHECK(is_near(gpu::matmul(gram, v), v * w(whole, newaxis)));
}

TEST_CASE("batches of more matrices than one call of a library takes are right to the last") {
    const Floats a = small_integers({70'000, 5, 5}, 1) + 30 * gpu::identity<float>(5)(newaxis);
    const Floats x = small_integers({70'000, 5, 1}, 2), upper = gpu::triu(a);
    const auto error = [](const Floats& found, const Floats& expected) {
        return gpu::max(gpu::abs(found - expected)).get();
    };
    CHECK(error(gpu::solve(a, gpu::matmul(a, x)), x) < 1e-4);
    CHECK(error(gpu::solve_triangular(upper, gpu::matmul(upper, x)), x) < 1e-4);
    CHECK(error(gpu::cholesky(gpu::matmul(gpu::adjoint(upper), upper)), gpu::adjoint(upper)) <
          1e-3);
    const auto [q, r] = gpu::qr(a);
    CHECK(error(gpu::matmul(q, r), a) < 1e-3);
    const Floats some = a(range(0, 34'000)), symmetric = some + gpu::adjoint(some);
    const auto [w, v] = gpu::eigh(symmetric);
    CHECK(error(gpu::matmul(symmetric, v), v * w(whole, newaxis)) < 2e-3);
    const auto [u, s, vh] = gpu::svd(some);
    CHECK(error(gpu::matmul(u * s(whole, newaxis), vh), some) < 2e-3);
}

TEST_CASE("batches are as accurate in any units, whether dense or sparse") {
    for (const int type : inexact_types)
        for (const std::size_t n : {2, 3, 4, 6}) {
            INFO("type ", type, ", side ", n);
            const auto units = [&](u64 seed) {
                return units_for(n, seed % 3 == 0 ? 64 : std::sqrt(huge(type)), seed);
            };
            const auto plain = [&](u64 seed) {
                return seed % 4 == 0 ? regular(type, n, seed) : sparse_regular(type, n, seed);
            };
            const auto sides_for = [&](u64 seed) { return random_matrix(type, {n, 1}, seed); };
            const Pile a = pile_of(12, [&](u64 seed) {
                return diagonal_of(units(seed)) * plain(seed) * diagonal_of(units(seed + 99));
            });
            const Pile b =
                pile_of(12, [&](u64 seed) { return diagonal_of(units(seed)) * sides_for(seed); });
            const Pile x = solved_together(gpuvec_solve, type, a, b);
            const Pile inverses = of_each(gpuvec_inverse, type, a, {n, n});
            const Pile determinants = of_each(gpuvec_det, type, a, {1, 1});
            for (u64 seed = 1; seed <= a.size(); ++seed) {
                INFO("seed ", seed);
                const Elimination expected(plain(seed), sides_for(seed));
                const Dense columns = diagonal_of(units(seed + 99));
                check_close(columns * x[seed - 1], expected.x, tolerance(type));
                check_close(columns * inverses[seed - 1] * diagonal_of(units(seed)),
                            Elimination(plain(seed), eye(n)).x, tolerance(type));
                check_close(determinants[seed - 1], {{expected.determinant}}, tolerance(type));
            }
        }
}

TEST_CASE("batches name the first matrix that fails, and leave their operands") {
    for (const std::size_t n : {3, 9}) {
        const int type = GPUVEC_F32, numerical = GPUVEC_NUMERICAL;
        Pile a = pile_of(8, [&](u64) { return eye(n) * 2; });
        for (const std::size_t bad : {5, 7})
            a[bad] = with_singular_values(type, {n, n}, ramp(n - 1, 2, 1), bad);
        const Piled singular(type, a);
        Output out, other, third;
        check_status(gpuvec_inverse(type, singular, out), numerical, "matrix 5 of the batch",
                     "singular");
        check_status(gpuvec_solve(type, singular, singular, out), numerical, "matrix 5 of",
                     "singular");
        CHECK(singular.intact());

        a = pile_of(8, [&](u64) { return eye(n) * 2; });
        a[6](1, 1) = 0;
        check_status(gpuvec_cholesky(type, Piled(type, a), out), numerical, "matrix 6 of",
                     "positive definite");
        check_status(gpuvec_solve_triangular(type, Piled(type, a), singular, GPUVEC_LOWER, out),
                     numerical, "matrix 6 of", "singular");
        a[4] = eye(n) * huge(type);
        check_status(gpuvec_det(type, Piled(type, a), out), numerical, "matrix 4 of", "overflows");

        for (const float spoilt : {test::nan, inf}) {
            a[2](0, n - 1) = spoilt;
            const Piled bad(type, a), good(type, Pile(8, eye(n)));
            const auto check = [](gpuvec_status status) {
                check_status(status, GPUVEC_NUMERICAL, "matrix 2 of", "NaN");
            };
            for (const auto solver : {gpuvec_solve, gpuvec_lstsq}) {
                check(solver(type, bad, good, out));
                check(solver(type, good, bad, out));
            }
            check(gpuvec_solve_triangular(type, bad, good, GPUVEC_LOWER, out));
            check(gpuvec_det(type, bad, out));
            check(gpuvec_cholesky(type, bad, out));
            for (const auto function : {gpuvec_qr, gpuvec_eigh, gpuvec_eig})
                check(function(type, bad, out, other));
            for (const auto function : {gpuvec_svd, gpuvec_lu})
                check(function(type, bad, out, other, third));
        }
        CHECK(!(out.is_set() || other.is_set() || third.is_set()));
    }
    gpu::array<float, 4> grid = gpu::broadcast_to(gpu::identity<float>(2), shape{2, 3, 2, 2});
    grid(1, 2, 0, 0) = 0;
    CHECK_ERROR(gpu::inverse(grid), numerical, "gpu::inverse: matrix (1, 2) of the batch: ");
}

TEST_CASE("batches that go in several chunks keep each answer and error in its place") {
    constexpr int count = 1'100'000, odd = count - 7;
    gpu::array<double, 3> a =
        (gpu::index<double>(shape{count, 4, 4}, 0) + 1) * gpu::identity(4)(newaxis);
    a(odd, 3, 3) = 0x1p-1030; // too small for the formulas to scale
    const gpu::array<double, 3> x = gpu::solve(a, a);
    CHECK(gpu::max(gpu::abs(x - gpu::identity(4)(newaxis))).get() < 1e-15);
    a(odd, 3, 3) = 0;
    CHECK_ERROR(gpu::solve(a, a), numerical, "matrix 1099993 of the batch");
}

TEST_CASE("batches give exactly singular matrices a determinant of zero, and no solution") {
    Floats a = gpu::broadcast_to(2 * gpu::identity<float>(6), shape{4, 6, 6});
    a(1, whole, 0) = 0;
    a(2, range(0, 2), range(0, 2)) = 1;
    CHECK_ELEMENTS(gpu::det(a), float, 64, 0, 0, 64);
    CHECK_ERROR(gpu::inverse(a), numerical, "matrix 1 of the batch");
}

TEST_CASE("batches of systems broadcast, and take one vector for all") {
    for (const std::size_t n : {3, 6}) {
        const Floats a = small_integers({4, n, n}, 1) + 30 * gpu::identity<float>(n)(newaxis);
        const Floats b = small_integers({5, n, 2}, 2);
        const auto check = [](const auto& found, const auto& expected) {
            CHECK(gpu::max(gpu::abs(found - expected)).get() < 1e-4);
        };
        const gpu::array<float, 4> x = gpu::solve(a(whole, newaxis), b);
        CHECK(x.shape() == shape{4, 5, n, 2});
        check(gpu::matmul(a(whole, newaxis), x), b(newaxis));
        check(gpu::solve(a(2, whole), b), x(2, whole));
        check(gpu::lstsq(a(2, whole), b), x(2, whole));
        check(gpu::solve(a, b(3, whole, 1)), x(whole, 3, whole, 1));
        check(gpu::solve(gpu::adjoint(gpu::adjoint(a) * 1), b(0, whole)), x(whole, 0));
    }
}

TEST_CASE("batches of any shape that do not fit are refused with their shapes") {
    const Floats a(shape{4, 3, 3}), b(shape{5, 3, 3}), oblong(shape{4, 3, 2});
    CHECK_ERROR(gpu::matmul(a, b), size_mismatch, "4 x 3 x 3 and 5 x 3 x 3");
    CHECK_ERROR(gpu::solve(a, b), size_mismatch, "each must be equal or 1");
    CHECK_ERROR(gpu::solve(a, gpu::matrix<float>(4, 3)), size_mismatch, "gpu::newaxis");
    CHECK_ERROR(gpu::matmul(oblong, a), size_mismatch, "as many columns");
    CHECK_ERROR(gpu::det(oblong), size_mismatch, "each matrix is 3 x 2, but must be square");
}

TEST_CASE("batches may be empty, or hold empty matrices") {
    const Floats none(shape{0, 5, 5}), hollow(shape{2, 0, 0}), flat(shape{2, 3, 0});
    CHECK(gpu::inverse(none).shape() == none.shape());
    CHECK(gpu::eigh(none).values.shape() == shape{0, 5});
    CHECK(gpu::svd(flat).u.shape() == flat.shape());
    CHECK(gpu::matmul(none, none).shape() == none.shape());
    CHECK_ELEMENTS(gpu::det(hollow), float, 1, 1);
    CHECK_ELEMENTS(gpu::slogdet(hollow).logabsdet, float, 0, 0);
    CHECK_ELEMENTS(gpu::matrix_rank(flat), i64, 0, 0);
    CHECK(gpu::matmul(flat, gpu::adjoint(flat)).to_host() == std::vector<float>(18, 0));
    CHECK_ELEMENTS(gpu::lstsq(gpu::adjoint(flat), gpu::vector<float>()), float, 0, 0, 0, 0, 0, 0);
    CHECK_ELEMENTS(gpu::lu(flat).p(1, whole), float, 1, 0, 0, 0, 1, 0, 0, 0, 1);
}

TEST_CASE("batches cost no more kernels for holding more matrices") {
    for (const std::size_t n : {3, 16}) {
        const auto kernels = [n](std::size_t count) {
            const Floats a =
                small_integers({count, n, n}, 1) + 99 * gpu::identity<float>(n)(newaxis);
            const Meter meter;
            static_cast<void>(
                std::tuple{gpu::inverse(a), gpu::det(a), gpu::eigh(a), gpu::qr(a), gpu::svd(a)});
            return meter.kernels();
        };
        CHECK(kernels(1000) < 2 * kernels(10));
    }
}

TEST_SUITE_END();
