#include "algorithm_peers.hpp"
#include "formulas.hpp"
#include "peer_kernels.cuh"
#include "peer_scratch.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>
#if __has_include(<curand_kernel.h>)
#include <curand_kernel.h>
#define BENCH_CURAND
#endif

#include <memory>

namespace bench {
namespace {

/// As `with_scratch`, for a call that also takes a place for a count, which is read back in the one
/// wait.
template <class Count, class Call> Work with_count(Count& count, Call call) {
    Count* pinned = nullptr;
    check(cudaMallocHost(&pinned, sizeof(Count)));
    const std::shared_ptr<Count> on_host(pinned, cudaFreeHost), on_device = allocate<Count>(1);
    const Work work = with_scratch([=](void* scratch, std::size_t& bytes) {
        const cudaError_t error = call(scratch, bytes, on_device.get());
        if (error != cudaSuccess || !scratch) return error;
        return cudaMemcpyAsync(on_host.get(), on_device.get(), sizeof(Count),
                               cudaMemcpyDeviceToHost, stream());
    });
    return [&count, work, on_host] {
        work();
        count = *on_host;
    };
}

/// An even number of passes ends where it began, and then this does nothing.
template <class T> void bring_home(int size, T* home, const T* sorted) {
    if (sorted != home)
        check(cudaMemcpyAsync(home, sorted, size * sizeof(T), cudaMemcpyDeviceToDevice, stream()));
}

template <class Formula, class... In> Work sum_of(int size, float* out, const In*... in) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::make_zip_iterator(in...),
                                                  out, size, cuda::std::plus<>{}, Formula{}, 0.0F,
                                                  stream());
    });
}

struct Product {
    template <class Tuple> __host__ __device__ float operator()(const Tuple& x) const {
        return thrust::get<0>(x) * thrust::get<1>(x);
    }
};

struct ProductPlus {
    template <class Tuple> __host__ __device__ float operator()(const Tuple& x) const {
        return thrust::get<0>(x) * thrust::get<1>(x) + thrust::get<2>(x);
    }
};

template <class T> struct Above {
    T threshold;
    __host__ __device__ bool operator()(T x) const { return x > threshold; }
};

template <int lanes>
__global__ void csr_product(int rows, double* __restrict__ out, const int* __restrict__ offsets,
                            const int* __restrict__ columns, const double* __restrict__ values,
                            const double* __restrict__ x) {
    const int row = blockIdx.x * (threads / lanes) + threadIdx.x / lanes;
    const int lane = threadIdx.x % lanes;
    double sum = 0;
    if (row < rows)
        for (int i = offsets[row] + lane; i < offsets[row + 1]; i += lanes)
            sum += values[i] * x[columns[i]];
    for (int gap = lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(whole_warp, sum, gap);
    if (row < rows && lane == 0) out[row] = sum;
}

template <int team, int items> __global__ void sort_row(float* out, const float* in) {
    using Sort = cub::BlockRadixSort<float, team, items>;
    __shared__ typename Sort::TempStorage scratch;
    const std::size_t first = std::size_t{blockIdx.x} * team * items;
    float keys[items]; // NOLINT(*-avoid-c-arrays): CUB takes one
    cub::LoadDirectStriped<team>(threadIdx.x, in + first, keys);
    Sort(scratch).SortBlockedToStriped(keys);
    cub::StoreDirectStriped<team>(threadIdx.x, out + first, keys);
}

#ifdef BENCH_CURAND
/// One draw is four numbers, and so a pair of points.
__global__ void circle_hits(unsigned pairs, std::uint32_t* hits) {
    const unsigned thread = blockIdx.x * threads + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(1, thread, 0, &state);
    unsigned inside = 0;
    for (unsigned pair = thread; pair < pairs; pair += gridDim.x * threads) {
        const float4 u = curand_uniform4(&state);
        inside += (u.x * u.x + u.y * u.y <= 1) + (u.z * u.z + u.w * u.w <= 1);
    }
    for (int gap = 16; gap > 0; gap /= 2) inside += __shfl_down_sync(whole_warp, inside, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(hits, inside);
}
#endif

} // namespace

template <class Sum, class T> Work cub_sum(int size, Sum* out, const T* in) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, in, out, size, stream());
    });
}

Work cub_sum_to_host(int size, std::int64_t& sum, const std::int32_t* in) {
    return with_count(sum, [=](void* scratch, std::size_t& bytes, std::int64_t* out) {
        return cub::DeviceReduce::Sum(scratch, bytes, in, out, size, stream());
    });
}

Work cub_min(int size, float* out, const float* in) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Min(scratch, bytes, in, out, size, stream());
    });
}

Work cub_dot(int size, float* out, const float* a, const float* b) {
    return sum_of<Product>(size, out, a, b);
}

Work cub_fused_sum(int size, float* out, const float* a, const float* b, const float* c) {
    return sum_of<ProductPlus>(size, out, a, b, c);
}

template <class T> Work cub_sort(int size, T* keys) {
    return with_scratch([=, spare = allocate<T>(size)](void* scratch, std::size_t& bytes) {
        cub::DoubleBuffer<T> both(keys, spare.get());
        const cudaError_t error =
            cub::DeviceRadixSort::SortKeys(scratch, bytes, both, size, 0, 8 * sizeof(T), stream());
        if (scratch) bring_home(size, keys, both.Current());
        return error;
    });
}

Work block_sort_rows(int rows, int length, float* out, const float* in) {
    return waited([=] {
        if (length == 256) sort_row<32, 8><<<rows, 32, 0, stream()>>>(out, in);
        else if (length == 1024) sort_row<64, 16><<<rows, 64, 0, stream()>>>(out, in);
        else sort_row<256, 16><<<rows, 256, 0, stream()>>>(out, in);
    });
}

Work cub_sort_rows(int rows, int length, float* out, const float* in) {
    std::vector<int> starts(rows + 1);
    for (int row = 0; row <= rows; ++row) starts[row] = row * length;
    const std::shared_ptr<int> offsets = allocate<int>(starts.size());
    check(cudaMemcpy(offsets.get(), starts.data(), starts.size() * sizeof(int), cudaMemcpyDefault));
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, in, out, rows * length, rows,
                                                  offsets.get(), offsets.get() + 1, stream());
    });
}

Work cub_sort_pairs(int size, std::uint32_t* keys, std::uint32_t* values) {
    return waited(queued_sort_pairs(size, keys, values, 32));
}

Work queued_sort_pairs(int size, std::uint32_t* keys, std::uint32_t* values, int bits) {
    const auto spare_keys = allocate<std::uint32_t>(size);
    const auto spare_values = allocate<std::uint32_t>(size);
    return queued_with_scratch([=](void* scratch, std::size_t& bytes) {
        cub::DoubleBuffer<std::uint32_t> both_keys(keys, spare_keys.get());
        cub::DoubleBuffer<std::uint32_t> both_values(values, spare_values.get());
        const cudaError_t error = cub::DeviceRadixSort::SortPairs(
            scratch, bytes, both_keys, both_values, size, 0, bits, stream());
        if (scratch) {
            bring_home(size, keys, both_keys.Current());
            bring_home(size, values, both_values.Current());
        }
        return error;
    });
}

template <class Sum, class T> Work cub_inclusive_sum(int size, Sum* out, const T* in) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        // InclusiveSum accumulates in the input's type, whatever the output's.
        if constexpr (std::is_same_v<Sum, T>)
            return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, size, stream());
        else
            return cub::DeviceScan::InclusiveScanInit(scratch, bytes, in, out, cuda::std::plus<>{},
                                                      Sum{}, size, stream());
    });
}

template <class T> Work cub_select_above(int size, int& kept, T* out, const T* in, T threshold) {
    return with_count(kept, [=](void* scratch, std::size_t& bytes, int* count) {
        return cub::DeviceSelect::If(scratch, bytes, in, out, count, size, Above<T>{threshold},
                                     stream());
    });
}

Work cub_sum_by_key(int size, int& runs, std::int32_t* run_keys, float* sums,
                    const std::int32_t* keys, const float* values) {
    return with_count(runs, [=](void* scratch, std::size_t& bytes, int* count) {
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, run_keys, values, sums, count,
                                              cuda::std::plus<>{}, size, stream());
    });
}

template <class T, class Level>
Work cub_histogram(int size, std::uint32_t* counts, const T* in, int bins, Level low, Level high) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, in, counts, bins + 1, low, high,
                                                   size, stream());
    });
}

// With thrust::device, each call waits by itself.

Work thrust_minmax_element(int size, int& min_index, int& max_index, const float* in) {
    return [=, &min_index, &max_index] {
        const auto found = thrust::minmax_element(thrust::device, in, in + size);
        min_index = static_cast<int>(found.first - in);
        max_index = static_cast<int>(found.second - in);
    };
}

template <class T> Work thrust_sort(int size, T* keys) {
    return [=] { thrust::sort(thrust::device, keys, keys + size); };
}

Work thrust_merge(int size, std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b) {
    return [=] { thrust::merge(thrust::device, a, a + size, b, b + size, out); };
}

template <class Formula, class... In>
void thrust_transform(bool waits, std::size_t size, float* out, const In*... in) {
    const auto transform = [&](const auto& policy) {
        if constexpr (sizeof...(In) <= 2) {
            [&](const float* first, const auto*... second) {
                thrust::transform(policy, first, first + size, second..., out, Formula{});
            }(in...);
        } else {
            const auto all = thrust::make_zip_iterator(in...);
            thrust::transform(policy, all, all + size, out, thrust::make_zip_function(Formula{}));
        }
    };
    if (waits) transform(thrust::device);
    else transform(thrust::cuda::par_nosync.on(stream()));
}

template <int lanes>
Work hand_csr_product(int rows, double* out, const std::int32_t* offsets,
                      const std::int32_t* columns, const double* values, const double* x) {
    return [=] {
        constexpr int rows_a_block = threads / lanes;
        csr_product<lanes><<<(rows + rows_a_block - 1) / rows_a_block, threads, 0, stream()>>>(
            rows, out, offsets, columns, values, x);
        wait_for_peers();
    };
}

Work curand_circle_hits([[maybe_unused]] int samples, [[maybe_unused]] std::uint32_t* hits) {
#ifdef BENCH_CURAND
    return [=] {
        check(cudaMemsetAsync(hits, 0, sizeof *hits, stream()));
        circle_hits<<<8192, threads, 0, stream()>>>(samples / 2, hits);
        wait_for_peers();
    };
#else
    return {};
#endif
}

template Work cub_sum(int, float*, const float*);
template Work cub_sum(int, std::int64_t*, const std::int32_t*);
template Work cub_sort(int, std::uint32_t*);
template Work cub_sort(int, std::uint64_t*);
template Work cub_sort(int, std::int32_t*);
template Work cub_sort(int, float*);
template Work cub_inclusive_sum(int, std::int32_t*, const std::int32_t*);
template Work cub_inclusive_sum(int, std::int64_t*, const std::int32_t*);
template Work cub_inclusive_sum(int, float*, const float*);
template Work cub_histogram(int, std::uint32_t*, const float*, int, float, float);
template Work cub_histogram(int, std::uint32_t*, const std::int32_t*, int, int, int);
template Work cub_histogram(int, std::uint32_t*, const std::uint8_t*, int, int, int);
template Work cub_select_above(int, int&, float*, const float*, float);
template Work cub_select_above(int, int&, std::int32_t*, const std::int32_t*, std::int32_t);
template Work thrust_sort(int, std::uint32_t*);
using In = const float*;
template void thrust_transform<Add>(bool, std::size_t, float*, In, In);
template void thrust_transform<Five>(bool, std::size_t, float*, In, In, In, In, In);
template void thrust_transform<Poly8>(bool, std::size_t, float*, In);
template void thrust_transform<BlackScholes>(bool, std::size_t, float*, In, In, In);
template void thrust_transform<Smooth>(bool, std::size_t, float*, In, In);
template void thrust_transform<Push>(bool, std::size_t, float*, In, In);
template void thrust_transform<Pull>(bool, std::size_t, float*, In, In);
template Work hand_csr_product<8>(int, double*, const int*, const int*, const double*,
                                  const double*);
template Work hand_csr_product<32>(int, double*, const int*, const int*, const double*,
                                   const double*);

} // namespace bench
