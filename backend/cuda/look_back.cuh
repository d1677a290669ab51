// A running count across the blocks of one kernel: Merrill and Garland's decoupled look-back.
// As CUB's scans do, it counts on blocks starting in the order of their numbers.
#pragma once

#include "cuda/warp.cuh"

namespace gpuvec::cuda {

/// Publishes this block's count, and returns the sum of all before it. One whole warp calls it.
GPUVEC_INLINE std::int64_t look_back(volatile ops::u64* progress, std::uint32_t block, int count,
                                     int ks, int kf, int kd) {
    constexpr ops::u64 is_posted = ops::u64{1} << 62;
    constexpr ops::u64 is_running_total = ops::u64{1} << 63;
    // Tiles are small and finish fast, so one trip to memory must cover many of them.
    constexpr int depth = 4;
    const int lane = static_cast<int>(threadIdx.x % warp_threads);
    if (lane == 0) progress[block] = is_posted | static_cast<ops::u64>(count);

    if (kf) __nanosleep(kf);
    folds::Sum<ops::u64> before{0};
    unsigned finished = 0;
    GPUVEC_NO_UNROLL
    for (int nearest = static_cast<int>(block) - 1 - lane; finished == 0;
         nearest -= kd * warp_threads) {
        const auto read = [=](int row) {
            const int other = nearest - row * warp_threads;
            return other < 0 ? is_running_total : progress[other];
        };
        Lanes<ops::u64, depth> words;
        GPUVEC_UNROLL
        for (int row = 0; row < depth; ++row) words.at[row] = row < kd ? read(row) : 0;
        GPUVEC_UNROLL
        for (int row = 0; row < depth; ++row) {
            if (finished != 0 || row >= kd) break;
            while (__any_sync(whole_warp, words.at[row] == 0)) {
                if (ks) __nanosleep(ks);
                words.at[row] = read(row);
            }
            finished = __ballot_sync(whole_warp, words.at[row] >= is_running_total);
            if ((finished & ((1U << lane) - 1)) == 0) before.value += words.at[row] % is_posted;
        }
    }
    before = fold_warp(before);
    if (lane == 0)
        progress[block] = is_running_total | (before.value + static_cast<ops::u64>(count));
    return static_cast<std::int64_t>(before.value);
}

} // namespace gpuvec::cuda
