// Values that a program has staged in shared memory, where any thread can read any element.
#pragma once

#include "cuda/common/intrinsics.hpp"

namespace gpuvec::cuda {

/// The bytes of shared memory that an epilogue has after the values that were staged.
inline constexpr int epilogue_workspace = 256;

/// The thread and block that an epilogue runs in, and how many elements the program has.
struct ThreadTile {
    std::uint32_t block, thread;
    std::int64_t size;
};

template <class Word> class Staged {
    static constexpr int run = packet_bytes / sizeof(Word);
    using Run = Packet<Word, run>;

public:
    static constexpr int items = 4 * run;
    static constexpr int size = items * block_threads;
    static constexpr int bytes = size * sizeof(Word);

    GPUVEC_METHOD explicit Staged(std::byte* slots) : words_(reinterpret_cast<Word*>(slots)) {}

    /// The value that was staged `slots` later.
    GPUVEC_METHOD Staged after(std::uint32_t slots) const {
        return Staged(reinterpret_cast<std::byte*>(words_ + std::size_t{slots} * size));
    }

    /// Where an epilogue may keep what it likes, if this is past the last value.
    template <class T> GPUVEC_METHOD T* workspace() const { return reinterpret_cast<T*>(words_); }

    GPUVEC_METHOD void write(const Items<Word, items>& value, std::uint32_t thread,
                             bool is_packed) const {
        if (is_packed) {
            auto* runs = reinterpret_cast<Run*>(words_ + index_of(thread * run));
            GPUVEC_UNROLL
            for (int group = 0; group < items / run; ++group) {
                Run words;
                GPUVEC_UNROLL
                for (int i = 0; i < run; ++i) words.at[i] = value.at[group * run + i];
                runs[std::ptrdiff_t{group} * block_threads] = words;
            }
        } else {
            Word* words = words_ + index_of(thread);
            GPUVEC_UNROLL
            for (int item = 0; item < items; ++item)
                words[std::ptrdiff_t{item} * block_threads] = value.at[item];
        }
    }

    /// Element `first + offset`, where `first` is a multiple of a block's threads.
    template <class T> GPUVEC_METHOD T at(std::uint32_t offset, std::uint32_t first = 0) const {
        return from_word<T>((words_ + first)[index_of(offset)]);
    }

    template <class T> GPUVEC_METHOD void set(std::uint32_t element, T value) const {
        words_[index_of(element)] = to_word(value);
    }

    /// As many neighbours as a thread has items, from `thread` times that many on.
    template <class T> GPUVEC_METHOD Items<T, items> neighbours(std::uint32_t thread) const {
        Items<T, items> values;
        GPUVEC_UNROLL
        for (int item = 0; item < items; item += run) {
            const Run words =
                *reinterpret_cast<const Run*>(words_ + index_of(thread * items + item));
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i) values.at[item + i] = from_word<T>(words.at[i]);
        }
        return values;
    }

    GPUVEC_METHOD void set_neighbours(const Items<Word, items>& values,
                                      std::uint32_t thread) const {
        const auto runs = same_bits<Items<Run, items / run>>(values);
        GPUVEC_UNROLL
        for (int item = 0; item < items; item += run)
            *reinterpret_cast<Run*>(words_ + index_of(thread * items + item)) = runs.at[item / run];
    }

private:
    /// Runs swap places within fours, so that no way of reading or writing has a bank conflict.
    GPUVEC_METHOD static std::uint32_t index_of(std::uint32_t element) {
        return element ^ (element / (8 * run) % 4 * run);
    }

    Word* words_;
};

} // namespace gpuvec::cuda
