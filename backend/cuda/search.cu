// Searching and merging sorted keys.
#include "core/merge_path.hpp"
#include "cuda/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int threads = 256;

template <class Order> struct Search {
    SearchJob job;
    Order order;
};

template <class Order> __global__ __launch_bounds__(threads) void search(const Search<Order> work) {
    using Bits = typename Order::Bits;
    const SearchJob& job = work.job;
    const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
    if (i < job.size)
        job.places[i] = place_in(work.order, static_cast<const Bits*>(job.sorted), job.sorted_size,
                                 static_cast<const Bits*>(job.keys)[i], job.after_equals);
}

/// Odd, so that threads write their results to different banks.
template <class Order> constexpr int merged_items = sizeof(typename Order::Bits) == 8 ? 7 : 15;
template <class Order> constexpr int merged_tile = threads * merged_items<Order>;

template <class Order> struct Merge {
    MergeJob job;
    Order order;
    std::int64_t* taken; ///< from the first input, before each tile and at the end
    std::int64_t tiles;
};

template <class Order> __global__ __launch_bounds__(threads) void split(const Merge<Order> work) {
    const std::int64_t tile = std::int64_t{blockIdx.x} * threads + threadIdx.x;
    if (tile <= work.tiles)
        work.taken[tile] = taken_from_first(inputs_of(work.job, work.order),
                                            ops::minimum(tile * merged_tile<Order>, work.job.size));
}

template <class Order> __global__ __launch_bounds__(threads) void merge(const Merge<Order> work) {
    using Bits = typename Order::Bits;
    constexpr int items = merged_items<Order>;
    // NOLINTNEXTLINE(*-avoid-c-arrays): for device code
    __shared__ Bits keys[merged_tile<Order>], results[merged_tile<Order>];
    const auto all = inputs_of(work.job, work.order);
    const std::int64_t start = std::int64_t{blockIdx.x} * merged_tile<Order>;
    const auto count =
        static_cast<int>(ops::minimum<std::int64_t>(work.job.size - start, merged_tile<Order>));
    const std::int64_t left = work.taken[blockIdx.x];
    // Keys that are not sorted can give any two splits, but this many of each input exist.
    const auto from_first = static_cast<int>(
        ops::minimum(ops::maximum(work.taken[blockIdx.x + 1], left), left + count) - left);
    const Bits* first = all.first + left;
    const Bits* second = all.second + (start - left) - from_first;
    const auto thread = static_cast<int>(threadIdx.x);

#pragma unroll
    for (int item = 0; item < items; ++item)
        if (const int i = item * threads + thread; i < count)
            keys[i] = (i < from_first ? first : second)[i];
    __syncthreads();
    const MergeInputs<Order, int> own{work.order, keys, keys + from_first, from_first,
                                      count - from_first};
    if (thread * items < count)
        merge_range(own, thread * items, ops::minimum(thread * items + items, count), results);
    __syncthreads();
    Bits* out = static_cast<Bits*>(work.job.out) + start;
#pragma unroll
    for (int item = 0; item < items; ++item)
        if (const int i = item * threads + thread; i < count) out[i] = results[i];
}

} // namespace

void run(const MergeJob& job, const Queue& queue) {
    with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
        const std::int64_t tiles = blocks_for(job.size, merged_tile<Order>);
        const Scratch taken(queue, (tiles + 1) * std::int64_t{sizeof(std::int64_t)});
        const Merge<Order> work{job, order, taken.data<std::int64_t>(), tiles};
        queue.launch(split<Order>, blocks_for(tiles + 1, threads), threads, work);
        queue.launch(merge<Order>, tiles, threads, work);
    });
}

void run(const SearchJob& job, const Queue& queue) {
    with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
        queue.launch(search<Order>, blocks_for(job.size, threads), threads,
                     Search<Order>{job, order});
    });
}

} // namespace gpuvec::cuda
