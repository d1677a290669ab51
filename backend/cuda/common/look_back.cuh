// A running total across the blocks of one kernel: Merrill and Garland's decoupled look-back.
// As CUB's scans do, it counts on blocks starting in the order of their numbers.
#pragma once

#include "cuda/common/epilogues.hpp"
#include "cuda/common/warp.cuh"

namespace gpuvec::cuda {

#ifdef GPUVEC_BEFORE_VOLTA
#define GPUVEC_RELAXED ".volatile"
GPUVEC_INLINE void back_off(unsigned /*nanoseconds*/) {}
#else
#define GPUVEC_RELAXED ".relaxed.gpu"
GPUVEC_INLINE void back_off(unsigned nanoseconds) { __nanosleep(nanoseconds); }
#endif

GPUVEC_INLINE ops::u64 peek(const Progress& progress) {
    ops::u64 word = 0;
    asm volatile("ld" GPUVEC_RELAXED ".u64 %0, [%1];"
                 : "=l"(word)
                 : "l"(&progress.word)
                 : "memory");
    return word;
}

GPUVEC_INLINE void post(Progress& progress, ops::u64 word) {
    asm volatile("st" GPUVEC_RELAXED ".u64 [%0], %1;" ::"l"(&progress.word), "l"(word) : "memory");
}

// The two high bits of a word say what its others hold.
inline constexpr ops::u64 is_posted = ops::u64{1} << 62;
inline constexpr ops::u64 is_running_total = ops::u64{1} << 63;

/// Reading too soon finds nothing, and delays the very writes that it waits for.
inline constexpr unsigned first_wait_ns = 1500, later_wait_ns = 150;

/// Calls `use`, in some thread, with what each earlier block has posted, back to the nearest
/// running total. One whole warp calls it.
template <class Use>
GPUVEC_INLINE void for_each_earlier(const Progress* progress, std::uint32_t block, const Use& use) {
    const auto lane = static_cast<int>(threadIdx.x % warp_threads);
    if (block > 0) back_off(first_wait_ns);

    unsigned totals = 0;
    GPUVEC_NO_UNROLL
    for (int other = static_cast<int>(block) - 1 - lane; totals == 0; other -= warp_threads) {
        ops::u64 word = other < 0 ? is_running_total : peek(progress[other]);
        while (__any_sync(whole_warp, word == 0)) {
            back_off(later_wait_ns);
            if (word == 0) word = peek(progress[other]);
        }
        totals = __ballot_sync(whole_warp, word >= is_running_total);
        if ((totals & ((1U << lane) - 1)) == 0) use(word % is_posted);
    }
}

/// Publishes this block's count, and returns the sum of all before it. One whole warp calls it.
GPUVEC_INLINE std::int64_t look_back(Progress* progress, std::uint32_t block, int count) {
    const bool is_first = threadIdx.x % warp_threads == 0;
    if (is_first) post(progress[block], is_posted | static_cast<ops::u64>(count));
    reductions::Sum<ops::u64> before{0};
    for_each_earlier(progress, block, [&before](ops::u64 posted) { before.value += posted; });
    before = reduce_warp(before);
    if (is_first)
        post(progress[block], is_running_total | (before.value + static_cast<ops::u64>(count)));
    return static_cast<std::int64_t>(before.value);
}

/// The same for a sum in double, whose last two bits are not passed on. If the block `restarts`,
/// later ones count from its own sum.
GPUVEC_INLINE ops::f64 look_back(Progress* progress, std::uint32_t block, ops::f64 sum,
                                 bool restarts) {
    const auto publish = [&](ops::u64 kind, ops::f64 value) {
        if (threadIdx.x % warp_threads == 0) post(progress[block], kind | to_word(value) >> 2);
    };
    auto before = reductions::identity<reductions::Sum<ops::f64>>();
    publish(restarts || block == 0 ? is_running_total : is_posted, sum);
    if (block == 0) return before.value;
    for_each_earlier(progress, block, [&before](ops::u64 posted) {
        before.value += from_word<ops::f64>(posted << 2);
    });
    before = reduce_warp(before);
    if (!restarts) publish(is_running_total, before.value + sum);
    return before.value;
}

} // namespace gpuvec::cuda
