// The first few keys of each row, in one read. A warp keeps the best so far in its registers, and
// passes over the keys that come after those, as in Johnson, Douze and Jegou's WarpSelect.
#include "cuda/kernels/ranks.cuh"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int threads = 128, warps = threads / warp_threads;
constexpr int list_size = 2 * warp_threads, joined_lists = 16;
static_assert(list_size == RowSortJob::few);

__device__ int lane() { return static_cast<int>(threadIdx.x % warp_threads); }

/// A warp takes one of a row's `pieces`, and unless that is the only one, leaves a list.
template <class Rank> struct Search {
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
            item = halved(one_of(item, partner_of(item, span - 1), (lane() & span / 2) == 0), span / 4);
        add_sorted(item);
    }

    __device__ void add_list(const Item* list) {
        const Item low = list[lane()], high = has_high() ? list[warp_threads + lane()] : none();
        add_sorted(low);
        if (has_high()) add_sorted(high);
    }

    __device__ void store(const Search<Rank>& work, std::int64_t warp) const {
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

    __device__ void add_sorted(Item item) {
        Item falling = partner_of(item, warp_threads - 1);
        if (has_high()) {
            falling = partner_of(halved(one_of(high_, falling, true)), warp_threads - 1);
            high_ = halved(one_of(low_, falling, false));
        }
        low_ = halved(one_of(low_, falling, true));
    }

    int wanted_;
    Item low_ = none(), high_ = none();
};

template <class Rank> __global__ __launch_bounds__(threads) void search_keys(const Search<Rank> work) {
    using Item = Indexed<Rank>;
    constexpr int items = 64 / sizeof(Rank), batch = items * warp_threads;
    __shared__ Item queues[warps][2 * warp_threads]; // NOLINT(*-avoid-c-arrays): for device code
    wait_for_dependencies();
    const std::int64_t warp = std::int64_t{blockIdx.x} * warps + threadIdx.x / warp_threads;
    if (warp >= work.job.rows * work.pieces) return;
    const std::int64_t row = warp / work.pieces, begin = warp % work.pieces * work.piece_length;
    const std::int64_t count = ops::minimum(work.piece_length, work.job.length - begin);
    const auto batches = static_cast<int>((count + batch - 1) / batch);

    Best<Rank> best(work.job.kept);
    Item bar = best.none();
    Item* queue = queues[threadIdx.x / warp_threads];
    int queued = 0;
    for (int turn = 0; turn < batches; ++turn) {
        // The last goes first. Otherwise keys that keep getting better would all be queued.
        const std::int64_t skipped = std::int64_t{turn == 0 ? batches - 1 : turn - 1} * batch + lane();
        const auto room = static_cast<int>(ops::minimum<std::int64_t>(count - skipped, batch));
        const auto first = static_cast<ops::u32>(begin + skipped);
        Items<Rank, items> ranks{};
        work.ranks.with_key([&]<class Key>(Key) {
            const Key* keys = static_cast<const Key*>(work.job.keys) + row * work.job.length + first;
            GPUVEC_UNROLL
            for (int item = 0; item < items; ++item)
                if (item * warp_threads < room) ranks.at[item] = keys[item * warp_threads];
        });
        unsigned waiting = 0;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            ranks.at[item] = work.ranks.of(ranks.at[item]);
            if (comes_before(Item{ranks.at[item], first + item * warp_threads}, bar))
                waiting |= 1U << item;
        }
        waiting &= (1U << (room + warp_threads - 1) / warp_threads) - 1;

        for (; __any_sync(whole_warp, waiting != 0); waiting &= waiting - 1) {
            const int next = __ffs(static_cast<int>(waiting)) - 1;
            Item own{0, first + next * warp_threads};
            GPUVEC_UNROLL
            for (int item = 0; item < items; ++item)
                if (item == next) own.rank = ranks.at[item];
            const bool belongs = waiting != 0 && comes_before(own, bar);
            const unsigned all = __ballot_sync(whole_warp, belongs);
            if (belongs) queue[queued + __popc(all & ((1U << lane()) - 1))] = own;
            queued += __popc(all);
            if (queued < warp_threads) continue;
            __syncwarp();
            best.add(queue[(queued -= warp_threads) + lane()]);
            bar = best.bar();
            __syncwarp();
        }
    }
    __syncwarp();
    if (queued > 0) best.add(lane() < queued ? queue[lane()] : best.none());
    best.store(work, warp);
}

template <class Rank> __global__ __launch_bounds__(threads) void join_lists(const Search<Rank> work) {
    wait_for_dependencies();
    const std::int64_t warp = std::int64_t{blockIdx.x} * warps + threadIdx.x / warp_threads;
    if (warp >= work.job.rows * work.pieces) return;
    const std::int64_t begin = warp % work.pieces * work.piece_length;
    const auto count = static_cast<int>(ops::minimum(work.piece_length, work.earlier_pieces - begin));
    const Indexed<Rank>* lists =
        work.earlier + (warp / work.pieces * work.earlier_pieces + begin) * list_size;
    Best<Rank> best(work.job.kept);
#pragma unroll 4
    for (int list = 0; list < count; ++list) best.add_list(lists + list * list_size);
    best.store(work, warp);
}

template <class Rank> void search(Search<Rank> work, const Queue& queue) {
    const std::int64_t count = work.job.rows * work.pieces;
    const Scratch lists(queue, work.pieces > 1 ? count * list_size * std::int64_t{sizeof(Indexed<Rank>)} : 0);
    work.lists = lists.data<Indexed<Rank>>();
    queue.launch_dependent(reinterpret_cast<const void*>(work.earlier ? join_lists<Rank> : search_keys<Rank>),
                           blocks_for(count, warps), threads, work);
    if (work.pieces > 1)
        search<Rank>({work.job, work.ranks, blocks_for(work.pieces, joined_lists), joined_lists,
                      work.lists, work.pieces, nullptr}, queue);
}

} // namespace

void find_first_few(const RowSortJob& job, const Queue& queue) {
    // A piece queues most of its first keys, and fewer and fewer after those.
    constexpr std::int64_t shortest_piece = 2048, resident_warps = 32;
    const std::int64_t pieces =
        std::max<std::int64_t>(resident_warps * queue.multiprocessors / job.rows, 1);
    const std::int64_t length = blocks_for(job.length, pieces * shortest_piece) * shortest_piece;
    with_ranks(job, [&]<class Rank>(Ranks<Rank> ranks) {
        search<Rank>({job, ranks, blocks_for(job.length, length), length, nullptr, 0, nullptr}, queue);
    });
}

} // namespace gpuvec::cuda
