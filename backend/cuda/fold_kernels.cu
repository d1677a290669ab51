// The small kernels that run before and after the interpreter's sinks.
#include "cuda/kernels.hpp"
#include "cuda/segments.hpp"

namespace gpuvec::cuda {

template <class State>
__global__ __launch_bounds__(combine_threads) void combine_states(const CombineArguments job) {
    __shared__ State shared[combine_threads / warp_threads];
    const auto* states = static_cast<const State*>(job.states);
    const std::int64_t first =
        std::int64_t{blockIdx.x} * combined_states + threadIdx.x * folds::group_size;
    const State state = folds::tree<folds::group_size>(
        [&](int i) { return first + i < job.size ? states[first + i] : folds::identity<State>(); });
    fold_block<combine_threads>(state, threadIdx.x, shared,
                                static_cast<State*>(job.results) + blockIdx.x);
}

template <class State>
__global__ __launch_bounds__(combine_threads) void join_chunks(const Chunks chunks) {
    fold_chunks<State>(chunks, std::int64_t{blockIdx.x} * combine_threads + threadIdx.x);
}

__global__ __launch_bounds__(segment_threads) void locate(const SegmentSink sink) {
    locate_tile(sink, blockIdx.x * segment_threads + threadIdx.x);
}

template <class State>
__global__ __launch_bounds__(segment_threads) void join(const SegmentSink sink) {
    join_pieces<State>(sink, blockIdx.x * segment_threads + threadIdx.x);
}

const void* combine_kernel(Fold fold, Type lane) {
    const void* kernel = nullptr;
    with_folding<reduces>(fold, lane, [&kernel]<class F>(F) {
        kernel = reinterpret_cast<const void*>(combine_states<typename F::State>);
    });
    return kernel;
}

const void* chunk_kernel(Fold fold, Type lane) {
    const void* kernel = nullptr;
    with_folding<reduces>(fold, lane, [&kernel]<class F>(F) {
        kernel = reinterpret_cast<const void*>(join_chunks<typename F::State>);
    });
    return kernel;
}

const void* locate_kernel() { return reinterpret_cast<const void*>(locate); }

const void* join_kernel(Fold fold, Type lane) {
    const void* kernel = nullptr;
    with_folding<reduces_segments>(fold, lane, [&kernel]<class F>(F) {
        kernel = reinterpret_cast<const void*>(join<typename F::State>);
    });
    return kernel;
}

} // namespace gpuvec::cuda
