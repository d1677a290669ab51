// One pass of the radix sort, in one sweep over memory (Adinets and Merrill's "Onesweep"). CUB
// ranks each tile; the direction, the sign and the other columns are data, so a few kernels serve
// all.
#pragma once

#include "cuda/intrinsics.hpp"
#include "cuda/jobs.hpp"

#include <cub/block/block_radix_rank.cuh>

namespace gpuvec::cuda {

namespace cub = gpuvec_cccl::cub;

/// What the pass for one digit does. The GPU decides, so the host need not wait to see the keys.
struct alignas(4) Route {
    enum class Action : std::uint8_t { skip, copy, sort };

    Action action;
    std::uint8_t step, moves;
};

/// A pass runs as several launches, each over a portion of the tiles.
template <class Order> struct SortPass {
    Order order;
    int digit;
    const Route* route;
    std::int64_t size, first_tile;
    /// For each digit value: where this portion's keys begin, and where the next portion's will.
    const ops::u64* starts;
    ops::u64* next_starts;
    /// For each tile and digit value. Only words with this launch's `tag` count, so none is
    /// cleared.
    ops::u64* progress;
    ops::u64 tag;
    int column_count;
    SortColumn columns[SortJob::most_columns]; // NOLINT(*-avoid-c-arrays): for device code
};

/// A word of progress holds a count, then this bit if that includes all earlier tiles, then a tag.
inline constexpr ops::u64 is_running_total = ops::u64{1} << 48;
inline constexpr ops::u64 tag_unit = 2 * is_running_total;

template <class Order, class Tuning> class TileSorter {
    using Bits = typename Order::Bits;
    static constexpr int threads = Tuning::threads;
    static constexpr int items = Tuning::items;
    static constexpr int warp = 32;
    /// To save registers, a word holds an item's rank and above that the digit of one that it
    /// writes.
    static constexpr int rank_bits = 16;
    static_assert(threads >= digit_values);

public:
    static constexpr int size = threads * items;
    using Ranker =
        cub::BlockRadixRankMatchEarlyCounts<threads, digit_bits, false, cub::BLOCK_SCAN_WARP_SCANS,
                                            cub::WARP_MATCH_ANY>;

    /// `shared` holds a tile of any one column, or the ranker's storage; `bases` a word a digit
    /// value.
    __device__ TileSorter(const SortPass<Order>& pass, std::byte* shared, ops::u64* bases)
        : pass_(pass), shared_(shared), bases_(bases), route_(*pass.route),
          first_((pass.first_tile + blockIdx.x) * size),
          count_(static_cast<int>(ops::minimum<std::int64_t>(pass.size - first_, size))) {}

    __device__ __forceinline__ void run() {
        if (route_.action == Route::Action::skip) return;
        if (route_.action == Route::Action::copy) return copy();
        int ranks[items];
        sort_keys(ranks);
        if constexpr (Tuning::carries) {
            GPUVEC_NO_UNROLL
            for (int place = 1; place < pass_.column_count; ++place)
                with_column(place, [&](const auto* from, auto* to) { carry(from, to, ranks); });
        }
    }

    /// For the ranker.
    struct Digits {
        Order order;
        int digit;
        __device__ std::uint32_t Digit(Bits key) const { return digit_in(order, key, digit); }
    };

private:
    template <class Use>
    __device__ __forceinline__ void with_column(int place, const Use& use) const {
        const SortColumn& column = pass_.columns[place];
        const auto use_as = [&](auto zero) {
            using T = decltype(zero);
            use(source<T>(column), target<T>(column));
        };
        if (column.bytes == 4) use_as(ops::u32{});
        else if (column.bytes == 8) use_as(ops::u64{});
        else if (column.bytes == 2) use_as(std::uint16_t{});
        else use_as(std::uint8_t{});
    }

    template <class T> __device__ const T* source(const SortColumn& column) const {
        return global_pointer<const T>(
                   reinterpret_cast<std::uint64_t>(source_of(column, route_.step, route_.moves))) +
               first_;
    }
    template <class T> __device__ T* target(const SortColumn& column) const {
        return global_pointer<T>(
            reinterpret_cast<std::uint64_t>(target_of(column, route_.step, route_.moves)));
    }

    __device__ void copy() const {
        GPUVEC_NO_UNROLL
        for (int place = 0; place < pass_.column_count; ++place)
            with_column(place, [&](const auto* __restrict__ from, auto* __restrict__ to) {
#pragma unroll 4
                for (int i = static_cast<int>(threadIdx.x); i < count_; i += threads)
                    to[first_ + i] = from[i];
            });
    }

    /// Each warp takes a stretch of the tile, 32 neighbours at a time, as the ranker needs.
    template <class T>
    __device__ __forceinline__ void load(const T* from, T (&values)[items], T padding, int thread,
                                         int count) const {
        const int own = (thread & -warp) * items + (thread & (warp - 1));
        from += own;
        if (count == size) {
            GPUVEC_UNROLL
            for (int i = 0; i < items; ++i) values[i] = from[i * warp];
        } else {
            GPUVEC_UNROLL
            for (int i = 0; i < items; ++i)
                values[i] = i * warp < count - own ? from[i * warp] : padding;
        }
    }

    __device__ volatile ops::u64* progress() const {
        return pass_.progress + std::size_t{blockIdx.x} * digit_values + threadIdx.x;
    }

    /// Where this tile's keys of the thread's digit value begin. Like CUB's scans, this waits for
    /// earlier blocks, and so relies on a GPU starting blocks in order.
    __device__ __forceinline__ ops::u64 look_back() const {
        if (blockIdx.x == 0) return pass_.starts[threadIdx.x];
        constexpr int depth = 4; // earlier tiles that one trip to memory reads
        ops::u64 start = 0;
        const volatile ops::u64* nearest = progress() - digit_values;
        for (int left = static_cast<int>(blockIdx.x);;
             left -= depth, nearest -= depth * digit_values) {
            ops::u64 words[depth];
            GPUVEC_UNROLL
            for (int row = 0; row < depth; ++row)
                words[row] = row < left ? nearest[-row * digit_values] : 0;
            GPUVEC_UNROLL
            for (int row = 0; row < depth; ++row) {
                while (words[row] < pass_.tag) words[row] = nearest[-row * digit_values];
                start += words[row] % is_running_total;
                if ((words[row] & is_running_total) != 0) return start;
            }
        }
    }

    __device__ __forceinline__ void sort_keys(int (&ranks)[items]) const {
        const Digits digit{pass_.order, pass_.digit};
        const bool has_value = threadIdx.x < digit_values;
        Bits keys[items];
        load(source<Bits>(pass_.columns[0]), keys, last_key(pass_.order),
             static_cast<int>(threadIdx.x), count_);

        int count = 0;
        int before[1];
        const auto post = [&](const int(&counts)[1]) {
            count = counts[0];
            // The first tile has no one to look back to, so the others wait for its running total.
            if (has_value && blockIdx.x > 0) *progress() = pass_.tag + count;
        };
        Ranker(*reinterpret_cast<typename Ranker::TempStorage*>(shared_))
            .RankKeys(keys, ranks, digit, before, post);
        __syncthreads();

        auto* ranked = reinterpret_cast<Bits*>(shared_);
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) ranked[ranks[i]] = keys[i];
        if (has_value) {
            const ops::u64 start = look_back();
            *progress() = pass_.tag + is_running_total + start + count;
            if (blockIdx.x == gridDim.x - 1) pass_.next_starts[threadIdx.x] = start + count;
            bases_[threadIdx.x] = start - before[0];
        }
        __syncthreads();

        Bits* to = target<Bits>(pass_.columns[0]) + threadIdx.x;
        const int room = count_ - static_cast<int>(threadIdx.x);
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) {
            const Bits key = ranked[i * threads + threadIdx.x];
            const std::uint32_t value = digit.Digit(key);
            if constexpr (Tuning::carries)
                ranks[i] = pinned(ranks[i] + static_cast<int>(value << rank_bits));
            Bits* place = to + static_cast<std::int64_t>(bases_[value]) + i * threads;
            if (i * threads < room) *place = key;
        }
    }

    template <class T>
    __device__ __forceinline__ void carry(const T* from, T* to, const int (&ranks)[items]) const {
        // What is the same for every column is pinned, or all that follows from it would be kept
        // in registers between them.
        const auto thread = static_cast<int>(pinned(threadIdx.x));
        const int count = pinned(count_);
        T values[items];
        load(from, values, T{}, thread, count);
        __syncthreads();
        auto* ranked = reinterpret_cast<T*>(shared_);
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i)
            ranked[pinned(ranks[i]) & ((1 << rank_bits) - 1)] = values[i];
        __syncthreads();
        to += thread;
        const int room = count - thread;
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) {
            const T value = ranked[i * threads + thread];
            T* place =
                to + static_cast<std::int64_t>(bases_[pinned(ranks[i]) >> rank_bits]) + i * threads;
            if (i * threads < room) *place = value;
        }
    }

    const SortPass<Order>& pass_;
    std::byte* shared_;
    ops::u64* bases_;
    Route route_;
    std::int64_t first_;
    int count_;
};

template <class Order, class Tuning>
__global__
__launch_bounds__(Tuning::threads,
                  Tuning::blocks) void sort_pass(const __grid_constant__ SortPass<Order> pass) {
    extern __shared__ __align__(16) std::byte tile[];
    __shared__ ops::u64 bases[digit_values];
    TileSorter<Order, Tuning>(pass, tile, bases).run();
}

} // namespace gpuvec::cuda
