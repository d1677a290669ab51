// Writing and adding at indices that the data chooses.
#include "cuda/kernels/sweep.cuh"
#include "cuda/kernels/tally.cuh"
#include "ir/leaders.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int scatter_threads = 512;

struct Scatter {
    ScatterJob job;
    Fault* fault;
    Tally tally;
};

template <class T> __device__ auto reader_of(const ScatterJob& job) {
    return [&job](std::int64_t i) {
        return Addend<T>{index_of(job, i),
                         static_cast<const T*>(job.values)[offset_of(job.in_values, i)]};
    };
}

/// A block remembers where it has written lately. Any value may win, so it need not write again.
template <class T> __global__ __launch_bounds__(scatter_threads) void write_at(const Scatter work) {
    constexpr ops::u32 slots = 12'000, none = ~0U;
    __shared__ ops::u32 written[slots]; // NOLINT(*-avoid-c-arrays): for device code
    const ScatterJob& job = work.job;
    const bool remembers = work.tally.span > slots && job.target_size < none;
    for (unsigned slot = threadIdx.x; remembers && slot < slots; slot += scatter_threads)
        written[slot] = none;
    __syncthreads();
    work.tally.for_each(reader_of<T>(job), [&](std::int64_t i, bool is_given, Addend<T> given) {
        const std::int64_t index = is_given ? destination(job, i, given.index, work.fault) : -1;
        const auto tag = static_cast<ops::u32>(index);
        if (index < 0) return;
        if (remembers) {
            volatile ops::u32& latest = written[tag % slots]; // a race costs only a further write
            if (latest == tag) return;
            latest = tag;
        }
        static_cast<T*>(job.target)[offset_of(job.in_target, index)] = given.value;
    });
}

template <class In, class T>
__global__ __launch_bounds__(max_tally_threads, resident_tallies) void add_at(const Scatter work) {
    const ScatterJob& job = work.job;
    const auto read = reader_of<In>(job);
    const auto place = [&](std::int64_t i, Addend<In> given) {
        return Addend<T>{destination(job, i, given.index, work.fault), static_cast<T>(given.value)};
    };
    const auto add = [&](std::int64_t index, T value) {
        atomicAdd(static_cast<T*>(job.target) + offset_of(job.in_target, index), value);
    };
    const Tally& tally = work.tally;
    if (tally.copies == 0) tally.run<T, std::int64_t>(BlockCache<T>(), read, place, add);
    else tally.run<T, int>(BlockTable<T>(tally.totals, tally.copies), read, place, add);
}

__global__ __launch_bounds__(scatter_threads) void find_leaders(const LeaderJob job) {
    const auto claim = [](ops::u64& slot, ops::u64 entry) { return atomicCAS(&slot, 0, entry); };
    const std::int64_t i = std::int64_t{blockIdx.x} * scatter_threads + threadIdx.x;
    if (i < job.size) job.leaders[i] = leader_of(job, i, claim);
}

template <class Rule> struct Count {
    Rule bins;
    const typename Rule::Value* values;
    ops::u64* counts;
    std::int64_t bin_count;
    Fault* fault;
    FaultSource fault_source;
    bool is_signed;
    Tally tally;
};

/// Shared memory joins a warp's increments of one address itself, so a table needs no CommonTotal.
template <class Rule>
__global__ __launch_bounds__(max_tally_threads) void count(const Count<Rule> work) {
    using Value = typename Rule::Value;
    const Tally& tally = work.tally;
    const auto index = [&](Value x, const auto& use) {
        if (!with_bin(work.bins, x, use) && !ops::is_floating<Value> &&
            work.fault_source != FaultSource::none)
            report(work.fault, work.fault_source, shown_key(x, work.is_signed), work.bin_count);
    };
    const auto add = [&](ops::u64 bin, ops::u64 total) { atomicAdd(work.counts + bin, total); };
    if constexpr (sizeof(Value) == 1) {
        // Bytes are counted as they are, and only their totals are put into bins.
        const BlockTable<ops::u32> totals(256, 32);
        sweep(work.values, tally.size, [&](Value x) { totals.try_add(x, 1); });
        totals.finish([&](std::uint32_t x, ops::u64 total) {
            index(static_cast<Value>(x), [&](ops::u64 bin) { add(bin, total); });
        });
    } else if (tally.copies == 0) {
        const auto place = [&](std::int64_t /*i*/, Value x) {
            Addend<ops::u32> one{-1, 1};
            index(x, [&one](ops::u64 bin) { one.index = static_cast<std::int64_t>(bin); });
            return one;
        };
        tally.run<ops::u32, std::int64_t>(
            BlockCache<ops::u32>(), [&](std::int64_t i) { return work.values[i]; }, place, add);
    } else {
        const BlockTable<ops::u32> totals(tally.totals, tally.copies);
        sweep(work.values, tally.size, [&](Value x) {
            index(x, [&](ops::u64 bin) { totals.try_add(static_cast<std::int64_t>(bin), 1); });
        });
        totals.finish(add);
    }
}

} // namespace

void run(const ScatterJob& job, const Queue& queue) {
    // With more totals than fit, blocks take spans of a suitable length.
    const Tally tally(job.size, job.adds ? job.target_size : INT64_MAX, size_of(job.type), queue);
    const Scatter work{job, queue.fault, tally};
    if (job.adds)
        with_addends(job,
                     [&]<class In, class T>(In, T) { tally.launch(add_at<In, T>, work, queue); });
    else
        with_bits_of(job.type, [&]<class T>(T) {
            queue.launch(write_at<T>, blocks_for(job.size, tally.span), scatter_threads, work);
        });
}

void run(const LeaderJob& job, const Queue& queue) {
    queue.launch(find_leaders, blocks_for(job.size, scatter_threads), scatter_threads, job);
}

void run(const CountJob& job, const Queue& queue) {
    const auto launch = [&]<class Rule>(const Rule& bins) {
        using Value = typename Rule::Value;
        const Tally tally(job.size, sizeof(Value) == 1 ? 256 : job.bin_count, sizeof(ops::u32),
                          queue);
        tally.launch(count<Rule>,
                     Count<Rule>{bins, static_cast<const Value*>(job.values), job.counts,
                                 job.bin_count, queue.fault, job.fault_source, job.is_signed,
                                 tally},
                     queue);
    };
    std::visit(launch, job.bins);
}

} // namespace gpuvec::cuda
