// The first few keys of each row, in one read. A warp keeps the best so far in its registers, and
// passes over the keys that come after those, as in Johnson, Douze and Jegou's WarpSelect.
#include "cuda/kernels/ranks.cuh"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int top_threads = 128, warps = top_threads / warp_threads;
constexpr int list_size = 2 * warp_threads, joined_lists = 16;
static_assert(list_size == RowSortJob::few);

__device__ int lane() { return static_cast<int>(threadIdx.x % warp_threads); }

/// A warp takes one of a row's `pieces`, and unless that is the only one, leaves a list.
template <class Rank> struct TopSearch {
    RowSortJob job;
    Ranks<Rank> ranks;
    std::int64_t pieces, piece_length; ///< in keys, or in the lists of an earlier launch
    const Indexed<Rank>* earlier;
    std::int64_t earlier_pieces;
    Indexed<Rank>* lists;
};

/// A sorted list, of which each thread has an item in each half.
template <class Rank> class Best {
    using Item = Indexed<Rank>;

public:
    __device__ static Item none() { return {~Rank{0}, ~0U}; }

    __device__ explicit Best(std::int64_t wanted) : wanted_(static_cast<int>(wanted)) {}

    /// What an item must come before to belong.
    __device__ Item bar() const {
        const Item own = has_high() ? high_ : low_;
        const int last = (wanted_ - 1) % warp_threads;
        return {__shfl_sync(whole_warp, own.rank, last), __shfl_sync(whole_warp, own.index, last)};
    }

    /// An item from each thread.
    __device__ void add(Item item) {
        GPUVEC_UNROLL
        for (int span = 2; span <= warp_threads; span *= 2)
            item = halved(one_of(item, partner_of(item, span - 1), (lane() & span / 2) == 0),
                          span / 4);
        Item falling = partner_of(item, warp_threads - 1);
        if (has_high()) {
            falling = partner_of(halved(one_of(high_, falling, true)), warp_threads - 1);
            high_ = halved(one_of(low_, falling, false));
        }
        low_ = halved(one_of(low_, falling, true));
    }

    __device__ void add_list(const Item* list) {
        const int mirrored = warp_threads - 1 - lane();
        if (!has_high()) {
            low_ = halved(one_of(low_, list[mirrored], true));
            return;
        }
        const Item a = one_of(low_, list[warp_threads + mirrored], true);
        const Item b = one_of(high_, list[mirrored], true);
        low_ = halved(one_of(a, b, true));
        high_ = halved(one_of(a, b, false));
    }

    __device__ void store(const TopSearch<Rank>& work, std::int64_t warp) const {
        const RowSortJob& job = work.job;
        GPUVEC_UNROLL
        for (int half = 0; half < 2; ++half) {
            const int place = half * warp_threads + lane();
            const Item item = half == 0 ? low_ : high_;
            if (work.pieces > 1) work.lists[warp * list_size + place] = item;
            if (work.pieces > 1 || place >= wanted_) continue;
            if (job.indices) job.indices[warp * wanted_ + place] = item.index;
            if (job.values)
                work.ranks.with_key([&]<class Key>(Key) {
                    static_cast<Key*>(job.values)[warp * wanted_ + place] =
                        static_cast<const Key*>(job.keys)[warp * job.length + item.index];
                });
        }
    }

private:
    __device__ bool has_high() const { return wanted_ > warp_threads; }

    /// Sorts the bitonic sequence of each `2 * from` threads.
    GPUVEC_METHOD static Item halved(Item item, int from = warp_threads / 2) {
        GPUVEC_UNROLL
        for (int distance = warp_threads / 2; distance > 0; distance /= 2)
            if (distance <= from)
                item = one_of(item, partner_of(item, distance), (lane() & distance) == 0);
        return item;
    }

    int wanted_;
    Item low_ = none(), high_ = none();
};

/// A thread's keys from one load.
template <class Rank> struct KeyPacket {
    static constexpr int items = 64 / sizeof(Rank), size = items * warp_threads;

    Items<Rank, items> ranks{};
    ops::u32 first;
    unsigned waiting; ///< a bit for each that may belong

    /// The row has `room` keys from the warp's `start` on.
    __device__ KeyPacket(const TopSearch<Rank>& work, std::int64_t row, ops::u32 start, int room)
        : first(start + lane()),
          waiting((1U << (room - lane() + warp_threads - 1) / warp_threads) - 1) {
        work.ranks.with_key([&]<class Key>(Key) {
            const Key* keys =
                static_cast<const Key*>(work.job.keys) + row * work.job.length + first;
            GPUVEC_UNROLL
            for (int item = 0; item < items; ++item)
                if (lane() + item * warp_threads < room) ranks.at[item] = keys[item * warp_threads];
        });
        GPUVEC_UNROLL
        for (Rank& rank : ranks.at) rank = work.ranks.of(rank);
    }

    __device__ Indexed<Rank> at(int item) const {
        return {ranks.at[item], first + item * warp_threads};
    }

    __device__ void keep_before(Indexed<Rank> bar) {
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (!comes_before(at(item), bar)) waiting &= ~(1U << item);
    }

    /// The best that waits, which raises the bar soonest.
    __device__ Indexed<Rank> take() {
        Rank best = ~Rank{0};
        int chosen = 0;
        GPUVEC_UNROLL
        for (int item = items - 1; item >= 0; --item)
            if ((waiting >> item & 1) != 0 && ranks.at[item] <= best)
                best = ranks.at[item], chosen = item;
        waiting &= ~(1U << chosen);
        return {best, first + chosen * warp_threads};
    }
};

template <class Rank>
__global__ __launch_bounds__(top_threads) void search_keys(const TopSearch<Rank> work) {
    constexpr int batch_size = KeyPacket<Rank>::size;
    __shared__ Indexed<Rank> queues[warps]
                                   [2 * warp_threads]; // NOLINT(*-avoid-c-arrays): for device code
    wait_for_dependencies();
    const std::int64_t warp = std::int64_t{blockIdx.x} * warps + threadIdx.x / warp_threads;
    if (warp >= work.job.rows * work.pieces) return;
    // Only few rows are cut into pieces.
    const std::int64_t row =
        work.pieces == 1 ? warp : static_cast<unsigned>(warp) / static_cast<unsigned>(work.pieces);
    const auto begin = static_cast<ops::u32>((warp - row * work.pieces) * work.piece_length);
    const auto count =
        static_cast<ops::u32>(ops::minimum(work.piece_length, work.job.length - begin));
    const ops::u32 last = (count - 1) / batch_size * batch_size;
    const ops::u64 address = reinterpret_cast<ops::u64>(work.job.keys) +
                             (row * work.job.length + begin) * work.ranks.key_bytes;

    Best<Rank> best(work.job.kept);
    Indexed<Rank> bar = best.none();
    Indexed<Rank>* queue = queues[threadIdx.x / warp_threads];
    int queued = 0;
    // The last batch goes first. Otherwise keys that keep getting better would all be queued.
    for (ops::u32 next = 0; next <= last; next += batch_size) {
        const ops::u32 skipped = next == 0 ? last : next - batch_size;
        if (next < last && lane() * cache_line < batch_size * work.ranks.key_bytes)
            prefetch_line(address + ops::u64{next} * work.ranks.key_bytes + lane() * cache_line);
        KeyPacket<Rank> batch(work, row, begin + skipped,
                              static_cast<int>(min(count - skipped, batch_size)));
        for (batch.keep_before(bar); __any_sync(whole_warp, batch.waiting != 0);) {
            const unsigned all = __ballot_sync(whole_warp, batch.waiting != 0);
            if (batch.waiting != 0)
                queue[queued + __popc(all & ((1U << lane()) - 1))] = batch.take();
            queued += __popc(all);
            if (queued < warp_threads) continue;
            __syncwarp();
            best.add(queue[(queued -= warp_threads) + lane()]);
            batch.keep_before(bar = best.bar());
            __syncwarp();
        }
    }
    __syncwarp();
    if (queued > 0) best.add(lane() < queued ? queue[lane()] : best.none());
    best.store(work, warp);
}

template <class Rank>
__global__ __launch_bounds__(top_threads) void join_lists(const TopSearch<Rank> work) {
    wait_for_dependencies();
    const std::int64_t warp = std::int64_t{blockIdx.x} * warps + threadIdx.x / warp_threads;
    if (warp >= work.job.rows * work.pieces) return;
    const std::int64_t begin = warp % work.pieces * work.piece_length;
    const auto count =
        static_cast<int>(ops::minimum(work.piece_length, work.earlier_pieces - begin));
    const Indexed<Rank>* lists =
        work.earlier + (warp / work.pieces * work.earlier_pieces + begin) * list_size;
    Best<Rank> best(work.job.kept);
#pragma unroll 4
    for (int list = 0; list < count; ++list) best.add_list(lists + list * list_size);
    best.store(work, warp);
}

template <class Rank> void find_top(TopSearch<Rank> work, const Queue& queue) {
    const std::int64_t count = work.job.rows * work.pieces;
    const Scratch lists(
        queue, work.pieces > 1 ? count * list_size * std::int64_t{sizeof(Indexed<Rank>)} : 0);
    work.lists = lists.data<Indexed<Rank>>();
    queue.launch_dependent(
        reinterpret_cast<const void*>(work.earlier ? join_lists<Rank> : search_keys<Rank>),
        blocks_for(count, warps), top_threads, work);
    if (work.pieces > 1)
        find_top<Rank>({work.job, work.ranks, blocks_for(work.pieces, joined_lists), joined_lists,
                        work.lists, work.pieces, nullptr},
                       queue);
}

} // namespace

void find_first_few(const RowSortJob& job, const Queue& queue) {
    // A piece queues most of its first keys, and fewer and fewer after those.
    constexpr std::int64_t shortest_piece = 2048, resident_warps = 32;
    const std::int64_t pieces =
        std::max<std::int64_t>(resident_warps * queue.multiprocessors / job.rows, 1);
    const std::int64_t length = blocks_for(job.length, pieces * shortest_piece) * shortest_piece;
    with_ranks(job, [&]<class Rank>(Ranks<Rank> ranks) {
        find_top<Rank>({job, ranks, blocks_for(job.length, length), length, nullptr, 0, nullptr},
                       queue);
    });
}

} // namespace gpuvec::cuda
