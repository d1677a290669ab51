// C entry points: Fourier transforms and linear algebra.
#include "algorithms/linalg/decompose.hpp"
#include "algorithms/linalg/fourier.hpp"
#include "algorithms/linalg/least_squares.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/linalg/solve.hpp"
#include "algorithms/linalg/svd.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

template <class Handle, class Algorithm>
gpuvec_status of_matrix(std::string_view name, Algorithm algorithm, int32_t type,
                        const gpuvec_operand* a, Handle** result) {
    return compute_into(result, name, [&](Operands& operands) {
        const Expr matrix = operands.matrix(a, "a");
        return algorithm(operands.call(), operands.inexact(type), matrix);
    });
}

template <class Algorithm>
gpuvec_status of_system(std::string_view name, Algorithm algorithm, int32_t type,
                        const gpuvec_operand* a, const gpuvec_operand* b, gpuvec_array** x) {
    return compute_into(x, name, [&](Operands& operands) {
        const Expr matrix = operands.matrix(a, "a");
        const Expr sides = operands.vector_or_matrix(b, "b");
        return algorithm(operands.call(), operands.inexact(type), matrix, sides);
    });
}

template <class Algorithm, class... Options>
void decompose_into(std::initializer_list<gpuvec_array**> outputs, std::string_view name,
                    int32_t type, const gpuvec_operand* a, Algorithm algorithm,
                    Options... options) {
    Operands operands(name);
    const Expr matrix = operands.matrix(a, "a");
    hand_over(algorithm(operands.call(), operands.inexact(type), matrix, options...), outputs);
}

const char* transform_name(int32_t transform) {
    constexpr std::array names{"fft", "fft", "ifft", "rfft", "irfft"};
    return names[static_cast<std::size_t>(transform) < names.size() ? transform : 0];
}

View transformed(const Operands& operands, const Call& call, int32_t transform, int32_t type,
                 const Expr& value, const uint64_t* length) {
    const auto kind =
        static_cast<Fourier>(operands.choice(transform, GPUVEC_IRFFT, "a transform") - GPUVEC_FFT);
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

gpuvec_status gpuvec_matmul(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                            gpuvec_array** result) {
    return compute_into(result, "matmul", [&](Operands& operands) {
        const Expr a = operands.vector_or_matrix(left, "left");
        const Expr b = operands.vector_or_matrix(right, "right");
        return matmul(operands.call(), operands.inexact(type), a, b);
    });
}

gpuvec_status gpuvec_solve(int32_t type, const gpuvec_operand* a, const gpuvec_operand* b,
                           gpuvec_array** x) {
    return of_system("solve", solve, type, a, b, x);
}

gpuvec_status gpuvec_lstsq(int32_t type, const gpuvec_operand* a, const gpuvec_operand* b,
                           gpuvec_array** x) {
    return of_system("lstsq", least_squares, type, a, b, x);
}

gpuvec_status gpuvec_inverse(int32_t type, const gpuvec_operand* a, gpuvec_array** result) {
    return of_matrix("inverse", inverse, type, a, result);
}

gpuvec_status gpuvec_det(int32_t type, const gpuvec_operand* a, gpuvec_expr** result) {
    return of_matrix("det", determinant, type, a, result);
}

gpuvec_status gpuvec_cholesky(int32_t type, const gpuvec_operand* a, gpuvec_array** l) {
    return of_matrix("cholesky", cholesky, type, a, l);
}

gpuvec_status gpuvec_qr(int32_t type, const gpuvec_operand* a, gpuvec_array** q, gpuvec_array** r) {
    return guarded(
        [&] { decompose_into({&required(q, "q"), &required(r, "r")}, "qr", type, a, qr); });
}

gpuvec_status gpuvec_eigh(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                          gpuvec_array** vectors) {
    return guarded([&] {
        decompose_into({&required(values, "values"), vectors}, "eigh", type, a, eigh,
                       vectors != nullptr);
    });
}

gpuvec_status gpuvec_eig(int32_t type, const gpuvec_operand* a, gpuvec_array** values,
                         gpuvec_array** vectors) {
    return guarded([&] {
        decompose_into({&required(values, "values"), vectors}, "eig", type, a, eig,
                       vectors != nullptr);
    });
}

gpuvec_status gpuvec_svd(int32_t type, const gpuvec_operand* a, gpuvec_array** u, gpuvec_array** s,
                         gpuvec_array** vh) {
    return guarded([&] {
        required(s, "s");
        if (!u && !vh) return decompose_into({s}, "svd", type, a, svd, false);
        decompose_into({&required(u, "u"), s, &required(vh, "vh")}, "svd", type, a, svd, true);
    });
}
