// The rest of NumPy's linear algebra. Literals are from NumPy and SciPy.
#include "support/dense.hpp"

#include <gpu/linalg.hpp>

#include <numbers>

using namespace test;
using namespace test::dense;

namespace {

using Doubles = gpu::matrix<double>;
using Cube = gpu::array<double, 3>;
using gpu::along;
using gpu::newaxis;
using gpu::shape;

void check_values(const Numbers& found, const Numbers& expected,
                  std::source_location where = std::source_location::current()) {
    check_close(vector_of(found), vector_of(expected), 1e-13, where);
}

template <class T> Numbers numbers(const std::vector<T>& values) {
    return {values.begin(), values.end()};
}

#define CHECK_VALUES(value, ...) check_values(numbers((value).to_host()), Numbers{__VA_ARGS__})

Cube counting(const shape<3>& extents) {
    return gpu::reshape(gpu::iota<double>(extents[0] * extents[1] * extents[2]), extents);
}

} // namespace

TEST_CASE("trace, diagonal, outer and cross are exact, and keep integers") {
    const gpu::matrix<int> m{{1, 2, 3}, {4, 5, 6}};
    CHECK(gpu::trace(m).get() == 6);
    CHECK(gpu::trace(m, 1).get() == 8);
    CHECK(gpu::trace(m, INT64_MIN).get() == 0);
    CHECK_ELEMENTS(gpu::diagonal(m, -1), int, 4);
    CHECK_ELEMENTS(gpu::trace(counting({2, 2, 2})), double, 3, 11);
    CHECK_ELEMENTS(gpu::diagonal(counting({2, 2, 3}) + 1), double, 1, 5, 7, 11);
    CHECK_ELEMENTS(gpu::outer(m.row(0), m.col(1)), int, 2, 5, 4, 10, 6, 15);
    CHECK_ELEMENTS(gpu::cross(m.row(0), m.row(1)), int, -3, 6, -3);
    CHECK_ELEMENTS(gpu::cross(m, gpu::as_row(m.row(1))), int, -3, 6, -3, 0, 0, 0);
    CHECK_ELEMENTS(gpu::cross(gpu::transpose(m), gpu::as_column(m.row(0)), along(0)), int, 0, 3, 0,
                   -6, 0, 3);
    CHECK_ERROR(gpu::cross(m, m, along(0)), size_mismatch, "both need 3 elements");
}

TEST_SUITE_BEGIN("libraries");

TEST_CASE("lu gives SciPy's factors") {
    const auto [p, l, u] = gpu::lu(Doubles{{2, 5, 8, 7}, {5, 2, 2, 8}, {7, 5, 6, 6}, {5, 4, 4, 8}});
    CHECK_ELEMENTS(p, double, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0);
    CHECK_VALUES(l.row(3), 0.7142857142857142, -0.44, -0.46153846153846234, 1);
    CHECK_VALUES(gpu::diagonal(u), 7, 3.5714285714285716, -1.04, 7.461538461538465);
}

TEST_CASE("lu gives back any shape, in a batch and when singular") {
    for (const shape<3> extents :
         {shape{1, 5, 3}, shape{6, 3, 5}, shape{6, 9, 9}, shape{2, 1, 1}}) {
        INFO(extents);
        gpu::array<Number, 3> a = gpu::make_complex(gpu::rng(1).normal<double>(extents),
                                                    gpu::rng(2).normal<double>(extents));
        a(0, gpu::whole, 0) = 0;
        const auto [p, l, u] = gpu::lu(a);
        check_values(gpu::matmul(p, gpu::matmul(l, u)).to_host(), a.to_host());
        CHECK(gpu::equal(l, gpu::tril(l)).get());
        CHECK(gpu::equal(u, gpu::triu(u)).get());
        CHECK(gpu::all(gpu::diagonal(l) == 1).get());
        // LAPACK chooses pivots by the sum of the parts.
        CHECK(gpu::max(gpu::abs(l)).get() <= std::numbers::sqrt2);
    }
}

TEST_CASE("solve_triangular reads only the triangle that it is given") {
    const Doubles a{{2, 1}, {3, 4}};
    const gpu::vector<double> b{4, 8};
    using enum gpu::triangle;
    CHECK_ELEMENTS(gpu::solve_triangular(a, b), double, 1, 2);
    CHECK_ELEMENTS(gpu::solve_triangular(a, b, lower), double, 2, 0.5);
    CHECK_ELEMENTS(gpu::solve_triangular(a, b, unit_upper), double, -4, 8);
    CHECK_ELEMENTS(gpu::solve_triangular(a - 2, b, unit_lower), double, 4, 4);
    const Cube both = gpu::stack(a, gpu::transpose(a), along(0));
    CHECK_ELEMENTS(gpu::solve_triangular(both, b), double, 1, 2, -1, 2);
    CHECK_ELEMENTS(gpu::solve_triangular(both, a, unit_lower), double, 2, 1, -3, 1, 2, 1, 1, 3);
    CHECK_ERROR(gpu::solve_triangular(a - 2, b), numerical, "a zero on its diagonal");
    CHECK_ERROR(gpu::solve_triangular(a * 1e-200, b * 1e200), numerical, "overflows");
}

TEST_CASE("slogdet holds a determinant that would overflow") {
    const auto small = gpu::slogdet(Doubles{{1, 2}, {3, 4}});
    check_values({small.sign.get(), small.logabsdet.get()}, {-1, std::numbers::ln2});
    const auto singular = gpu::slogdet(Doubles{{1, 2}, {2, 4}});
    CHECK((singular.sign.get() == 0 && singular.logabsdet.get() == -inf));
    for (const int n : {3, 7}) {
        const gpu::vector<Number> factors{{0, 1e200}, {-1e-200, 0}};
        const gpu::array<Number, 3> a =
            factors(gpu::whole, newaxis, newaxis) * gpu::identity(n)(newaxis);
        const auto [sign, logarithm] = gpu::slogdet(a);
        CHECK_VALUES(sign, {0, -1}, -1);
        CHECK_VALUES(logarithm, n * std::log(1e200), n * std::log(1e-200));
        check_values({gpu::slogdet(a(0, gpu::whole)).logabsdet.get()}, {n * std::log(1e200)});
    }
}

TEST_CASE("pinv and matrix_rank drop the singular values under their tolerance") {
    CHECK_VALUES(gpu::pinv(Doubles{{1, 2, 3}, {4, 5, 6}}), -0.9444444444444444, 0.4444444444444443,
                 -0.11111111111111108, 0.11111111111111109, 0.7222222222222221,
                 -0.22222222222222207);
    const Doubles graded{{2, 0}, {0, 1e-6}};
    CHECK_VALUES(gpu::pinv(graded, 1e-3), 0.5, 0, 0, 0);
    CHECK(gpu::matrix_rank(graded).get() == 2);
    CHECK(gpu::matrix_rank(graded, 1e-3).get() == 1);
    CHECK(gpu::matrix_rank(counting({1, 4, 4})(0, gpu::whole)).get() == 2);
    CHECK(gpu::matrix_rank(graded * 0).get() == 0);
    CHECK_ERROR(gpu::pinv(graded, -1), invalid_argument, "the tolerance is -1");
}

TEST_CASE("matrix_power takes any whole power") {
    const Doubles fibonacci{{1, 1}, {1, 0}};
    CHECK_ELEMENTS(gpu::matrix_power(fibonacci, 0), double, 1, 0, 0, 1);
    CHECK_ELEMENTS(gpu::matrix_power(fibonacci, 1), double, 1, 1, 1, 0);
    CHECK_ELEMENTS(gpu::matrix_power(fibonacci, 11), double, 144, 89, 89, 55);
    CHECK_VALUES(gpu::matrix_power(fibonacci, -3), -1, 2, 2, -3);
    CHECK_ELEMENTS(gpu::matrix_power(gpu::identity(1), INT64_MIN), double, 1);
    CHECK_ELEMENTS(gpu::matrix_power(counting({2, 2, 2}), 2), double, 2, 3, 6, 11, 46, 55, 66, 79);
    CHECK_ERROR(gpu::matrix_power(Doubles(2, 3), 2), size_mismatch, "must be square");
}

TEST_CASE("matrix_norm has each of NumPy's orders") {
    const Doubles a{{1, -2, 3}, {4, -5, 6}};
    const Cube both = gpu::stack(a, a * 1e300, along(0));
    using enum gpu::norm_order;
    for (const auto& [kind, expected] : {std::pair{frobenius, 9.539392014169456},
                                         {nuclear, 10.280901636369208},
                                         {two, 9.508032000695724},
                                         {one, 9.0},
                                         {infinity, 15.0},
                                         {minus_two, 0.7728696356734843},
                                         {minus_one, 5.0},
                                         {minus_infinity, 6.0}}) {
        const std::vector<double> each = gpu::matrix_norm(both, kind).to_host();
        check_values({gpu::matrix_norm(a, kind).get(), each[0], each[1] / 1e300},
                     Numbers(3, expected));
        CHECK(gpu::matrix_norm(Doubles(0, 3), kind).get() == 0);
    }
}

TEST_CASE("tensordot sums over the axes that it is given") {
    const Cube a = counting({3, 4, 5}), b = counting({4, 3, 2});
    CHECK_ELEMENTS(gpu::tensordot(a, b, along(1, 0), along(0, 1)), double, 4400, 4730, 4532, 4874,
                   4664, 5018, 4796, 5162, 4928, 5306);
    const Cube small = counting({2, 2, 2});
    CHECK_ELEMENTS(gpu::tensordot(small, small), double, 28, 34, 76, 98);
    CHECK_ELEMENTS(gpu::tensordot(small, small, along(0, 1), along(0, 1)), double, 56, 68, 68, 84);
    CHECK(gpu::tensordot<3>(small, small).get() == 140);
    CHECK(gpu::tensordot<0>(a, b).shape() == shape{3, 4, 5, 4, 3, 2});
    CHECK_ERROR(gpu::tensordot<1>(a, b), size_mismatch,
                "axis 2 of the first is summed with axis 0");
    CHECK_ERROR(gpu::tensordot(small, small, along(0, 0), along(0, 1)), invalid_argument, "twice");
}

TEST_CASE("cov and corrcoef take rows as variables, whatever their offset and size") {
    const Doubles x{{1, 4, 2, 8}, {3, -1, 0, 5}, {2, 2, 7, 1}};
    CHECK_VALUES(gpu::cov(x + 1e15).row(0), 9.583333333333332, 4.25, -4.333333333333333);
    CHECK_VALUES(gpu::cov(x.row(0), x.row(1), 0), 7.1875, 3.1875, 3.1875, 5.6875);
    CHECK_VALUES(gpu::corrcoef(x * 1e200).row(1), 0.49854063183078656, 1, -0.5363881875212091);
    CHECK_VALUES(gpu::corrcoef(x.row(0), -x.row(0)), 1, -1, -1, 1);
    CHECK_VALUES(gpu::cov(gpu::stack(x, 2 * x, along(0)))(gpu::whole, 0, 1), 4.25, 17);
    const gpu::matrix<Number> z{{{1, 2}, {3, 0}, {0, -1}}, {{2, 0}, {0, 1}, {4, -1}}};
    CHECK_VALUES(gpu::cov(z), 4.666666666666667, {-2.5, -2.5}, {-2.5, 2.5}, 5);
    CHECK(gpu::all(gpu::isnan(gpu::cov(x, 4))).get());
    CHECK_ERROR(gpu::cov(x, -1), invalid_argument, "ddof is");
    CHECK(gpu::all(gpu::isnan(gpu::corrcoef(x * 0))).get());
    CHECK(gpu::all(gpu::isnan(gpu::corrcoef(Doubles(2, 0)))).get());
}

TEST_SUITE_END();
