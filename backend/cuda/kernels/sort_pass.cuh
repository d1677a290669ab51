// The passes of the radix sort, each one sweep over memory (Adinets and Merrill's "Onesweep"). CUB
// ranks each tile; the direction, the sign and the other columns are data, so a few kernels serve
// all.
#pragma once

#include "cuda/kernels/sort_scheduler.cuh"

#include <cub/block/block_radix_rank.cuh>

namespace gpuvec::cuda {

namespace cub = gpuvec_cccl::cub;

template <class Order> struct SortPasses {
    Order order;
    std::int64_t size;
    SortTiles tiles;
    ops::u64* progress; ///< for each tile of a stage, and each digit value
    int column_count;
    SortColumn columns[SortJob::max_columns]; // NOLINT(*-avoid-c-arrays): for device code
};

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
    __device__ TileSorter(const SortPasses<Order>& passes, TileScheduler& scheduler,
                          std::byte* shared, ops::u64* bases)
        : passes_(passes), scheduler_(scheduler), stage_(scheduler.stage()), shared_(shared),
          bases_(bases), place_(scheduler.index()),
          first_(std::int64_t{stage_.first_tile + place_} * size),
          count_(static_cast<int>(ops::minimum<std::int64_t>(passes.size - first_, size))) {}

    __device__ __forceinline__ void run() {
        if (stage_.digit < 0) return copy();
        int ranks[items];
        sort_keys(ranks);
        if constexpr (Tuning::carries) {
            GPUVEC_NO_UNROLL
            for (int index = 1; index < passes_.column_count; ++index)
                with_column(index, [&](const auto* from, auto* to) { carry(from, to, ranks); });
        }
        scheduler_.claim(passes_.tiles);
    }

    /// For the ranker.
    struct Digits {
        Order order;
        int digit;
        __device__ std::uint32_t Digit(Bits key) const { return digit_in(order, key, digit); }
    };

private:
    /// Read afresh, so that nothing derived from it stays in registers between tiles or columns.
    __device__ static std::uint32_t thread() { return own_thread(0); }

    template <class Use>
    __device__ __forceinline__ void with_column(int index, const Use& use) const {
        const SortColumn& column = passes_.columns[index];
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
                   reinterpret_cast<std::uint64_t>(source_of(column, stage_.move, stage_.moves))) +
               first_;
    }
    template <class T> __device__ T* target(const SortColumn& column) const {
        return global_pointer<T>(
            reinterpret_cast<std::uint64_t>(target_of(column, stage_.move, stage_.moves)));
    }

    __device__ void copy() const {
        __syncthreads();
        scheduler_.claim(passes_.tiles);
        GPUVEC_NO_UNROLL
        for (int index = 0; index < passes_.column_count; ++index)
            with_column(index, [&]<class T>(const T* from, T* to) {
                constexpr int batch = 4;
                GPUVEC_NO_UNROLL
                for (int i = static_cast<int>(thread()); i < count_; i += batch * threads) {
                    T values[batch];
                    GPUVEC_UNROLL
                    for (int k = 0; k < batch; ++k)
                        if (i + k * threads < count_) values[k] = from[i + k * threads];
                    GPUVEC_UNROLL
                    for (int k = 0; k < batch; ++k)
                        if (i + k * threads < count_) to[first_ + i + k * threads] = values[k];
                }
            });
    }

    /// Each warp takes a span of the tile, 32 neighbours at a time, as the ranker needs.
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
        return passes_.progress + std::size_t{place_} * digit_values + thread();
    }

    /// Where this tile's keys of the thread's digit value begin.
    __device__ __forceinline__ ops::u64 look_back() const {
        if (place_ == 0) return stage_.starts[thread()];
        constexpr int depth = 4; // earlier tiles that one trip to memory reads
        ops::u64 start = 0;
        const volatile ops::u64* nearest = progress() - digit_values;
        for (int left = static_cast<int>(place_);; left -= depth, nearest -= depth * digit_values) {
            ops::u64 words[depth];
            GPUVEC_UNROLL
            for (int row = 0; row < depth; ++row)
                words[row] = row < left ? nearest[-row * digit_values] : 0;
            GPUVEC_UNROLL
            for (int row = 0; row < depth; ++row) {
                while (words[row] < stage_.tag) words[row] = nearest[-row * digit_values];
                start += words[row] % is_inclusive;
                if ((words[row] & is_inclusive) != 0) return start;
            }
        }
    }

    /// So that it arrives while the block is looking back.
    __device__ void prefetch_second_column() const {
        if (passes_.column_count == 1 || count_ < size) return;
        const SortColumn& column = passes_.columns[1];
        const std::uint64_t start =
            reinterpret_cast<std::uint64_t>(source_of(column, stage_.move, stage_.moves)) +
            first_ * column.bytes;
        // Only whole packets within the tile, since a view may begin anywhere.
        prefetch((start + 15) / 16 * 16, size * column.bytes - 16, thread(), threads);
    }

    __device__ __forceinline__ void sort_keys(int (&ranks)[items]) const {
        const Digits digit{passes_.order, stage_.digit};
        const bool has_value = thread() < digit_values;
        Bits keys[items];
        load(source<Bits>(passes_.columns[0]), keys, last_key(passes_.order),
             static_cast<int>(thread()), count_);

        int count = 0;
        int before[1];
        const auto post = [&](const int(&counts)[1]) {
            count = counts[0];
            // The first tile has no one to look back to, so the others wait for its running total.
            if (has_value && place_ > 0) *progress() = stage_.tag + count;
        };
        Ranker(*reinterpret_cast<typename Ranker::TempStorage*>(shared_))
            .RankKeys(keys, ranks, digit, before, post);
        __syncthreads();

        if constexpr (Tuning::carries) prefetch_second_column();
        auto* ranked = reinterpret_cast<Bits*>(shared_);
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) ranked[ranks[i]] = keys[i];
        if (has_value) {
            const ops::u64 start = look_back();
            *progress() = stage_.tag + is_inclusive + start + count;
            if (stage_.begin + place_ + 1 == stage_.end)
                stage_.next_starts[thread()] = start + count;
            bases_[thread()] = start - before[0];
        }
        __syncthreads();

        const auto own = static_cast<int>(thread());
        Bits* to = target<Bits>(passes_.columns[0]) + own;
        const int room = count_ - own;
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) {
            const Bits key = ranked[i * threads + own];
            const std::uint32_t value = digit.Digit(key);
            if constexpr (Tuning::carries)
                ranks[i] = pinned(ranks[i] + static_cast<int>(value << rank_bits));
            Bits* address = to + static_cast<std::int64_t>(bases_[value]) + i * threads;
            if (i * threads < room) *address = key;
        }
    }

    template <class T>
    __device__ __forceinline__ void carry(const T* from, T* to, const int (&ranks)[items]) const {
        // What is the same for every column is pinned, or all that follows from it would be kept
        // in registers between them.
        const auto own = static_cast<int>(thread());
        const int count = pinned(count_);
        T values[items];
        load(from, values, T{}, own, count);
        __syncthreads();
        auto* ranked = reinterpret_cast<T*>(shared_);
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i)
            ranked[pinned(ranks[i]) & ((1 << rank_bits) - 1)] = values[i];
        __syncthreads();
        to += own;
        const int room = count - own;
        GPUVEC_UNROLL
        for (int i = 0; i < items; ++i) {
            const T value = ranked[i * threads + own];
            T* address =
                to + static_cast<std::int64_t>(bases_[pinned(ranks[i]) >> rank_bits]) + i * threads;
            if (i * threads < room) *address = value;
        }
    }

    const SortPasses<Order>& passes_;
    TileScheduler& scheduler_;
    const Stage& stage_;
    std::byte* shared_;
    ops::u64* bases_;
    std::uint32_t place_;
    std::int64_t first_;
    int count_;
};

template <class Order, class Tuning>
__global__ __launch_bounds__(Tuning::threads, Tuning::blocks) void sort_passes(
    const GPUVEC_GRID_CONSTANT SortPasses<Order> passes) {
    extern __shared__ __align__(16) std::byte tile[];
    __shared__ ops::u64 bases[digit_values];
    __shared__ TileScheduler scheduler;
    scheduler.start(passes.tiles);
    while (scheduler.next(passes.tiles))
        TileSorter<Order, Tuning>(passes, scheduler, tile, bases).run();
}

} // namespace gpuvec::cuda
