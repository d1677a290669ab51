// Linear algebra, by cuBLAS and cuSOLVER or by BLAS and LAPACK, which load at first use. Integers
// go in as double, and no input is written.
//
// All but `matmul` wait. They throw errc::numerical for a NaN or an infinity in an operand, for a
// result that overflows, and where an iteration does not converge.
#pragma once

#include <gpu/complex.hpp>

namespace gpu {
namespace detail {

template <class X> using solved = floating<element_of<X>>;

template <class Result, class Function, class X, class Y>
Result of_two(Function function, const X& x, const Y& y) {
    return call_for<Result>(function, type_number<typename Result::value_type>, argument(x),
                            argument(y));
}

template <class Result, class Function, class X> Result of_one(Function function, const X& x) {
    return call_for<Result>(function, type_number<solved<X>>, argument(x));
}

/// For a C function that gives the two members of a Result.
template <class Result, class First, class Second, class Function, class X>
Result two_of_one(Function function, const X& x) {
    gpuvec_array* first = nullptr;
    gpuvec_array* second = nullptr;
    check(function(type_number<solved<X>>, argument(x), &first, &second));
    return {access::make_member<First>(first), access::make_member<Second>(second)};
}

template <class Value, class Function, class X>
vector<Value> eigenvalues(Function function, const X& x) {
    gpuvec_array* values = nullptr;
    check(function(type_number<solved<X>>, argument(x), &values, nullptr));
    return access::make<vector<Value>>(values);
}

} // namespace detail

/// The identity matrix, lazily.
template <class T = double> [[nodiscard]] expr<T, 2> identity(detail::count size) {
    return gpu::cast<T>(gpu::row_index<int>(size, size) == gpu::col_index<int>(size, size));
}

/// The conjugate transpose, lazily.
template <detail::table X> [[nodiscard]] auto adjoint(const X& x) {
    return gpu::conj(gpu::transpose(x));
}

/// One of the two may be a vector, and the result then is one. Blocks, transposes and adjoints are
/// read where they are.
template <detail::sequence_or_table X, detail::sequence_or_table Y>
[[nodiscard]] auto matmul(const X& x, const Y& y) {
    static_assert(detail::rank_of<X, Y> == 2,
                  "gpu::matmul: both are vectors; use gpu::dot, or as_column and as_row");
    using T = detail::common_floating<X, Y>;
    return detail::of_two<detail::like<T, std::conditional_t<detail::table<X>, Y, X>>>(
        gpuvec_matmul, x, y);
}

/// x in a x = b. Also throws if `a` is singular to working precision.
template <detail::table A, detail::sequence_or_table B>
[[nodiscard]] auto solve(const A& a, const B& b) {
    return detail::of_two<detail::like<detail::common_floating<A, B>, B>>(gpuvec_solve, a, b);
}

/// The shortest of the x that bring a x nearest to b, for any shape and rank.
template <detail::table A, detail::sequence_or_table B>
[[nodiscard]] auto lstsq(const A& a, const B& b) {
    return detail::of_two<detail::like<detail::common_floating<A, B>, B>>(gpuvec_lstsq, a, b);
}

/// Also throws if `a` is singular to working precision.
template <detail::table A> [[nodiscard]] auto inverse(const A& a) {
    return detail::of_one<matrix<detail::solved<A>>>(gpuvec_inverse, a);
}

/// A singular matrix is no error.
template <detail::table A> [[nodiscard]] auto det(const A& a) {
    return detail::of_one<scalar<detail::solved<A>>>(gpuvec_det, a);
}

/// The lower triangular l in a = l l^H, from the lower triangle of `a`. Also throws unless that is
/// positive definite.
template <detail::table A> [[nodiscard]] auto cholesky(const A& a) {
    return detail::of_one<matrix<detail::solved<A>>>(gpuvec_cholesky, a);
}

/// a = matmul(q, r).
template <class T> struct qr_result {
    matrix<T> q, r;
};

/// Thin: q has orthonormal columns, as many as the lesser extent of `a`. r is upper triangular.
template <detail::table A> [[nodiscard]] auto qr(const A& a) {
    using T = detail::solved<A>;
    return detail::two_of_one<qr_result<T>, matrix<T>, matrix<T>>(gpuvec_qr, a);
}

/// Eigenvalues, and their vectors in the same order.
template <class Value, class T> struct eigen_result {
    vector<Value> values;
    matrix<T> vectors; ///< one in each column, of length 1
};

/// Of the symmetric or Hermitian matrix with this lower triangle. The values are real and ascend.
template <detail::table A> [[nodiscard]] auto eigh(const A& a) {
    using T = detail::solved<A>;
    using Real = detail::real_of<T>;
    return detail::two_of_one<eigen_result<Real, T>, vector<Real>, matrix<T>>(gpuvec_eigh, a);
}

/// Of any square matrix. The results are complex, and ascend by real and then imaginary part.
template <detail::table A> [[nodiscard]] auto eig(const A& a) {
    using T = detail::complex_for<A>;
    return detail::two_of_one<eigen_result<T, T>, vector<T>, matrix<T>>(gpuvec_eig, a);
}

/// a = matmul(u * as_row(s), vh).
template <class T> struct svd_result {
    matrix<T> u;
    vector<detail::real_of<T>> s;
    matrix<T> vh;
};

/// Thin: a = matmul(u * as_row(s), vh), and s descends.
template <detail::table A> [[nodiscard]] auto svd(const A& a) {
    using T = detail::solved<A>;
    using detail::access;
    gpuvec_array* u = nullptr;
    gpuvec_array* s = nullptr;
    gpuvec_array* vh = nullptr;
    detail::check(gpuvec_svd(detail::type_number<T>, detail::argument(a), &u, &s, &vh));
    return svd_result<T>{access::make_member<matrix<T>>(u),
                         access::make_member<vector<detail::real_of<T>>>(s),
                         access::make_member<matrix<T>>(vh)};
}

/// The values of `eigh` alone.
template <detail::table A> [[nodiscard]] auto eigvalsh(const A& a) {
    return detail::eigenvalues<detail::real_of<detail::solved<A>>>(gpuvec_eigh, a);
}

/// The values of `eig` alone.
template <detail::table A> [[nodiscard]] auto eigvals(const A& a) {
    return detail::eigenvalues<detail::complex_for<A>>(gpuvec_eig, a);
}

/// The singular values alone.
template <detail::table A> [[nodiscard]] auto svdvals(const A& a) {
    using T = detail::solved<A>;
    gpuvec_array* s = nullptr;
    detail::check(gpuvec_svd(detail::type_number<T>, detail::argument(a), nullptr, &s, nullptr));
    return detail::access::make<vector<detail::real_of<T>>>(s);
}

} // namespace gpu
