// Products of sparse matrices, beside cuSPARSE with its descriptors and buffer ready.
#include "contest.hpp"

// clang-tidy reads this file even where Meson leaves it out.
#if __has_include(<cusparse.h>)

#include "peer_stream.hpp"

#include <cusparse.h>
#include <gpu/sparse.hpp>

namespace bench {
namespace {

constexpr int sparse_side = 1 << 22;

void require_success(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

cusparseHandle_t sparse_handle() {
    static auto* const created = [] {
        cusparseHandle_t handle = nullptr;
        require_success(cusparseCreate(&handle));
        require_success(cusparseSetStream(handle, stream()));
        return handle;
    }();
    return created;
}

/// `out` is `a` times `x`, by one of cuSPARSE's algorithms. It waits.
template <class T> class VendorProduct {
public:
    VendorProduct(const gpu::csr<T>& a, const gpu::matrix<T>& x, gpu::matrix<T>& out, int algorithm)
        : width_(std::ssize(x) / sparse_side), algorithm_(algorithm) {
        require_success(cusparseCreateConstCsr(
            &a_, sparse_side, sparse_side, static_cast<std::int64_t>(a.nnz()), a.offsets().data(),
            a.columns().data(), a.values().data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
            CUSPARSE_INDEX_BASE_ZERO, type));
        require_success(cusparseCreateConstDnVec(&x_vector_, sparse_side, x.data(), type));
        require_success(cusparseCreateDnVec(&out_vector_, sparse_side, out.data(), type));
        require_success(cusparseCreateConstDnMat(&x_, sparse_side, width_, width_, x.data(), type,
                                                 CUSPARSE_ORDER_ROW));
        require_success(cusparseCreateDnMat(&out_, sparse_side, width_, width_, out.data(), type,
                                            CUSPARSE_ORDER_ROW));
        gpu::synchronize();
        std::size_t bytes = 0;
        call(cusparseSpMV_bufferSize, cusparseSpMM_bufferSize, &bytes);
        buffer_ = allocate(bytes);
    }
    VendorProduct(const VendorProduct&) = delete;
    VendorProduct& operator=(const VendorProduct&) = delete;
    ~VendorProduct() {
        cusparseDestroySpMat(a_);
        cusparseDestroyDnVec(x_vector_);
        cusparseDestroyDnVec(out_vector_);
        cusparseDestroyDnMat(x_);
        cusparseDestroyDnMat(out_);
    }

    void run() const {
        call(cusparseSpMV, cusparseSpMM, buffer_.get());
        wait_for_peers();
    }

private:
    static constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;

    void call(auto for_vector, auto for_matrix, auto last) const {
        constexpr auto as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
        const T one = 1, zero = 0;
        require_success(
            width_ == 1
                ? for_vector(sparse_handle(), as_it_is, &one, a_, x_vector_, &zero, out_vector_,
                             type, static_cast<cusparseSpMVAlg_t>(algorithm_), last)
                : for_matrix(sparse_handle(), as_it_is, as_it_is, &one, a_, x_, &zero, out_, type,
                             static_cast<cusparseSpMMAlg_t>(algorithm_), last));
    }

    std::int64_t width_;
    int algorithm_;
    cusparseConstSpMatDescr_t a_ = nullptr;
    cusparseConstDnVecDescr_t x_vector_ = nullptr;
    cusparseDnVecDescr_t out_vector_ = nullptr;
    cusparseConstDnMatDescr_t x_ = nullptr;
    cusparseDnMatDescr_t out_ = nullptr;
    std::shared_ptr<std::byte> buffer_;
};

/// Its values are 1 and -1, so that every order of adding gives one answer.
template <class T> gpu::csr<T> with_rows(const gpu::vector<int>& lengths, bool is_banded) {
    const auto rows = gpu::repeat(gpu::iota<int>(sparse_side), lengths);
    const auto starts = gpu::exclusive_scan<int>(lengths);
    gpu::rng random(2);
    gpu::vector<int> columns = random.integers<int>(rows.size(), 0, sparse_side);
    if (is_banded)
        columns = (rows + gpu::iota<int>(rows.size()) - gpu::gather(starts, rows)) % sparse_side;
    return gpu::csr<T>::from_triplets(
        sparse_side, sparse_side, rows, columns,
        gpu::cast<T>(2 * random.integers<int>(rows.size(), 0, 2) - 1));
}

Work in_mode(gpu::jit_mode mode, Work work) {
    return [mode, work = std::move(work)] {
        const JitScope scope(mode);
        work();
        gpu::synchronize();
    };
}

/// A row for `matmul`, and one for the same product by gpuvec's own kernels.
template <class T> void product_rows(const std::string& name, const gpu::csr<T>& a, int width) {
    using enum gpu::jit_mode;
    const bool is_vector = width == 1;
    const gpu::matrix<T> x = gpu::cast<T>(gpu::rng(3).integers<int>(sparse_side, width, -2, 3));
    const gpu::matrix<T> x_by_columns = gpu::transpose(x);
    gpu::matrix<T> theirs(sparse_side, width), product;
    gpu::vector<T> column, y;
    const VendorProduct<T> first(
        a, x, theirs, is_vector ? int{CUSPARSE_SPMV_CSR_ALG1} : int{CUSPARSE_SPMM_CSR_ALG1});
    const VendorProduct<T> second(
        a, x, theirs, is_vector ? int{CUSPARSE_SPMV_CSR_ALG2} : int{CUSPARSE_SPMM_CSR_ALG2});
    const Work by_columns = [&] {
        for (int k = 0; k < width; ++k)
            column = gpu::segment_sum(a.values() * gpu::gather(x_by_columns.row(k), a.columns()),
                                      a.offsets());
    };
    const Work ours = [&] {
        if (is_vector) y = gpu::matmul(a, x_by_columns.row(0));
        else product = gpu::matmul(a, x);
    };
    const auto times = median_times({in_mode(sync, ours), in_mode(sync, by_columns),
                                     [&] { first.run(); }, [&] { second.run(); }},
                                    7);
    const double best = std::min(times[2], times[3]);
    const char* peer = times[2] < times[3] ? "CSR_ALG1" : "CSR_ALG2";
    report_ratio(name + ", " + (is_vector ? "a vector" : std::to_string(width) + " columns"),
                 times[0], best, peer, 1.05,
                 (is_vector ? gpu::equal(y, theirs.col(0)) : gpu::equal(product, theirs)).get());
    report_ratio("  by a segment_sum for each column", times[1], best, peer, std::nullopt,
                 gpu::equal(column, theirs.col(width - 1)).get());
}

template <class T> void rows_of_type(const std::string& type) {
    const auto share = gpu::rng(1).uniform(sparse_side);
    const auto rows = [](const std::string& name, const gpu::csr<T>& a) {
        for (const int width : {1, 4, 16}) product_rows(name, a, width);
    };
    const gpu::vector<int> even = 1 + gpu::cast<int>(32 * share);
    rows("banded, " + type, with_rows<T>(even, true));
    rows("random, " + type, with_rows<T>(even, false));
    // One row in k has k entries or more.
    rows("power law, " + type, with_rows<T>(gpu::cast<int>(1 / (share + 1e-6)), false));
    const gpu::vector<int> few(sparse_side, 5);
    product_rows("5 a row, banded, " + type, with_rows<T>(few, true), 1);
    product_rows("5 a row, random, " + type, with_rows<T>(few, false), 1);
}

} // namespace

void run_sparse_benchmarks() {
    const JitScope off(gpu::jit_mode::off);
    heading(
        "A csr of 2^22 rows of about 16 entries, times: ms, gpuvec and the faster of cuSPARSE's");
    rows_of_type<float>("float");
    rows_of_type<double>("double");

    const auto a = with_rows<double>(gpu::vector<int>(sparse_side, 8), true);
    gpu::csr<double> square;
    const double time =
        median_times({in_mode(gpu::jit_mode::off, [&] { square = gpu::matmul(a, a); })}, 3)[0];
    const gpu::vector<double> ones(sparse_side, 1);
    report_figure(
        "banded with 8 entries a row, times itself", time, "ms", std::nullopt,
        gpu::equal(gpu::matmul(square, ones), gpu::matmul(a, gpu::matmul(a, ones))).get());
}

} // namespace bench

#endif
