// The sinks of sinks.hpp, for a GPU.
#pragma once

#include "cuda/look_back.cuh"
#include "cuda/segments.hpp"

namespace gpuvec::cuda {

template <class F, Variant variant>
GPUVEC_METHOD void drain(const ReduceSink& sink, Staged<variant> staged, Seat seat) {
    using State = typename F::State;
    using folds::group_size;
    constexpr int lanes = Layout<variant>::lanes;
    static_assert(block_threads / warp_threads * sizeof(State) <= sink_workspace);
    __syncthreads();
    const auto values = staged.template neighbours<typename F::In>(seat.thread);
    const std::int64_t first =
        std::int64_t{seat.block} * Staged<variant>::size + seat.thread * lanes;
    const auto room = static_cast<int>(ops::minimum<std::int64_t>(seat.size - first, lanes));
    const State state = folds::tree<lanes / group_size>([&](int group) {
        const int skipped = group * group_size;
        return folds::of_group<State>(values.at + skipped,
                                      ops::maximum(0, ops::minimum(room - skipped, group_size)),
                                      sink.first_index + first + skipped);
    });
    fold_block<block_threads>(state, staged.after(1).template workspace<State>(),
                              static_cast<State*>(sink.states) + seat.block);
}

/// One warp's share of a column. `places` holds where each of a thread's elements goes, or -1.
template <class T, Variant variant>
GPUVEC_INLINE void write_kept(T* to, Staged<variant> column, std::uint32_t first,
                              const Lanes<int, Layout<variant>::lanes>& places) {
    using Lane = std::conditional_t<sizeof(T) == 8, ops::u64, ops::u32>;
    GPUVEC_UNROLL
    for (int round = 0; round < Layout<variant>::lanes; ++round) {
        const auto value =
            column.template at<Lane>(round * warp_threads + threadIdx.x % warp_threads, first);
        if (places.at[round] >= 0) to[places.at[round]] = static_cast<T>(value);
    }
}

/// Each warp takes a quarter of the tile, 32 neighbours at a time.
template <Variant variant>
GPUVEC_METHOD void drain(const SelectSink& sink, Staged<variant> staged, Seat seat) {
    constexpr int rounds = Layout<variant>::lanes;
    constexpr int warps = block_threads / warp_threads;
    const std::uint32_t warp = seat.thread / warp_threads;
    const std::uint32_t lane = seat.thread % warp_threads;
    const std::uint32_t first = warp * rounds * warp_threads;
    const std::int64_t left = seat.size - std::int64_t{seat.block} * Staged<variant>::size;
    const int room = static_cast<int>(ops::minimum<std::int64_t>(left, Staged<variant>::size)) -
                     static_cast<int>(first + lane);
    __syncthreads();

    Lanes<int, rounds> places;
    int kept = 0;
    GPUVEC_UNROLL
    for (int round = 0; round < rounds; ++round) {
        const auto mask = staged.template at<ops::u32>(round * warp_threads + lane, first);
        const bool keeps = mask != 0 && round * warp_threads < room;
        const unsigned votes = __ballot_sync(whole_warp, keeps);
        places.at[round] = keeps ? kept + __popc(votes & ((1U << lane) - 1)) : -1;
        kept += __popc(votes);
    }

    // The count of each warp, and then where each begins.
    auto* shared = staged.after(1 + sink.column_count).template workspace<std::int64_t>();
    if (lane == 0) shared[warp] = kept;
    __syncthreads();
    if (warp == 0) {
        int total = 0;
        int before = 0;
        GPUVEC_UNROLL
        for (std::uint32_t other = 0; other < warps; ++other) {
            if (other == lane) before = total;
            total += static_cast<int>(shared[other]);
        }
        const std::int64_t start = look_back(sink.progress, seat.block, total);
        if (lane < warps) shared[warps + lane] = start + before;
        if (lane == 0 && left <= Staged<variant>::size) *sink.count = start + total;
    }
    __syncthreads();

    const std::int64_t start = shared[warps + warp];
    if (start + kept > sink.capacity) return;
    GPUVEC_NO_UNROLL
    for (std::uint32_t place = 0; place < sink.column_count; ++place) {
        const auto write = [&](auto zero) {
            using T = decltype(zero);
            write_kept(global_pointer<T>(reinterpret_cast<std::uint64_t>(sink.columns[place])) +
                           start,
                       staged.after(1 + place), first, places);
        };
        const int bytes = sink.column_bytes[place];
        if (bytes == 4) write(ops::u32{});
        else if (bytes == 2) write(std::uint16_t{});
        else if (bytes == 1) write(std::uint8_t{});
        else if constexpr (variant == Variant::wide) write(ops::u64{});
    }
}

template <class F, Variant variant>
GPUVEC_METHOD void drain(const SegmentSink& sink, Staged<variant> staged, Seat seat) {
    __syncthreads();
    fold_pieces<F>(sink, staged, seat);
}

} // namespace gpuvec::cuda
