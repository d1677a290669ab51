// Sorting rows: the network of common/sort_tiles.cuh, and for rows longer than a tile, merges.
#include "cuda/common/sort_tiles.cuh"
#include "cuda/kernels/operand.hpp"
#include "cuda/runtime/jobs.hpp"
#include "ir/merge_path.hpp"

namespace gpuvec::cuda {
namespace {

template <class Rank>
__global__
__launch_bounds__(network_threads,
                  network_blocks(sizeof(Rank))) void sort_stored_tiles(const TileSort<Rank> work) {
    wait_for_dependencies();
    sort_tiles(work, StoredKeys<Rank>{work.in, work.ranks});
}

/// Merges each two neighbouring runs of a row.
template <class Order> struct RunMerge {
    Order order;
    const typename Order::Bits* keys;
    const ops::u32* indices;
    Sorted out;
    int length, tiles_across, run;
};

template <class Order>
__global__ __launch_bounds__(network_threads) void merge_runs(const RunMerge<Order> work) {
    using Key = typename Order::Bits;
    // NOLINTBEGIN(*-avoid-c-arrays): for device code
    __shared__ Key keys[network_tile + 1]; // one more is read, and ignored
    __shared__ std::uint16_t sources[padded_tile];
    __shared__ int taken[2];
    // NOLINTEND(*-avoid-c-arrays)
    const auto thread = static_cast<int>(threadIdx.x);
    const std::int64_t row = blockIdx.x / work.tiles_across;
    const auto first_col = static_cast<int>(blockIdx.x % work.tiles_across) * network_tile;
    if (first_col >= work.out.kept) return;
    const int count = ops::minimum(network_tile, work.length - first_col);
    const int done = first_col & (2 * work.run - 1), left = work.length - (first_col - done);
    const std::int64_t pair = row * work.length + first_col - done;
    const int first_size = ops::minimum(work.run, left);
    const MergeInputs<Order, int> runs{work.order, work.keys + pair, work.keys + pair + first_size,
                                       first_size, ops::minimum(work.run, left - first_size)};
    if (thread < 2) taken[thread] = taken_from_first(runs, done + thread * count);
    __syncthreads();

    const int from_first = taken[1] - taken[0];
    const int first = taken[0], second = first_size + done - taken[1];
    const auto source_of = [=](int slot) {
        return pair + slot + (slot < from_first ? first : second);
    };
    GPUVEC_UNROLL
    for (int item = 0; item < network_items; ++item)
        if (const int slot = item * network_threads + thread; slot < count)
            keys[slot] = work.keys[source_of(slot)];
    __syncthreads();
    if (const int begin = thread * network_items; begin < count) {
        int a = taken_from_first(MergeInputs<Order, int>{work.order, keys, keys + from_first,
                                                         from_first, count - from_first},
                                 begin);
        int b = from_first + begin - a;
        Key at_a = rank_in(work.order, keys[a]), at_b = rank_in(work.order, keys[b]);
        GPUVEC_UNROLL
        for (int item = 0; item < network_items; ++item) {
            const bool takes_a = a < from_first && (b >= count || at_a <= at_b);
            const int source = takes_a ? a++ : b++;
            sources[padded(begin) + item] = static_cast<std::uint16_t>(source);
            const Key next = rank_in(work.order, keys[ops::minimum(source + 1, count)]);
            at_a = takes_a ? next : at_a;
            at_b = takes_a ? at_b : next;
        }
    }
    __syncthreads();
#pragma unroll 4
    for (int slot = thread; slot < count && first_col + slot < work.out.kept;
         slot += network_threads) {
        const int source = sources[padded(slot)];
        const std::int64_t at = row * work.out.kept + first_col + slot;
        if (work.out.values) static_cast<Key*>(work.out.values)[at] = keys[source];
        if (work.out.indices) work.out.set_index(at, __ldg(work.indices + source_of(source)));
    }
}

template <class Rank>
void sort_in_tiles(const RowSortJob& job, Ranks<Rank> ranks, const Operand& keys,
                   std::int64_t skipped, std::int64_t rows, const Sorted& out) {
    const auto shift =
        static_cast<int>(shift_over(std::min<std::int64_t>(job.length, network_tile)));
    const auto across = static_cast<int>(blocks_for(job.length, network_tile));
    keys.launch(sort_stored_tiles<Rank>, blocks_for(rows, network_tile >> shift) * across,
                network_threads,
                {nullptr, ranks, out, skipped, rows, static_cast<int>(job.length), across, shift});
}

/// Some rows at a time, which bounds the scratch and keeps much of it in the cache.
template <class Rank>
void sort_long_rows(const RowSortJob& job, Ranks<Rank> ranks, const Operand& input,
                    const Queue& queue) {
    constexpr std::int64_t elements_at_once = std::int64_t{1} << 23;
    const std::int64_t at_once = std::min(elements_at_once / job.length, job.rows);
    const std::int64_t size = at_once * job.length, key_bytes = size_of(job.type);
    const Scratch keys(queue, 2 * size * key_bytes);
    const Scratch indices(queue, job.indices ? 2 * size * std::int64_t{sizeof(ops::u32)} : 0);
    const auto spare = [&](int which) {
        return Sorted{keys.data<std::byte>() + which * size * key_bytes,
                      job.indices ? indices.data<ops::u32>() + which * size : nullptr, false,
                      job.length};
    };
    const auto length = static_cast<int>(job.length);
    const auto across = static_cast<int>(blocks_for(length, network_tile));
    for (std::int64_t row = 0; row < job.rows; row += at_once) {
        const std::int64_t rows = std::min(at_once, job.rows - row), first = row * job.kept;
        const Sorted result{job.values ? static_cast<std::byte*>(job.values) + first * key_bytes
                                       : nullptr,
                            job.indices ? job.indices + first : nullptr, true, job.kept};
        sort_in_tiles(job, ranks, input, row, rows, spare(0));
        for (int run = network_tile, from = 0; run < length; run *= 2, from ^= 1)
            with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
                queue.launch(merge_runs<Order>, rows * across, network_threads,
                             RunMerge<Order>{
                                 order, static_cast<typename Order::Bits*>(spare(from).values),
                                 static_cast<ops::u32*>(spare(from).indices),
                                 2 * run < length ? spare(from ^ 1) : result, length, across, run});
            });
    }
}

} // namespace

void run(const RowSortJob& job, const Queue& queue) {
    if (job.kept <= RowSortJob::few && job.length > 2 * RowSortJob::few)
        return find_first_few(job, queue);
    with_ranks(job, [&]<class Rank>(Ranks<Rank> ranks) {
        const Operand keys(job.keys, job.plan, Epilogue::sort_tiles, ranks.word,
                           job.kept == job.length ? job.values : nullptr, queue);
        if (job.length > network_tile) sort_long_rows(job, ranks, keys, queue);
        else
            sort_in_tiles(job, ranks, keys, 0, job.rows, {job.values, job.indices, true, job.kept});
    });
}

} // namespace gpuvec::cuda
