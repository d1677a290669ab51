// Writing and adding at indices that the data chooses. A small target is first added up in each
// block.
#include "cuda/kernels/sweep.cuh"
#include "ir/leaders.hpp"

namespace gpuvec::cuda {
namespace {

extern __shared__ __align__(8) std::byte shared[];

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
using ::atomicAdd;

/// Maxwell has no instruction for it.
__device__ void atomicAdd(double* total, double value) {
    auto* word = reinterpret_cast<unsigned long long*>(total);
    for (unsigned long long seen = *word, expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomicCAS(word, seen, to_word(from_word<double>(seen) + value));
    }
}
#endif

/// A block's totals, in several copies. Neighbouring threads add to different ones.
template <class T> class Totals {
public:
    __device__ Totals(std::uint32_t size, std::uint32_t copies) : size_(size), copies_(copies) {
        for (std::uint32_t i = threadIdx.x; i < size * copies; i += sweep_threads) all()[i] = 0;
        __syncthreads();
    }

    __device__ void add(std::uint32_t index, T value) const {
        atomicAdd(all() + (own_ + index * copies_), value);
    }

    /// Calls `use` for each total that is not zero.
    template <class Use> __device__ void finish(const Use& use) const {
        __syncthreads();
        for (std::uint32_t index = threadIdx.x; index < size_; index += sweep_threads) {
            T total = 0;
            for (std::uint32_t copy = 0; copy < copies_; ++copy)
                total += all()[index * copies_ + ((copy + index) & (copies_ - 1))];
            if (total != 0) use(index, total);
        }
    }

private:
    __device__ static T* all() { return reinterpret_cast<T*>(shared); }

    std::uint32_t size_, copies_;
    std::uint32_t own_ = pinned(threadIdx.x & (copies_ - 1));
};

struct Scatter {
    ScatterJob job;
    Fault* fault;
    std::uint32_t copies;
};

/// Calls `use` with each value whose index is in the target, and that index.
template <class T, class Use> __device__ void for_each_pair(const Scatter& work, const Use& use) {
    const ScatterJob& job = work.job;
    for (std::int64_t i = std::int64_t{blockIdx.x} * sweep_threads + threadIdx.x; i < job.size;
         i += std::int64_t{gridDim.x} * sweep_threads) {
        const T value = static_cast<const T*>(job.values)[offset_of(job.in_values, i)];
        if (const std::int64_t index = destination(job, i, work.fault); index >= 0)
            use(index, value);
    }
}

template <class T> __global__ __launch_bounds__(sweep_threads) void write_at(const Scatter work) {
    for_each_pair<T>(work, [&](std::int64_t index, T value) {
        static_cast<T*>(work.job.target)[offset_of(work.job.in_target, index)] = value;
    });
}

template <class In, class T>
__global__ __launch_bounds__(sweep_threads) void add_at(const Scatter work) {
    const auto add = [&](std::int64_t index, T value) {
        atomicAdd(static_cast<T*>(work.job.target) + offset_of(work.job.in_target, index), value);
    };
    if (work.copies == 0) return for_each_pair<In>(work, add);
    const Totals<T> totals(static_cast<std::uint32_t>(work.job.target_size), work.copies);
    for_each_pair<In>(work, [&](std::int64_t index, T value) {
        totals.add(static_cast<std::uint32_t>(index), value);
    });
    totals.finish(add);
}

__global__ __launch_bounds__(sweep_threads) void find_leaders(const LeaderJob job) {
    const auto claim = [](ops::u64& slot, ops::u64 entry) { return atomicCAS(&slot, 0, entry); };
    const std::int64_t i = std::int64_t{blockIdx.x} * sweep_threads + threadIdx.x;
    if (i < job.size) job.leaders[i] = leader_of(job, i, claim);
}

template <class Rule> struct Count {
    Rule bins;
    const typename Rule::Value* values;
    std::int64_t size;
    ops::u64* counts;
    std::int64_t bin_count;
    Fault* fault;
    FaultSource fault_source;
    bool is_signed;
    std::uint32_t copies;
};

template <class Rule>
__global__ __launch_bounds__(sweep_threads, 2) void count(const Count<Rule> work) {
    using Value = typename Rule::Value;
    const auto index = [&](Value x, const auto& use) {
        if (!with_bin(work.bins, x, use) && !ops::is_floating<Value> &&
            work.fault_source != FaultSource::none)
            report(work.fault, work.fault_source, shown_key(x, work.is_signed), work.bin_count);
    };
    if constexpr (sizeof(Value) == 1) {
        // Bytes are counted as they are, and only their totals are put into bins.
        const Totals<ops::u32> totals(256, 32);
        sweep(work.values, work.size, [&](Value x) { totals.add(x, 1); });
        totals.finish([&](std::uint32_t x, ops::u64 total) {
            index(static_cast<Value>(x),
                  [&](ops::u64 bin) { atomicAdd(work.counts + bin, total); });
        });
    } else if (work.copies == 0) {
        sweep(work.values, work.size, [&](Value x) {
            index(x, [&](ops::u64 bin) { atomicAdd(work.counts + bin, ops::u64{1}); });
        });
    } else {
        const Totals<ops::u32> totals(static_cast<std::uint32_t>(work.bin_count), work.copies);
        sweep(work.values, work.size, [&](Value x) {
            index(x, [&](ops::u64 bin) { totals.add(static_cast<std::uint32_t>(bin), 1); });
        });
        totals.finish(
            [&](std::uint32_t bin, ops::u64 total) { atomicAdd(work.counts + bin, total); });
    }
}

} // namespace

void run(const ScatterJob& job, const Queue& queue) {
    const bool is_crowded = job.adds && job.size / 64 > job.target_size;
    const Scatter work{job, queue.fault,
                       is_crowded ? copies_for(job.target_size, size_of(job.type)) : 0};
    const auto launch = [&](auto* kernel) {
        if (work.copies > 0)
            queue.launch(kernel, sweep_blocks(job.size, queue), sweep_threads, work,
                         sweep_shared_bytes);
        else queue.launch(kernel, blocks_for(job.size, sweep_threads), sweep_threads, work);
    };
    if (job.adds) with_addends(job, [&]<class In, class T>(In, T) { launch(add_at<In, T>); });
    else with_bits_of(job.type, [&]<class T>(T) { launch(write_at<T>); });
}

void run(const LeaderJob& job, const Queue& queue) {
    queue.launch(find_leaders, blocks_for(job.size, sweep_threads), sweep_threads, job);
}

void run(const CountJob& job, const Queue& queue) {
    const auto launch = [&]<class Rule>(const Rule& bins) {
        const Count<Rule> work{bins,
                               static_cast<const typename Rule::Value*>(job.values),
                               job.size,
                               job.counts,
                               job.bin_count,
                               queue.fault,
                               job.fault_source,
                               job.is_signed,
                               copies_for(job.bin_count, sizeof(ops::u32))};
        queue.launch(count<Rule>, sweep_blocks(job.size, queue), sweep_threads, work,
                     sweep_shared_bytes);
    };
    std::visit(launch, job.bins);
}

} // namespace gpuvec::cuda
