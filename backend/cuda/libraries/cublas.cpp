// The matrix product through cuBLAS, in its default mode, which does not drop to TF32.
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

} // namespace

void run(const MultiplyJob& job, const Queue& queue) {
    const std::lock_guard lock(queue.vendors.blas_mutex);
    std::shared_ptr<void>& handle = queue.vendors.blas;
    if (!handle)
        handle = cublas().make_blas_handle(queue, "cublasCreate_v2", "cublasSetStream_v2",
                                           "cublasDestroy_v2");
    const BlasScalar one(job.type, 1);
    const BlasScalar zero(job.type, 0);
    cublas().run(queue, text("cublas", vendor_letter(job.type), "gemm_v2"), handle.get(),
                 static_cast<int>(job.left.transposition),
                 static_cast<int>(job.right.transposition), job.m, job.n, job.k, &one,
                 job.left.data, job.left.pitch, job.right.data, job.right.pitch, &zero, job.out,
                 job.m);
}

} // namespace gpuvec::cuda
