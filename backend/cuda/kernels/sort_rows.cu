// Sorting rows: a bitonic network on tiles, and for rows longer than a tile, merges of those.
#include "cuda/kernels/ranks.cuh"
#include "cuda/runtime/jobs.hpp"
#include "ir/merge_path.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int network_threads = 256, item_shift = 4, items = 1 << item_shift,
              tile = network_threads * items;

/// With a gap after each thread's items, which so begin in different banks.
__device__ int padded(int slot) { return slot + (slot >> item_shift); }
constexpr int padded_tile = tile + network_threads;

/// Where the first `kept` of each row go. Either array may be null.
struct Sorted {
    void* values;
    void* indices;
    bool has_wide_indices;
    std::int64_t kept;

    __device__ void set_index(std::int64_t at, ops::u32 index) const {
        if (has_wide_indices) static_cast<std::int64_t*>(indices)[at] = index;
        else static_cast<ops::u32*>(indices)[at] = index;
    }
};

template <class Rank> struct SharedTile {
    // NOLINTBEGIN(*-avoid-c-arrays): for device code
    Rank ranks[padded_tile];
    std::uint16_t indices[padded_tile];
    // NOLINTEND(*-avoid-c-arrays)

    __device__ void get(int at, Rank& item) const { item = ranks[at]; }
    __device__ void get(int at, Indexed<Rank>& item) const { item = {ranks[at], indices[at]}; }
    __device__ void set(int at, Rank item) { ranks[at] = item; }
    __device__ void set(int at, Indexed<Rank> item) {
        ranks[at] = item.rank;
        indices[at] = static_cast<std::uint16_t>(item.index);
    }
};

/// Sorts each 2^shift slots of a tile. Every merge begins by mirroring, so all go one way.
template <class Item, class Rank> class Network {
public:
    /// Warps past the `used` slots only keep step.
    __device__ Network(SharedTile<Rank>& shared, int used)
        : shared_(shared),
          is_busy_(static_cast<int>(threadIdx.x / warp_threads) * warp_threads * items < used) {}

    __device__ void sort(int shift) {
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            const Rank rank = shared_.ranks[first_of(threadIdx.x) + item];
            if constexpr (std::is_same_v<Item, Rank>) own_.at[item] = rank;
            else own_.at[item] = {rank, threadIdx.x * items + item};
        }
        GPUVEC_UNROLL
        for (int level = 1; level <= item_shift; ++level) {
            if (level > shift || !is_busy_) break;
            within_thread((1 << level) - 1);
            halve(1 << level >> 2);
        }
        GPUVEC_NO_UNROLL
        for (int span = 2; span << item_shift <= 1 << shift; span *= 2) {
            between_threads<true>(span - 1, span / 2);
            GPUVEC_NO_UNROLL
            for (int distance = span / 4; distance > 0; distance /= 2)
                between_threads<false>(distance, distance);
            if (is_busy_) halve(items / 2);
        }
        share();
    }

private:
    __device__ static int first_of(unsigned thread) {
        return static_cast<int>(thread * (items + 1));
    }

    __device__ void share() {
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            shared_.set(first_of(threadIdx.x) + item, own_.at[item]);
        __syncthreads();
    }

    GPUVEC_METHOD void within_thread(int mask) {
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            if ((item ^ mask) < item) continue;
            const Item a = own_.at[item], b = own_.at[item ^ mask];
            own_.at[item] = one_of(a, b, true);
            own_.at[item ^ mask] = one_of(a, b, false);
        }
    }

    GPUVEC_METHOD void halve(int from) {
        GPUVEC_UNROLL
        for (int level = item_shift - 1; level >= 0; --level)
            if (1 << level <= from) within_thread(1 << level);
    }

    template <bool mirrors> GPUVEC_METHOD void between_threads(int mask, int later_bit) {
        const bool is_earlier = (threadIdx.x & later_bit) == 0;
        if (mask < warp_threads) {
            if (!is_busy_) return;
            GPUVEC_UNROLL
            for (int item = 0; item < items / 2; ++item) {
                Item &a = own_.at[item], &b = own_.at[items - 1 - item];
                const Item for_a = partner_of(mirrors ? b : a, mask);
                const Item for_b = partner_of(mirrors ? a : b, mask);
                a = one_of(a, for_a, is_earlier);
                b = one_of(b, for_b, is_earlier);
            }
            return;
        }
        share();
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            Item other;
            shared_.get(first_of(threadIdx.x ^ mask) + (mirrors ? items - 1 - item : item), other);
            own_.at[item] = one_of(own_.at[item], other, is_earlier);
        }
        __syncthreads();
    }

    SharedTile<Rank>& shared_;
    bool is_busy_;
    Items<Item, items> own_;
};

/// A tile has whole rows in 2^shift slots each, or is one of the `tiles_across` of a row.
template <class Rank> struct TileSort {
    Ranks<Rank> ranks;
    const void* keys;
    Sorted out;
    std::int64_t rows;
    int length, tiles_across, shift;
};

template <class Rank>
__global__ __launch_bounds__(network_threads,
                             sizeof(Rank) == 4 ? 3 : 2) void sort_tiles(const TileSort<Rank> work) {
    __shared__ SharedTile<Rank> shared;
    const std::int64_t first_row =
        std::int64_t{blockIdx.x / work.tiles_across} * (tile >> work.shift);
    const auto first_col = static_cast<int>(blockIdx.x % work.tiles_across) * tile;
    const auto rows = static_cast<int>(ops::minimum<std::int64_t>(work.rows - first_row, tile));
    const int last_slot = (1 << work.shift) - 1;
    const auto for_each_slot = [&](int width, const auto& visit) {
        const auto thread = static_cast<int>(own_thread(threadIdx.x));
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            const int slot = item * network_threads + thread;
            const int row = slot >> work.shift, col = slot & last_slot;
            visit(item, padded(thread) + padded(item * network_threads), row, col,
                  row < rows && col < width - first_col);
        }
    };
    const auto keys_as = [&]<class Key>(Key) {
        return static_cast<const Key*>(work.keys) + first_row * work.length + first_col;
    };

    Items<Rank, items> keys{};
    work.ranks.with_key([&](auto zero) {
        for_each_slot(work.length,
                      [&, from = keys_as(zero)](int item, int, int row, int col, bool has) {
                          if (has) keys.at[item] = from[row * work.length + col];
                      });
    });
    bool is_ambiguous = work.out.indices != nullptr;
    for_each_slot(work.length, [&](int item, int at, int, int, bool has) {
        const Rank rank = work.ranks.of(keys.at[item]);
        is_ambiguous |= work.ranks.key(rank) != keys.at[item];
        shared.ranks[at] = has ? rank : ~Rank{0};
    });
    const bool has_indices = __syncthreads_or(is_ambiguous ? 1 : 0) != 0;
    // The last tile of a long row may be mostly empty.
    const int left = work.length - first_col;
    const int shift = first_col > 0 && left < tile ? 32 - __clz(left - 1) : work.shift;
    const int used = first_col > 0 ? 1 << shift : tile;
    if (has_indices) Network<Indexed<Rank>, Rank>(shared, used).sort(shift);
    else Network<Rank, Rank>(shared, used).sort(shift);

    const auto kept = static_cast<int>(work.out.kept);
    const std::int64_t first = first_row * kept + first_col;
    if (work.out.indices)
        for_each_slot(kept, [&](int, int at, int row, int col, bool has) {
            if (has)
                work.out.set_index(first + row * kept + col,
                                   first_col + (shared.indices[at] & last_slot));
        });
    if (!work.out.values) return;
    keys = {};
    work.ranks.with_key([&]<class Key>(Key zero) {
        for_each_slot(kept, [&, from = keys_as(zero)](int item, int at, int row, int, bool has) {
            if (!has_indices) keys.at[item] = work.ranks.key(shared.ranks[at]);
            else if (has)
                keys.at[item] = from[row * work.length + (shared.indices[at] & last_slot)];
        });
        __syncthreads(); // the values may be the keys
        for_each_slot(kept, [&, to = static_cast<Key*>(work.out.values) +
                                     first](int item, int, int row, int col, bool has) {
            if (has) to[row * kept + col] = static_cast<Key>(keys.at[item]);
        });
    });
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
    __shared__ Key keys[tile + 1]; // one more is read, and ignored
    __shared__ std::uint16_t sources[padded_tile];
    __shared__ int taken[2];
    // NOLINTEND(*-avoid-c-arrays)
    const auto thread = static_cast<int>(threadIdx.x);
    const std::int64_t row = blockIdx.x / work.tiles_across;
    const auto first_col = static_cast<int>(blockIdx.x % work.tiles_across) * tile;
    if (first_col >= work.out.kept) return;
    const int count = ops::minimum(tile, work.length - first_col);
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
    for (int item = 0; item < items; ++item)
        if (const int slot = item * network_threads + thread; slot < count)
            keys[slot] = work.keys[source_of(slot)];
    __syncthreads();
    if (const int begin = thread * items; begin < count) {
        int a = taken_from_first(MergeInputs<Order, int>{work.order, keys, keys + from_first,
                                                         from_first, count - from_first},
                                 begin);
        int b = from_first + begin - a;
        Key at_a = rank_in(work.order, keys[a]), at_b = rank_in(work.order, keys[b]);
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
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

void sort_in_tiles(const RowSortJob& job, const void* keys, std::int64_t rows, const Sorted& out,
                   const Queue& queue) {
    const auto shift = static_cast<int>(shift_over(std::min<std::int64_t>(job.length, tile)));
    const auto across = static_cast<int>(blocks_for(job.length, tile));
    with_ranks(job, [&]<class Rank>(Ranks<Rank> ranks) {
        queue.launch(
            sort_tiles<Rank>, blocks_for(rows, tile >> shift) * across, network_threads,
            TileSort<Rank>{ranks, keys, out, rows, static_cast<int>(job.length), across, shift});
    });
}

/// Some rows at a time, which bounds the scratch and keeps much of it in the cache.
void sort_long_rows(const RowSortJob& job, const Queue& queue) {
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
    const auto across = static_cast<int>(blocks_for(length, tile));
    for (std::int64_t row = 0; row < job.rows; row += at_once) {
        const std::int64_t rows = std::min(at_once, job.rows - row), first = row * job.kept;
        const Sorted result{job.values ? static_cast<std::byte*>(job.values) + first * key_bytes
                                       : nullptr,
                            job.indices ? job.indices + first : nullptr, true, job.kept};
        sort_in_tiles(job, static_cast<const std::byte*>(job.keys) + row * length * key_bytes, rows,
                      spare(0), queue);
        for (int run = tile, from = 0; run < length; run *= 2, from ^= 1)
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
    if (job.kept <= RowSortJob::few && job.length > 2 * RowSortJob::few) find_first_few(job, queue);
    else if (job.length > tile) sort_long_rows(job, queue);
    else sort_in_tiles(job, job.keys, job.rows, {job.values, job.indices, true, job.kept}, queue);
}

} // namespace gpuvec::cuda
