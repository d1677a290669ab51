// The interpreter's sources that are more than a load: gathers and random bits.
#pragma once

#include "core/fault.hpp"
#include "cuda/tile.hpp"
#include "ops/random.hpp"

namespace gpuvec::cuda {

template <Variant variant>
using Value = Lanes<typename Layout<variant>::Word, Layout<variant>::lanes>;

/// `place` is the instruction, and `elements` the size of the program.
template <class T, class Index, Variant variant>
GPUVEC_INLINE Value<variant> gather(const Tile<variant>& tile, Value<variant> value,
                                    const Instruction* place, std::int64_t elements) {
    constexpr int lanes = Layout<variant>::lanes;
    using Unsigned = ops::wrapping<Index>;
    const auto size = static_cast<Unsigned>(place[-2].value);
    Unsigned highest = 0;
    GPUVEC_UNROLL
    for (const auto word : value.at) highest = ops::maximum(highest, from_word<Unsigned>(word));
    if (highest >= size) {
        // Lanes past the end of the program hold any index, and are no one's fault.
        const auto room =
            static_cast<int>(ops::minimum<std::int64_t>(elements - tile.first(), INT32_MAX));
        GPUVEC_UNROLL
        for (int lane = 0; lane < lanes; ++lane)
            if (from_word<Unsigned>(value.at[lane]) >= size && tile.offset(lane) < room &&
                (lane > 0 || tile.first() >= 0))
                report(global_pointer<Fault>(place[-3].value), Culprit::gather,
                       from_word<Index>(value.at[lane]), size);
    }
    const std::uint64_t step = place[-1].value * sizeof(T);
    GPUVEC_UNROLL
    for (auto& word : value.at) {
        const auto index = from_word<Unsigned>(word);
        word = index < size
                   ? Tile<variant>::widen(*global_pointer<const T>(place->value + index * step))
                   : 0;
    }
    return value;
}

/// `first` is the position of the thread's first lane.
template <class Bits, Variant variant>
GPUVEC_INLINE Value<variant> random(const Tile<variant>& tile, std::uint64_t seed,
                                    std::uint64_t first) {
    constexpr int lanes = Layout<variant>::lanes;
    constexpr int run = Layout<variant>::run;
    Value<variant> value{};
    if (tile.is_packed() && first % run == 0) {
        GPUVEC_UNROLL
        for (int lane = 0; lane < lanes; lane += run) {
            const std::uint64_t position = first + static_cast<std::uint64_t>(lane) * block_threads;
            const ops::RandomBlock block = ops::random_block<Bits>(seed, position);
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i)
                value.at[lane + i] = ops::draw_from<Bits>(block, position / run * run + i);
        }
        return value;
    }
    // The lanes take turns through one copy of the generator, and neighbours share its block.
    ops::RandomBlock block{};
    GPUVEC_NO_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
        const std::uint64_t position = first + static_cast<std::uint64_t>(tile.offset(lane));
        if (!tile.is_packed() || lane % run == 0 || position % ops::draws_per_block<Bits> == 0)
            block = ops::random_block<Bits>(seed, position);
        GPUVEC_UNROLL
        for (int i = 1; i < lanes; ++i) value.at[i - 1] = value.at[i];
        value.at[lanes - 1] = ops::draw_from<Bits>(block, position);
    }
    return value;
}

} // namespace gpuvec::cuda
