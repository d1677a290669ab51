// C entry points: Fourier transforms and linear algebra.
#include "algorithms/linalg/batch_decompose.hpp"
#include "algorithms/linalg/batch_solve.hpp"
#include "algorithms/linalg/contractions.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/fourier.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/linalg/matrix_functions.hpp"
#include "algorithms/linalg/triangular.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// A matrix, or a batch of them.
Expr matrices_of(Operands& operands, const gpuvec_operand* operand, std::string_view argument) {
    Expr value = operands.any_rank(operand, argument);
    return value->shape.rank > 2 ? value : operands.matrix(operand, argument);
}

template <class Handle, class Algorithm, class... Options>
gpuvec_status of_matrix(std::string_view name, Algorithm algorithm, int32_t type,
                        const gpuvec_operand* a, Handle** result, Options... options) {
    return compute_into(result, name, [&](Operands& operands) {
        const Expr matrix = matrices_of(operands, a, "a");
        return algorithm(operands.call(), operands.inexact(type), matrix, options...);
    });
}

template <class Algorithm>
gpuvec_status of_system(std::string_view name, Algorithm algorithm, int32_t type,
                        const gpuvec_operand* a, const gpuvec_operand* b, gpuvec_array** x) {
    return compute_into(x, name, [&](Operands& operands) {
        const Expr matrix = matrices_of(operands, a, "a");
        const Expr sides = operands.collection(b, "b");
        return algorithm(operands.call(), operands.inexact(type), matrix, sides);
    });
}

template <class Algorithm, class... Options>
void decompose_into(std::initializer_list<gpuvec_array**> outputs, std::string_view name,
                    int32_t type, const gpuvec_operand* a, Algorithm algorithm,
                    Options... options) {
    Operands operands(name);
    const Expr matrix = matrices_of(operands, a, "a");
    hand_over(algorithm(operands.call(), operands.inexact(type), matrix, options...), outputs);
}

const char* transform_name(int32_t transform) {
    constexpr std::array names{"fft", "fft", "ifft", "rfft", "irfft"};
    return names[static_cast<std::size_t>(transform) < names.size() ? transform : 0];
}

Fourier kind_of_transform(const Operands& operands, int32_t transform) {
    return static_cast<Fourier>(operands.choice(transform, GPUVEC_IRFFT, "a transform") -
                                GPUVEC_FFT);
}

std::optional<double> optional_tolerance(const double* tolerance) {
    return tolerance ? std::optional(*tolerance) : std::nullopt;
}

View transformed(const Operands& operands, const Call& call, int32_t transform, int32_t type,
                 const Expr& value, const uint64_t* length) {
    const Fourier kind = kind_of_transform(operands, transform);
    if (kind == Fourier::to_real) required(length, "length");
    return fourier(call, kind, checked_type(type), value,
                   length ? std::optional(checked_size(text("gpu::", call.name), *length))
                          : std::nullopt);
}

} // namespace

gpuvec_status gpuvec_fft(int32_t transform, int32_t type, const gpuvec_operand* values,
                         int32_t axis, const uint64_t* length, gpuvec_array** result) {
    return compute_into(result, transform_name(transform), [&](Operands& operands) {
        const Expr value = axis == GPUVEC_WHOLE ? operands.vector_or_matrix(values, "values")
                                                : operands.lines(values, axis);
        return transformed(operands, operands.call(), transform, type, value, length);
    });
}

gpuvec_status gpuvec_fft_along(int32_t transform, int32_t type, const gpuvec_operand* values,
                               int32_t axis, const uint64_t* length, gpuvec_array** result) {
    return compute_into(result, transform_name(transform), [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, {&axis, 1});
        return lines.restored(
            transformed(operands, lines.call(), transform, type, lines.matrix(value), length));
    });
}

gpuvec_status gpuvec_fftn(int32_t transform, int32_t type, const gpuvec_operand* values,
                          const int32_t* axes, const uint64_t* lengths, int32_t count,
                          gpuvec_array** result) {
    constexpr std::array names{"fftn", "fftn", "ifftn", "rfftn", "irfftn"};
    const char* name = names[static_cast<std::size_t>(transform) < names.size() ? transform : 0];
    return compute_into(result, name, [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Fourier kind = kind_of_transform(operands, transform);
        const auto named = checked_list(axes, count, "axes");
        std::vector<std::int64_t> extents;
        if (lengths || kind == Fourier::to_real)
            for (const uint64_t length : checked_list(lengths, count, "lengths"))
                extents.push_back(checked_size(text("gpu::", name), length));
        return fourier_over(operands.call(), kind, checked_type(type), value, named, extents);
    });
}

gpuvec_status gpuvec_matmul(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                            gpuvec_array** result) {
    return compute_into(result, "matmul", [&](Operands& operands) {
        const Expr a = operands.collection(left, "left");
        const Expr b = operands.collection(right, "right");
        return matmul(operands.call(), operands.inexact(type), a, b);
    });
}

gpuvec_status gpuvec_matmul_into(int32_t type, const gpuvec_operand* left,
                                 const gpuvec_operand* right, gpuvec_array* out) {
    return guarded([&] {
        Operands operands("matmul");
        Expr a = operands.collection(left, "left");
        Expr b = operands.collection(right, "right");
        const View& target = operands.target(out, "out", {});
        matmul_into(operands.call(), operands.inexact(type), target, std::move(a), std::move(b));
    });
}

gpuvec_status gpuvec_tensordot(int32_t type, const gpuvec_operand* left,
                               const gpuvec_operand* right, const int32_t* left_axes,
                               const int32_t* right_axes, int32_t count, gpuvec_array** result) {
    return compute_into(result, "tensordot", [&](Operands& operands) {
        const Expr a = operands.collection(left, "left");
        const Expr b = operands.collection(right, "right");
        return tensordot(operands.call(), operands.inexact(type), a, b,
                         checked_list(left_axes, count, "left_axes"),
                         checked_list(right_axes, count, "right_axes"));
    });
}

gpuvec_status gpuvec_cross(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                           int32_t axis, gpuvec_expr** result) {
    return compute_into(result, "cross", [&](Operands& operands) {
        const Expr a = operands.collection(left, "left");
        const Expr b = operands.collection(right, "right");
        return cross(operands.call(), checked_type(type), a, b, axis);
    });
}

gpuvec_status gpuvec_diagonals(const gpuvec_operand* a, int64_t offset, gpuvec_expr** result) {
    return compute_into(result, "diagonal", [&](Operands& operands) -> Expr {
        const Expr matrix = matrices_of(operands, a, "a");
        return diagonals(operands.call(), matrix, offset);
    });
}

gpuvec_status gpuvec_cov(int32_t type, const gpuvec_operand* a, uint64_t ddof,
                         gpuvec_array** result) {
    return compute_into(result, "cov", [&](Operands& operands) {
        const Expr matrix = matrices_of(operands, a, "a");
        return covariance(operands.call(), operands.inexact(type), matrix, operands.ddof(ddof));
    });
}

gpuvec_status gpuvec_corrcoef(int32_t type, const gpuvec_operand* a, gpuvec_array** result) {
    return of_matrix("corrcoef", correlation, type, a, result);
}

gpuvec_status gpuvec_solve(int32_t type, const gpuvec_operand* a, const gpuvec_operand* b,
                           gpuvec_array** x) {
    return of_system("solve", solve_each, type, a, b, x);
}

gpuvec_status gpuvec_lstsq(int32_t type, const gpuvec_operand* a, const gpuvec_operand* b,
                           gpuvec_array** x) {
    return of_system("lstsq", least_squares_each, type, a, b, x);
}

gpuvec_status gpuvec_inverse(int32_t type, const gpuvec_operand* a, gpuvec_array** result) {
    return of_matrix("inverse", inverse_each, type, a, result);
}

gpuvec_status gpuvec_det(int32_t type, const gpuvec_operand* a, gpuvec_expr** result) {
    const auto value = [](auto&&... arguments) { return determinant_each(arguments..., false)[0]; };
    return of_matrix("det", value, type, a, result);
}

gpuvec_status gpuvec_slogdet(int32_t type, const gpuvec_operand* a, gpuvec_expr** sign,
                             gpuvec_expr** logarithm) {
    return guarded([&] {
        required(sign, "sign");
        required(logarithm, "logarithm");
        Operands operands("slogdet");
        const Expr matrix = matrices_of(operands, a, "a");
        const std::vector<Expr> both =
            determinant_each(operands.call(), operands.inexact(type), matrix, true);
        std::array<gpuvec_expr*, 2> handles{};
        hand_over(both, handles.data());
        *sign = handles[0];
        *logarithm = handles[1];
    });
}

gpuvec_status gpuvec_solve_triangular(int32_t type, const gpuvec_operand* a,
                                      const gpuvec_operand* b, int32_t triangle, gpuvec_array** x) {
    const auto solve = [triangle](const Call& call, auto&&... arguments) {
        return solve_triangular(
            call, arguments...,
            Operands(call.name).choice<Triangle>(triangle, GPUVEC_UNIT_LOWER, "a triangle"));
    };
    return of_system("solve_triangular", solve, type, a, b, x);
}

gpuvec_status gpuvec_lu(int32_t type, const gpuvec_operand* a, gpuvec_array** rows,
                        gpuvec_array** l, gpuvec_array** u) {
    return guarded([&] {
        decompose_into({&required(rows, "rows"), &required(l, "l"), &required(u, "u")}, "lu", type,
                       a, lu_each);
    });
}

gpuvec_status gpuvec_pinv(int32_t type, const gpuvec_operand* a, const double* tolerance,
                          gpuvec_array** result) {
    return of_matrix("pinv", pseudo_inverse, type, a, result, optional_tolerance(tolerance));
}

gpuvec_status gpuvec_matrix_rank(int32_t type, const gpuvec_operand* a, const double* tolerance,
                                 gpuvec_expr** result) {
    return of_matrix("matrix_rank", matrix_rank, type, a, result, optional_tolerance(tolerance));
}

gpuvec_status gpuvec_matrix_power(int32_t type, const gpuvec_operand* a, int64_t power,
                                  gpuvec_array** result) {
    return of_matrix("matrix_power", matrix_power, type, a, result, power);
}

gpuvec_status gpuvec_matrix_norm(int32_t type, const gpuvec_operand* a, int32_t kind,
                                 gpuvec_expr** result) {
    const auto measure = [kind](const Call& call, auto&&... arguments) {
        return matrix_norm(
            call, arguments...,
            Operands(call.name).choice<MatrixNorm>(kind, GPUVEC_NORM_MINUS_INFINITY, "a norm"));
    };
    return of_matrix("matrix_norm", measure, type, a, result);
}

gpuvec_status gpuvec_cholesky(int32_t type, const gpuvec_operand* a, gpuvec_array** l) {
    return of_matrix("cholesky", cholesky_each, type, a, l);
}

gpuvec_status gpuvec_qr(int32_t type, const gpuvec_operand* a, gpuvec_array** q, gpuvec_array** r) {
    return guarded(
        [&] { decompose_into({&required(q, "q"), &required(r, "r")}, "qr", type, a, qr_each); });
}

gpuvec_status gpuvec_eigh(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                          gpuvec_array** vectors) {
    return guarded([&] {
        decompose_into({&required(values, "values"), vectors}, vectors ? "eigh" : "eigvalsh", type,
                       a, eigh_each, vectors != nullptr);
    });
}

gpuvec_status gpuvec_eig(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                         gpuvec_array** vectors) {
    return guarded([&] {
        decompose_into({&required(values, "values"), vectors}, vectors ? "eig" : "eigvals", type, a,
                       eig_each, vectors != nullptr);
    });
}

gpuvec_status gpuvec_svd(int32_t type, const gpuvec_operand* a, gpuvec_array** u, gpuvec_array** s,
                         gpuvec_array** vh) {
    return guarded([&] {
        required(s, "s");
        if (!u && !vh) return decompose_into({s}, "svdvals", type, a, svd_each, false);
        decompose_into({&required(u, "u"), s, &required(vh, "vh")}, "svd", type, a, svd_each, true);
    });
}
