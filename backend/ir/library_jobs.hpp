// The work that backends hand to their vendors' libraries, as data. No job is empty. Matrices are
// in LAPACK's order, column after column, and unless a job gives a pitch they have no gaps.
#pragma once

#include "types/type.hpp"

namespace gpuvec {

enum class Fourier : std::uint8_t { forward, backward, from_real, to_real };

/// All that a plan for a transform depends on.
struct FourierShape {
    Fourier kind;
    Type type;           ///< of the spectrum
    std::int64_t planes; ///< 1 unless it has three dimensions
    std::int64_t rows;   ///< 1 unless it has two or three
    std::int64_t length; ///< of a row, counted on the side that has all of them
    std::int64_t batch;
    bool is_interleaved; ///< the elements of a transform are `batch` apart, not neighbours
    bool is_in_place;

    bool is_inverse() const { return kind == Fourier::backward || kind == Fourier::to_real; }
    std::int64_t points() const { return planes * rows * length; }
    std::int64_t bins() const { return kind < Fourier::from_real ? length : length / 2 + 1; }
    std::int64_t in_length() const { return kind == Fourier::to_real ? bins() : length; }
    std::int64_t out_length() const { return kind == Fourier::to_real ? length : bins(); }
    Type in_type() const { return kind == Fourier::from_real ? part_of(type) : type; }
    Type out_type() const { return kind == Fourier::to_real ? part_of(type) : type; }

    bool operator==(const FourierShape&) const = default;
};

/// Unscaled, with rows in C's order. Fourier::to_real overwrites its input.
struct FourierJob {
    static constexpr const char* name = "fft";
    static constexpr std::uintptr_t alignment = 16;
    static constexpr std::size_t cached_plans = 16;

    FourierShape shape;
    const void* in;
    void* out;
    std::int64_t size;
};

/// These are cuBLAS's numbers, and their indices in BLAS's "NTC".
enum class Transposition : std::uint8_t { none, plain, conjugate };

struct Factor {
    const void* data;
    std::int32_t pitch; ///< from one stored column to the next
    Transposition transposition;
    std::int64_t stride = 0; ///< from one matrix to the next
};

/// The address of a later element. Null stays null.
template <class Void> Void* advanced(Void* data, Type type, std::int64_t elements) {
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    return data ? static_cast<Byte*>(data) + elements * size_of(type) : nullptr;
}

/// Each of `count` matrices of m by n in `out` is the product of a factor of m by k and one of k by
/// n.
struct MultiplyJob {
    static constexpr const char* name = "matmul";

    Type type;
    Factor left, right;
    void* out;
    std::int32_t m, n, k;
    std::int64_t count, out_stride;
    std::int64_t size;

    /// The products from that one on.
    MultiplyJob from(std::int64_t first) const {
        MultiplyJob rest = *this;
        for (Factor* factor : {&rest.left, &rest.right})
            factor->data = advanced(factor->data, type, first * factor->stride);
        rest.out = advanced(out, type, first * out_stride);
        rest.count -= first;
        return rest;
    }
};

/// Whether a call that gives each matrix one block of a GPU beats a call for each.
constexpr bool suit_batched_call(std::int64_t count, std::int64_t area) {
    return count > 1 && count >= area / 128 / 128;
}

/// A matrix that a job overwrites, or several end to end. The job's other arrays then have as many
/// parts.
struct InPlaceMatrix {
    Type type;
    void* data;
    std::int32_t rows, cols;
    std::int32_t* info; ///< on the device: a zero for each matrix, which LAPACK may change
    std::int64_t count;

    std::int64_t area() const { return std::int64_t{rows} * cols; }
    std::int32_t shorter() const { return rows < cols ? rows : cols; }
    bool are_many() const { return suit_batched_call(count, area()); }
    InPlaceMatrix at(std::int64_t index) const {
        return {type, advanced(data, type, index * area()), rows, cols, info + index, 1};
    }
};

/// getrf.
struct LuJob {
    static constexpr const char* name = "lu";

    InPlaceMatrix matrix;
    void* pivots;    ///< from 1
    Type pivot_type; ///< int64, or int32 to ask for the batched call, which needs square matrices
};

/// getrs: `matrix` holds the right sides.
struct LuSolveJob {
    static constexpr const char* name = "solve";
    static constexpr int few_sides = 5; ///< up to so many have a faster way in a batch

    InPlaceMatrix matrix;
    const void* lu;
    const void* pivots;
    Type pivot_type;
    Transposition transposition;
};

/// trsm from the right: `matrix` times the inverse of a triangle.
struct TriangularJob {
    static constexpr const char* name = "solve triangular";

    InPlaceMatrix matrix;
    const void* triangle;
    bool is_upper, has_unit_diagonal;
};

/// potrf, of the upper triangle.
struct CholeskyJob {
    static constexpr const char* name = "cholesky";

    InPlaceMatrix matrix;
};

/// geqrf.
struct QrJob {
    static constexpr const char* name = "qr";

    InPlaceMatrix matrix;
    void* factors; ///< of the reflectors
};

/// orgqr or ungqr, of one matrix with a reflector in each column.
struct ReflectJob {
    static constexpr const char* name = "q of qr";

    InPlaceMatrix matrix;
    const void* factors;
};

/// syevd or heevd, of the upper triangle.
struct EighJob {
    static constexpr const char* name = "eigh";

    InPlaceMatrix matrix;
    void* values;
    bool wants_vectors; ///< in place of the matrix
};

/// geev. Of a real matrix, the values are the real parts and then the imaginary parts, and the
/// vectors of a conjugate pair are one real and one imaginary part.
struct EigJob {
    static constexpr const char* name = "eig";

    InPlaceMatrix matrix;
    void* values;
    void* vectors; ///< optional
};

/// The thin decomposition of a matrix that is not wide.
struct SvdJob {
    static constexpr const char* name = "svd";
    static constexpr std::int64_t max_for_jacobi = 32;

    InPlaceMatrix matrix;
    void* values;
    void* u; ///< both or neither
    void* vh;
    /// Optional, on a GPU and in host memory: asks for the polar method, which needs `u` and `vh`,
    /// gives v in place of vh, and says here by how much it changed a matrix that was too near to
    /// singular.
    double* perturbation;
    /// A GPU takes several matrices only by this method, which needs `u` and `vh` and also gives v.
    /// They are square.
    bool is_jacobi = false;
};

/// A scalar of any type that BLAS takes, which reads as many bytes as it needs. cuBLAS reads a
/// cuDoubleComplex with one aligned move.
struct alignas(16) BlasScalar {
    BlasScalar(Type type, float value) {
        if (part_of(type) == Type::f32) singles = {value, 0};
        else doubles = {value, 0};
    }

    union {
        std::array<float, 2> singles;
        std::array<double, 2> doubles;
    };
};

/// The letter with which BLAS names a type.
constexpr char blas_letter(Type type) { return "sdcz"[number(type) - number(Type::f32)]; }

} // namespace gpuvec
