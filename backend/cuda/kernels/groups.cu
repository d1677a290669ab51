// Totals by label, with a table in shared memory for each chunk.
#include "cuda/kernels/tally.cuh"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {

namespace {

constexpr int label_bits = 13;
constexpr std::uint32_t no_label = (1U << label_bits) - 1;
static_assert(Labels::max_groups <= no_label);

struct GroupWork : Labels {
    void* totals;
    Reduction reduction;
};

/// A thread's values for some turns, loaded together.
template <class In, int count, int threads> struct Batch {
    static constexpr int turns = count;
    static constexpr int size = turns * threads;

    Items<In, turns> values;
    Items<std::uint32_t, turns> labels;

    __device__ Batch(const GroupWork& job, std::int64_t first, std::int64_t end) {
        const In* own_values = static_cast<const In*>(job.values) + first + threadIdx.x;
        const std::uint16_t* own_labels = job.labels + first + threadIdx.x;
        const auto room = static_cast<int>(end - first - threadIdx.x);
        GPUVEC_UNROLL
        for (int turn = 0; turn < turns; ++turn) {
            const int offset = turn * threads;
            values.at[turn] = offset < room ? own_values[offset] : 0;
            labels.at[turn] = offset < room ? own_labels[offset] : no_label;
        }
    }
};

/// A block's totals, in shared memory.
template <class T, int threads> struct Table {
    const GroupWork& job;
    T* totals = reinterpret_cast<T*>(block_totals);
    std::uint32_t groups = static_cast<std::uint32_t>(job.groups);

    __device__ void clear() const {
        for (std::uint32_t i = threadIdx.x; i < groups; i += threads)
            totals[i] = same_bits<T>(job.identity);
    }
    __device__ void write_out() const {
        for (std::uint32_t i = threadIdx.x; i < groups; i += threads)
            static_cast<T*>(job.totals)[blockIdx.x * job.groups + i] = totals[i];
    }
};

/// The threads that have this one's label.
__device__ unsigned threads_with(std::uint32_t label) {
    unsigned alike = whole_warp;
    GPUVEC_UNROLL
    for (int bit = 0; bit < label_bits; ++bit) {
        const bool is_set = (label >> bit & 1) != 0;
        const unsigned set = __ballot_sync(whole_warp, is_set);
        alike &= is_set ? set : ~set;
    }
    return alike;
}

/// Combines the values of the threads in `alike` pairwise. Right in the first of them.
template <class T, class Combine>
__device__ T reduce_alike(T value, unsigned alike, const Combine& combine) {
    unsigned later = alike & ~1U << threadIdx.x;
    for (int rank = __popc(alike ^ later) - 1; __any_sync(whole_warp, later != 0); rank /= 2) {
        const T next = __shfl_sync(whole_warp, value, __ffs(static_cast<int>(later)) - 1);
        if (later != 0) value = combine(value, next);
        later &= __ballot_sync(whole_warp, rank % 2 == 0);
    }
    return value;
}

/// A warp has a chunk to itself, so floats are added in the same order on every run.
template <class In, class T>
__global__ __launch_bounds__(warp_threads) void reduce_groups(const GroupWork job) {
    const Table<T, warp_threads> table{job};
    std::int64_t first = blockIdx.x * job.chunk;
    const std::int64_t end = ops::minimum(first + job.chunk, job.size);
    using Own =
        Batch<In, 16, warp_threads>; // few warps fit beside their tables, so each loads far ahead
    Own next(job, first, end);
    table.clear();
    __syncwarp();
    const auto reduction = [&](const auto& combine) {
        while (first < end) {
            const Own now = next;
            next = Own(job, first += Own::size, end);
            Items<unsigned, Own::turns> alike;
            GPUVEC_UNROLL
            for (int turn = 0; turn < now.turns; ++turn)
                alike.at[turn] = threads_with(ops::minimum(now.labels.at[turn], no_label));
            GPUVEC_UNROLL
            for (int turn = 0; turn < now.turns; ++turn) {
                const T value = reduce_alike<T>(now.values.at[turn], alike.at[turn], combine);
                const std::uint32_t label = now.labels.at[turn];
                if (label < table.groups && alike.at[turn] % (1U << threadIdx.x) == 0)
                    table.totals[label] = combine(table.totals[label], value);
                __syncwarp();
            }
        }
    };
    if (job.reduction == Reduction::product)
        reduction([](T a, T b) { return ops::multiply(a, b); });
    else if constexpr (ops::is_floating<T>) reduction([](T a, T b) { return a + b; });
    table.write_out();
}

/// A bound is seldom passed, so threads seldom contend for it.
template <class T> __device__ void bound_atomically(T* total, T value, bool is_min) {
    using Bits = unsigned long long; // NOLINT(*-runtime-int): the type that atomicCAS takes
    Bits seen = *reinterpret_cast<volatile Bits*>(total);
    for (;;) {
        const T old = same_bits<T>(seen);
        const auto wanted =
            same_bits<Bits>(is_min ? ops::minimum(old, value) : ops::maximum(old, value));
        if (wanted == seen || ops::isnan(old)) return;
        const Bits found = atomicCAS(reinterpret_cast<Bits*>(total), seen, wanted);
        if (found == seen) return;
        seen = found;
    }
}

constexpr int crowd_threads = 512;

/// For bounds and sums of integers, whose order makes no difference.
template <class In, class T>
__global__ __launch_bounds__(crowd_threads) void reduce_groups_at_once(const GroupWork job) {
    const Table<T, crowd_threads> table{job};
    table.clear();
    __syncthreads();
    using Own = Batch<In, 4, crowd_threads>;
    const std::int64_t end = ops::minimum((blockIdx.x + 1) * job.chunk, job.size);
    for (std::int64_t first = blockIdx.x * job.chunk; first < end; first += Own::size) {
        const Own now(job, first, end);
        GPUVEC_UNROLL
        for (int turn = 0; turn < now.turns; ++turn) {
            const std::uint32_t label = now.labels.at[turn];
            if (label >= table.groups) continue;
            const T value = now.values.at[turn];
            if (job.reduction != Reduction::sum)
                bound_atomically(table.totals + label, value, job.reduction == Reduction::min);
            else if constexpr (!ops::is_floating<T>) add_in_block(table.totals + label, value);
        }
    }
    __syncthreads();
    table.write_out();
}

} // namespace

void reduce(const ReduceJob& job, const Labels& labels, const Queue& queue) {
    with_label_types(job.combiner.type, [&]<class In, class T>(In, T) {
        const Reduction reduction = job.combiner.reduction;
        const bool has_order =
            reduction == Reduction::product || (reduction == Reduction::sum && ops::is_floating<T>);
        queue.launch(has_order ? reduce_groups<In, T> : reduce_groups_at_once<In, T>,
                     blocks_for(job.size, labels.chunk), has_order ? warp_threads : crowd_threads,
                     GroupWork{labels, job.results, reduction},
                     static_cast<std::size_t>(labels.groups) * sizeof(T));
    });
}

} // namespace gpuvec::cuda
