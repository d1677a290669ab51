// Products, triangular systems and batches of factorisations through cuBLAS, in its default mode,
// which does not drop to TF32.
#include "cuda/libraries/batched.hpp"
#include "cuda/libraries/vendor.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr auto cublas_statuses = std::to_array<VendorStatus>({
    {1, "CUBLAS_STATUS_NOT_INITIALIZED", VendorStatus::Cause::resources},
    {3, "CUBLAS_STATUS_ALLOC_FAILED", VendorStatus::Cause::resources},
    {7, "CUBLAS_STATUS_INVALID_VALUE"},
    {8, "CUBLAS_STATUS_ARCH_MISMATCH", VendorStatus::Cause::architecture},
    {11, "CUBLAS_STATUS_MAPPING_ERROR"},
    {13, "CUBLAS_STATUS_EXECUTION_FAILED"},
    {14, "CUBLAS_STATUS_INTERNAL_ERROR"},
    {15, "CUBLAS_STATUS_NOT_SUPPORTED", VendorStatus::Cause::size},
    {16, "CUBLAS_STATUS_LICENSE_ERROR"},
});

static_assert(alignof(BlasScalar) == alignof(double2), "which is what cuDoubleComplex is");

const VendorLibrary& cublas() {
    static const auto& loaded =
        *new VendorLibrary("cuBLAS", "cublas", CUDART_VERSION / 1000, cublas_statuses);
    return loaded;
}

/// The stream's handle, held for one job.
class Blas {
public:
    Blas(const Queue& queue, Type type)
        : queue_(queue), lock_(queue.vendors.blas_mutex), type_(type) {
        if (!queue.vendors.blas)
            queue.vendors.blas = cublas().make_blas_handle(
                queue, "cublasCreate_v2", "cublasSetStream_v2", "cublasDestroy_v2");
    }

    template <class... Arguments> void call(const char* routine, Arguments... arguments) const {
        cublas().run(queue_, text("cublas", vendor_letter(type_), routine),
                     queue_.vendors.blas.get(), arguments...);
    }

private:
    const Queue& queue_;
    std::lock_guard<std::mutex> lock_;
    Type type_;
};

} // namespace

void run(const MultiplyJob& job, const Queue& queue) {
    const Blas blas(queue, job.type);
    const BlasScalar one(job.type, 1);
    const BlasScalar zero(job.type, 0);
    const auto left_way = static_cast<int>(job.left.transposition);
    const auto right_way = static_cast<int>(job.right.transposition);
    if (job.count == 1)
        return blas.call("gemm_v2", left_way, right_way, job.m, job.n, job.k, &one, job.left.data,
                         job.left.pitch, job.right.data, job.right.pitch, &zero, job.out, job.m);
    in_pieces(job.count, [&](std::int64_t first, int count) {
        const MultiplyJob rest = job.from(first);
        blas.call("gemmStridedBatched", left_way, right_way, job.m, job.n, job.k, &one,
                  rest.left.data, job.left.pitch, job.left.stride, rest.right.data, job.right.pitch,
                  job.right.stride, &zero, rest.out, job.m, job.out_stride, count);
    });
}

void run(const TriangularJob& job, const Queue& queue) {
    constexpr int from_the_right = 1, untransposed = 0;
    const InPlaceMatrix& b = job.matrix;
    const Blas blas(queue, b.type);
    const BlasScalar one(b.type, 1);
    const std::int64_t area = std::int64_t{b.cols} * b.cols;
    const auto solve = [&](const char* routine, auto* triangle, auto* sides, auto... count) {
        blas.call(routine, from_the_right, job.is_upper ? 1 : 0, untransposed,
                  job.has_unit_diagonal ? 1 : 0, b.rows, b.cols, &one, triangle, b.cols, sides,
                  b.rows, count...);
    };
    if (!b.are_many()) {
        for (std::int64_t index = 0; index < b.count; ++index)
            solve("trsm_v2", advanced(job.triangle, b.type, index * area), b.at(index).data);
        return;
    }
    const Addresses triangles(queue, b, job.triangle, area), sides(queue, b);
    in_pieces(b.count, [&](std::int64_t first, int count) {
        solve("trsmBatched", triangles.from(first), sides.from(first), count);
    });
}

void run_batched(const LuJob& job, const Queue& queue) {
    const InPlaceMatrix& a = job.matrix;
    const Blas blas(queue, a.type);
    const Addresses matrices(queue, a);
    in_pieces(a.count, [&](std::int64_t first, int count) {
        blas.call("getrfBatched", a.rows, matrices.from(first), a.rows,
                  advanced(job.pivots, Type::i32, first * a.rows), a.info + first, count);
    });
}

// The `info` of these two is on the host, and only repeats a status that refuses an argument.

void run_batched(const LuSolveJob& job, const Queue& queue) {
    const InPlaceMatrix& b = job.matrix;
    // For so few sides, cuBLAS takes several times as long.
    if (b.cols <= LuSolveJob::few_sides && b.rows <= max_substituted_side)
        return substitute_each(job, queue);
    const Blas blas(queue, b.type);
    const Addresses factors(queue, b, job.lu, std::int64_t{b.rows} * b.rows), sides(queue, b);
    in_pieces(b.count, [&](std::int64_t first, int count) {
        int info = 0;
        blas.call("getrsBatched", static_cast<int>(job.transposition), b.rows, b.cols,
                  factors.from(first), b.rows, advanced(job.pivots, Type::i32, first * b.rows),
                  sides.from(first), b.rows, &info, count);
    });
}

void run_batched(const QrJob& job, const Queue& queue) {
    const InPlaceMatrix& a = job.matrix;
    const Blas blas(queue, a.type);
    const Addresses matrices(queue, a), factors(queue, a, job.factors, a.shorter());
    in_pieces(a.count, [&](std::int64_t first, int count) {
        int info = 0;
        blas.call("geqrfBatched", a.rows, a.cols, matrices.from(first), a.rows, factors.from(first),
                  &info, count);
    });
}

} // namespace gpuvec::cuda
