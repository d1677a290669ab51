// Factorisations through cuSOLVER's dense routines, with their workspace from the pool.
#include "cuda/libraries/batched.hpp"
#include "cuda/libraries/vendor.hpp"
#include "cuda/runtime/jobs.hpp"

#include <library_types.h>

namespace gpuvec::cuda {
namespace {

constexpr int thin = 1;
constexpr int upper_triangle = 1;          // cublasFillMode_t
constexpr void* default_options = nullptr; // cusolverDnParams_t

/// The rest are those of iterative refinement, which is not used.
constexpr auto cusolver_statuses = std::to_array<VendorStatus>({
    {1, "CUSOLVER_STATUS_NOT_INITIALIZED", VendorStatus::Cause::resources},
    {2, "CUSOLVER_STATUS_ALLOC_FAILED", VendorStatus::Cause::resources},
    // The arguments are checked, so this is a size that overflows one of its counts.
    {3, "CUSOLVER_STATUS_INVALID_VALUE", VendorStatus::Cause::size},
    {4, "CUSOLVER_STATUS_ARCH_MISMATCH", VendorStatus::Cause::architecture},
    {5, "CUSOLVER_STATUS_MAPPING_ERROR"},
    {6, "CUSOLVER_STATUS_EXECUTION_FAILED"},
    {7, "CUSOLVER_STATUS_INTERNAL_ERROR"},
    {8, "CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED"},
    {9, "CUSOLVER_STATUS_NOT_SUPPORTED", VendorStatus::Cause::size},
    {10, "CUSOLVER_STATUS_ZERO_PIVOT"},
    {11, "CUSOLVER_STATUS_INVALID_LICENSE"},
    {31, "CUSOLVER_STATUS_INVALID_WORKSPACE"},
});

const VendorLibrary& cusolver() {
    static const auto& loaded =
        *new VendorLibrary("cuSOLVER", "cusolver", CUDART_VERSION / 1000 - 1, cusolver_statuses);
    return loaded;
}

cudaDataType data_type(Type type) {
    if (is_complex(type)) return type == Type::c64 ? CUDA_C_32F : CUDA_C_64F;
    return type == Type::f32 ? CUDA_R_32F : CUDA_R_64F;
}

/// The stream's handle, held for one call.
class Solver {
public:
    Solver(const Queue& queue, const InPlaceMatrix& matrix)
        : type(data_type(matrix.type)), real_type(data_type(part_of(matrix.type))),
          rows(matrix.rows), cols(matrix.cols), queue_(queue), lock_(queue.vendors.solver_mutex),
          info_(matrix.info) {
        if (!queue.vendors.solver)
            queue.vendors.solver = cusolver().make_blas_handle(
                queue, "cusolverDnCreate", "cusolverDnSetStream", "cusolverDnDestroy");
    }

    template <class... Arguments>
    void call(const std::string& routine, Arguments... arguments) const {
        cusolver().run(queue_, "cusolverDn" + routine, queue_.vendors.solver.get(), arguments...);
    }

    /// One of the generic routines, whose arguments before the workspace are those of its query.
    template <class... Arguments>
    void run(const std::string& routine, Arguments... arguments) const {
        const auto query = [&](auto... sizes) {
            call(routine + "_bufferSize", default_options, arguments..., sizes...);
        };
        with_workspace(query, [&](auto... workspace) {
            call(routine, default_options, arguments..., workspace..., info_);
        });
    }

    /// `query` says how many bytes `routine` wants, on the device and on the host.
    template <class Query, class Routine>
    void with_workspace(const Query& query, const Routine& routine,
                        bool needs_zeros = false) const {
        std::size_t device_bytes = 0;
        std::size_t host_bytes = 0;
        query(&device_bytes, &host_bytes);
        const Scratch on_device(queue_, static_cast<std::int64_t>(device_bytes));
        if (needs_zeros && device_bytes > 0) on_device.fill_with_zeros();
        std::vector<std::byte> on_host(host_bytes);
        routine(on_device.data(), device_bytes, on_host.data(), host_bytes);
        if (host_bytes > 0) check(cudaStreamSynchronize(queue_.stream), waiting, queue_.device);
    }

    const cudaDataType type, real_type;
    const std::int64_t rows, cols;

private:
    const Queue& queue_;
    std::lock_guard<std::mutex> lock_;
    std::int32_t* info_;
};

/// Default options, for the routines that do not take null for those.
std::shared_ptr<void> solver_options(const Queue& queue, const char* kind) {
    void* options = nullptr;
    cusolver().run(queue, text("cusolverDnCreate", kind), &options);
    return {options, [destroy = text("cusolverDnDestroy", kind)](void* ended) {
                cusolver().call<int>(destroy, ended);
            }};
}

/// Calls `work(solver, matrix, index)` for each, where there is no batched call or it is slower.
template <class Work>
void one_by_one(const Queue& queue, const InPlaceMatrix& all, const Work& work) {
    for (std::int64_t index = 0; index < all.count; ++index)
        work(Solver(queue, all.at(index)), all.at(index), index);
}

/// Up to 32 x 32 this takes half the time of XsyevBatched, and a small part of its workspace.
void run_jacobi(const EighJob& job, const Queue& queue) {
    const InPlaceMatrix& a = job.matrix;
    const Solver solver(queue, a);
    const std::shared_ptr<void> options = solver_options(queue, "SyevjInfo");
    const std::string routine =
        vendor_letter(a.type) + (is_complex(a.type) ? "heevjBatched" : "syevjBatched");
    in_pieces(a.count, [&](std::int64_t first, int count) {
        const auto call = [&](const char* suffix, auto... rest) {
            solver.call(routine + suffix, job.wants_vectors ? 1 : 0, upper_triangle, a.rows,
                        a.at(first).data, a.rows,
                        advanced(job.values, part_of(a.type), first * a.rows), rest...,
                        options.get(), count);
        };
        int size = 0;
        call("_bufferSize", &size);
        const Scratch workspace(queue, std::int64_t{size} * size_of(a.type));
        call("", workspace.data(), size, a.info + first);
    });
}

void run_batched(const EighJob& job, const Queue& queue) {
    // Before cuSOLVER 11.7.3 it reads workspace that it has not written.
    constexpr bool needs_zeros = CUDART_VERSION < 13000;
    const InPlaceMatrix& a = job.matrix;
    const Solver solver(queue, a);
    const std::shared_ptr<void> options = solver_options(queue, "Params");
    // It counts its workspace in an int, and takes hundreds of KiB for each matrix.
    const std::int64_t most = std::clamp<std::int64_t>((1 << 26) / a.area(), 1, 4096);
    const auto decompose = [&](std::int64_t first, std::int64_t count) {
        const auto call = [&](const char* routine, auto... rest) {
            solver.call(routine, options.get(), job.wants_vectors ? 1 : 0, upper_triangle,
                        solver.rows, solver.type, a.at(first).data, solver.rows, solver.real_type,
                        advanced(job.values, part_of(a.type), first * a.rows), solver.type, rest...,
                        count);
        };
        solver.with_workspace(
            [&](auto... sizes) { call("XsyevBatched_bufferSize", sizes...); },
            [&](auto... workspace) { call("XsyevBatched", workspace..., a.info + first); },
            needs_zeros);
    };
    in_pieces(a.count, decompose, most);
}

void run_batched(const SvdJob& job, const Queue& queue) {
    constexpr int with_vectors = 1;
    const InPlaceMatrix& a = job.matrix;
    const Solver solver(queue, a);
    const std::shared_ptr<void> options = solver_options(queue, "GesvdjInfo");
    in_pieces(a.count, [&](std::int64_t first, int count) {
        const auto call = [&](const char* routine, auto... rest) {
            solver.call(
                vendor_letter(a.type) + routine, with_vectors, a.rows, a.rows, a.at(first).data,
                a.rows, advanced(job.values, part_of(a.type), first * a.rows),
                advanced(job.u, a.type, first * a.area()), a.rows,
                advanced(job.vh, a.type, first * a.area()), a.rows, rest..., options.get(), count);
        };
        int size = 0;
        call("gesvdjBatched_bufferSize", &size);
        const Scratch workspace(queue, std::int64_t{size} * size_of(a.type));
        call("gesvdjBatched", workspace.data(), size, a.info + first);
    });
}

} // namespace

void run(const LuJob& job, const Queue& queue) {
    if (job.pivot_type == Type::i32) return run_batched(job, queue);
    one_by_one(queue, job.matrix, [&](const Solver& solver, const InPlaceMatrix& a, auto index) {
        const auto query = [&](auto... sizes) {
            solver.call("Xgetrf_bufferSize", default_options, solver.rows, solver.cols, solver.type,
                        a.data, solver.rows, solver.type, sizes...);
        };
        solver.with_workspace(query, [&](auto... workspace) {
            solver.call("Xgetrf", default_options, solver.rows, solver.cols, solver.type, a.data,
                        solver.rows, advanced(job.pivots, Type::i64, index * a.shorter()),
                        solver.type, workspace..., a.info);
        });
    });
}

void run(const LuSolveJob& job, const Queue& queue) {
    if (job.pivot_type == Type::i32) return run_batched(job, queue);
    one_by_one(queue, job.matrix, [&](const Solver& solver, const InPlaceMatrix& b, auto index) {
        const std::int64_t n = solver.rows;
        solver.call("Xgetrs", default_options, static_cast<int>(job.transposition), n, solver.cols,
                    solver.type, advanced(job.lu, b.type, index * n * n), n,
                    advanced(job.pivots, Type::i64, index * n), solver.type, b.data, n, b.info);
    });
}

void run(const CholeskyJob& job, const Queue& queue) {
    const InPlaceMatrix& all = job.matrix;
    if (!all.are_many())
        return one_by_one(queue, all, [](const Solver& solver, const InPlaceMatrix& a, auto) {
            solver.run("Xpotrf", upper_triangle, solver.rows, solver.type, a.data, solver.rows,
                       solver.type);
        });
    const Solver solver(queue, all);
    const Addresses matrices(queue, all);
    in_pieces(all.count, [&](std::int64_t first, int count) {
        solver.call(vendor_letter(all.type) + "potrfBatched", upper_triangle, all.rows,
                    matrices.from(first), all.rows, all.info + first, count);
    });
}

void run(const QrJob& job, const Queue& queue) {
    if (job.matrix.are_many()) return run_batched(job, queue);
    one_by_one(queue, job.matrix, [&](const Solver& solver, const InPlaceMatrix& a, auto index) {
        solver.run("Xgeqrf", solver.rows, solver.cols, solver.type, a.data, solver.rows,
                   solver.type, advanced(job.factors, a.type, index * a.shorter()), solver.type);
    });
}

void run(const ReflectJob& job, const Queue& queue) {
    const InPlaceMatrix& a = job.matrix;
    const Solver solver(queue, a);
    const std::string routine = text(vendor_letter(a.type), is_complex(a.type) ? "ungqr" : "orgqr");
    const auto size_for = [&](std::int32_t rows) {
        int size = 0;
        solver.call(routine + "_bufferSize", rows, a.cols, a.cols, a.data, rows, job.factors,
                    &size);
        if (size < 0)
            fail(GPUVEC_LIMIT_EXCEEDED, "factoring a matrix: its workspace is past the limit of "
                                        "2^31 - 1 elements that cuSOLVER can count");
        return size;
    };
    const int size = size_for(a.rows);
    // The count wraps without an error. If it has come round again, it is negative for fewer rows.
    for (std::int32_t rows = a.rows / 2; rows >= std::max(a.cols, 1 << 16); rows /= 2)
        size_for(rows);
    const Scratch workspace(queue, std::int64_t{size} * size_of(a.type));
    solver.call(routine, a.rows, a.cols, a.cols, a.data, a.rows, job.factors, workspace.data(),
                size, a.info);
}

void run(const EighJob& job, const Queue& queue) {
    if (job.matrix.are_many())
        return job.matrix.rows <= 32 ? run_jacobi(job, queue) : run_batched(job, queue);
    one_by_one(queue, job.matrix, [&](const Solver& solver, const InPlaceMatrix& a, auto index) {
        solver.run("Xsyevd", job.wants_vectors ? 1 : 0, upper_triangle, solver.rows, solver.type,
                   a.data, solver.rows, solver.real_type,
                   advanced(job.values, part_of(a.type), index * a.rows), solver.type);
    });
}

void run(const EigJob& job, const Queue& queue) {
    one_by_one(queue, job.matrix, [&](const Solver& solver, const InPlaceMatrix& a, auto index) {
        const std::int64_t n = solver.rows;
        void* const no_left_vectors = nullptr;
        solver.run("Xgeev", 0, job.vectors ? 1 : 0, n, solver.type, a.data, n, solver.type,
                   advanced(job.values, complex_of(a.type), index * n), solver.type,
                   no_left_vectors, n, solver.type, advanced(job.vectors, a.type, index * n * n), n,
                   solver.type);
    });
}

void run(const SvdJob& job, const Queue& queue) {
    if (job.is_jacobi) return run_batched(job, queue);
    const Solver solver(queue, job.matrix);
    if (job.perturbation) {
        constexpr int with_vectors = 1;
        const auto decompose = [&](const char* routine, auto... rest) {
            solver.call(routine, default_options, with_vectors, thin, solver.rows, solver.cols,
                        solver.type, job.matrix.data, solver.rows, solver.real_type, job.values,
                        solver.type, job.u, solver.rows, solver.type, job.vh, solver.cols,
                        solver.type, rest...);
        };
        const auto query = [&](auto... sizes) { decompose("Xgesvdp_bufferSize", sizes...); };
        return solver.with_workspace(query, [&](auto... workspace) {
            decompose("Xgesvdp", workspace..., job.matrix.info, job.perturbation);
        });
    }
    const signed char wanted = job.u ? 'S' : 'N';
    solver.run("Xgesvd", wanted, wanted, solver.rows, solver.cols, solver.type, job.matrix.data,
               solver.rows, solver.real_type, job.values, solver.type, job.u, solver.rows,
               solver.type, job.vh, solver.cols, solver.type);
}

} // namespace gpuvec::cuda
