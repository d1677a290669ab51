// The keys at some indices of each sorted row, without sorting: a radix select. Each pass counts
// the next digit of the keys that are still in question, and narrows those to one digit value.
#pragma once

#include "cuda/common/readers.hpp"
#include "cuda/common/warp.cuh"
#include "ir/jobs.hpp"

namespace gpuvec::cuda {

inline constexpr int bin_bits = NthJob::digit_bits, nth_bins = 1 << bin_bits;
inline constexpr int bins_a_thread = nth_bins / nth_threads, shared_spares = 1024;

/// The search for one index of one row. It begins as zeros.
struct Bracket {
    ops::u64 low;            ///< the first rank in question
    ops::u64 before, inside; ///< the keys below those in question, and their own number
    ops::u64 not_next, last; ///< the first rank past them, inverted, and the last of all
    ops::u32 spared;         ///< keys that were set aside, once there is room for all in question
    ops::u32 arrived;        ///< blocks that have ended this pass
    bool reads_spares;
};

/// A search has one block, which takes all passes, or several, which need a launch for each.
template <class Order> struct NthSearch {
    const void* in;
    NthJob job;
    Order order;
    int pieces, bits; ///< the bits that the ranks in question may differ in
    std::int64_t capacity;
    // For several blocks: of each search.
    Bracket* brackets;
    ops::u64* counts;
    typename Order::Bits* spares;
};

template <class Order> class Narrowing {
    using Bits = typename Order::Bits;
    using Rank = std::conditional_t<sizeof(Bits) == 8, ops::u64, ops::u32>;

public:
    __device__ Narrowing(const NthSearch<Order>& work, int bits, Bracket& bracket, Bits* spares)
        : work_(work), job_(work.job), search_(blockIdx.x / work.pieces),
          row_(search_ / job_.count), which_(static_cast<int>(search_ % job_.count)), bits_(bits),
          shift_(ops::maximum(bits - bin_bits, 0)), bracket_(bracket), spares_(spares),
          low_(static_cast<Rank>(bracket.low)), before_(bracket.before),
          reads_spares_(bracket.reads_spares),
          spares_them_(!reads_spares_ && shift_ > 0 && bracket.inside - 1 < work.capacity) {}

    /// The block's share of the keys.
    template <class Source> __device__ void count(const Source& source, ops::u32* counts) const {
        constexpr int items = 64 / sizeof(Rank), batch = items * nth_threads;
        const Rank span = ~Rank{0} >> (8 * sizeof(Rank) - bits_), end = low_ + span + 1;
        Rank past = ~Rank{0}, last = 0; // ranks before `end` wrap round to beyond any after it
        const auto visit = [&](Bits key) {
            const Rank rank = rank_in(work_.order, key);
            past = ops::minimum<Rank>(past, rank - end);
            last = ops::maximum(last, rank);
            if (rank - low_ > span) return;
            atomicAdd(counts + ((rank - low_) >> shift_), 1);
            if (spares_them_) spares_[atomicAdd(&bracket_.spared, 1)] = key;
        };
        const std::int64_t piece = blockIdx.x % work_.pieces;
        if (reads_spares_) {
            const ops::u32 spared = static_cast<volatile ops::u32&>(bracket_.spared);
            for (std::int64_t i = piece * nth_threads + threadIdx.x; i < spared;
                 i += work_.pieces * nth_threads)
                visit(spares_[i]);
        } else {
            for (std::int64_t i = piece * batch + threadIdx.x; i < job_.length;
                 i += work_.pieces * batch) {
                const auto count = static_cast<int>(
                    ops::minimum<std::int64_t>((job_.length - i - 1) / nth_threads + 1, items));
                const auto keys = source.template read<items>(row_ * job_.length + i, nth_threads,
                                                              first_items(count));
                GPUVEC_UNROLL
                for (int item = 0; item < items; ++item)
                    if (item < count) visit(keys.at[item]);
            }
        }
        const auto ends = reduce_warp(reductions::Extremes<Rank>{past, last});
        if (threadIdx.x % warp_threads != 0) return;
        const Rank next = end + ends.min;
        if (next > low_ + span) atomicMax(&bracket_.not_next, ~ops::u64{next});
        atomicMax(&bracket_.last, ends.max);
    }

    /// Given the counts of the whole search, which it leaves as zeros.
    template <class Count> __device__ void narrow(volatile Count* counts) const {
        Items<Count, bins_a_thread> own;
        ops::u64 sum = 0;
        GPUVEC_UNROLL
        for (int bin = 0; bin < bins_a_thread; ++bin) {
            sum += own.at[bin] = counts[threadIdx.x * bins_a_thread + bin];
            counts[threadIdx.x * bins_a_thread + bin] = 0;
        }
        const ops::u64 end = before_ + scan_block<nth_threads>(sum).before + sum;

        const auto index = static_cast<ops::u64>(job_.indices[which_]);
        const auto next = ops::minimum<ops::u64>(index + 1, job_.length - 1);
        ops::u64 begin = end - sum;
        GPUVEC_UNROLL
        for (int bin = 0; bin < bins_a_thread && sum > 0; begin += own.at[bin++]) {
            const Rank rank = low_ + (Rank{threadIdx.x * bins_a_thread + bin} << shift_);
            if (shift_ == 0 && next - begin < own.at[bin]) give(job_.count + which_, rank);
            if (index - begin >= own.at[bin]) continue;
            if (shift_ == 0) give(which_, rank);
            bracket_.low = rank;
            bracket_.before = begin;
            bracket_.inside = own.at[bin];
            bracket_.reads_spares = reads_spares_ || spares_them_;
            bracket_.arrived = 0;
        }
        if (shift_ > 0 || threadIdx.x != nth_threads - 1) return;
        const volatile Bracket& found = bracket_;
        if (next >= end) give(job_.count + which_, ~found.not_next);
        if (which_ == 0) give(2 * job_.count, found.last);
    }

private:
    __device__ void give(int result, ops::u64 rank) const {
        static_cast<Bits*>(job_.out)[result * job_.rows + row_] =
            key_of_rank(work_.order, static_cast<Bits>(rank));
    }

    const NthSearch<Order>& work_;
    const NthJob& job_;
    std::uint32_t search_;
    std::int64_t row_;
    int which_, bits_, shift_;
    Bracket& bracket_;
    Bits* spares_;
    Rank low_;
    ops::u64 before_;
    bool reads_spares_, spares_them_;
};

template <class Order, class Source>
GPUVEC_INLINE void find_nth(const NthSearch<Order>& work, const Source& source) {
    // NOLINTBEGIN(*-avoid-c-arrays): for device code
    __shared__ ops::u32 counts[nth_bins];
    __shared__ typename Order::Bits spares[shared_spares];
    // NOLINTEND(*-avoid-c-arrays)
    __shared__ Bracket own;
    if (threadIdx.x == 0) own = {};
    for (unsigned bin = threadIdx.x; bin < nth_bins; bin += nth_threads) counts[bin] = 0;
    const std::int64_t search = blockIdx.x / work.pieces;
    const bool is_alone = work.pieces == 1;
    Bracket& bracket = is_alone ? own : work.brackets[search];
    for (int bits = work.bits; bits > 0; bits -= bin_bits) {
        __syncthreads();
        const Narrowing<Order> pass(work, bits, bracket,
                                    is_alone ? spares : work.spares + search * work.capacity);
        pass.count(source, counts);
        __syncthreads();
        if (is_alone) {
            pass.narrow(counts);
            continue;
        }
        ops::u64* all = work.counts + search * nth_bins;
        for (unsigned bin = threadIdx.x; bin < nth_bins; bin += nth_threads)
            if (counts[bin] != 0) atomicAdd(all + bin, counts[bin]);
        __threadfence();
        __syncthreads();
        const bool is_last = threadIdx.x == 0 && atomicAdd(&bracket.arrived, 1) + 1 == work.pieces;
        if (__syncthreads_or(is_last ? 1 : 0) == 0) return;
        __threadfence();
        return pass.narrow(all);
    }
}

} // namespace gpuvec::cuda
