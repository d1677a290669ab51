// Set operations on sorted keys, in one pass.
#include "cuda/common/look_back.cuh"
#include "cuda/runtime/jobs.hpp"
#include "ir/balanced_path.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int set_threads = 256;
/// Odd, so that threads write their results to different banks.
template <class Order> constexpr int set_items = sizeof(typename Order::Bits) == 8 ? 11 : 19;
template <class Order> constexpr int set_tile = set_threads * set_items<Order>;

template <class Order> struct SetWork {
    SetJob job;
    Order order;
    Progress* progress;             ///< of each tile
    SetSplit<std::int64_t>* splits; ///< before each tile, and at the end
    std::int64_t tiles;
};

template <class Order>
__global__ __launch_bounds__(set_threads) void split_sets(const SetWork<Order> work) {
    const std::int64_t tile = std::int64_t{blockIdx.x} * set_threads + threadIdx.x;
    if (tile > work.tiles) return;
    if (tile < work.tiles) work.progress[tile] = {};
    work.splits[tile] = balanced_split(inputs_of(work.job, work.order),
                                       ops::minimum(tile * set_tile<Order>, work.job.size));
}

template <class Order>
__global__ __launch_bounds__(set_threads, 4) void join_sets(const SetWork<Order> work) {
    using Bits = typename Order::Bits;
    constexpr int items = set_items<Order>;
    // NOLINTBEGIN(*-avoid-c-arrays): for device code
    __shared__ Bits ranks[set_tile<Order> + 1];
    __shared__ std::uint16_t sources[set_tile<Order>];
    // NOLINTEND(*-avoid-c-arrays)
    __shared__ std::int64_t before_tile;
    const auto thread = static_cast<int>(threadIdx.x);
    const auto all = inputs_of(work.job, work.order);
    const SetSplit<std::int64_t> begin = work.splits[blockIdx.x], end = work.splits[blockIdx.x + 1];
    const auto from_first = static_cast<int>(end.first - begin.first);
    const int count = from_first + static_cast<int>(end.second - begin.second);
    const Bits* first = all.first + begin.first;
    const Bits* second = all.second + begin.second - from_first;
    GPUVEC_UNROLL
    for (int item = 0; item <= items; ++item)
        if (const int i = item * set_threads + thread; i < count)
            ranks[i] = rank_in(work.order, (i < from_first ? first : second)[i]);
    __syncthreads();

    // A tile has one key more only if that is the partner of its last.
    const MergeInputs<KeyOrder<Bits, false>, int> in{
        {0}, ranks, ranks + from_first, from_first, count - from_first};
    const int limit = ops::minimum((thread + 1) * items, count);
    SetSplit<int> at = balanced_split(in, ops::minimum(thread * items, count));
    Items<int, items> found;
    int kept = 0;
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) {
        found.at[item] = at.first + at.second < limit ? take_next(work.job, in, at) : -1;
        kept += found.at[item] < 0 ? 0 : 1;
    }

    auto [place, total] = scan_block<set_threads>(kept);
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item)
        if (found.at[item] >= 0) sources[place++] = static_cast<std::uint16_t>(found.at[item]);
    if (thread < warp_threads) {
        const std::int64_t before = look_back(work.progress, blockIdx.x, total);
        if (thread == 0) before_tile = before;
        if (thread == 0 && blockIdx.x + 1 == gridDim.x) *work.job.count = before + total;
    }
    __syncthreads();
    Bits* out = static_cast<Bits*>(work.job.out) + before_tile;
#pragma unroll 4
    for (int i = thread; i < total; i += set_threads)
        out[i] = __ldg((sources[i] < from_first ? first : second) + sources[i]);
}

} // namespace

void run(const SetJob& job, const Queue& queue) {
    with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
        const std::int64_t tiles = blocks_for(job.size, set_tile<Order>);
        const Scratch progress(queue, tiles * std::int64_t{sizeof(Progress)});
        const Scratch splits(queue, (tiles + 1) * std::int64_t{sizeof(SetSplit<std::int64_t>)});
        const SetWork<Order> work{job, order, progress.data<Progress>(),
                                  splits.data<SetSplit<std::int64_t>>(), tiles};
        queue.launch(split_sets<Order>, blocks_for(tiles + 1, set_threads), set_threads, work);
        queue.launch(join_sets<Order>, tiles, set_threads, work);
    });
}

} // namespace gpuvec::cuda
