// How the threads of a block share out one tile of elements, and move them to and from memory.
#pragma once

#include "cuda/registers.hpp"

namespace gpuvec::cuda {

/// In a packed tile a thread has runs of neighbouring elements and moves each run at once. Otherwise
/// neighbouring threads have neighbouring elements, which coalesces at any alignment.
template <class Word> class Tile {
public:
    static constexpr int lanes = Lanes<Word>::count;
    static constexpr int run = packet_bytes / sizeof(Word);
    static constexpr int size = lanes * block_threads;

    GPUVEC_METHOD Tile(const ProgramHeader& header, std::uint32_t block, std::uint32_t thread) {
        const std::int64_t origin = std::int64_t{block} * size - header.lead;
        whole_ = origin >= 0 && origin + size <= header.size;
        packed_ = whole_ && header.packed != 0;
        first_ = origin + std::int64_t{packed_ ? thread * run : thread};
    }

    /// The index of the element in this thread's first lane.
    GPUVEC_METHOD std::int64_t first() const { return recomputed(first_); }

    GPUVEC_METHOD int offset(int lane) const {
        return packed_ ? lane / run * run * block_threads + lane % run : lane * block_threads;
    }

    template <class T>
    GPUVEC_METHOD Lanes<Word> load(const Instruction& instruction, std::int64_t count) const {
        Lanes<Word> to{};
        if (packed_) {
            const auto* from = global_pointer<const Packet<T, run>>(instruction.value + first() * sizeof(T));
            GPUVEC_UNROLL
            for (int group = 0; group < lanes / run; ++group) {
                const Packet<T, run> packet = from[std::ptrdiff_t{group} * block_threads];
                GPUVEC_UNROLL
                for (int i = 0; i < run; ++i) to.at[group * run + i] = widen(packet.at[i]);
            }
        } else {
            for_each_spread<const T>(instruction, count, [&](int lane, const T* from) { to.at[lane] = widen(*from); });
        }
        return to;
    }

    template <class T>
    GPUVEC_METHOD void store(const Lanes<Word>& from, const Instruction& instruction, std::int64_t count) const {
        if (packed_) {
            auto* to = global_pointer<Packet<T, run>>(instruction.value + first() * sizeof(T));
            GPUVEC_UNROLL
            for (int group = 0; group < lanes / run; ++group) {
                Packet<T, run> packet;
                GPUVEC_UNROLL
                for (int i = 0; i < run; ++i) packet.at[i] = static_cast<T>(from.at[group * run + i]);
                to[std::ptrdiff_t{group} * block_threads] = packet;
            }
        } else {
            for_each_spread<T>(instruction, count, [&](int lane, T* to) { *to = static_cast<T>(from.at[lane]); });
        }
    }

    template <class T> GPUVEC_METHOD static Word widen(T value) {
        if constexpr (sizeof(T) < 4) return static_cast<ops::u32>(value); // NOLINT(*-signed-char-misuse)
        else return value;
    }

private:
    /// Skips the lanes that lie outside the `count` elements of the array.
    template <class T, class Access>
    GPUVEC_METHOD void for_each_spread(const Instruction& instruction, std::int64_t count, Access access) const {
        if (whole_ && instruction.argument == 0) {
            T* elements = global_pointer<T>(instruction.value + first() * sizeof(T));
            GPUVEC_UNROLL
            for (int lane = 0; lane < lanes; ++lane) access(lane, elements + std::ptrdiff_t{lane} * block_threads);
            return;
        }
        const std::uint64_t step = (instruction.argument == 0 ? 1 : (&instruction)[-1].value) * sizeof(T);
        const std::int64_t start = first();
        const int room = static_cast<int>(ops::minimum<std::int64_t>(count - start, size));
        std::uint64_t address = instruction.value + start * step;
        GPUVEC_UNROLL
        for (int lane = 0; lane < lanes; ++lane, address += block_threads * step)
            // The lead is shorter than a block, so only the first lane can fall before the array.
            if (lane * block_threads < room && (lane > 0 || start >= 0)) access(lane, global_pointer<T>(address));
    }

    std::int64_t first_;
    bool whole_;
    bool packed_;
};

} // namespace gpuvec::cuda
