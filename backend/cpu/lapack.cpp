// Products and factorisations through the Fortran interface of BLAS and LAPACK.
#include "base/error.hpp"
#include "cpu/blas.hpp"
#include "cpu/jobs.hpp"

#include <algorithm>
#include <memory>

namespace gpuvec::cpu {
namespace {

template <class T> const void* by_reference(const T& argument) {
    if constexpr (std::is_pointer_v<T>) return argument;
    else return &argument;
}

/// Fortran takes every argument by reference, and then the length of each that is a character.
template <class... Arguments>
void fortran(Type type, const char* routine, const Arguments&... arguments) {
    const std::string name = blas_letter(type) + text(routine, "_");
    constexpr std::size_t letters = (std::size_t{std::is_same_v<Arguments, char>} + ...);
    const auto call = [&]<std::size_t... indices>(const Library& blas,
                                                  std::index_sequence<indices...>) {
        blas.call<void>(name, by_reference(arguments)...,
                        (static_cast<void>(indices), std::size_t{1})...);
    };
    with_blas([&call](const Library& blas) { call(blas, std::make_index_sequence<letters>{}); });
}

char letter_of(Transposition transposition) { return "NTC"[number(transposition)]; }

/// Room for LAPACK to write in.
auto lapack_workspace(Type type, std::int64_t size) {
    const auto blocks = static_cast<std::size_t>(size * size_of(type) / 16 + 1);
    return std::make_unique_for_overwrite<SixteenBytes[]>(blocks); // NOLINT(*-avoid-c-arrays)
}

std::int32_t counted_workspace(double size) {
    if (size > INT32_MAX)
        fail(GPUVEC_LIMIT_EXCEEDED, "factoring a matrix: its workspace is past the limit of 2^31 - "
                                    "1 elements that LAPACK can count");
    return std::max(static_cast<std::int32_t>(size), 1);
}

/// `routine(work, size)` is called twice: with a size of -1 it says how much it wants. That
/// count may wrap, so it gets no less than `min`.
template <class Routine> void with_workspace(Type type, const Routine& routine, double min = 1) {
    BlasScalar answer(type, 0);
    routine(static_cast<void*>(&answer), -1);
    // A float may have rounded the size down.
    const std::int32_t size = counted_workspace(std::max(
        min, part_of(type) == Type::f32 ? answer.singles[0] * (1 + 0x1p-22) : answer.doubles[0]));
    routine(lapack_workspace(type, size).get(), size);
}

} // namespace

void run(const MultiplyJob& job, const Host& /*host*/) {
    const BlasScalar one(job.type, 1);
    const BlasScalar zero(job.type, 0);
    // gemm would spend longer on packing the matrix than gemv on the whole product.
    const auto times_vector = [&](const Factor& matrix, Transposition how, std::int32_t size,
                                  const void* vector, std::int32_t step) {
        const bool is_turned = how != Transposition::none;
        fortran(job.type, "gemv", letter_of(how), is_turned ? job.k : size,
                is_turned ? size : job.k, one, matrix.data, matrix.pitch, vector, step, zero,
                job.out, 1);
    };
    const Factor& left = job.left;
    const Factor& right = job.right;
    const bool is_right_plain = right.transposition == Transposition::none;
    // But gemv may add its terms one by one, which is 6% off for 10^7 floats. gemm adds in blocks.
    const bool is_short = job.k <= 1 << 16;
    if (is_short && job.n == 1 && right.transposition != Transposition::conjugate)
        times_vector(left, left.transposition, job.m, right.data, is_right_plain ? 1 : right.pitch);
    else if (is_short && job.m == 1 &&
             std::max(left.transposition, right.transposition) != Transposition::conjugate)
        times_vector(right, is_right_plain ? Transposition::plain : Transposition::none, job.n,
                     left.data, left.transposition == Transposition::none ? left.pitch : 1);
    else
        fortran(job.type, "gemm", letter_of(left.transposition), letter_of(right.transposition),
                job.m, job.n, job.k, one, left.data, left.pitch, right.data, right.pitch, zero,
                job.out, job.m);
}

void run(const LuJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    std::vector<std::int32_t> pivots(a.rows);
    fortran(a.type, "getrf", a.rows, a.cols, a.data, a.rows, pivots.data(), a.info);
    std::ranges::copy(pivots, job.pivots);
}

void run(const LuSolveJob& job, const Host& /*host*/) {
    const InPlaceMatrix& b = job.matrix;
    const std::vector<std::int32_t> pivots(job.pivots, job.pivots + b.rows);
    fortran(b.type, "getrs", letter_of(job.transposition), b.rows, b.cols, job.lu, b.rows,
            pivots.data(), b.data, b.rows, b.info);
}

void run(const CholeskyJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    fortran(a.type, "potrf", 'U', a.rows, a.data, a.rows, a.info);
}

void run(const QrJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    const auto factor = [&](void* work, std::int32_t size) {
        fortran(a.type, "geqrf", a.rows, a.cols, a.data, a.rows, job.factors, work, size, a.info);
    };
    with_workspace(a.type, factor, a.cols);
}

void run(const ReflectJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    with_workspace(a.type, [&](void* work, std::int32_t size) {
        fortran(a.type, is_complex(a.type) ? "ungqr" : "orgqr", a.rows, a.cols, a.cols, a.data,
                a.rows, job.factors, work, size, a.info);
    });
}

// The sizes of the workspaces that are not asked for below are from LAPACK's documentation.

void run(const EighJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    const double n = a.rows;
    const char wanted = job.wants_vectors ? 'V' : 'N';
    const std::int32_t integer_count = counted_workspace(3 + 5 * n);
    const std::int32_t real_count =
        counted_workspace(job.wants_vectors ? 1 + 6 * n + 2 * n * n : n);
    const auto integers = lapack_workspace(Type::i32, integer_count);
    const auto reals = lapack_workspace(part_of(a.type), is_complex(a.type) ? real_count : 0);
    with_workspace(a.type, [&](void* work, std::int32_t size) {
        if (is_complex(a.type))
            fortran(a.type, "heevd", wanted, 'U', a.rows, a.data, a.rows, job.values, work, size,
                    reals.get(), real_count, integers.get(), integer_count, a.info);
        else
            fortran(a.type, "syevd", wanted, 'U', a.rows, a.data, a.rows, job.values, work, size,
                    integers.get(), integer_count, a.info);
    });
}

void run(const EigJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    const char wanted = job.vectors ? 'V' : 'N';
    const auto reals = lapack_workspace(part_of(a.type), 2 * std::int64_t{a.rows});
    void* const unused = nullptr;
    with_workspace(a.type, [&](void* work, std::int32_t size) {
        if (is_complex(a.type))
            fortran(a.type, "geev", 'N', wanted, a.rows, a.data, a.rows, job.values, unused, 1,
                    job.vectors, a.rows, work, size, reals.get(), a.info);
        else
            fortran(a.type, "geev", 'N', wanted, a.rows, a.data, a.rows, job.values,
                    static_cast<std::byte*>(job.values) + std::int64_t{a.rows} * size_of(a.type),
                    unused, 1, job.vectors, a.rows, work, size, a.info);
    });
}

void run(const SvdJob& job, const Host& /*host*/) {
    const InPlaceMatrix& a = job.matrix;
    const double m = a.rows;
    const double n = a.cols;
    const char wanted = job.u ? 'S' : 'N';
    // LAPACK's own count of its workspace would wrap past this.
    if (job.u) counted_workspace(4 * n * n + 7 * n);
    const auto integers = lapack_workspace(Type::i32, 8 * std::int64_t{a.cols});
    const auto reals = lapack_workspace(
        part_of(a.type),
        is_complex(a.type)
            ? counted_workspace(job.u ? n * std::max(5 * n + 7, 2 * m + 2 * n + 1) : 7 * n)
            : 0);
    with_workspace(a.type, [&](void* work, std::int32_t size) {
        if (is_complex(a.type))
            fortran(a.type, "gesdd", wanted, a.rows, a.cols, a.data, a.rows, job.values, job.u,
                    a.rows, job.vh, a.cols, work, size, reals.get(), integers.get(), a.info);
        else
            fortran(a.type, "gesdd", wanted, a.rows, a.cols, a.data, a.rows, job.values, job.u,
                    a.rows, job.vh, a.cols, work, size, integers.get(), a.info);
    });
}

} // namespace gpuvec::cpu
