#include "cuda/cub_call.cuh"
#include "cuda/jobs.hpp"

#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>
#include <thrust/iterator/transform_iterator.h>

namespace gpuvec::cuda {
namespace {

struct Widen {
    __host__ __device__ ops::u64 operator()(ops::i32 value) const {
        return static_cast<ops::u64>(value);
    }
};

/// In the type of their totals, because CUB accumulates in the type that it reads.
template <class In> auto addends(const In* values) {
    if constexpr (std::is_same_v<In, ops::i32>)
        return gpuvec_cccl::thrust::make_transform_iterator(values, Widen{});
    else return values;
}

} // namespace

void run(const RunSumJob& job, const Queue& queue) {
    with_run_types(job, [&]<class Key, class In, class Total>(Key, In, Total) {
        call_cub(queue, [&](void* scratch, std::size_t& bytes) {
            return gpuvec_cccl::cub::DeviceReduce::ReduceByKey(
                scratch, bytes, static_cast<const Key*>(job.keys), static_cast<Key*>(job.run_keys),
                addends(static_cast<const In*>(job.values)), static_cast<Total*>(job.totals),
                job.count, ::cuda::std::plus<>{}, static_cast<int>(job.size), queue.stream);
        });
    });
}

} // namespace gpuvec::cuda
