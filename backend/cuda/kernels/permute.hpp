// Copying between any two layouts. A tile is a box that is long enough along the inner axes of both
// for reads and writes to take whole sectors, and it is reordered in shared memory.
//
// A tile that would pass an edge is moved back, so all have one shape. A thread therefore works out
// its offsets once, and uses them for many tiles.
#pragma once

#include "base/rounding.hpp"
#include "cuda/common/tile_2d.hpp"
#include "ir/jobs.hpp"

#include <algorithm>

namespace gpuvec::cuda {

inline constexpr int permute_threads = 512, permute_turns = 16;
inline constexpr int permute_words = permute_threads * permute_turns;

/// Strides are in bytes. Global memory is read and written in words, and shared memory is reordered
/// in pieces.
struct Permutation {
    static constexpr int max_axes = TransposeJob::max_axes + 1; ///< one for an element's pieces

    struct TileAxis {
        Divisor<std::uint32_t> length;
        std::int64_t stride;
        std::uint32_t shared_stride; ///< in pieces

        /// Exact, since both numbers are below 2^16.
        GPUVEC_METHOD std::uint32_t quotient_of(std::uint32_t index) const {
            return multiply_high(index, length.reciprocal + 1);
        }
    };
    struct GridAxis {
        Divisor<std::uint32_t> tiles;
        std::int64_t length, last_start;
        std::int64_t from, to;
    };

    std::uint64_t from, to;
    int word_bytes, piece_bytes;
    int tile_rank, grid_rank;
    std::uint32_t words, tiles;
    std::uint32_t skew;                         ///< see `skewed`
    Items<TileAxis, max_axes> reading, writing; ///< the innermost first
    Items<GridAxis, max_axes> grid;
};

const void* permute_kernel(const Permutation& job);

/// A block takes every so-many-th tile, and no more tiles than it has threads.
inline std::int64_t blocks_of(const Permutation& job, int multiprocessors) {
    const std::int64_t wave = multiprocessors; // a block takes all their registers
    return std::min<std::int64_t>(job.tiles, blocks_for(job.tiles, wave * permute_threads) * wave);
}

/// Calls `visit` with a zero of the word and one of the piece.
template <class Visit> void with_pieces(const Permutation& job, const Visit& visit) {
    if (job.piece_bytes == 4) visit(ops::u32{}, ops::u32{});
    else if (job.word_bytes == 4) visit(ops::u32{}, std::uint8_t{});
    else visit(std::uint8_t{}, std::uint8_t{});
}

/// Where a word is in shared memory. Each row of banks is rotated `skew` further than the last.
GPUVEC_INLINE std::uint32_t skewed(std::uint32_t word, std::uint32_t skew) {
    return word / 32 * 32 + (word + word / 32 * skew + word / 1024) % 32;
}

struct alignas(16) TileStart {
    std::uint64_t from, to;
};

GPUVEC_INLINE TileStart start_of_tile(const Permutation& job, std::uint32_t tile) {
    TileStart start{job.from, job.to};
    for (int index = 0; index < job.grid_rank; ++index) {
        const Permutation::GridAxis& axis = job.grid.at[index];
        const Division<std::uint32_t> place = divide_by(tile, axis.tiles);
        const std::int64_t first = ops::minimum(place.remainder * axis.length, axis.last_start);
        start.from += static_cast<std::uint64_t>(first * axis.from);
        start.to += static_cast<std::uint64_t>(first * axis.to);
        tile = place.quotient;
    }
    return start;
}

/// One thread's share of every tile.
template <class Word, class Piece> class Permuter {
public:
    GPUVEC_METHOD Permuter(const Permutation& job, std::uint32_t thread)
        : thread_(thread), words_(job.words), skew_(job.skew) {
        const Places read = locate(job, job.reading, 0);
        GPUVEC_UNROLL
        for (int turn = 0; turn < permute_turns; ++turn) from_.at[turn] = read.word_at(turn);
        GPUVEC_UNROLL
        for (int piece = 0; piece < pieces; ++piece) {
            const Places written = locate(job, job.writing, piece);
            GPUVEC_UNROLL
            for (int turn = 0; turn < permute_turns; ++turn) {
                if (piece == 0) to_.at[turn] = written.word_at(turn);
                const std::uint32_t at = written.shared.at[turn];
                const int index = turn * pieces + piece;
                shared_.at[index / 2] |= (skewed(at / pieces, skew_) * pieces + at % pieces)
                                         << index % 2 * 16;
            }
        }
    }

    GPUVEC_METHOD void read(std::uint64_t start) {
        GPUVEC_UNROLL
        for (int turn = 0; turn < permute_turns; ++turn)
            if (word_at(turn) < words_)
                held_.at[turn] = global_pointer<const Word>(start)[pinned(from_.at[turn])];
    }

    GPUVEC_METHOD void stash(Word* tile) const {
        GPUVEC_UNROLL
        for (int turn = 0; turn < permute_turns; ++turn)
            tile[skewed(word_at(turn), pinned(skew_))] = held_.at[turn];
    }

    GPUVEC_METHOD void write(const Word* tile, std::uint64_t start) const {
        GPUVEC_UNROLL
        for (int turn = 0; turn < permute_turns; ++turn) {
            if (word_at(turn) >= words_) continue;
            std::uint32_t word = 0;
            GPUVEC_UNROLL
            for (int piece = 0; piece < pieces; ++piece) {
                const int index = turn * pieces + piece;
                const std::uint32_t at = pinned(shared_.at[index / 2]) >> index % 2 * 16 & 0xffff;
                word |= std::uint32_t{reinterpret_cast<const Piece*>(tile)[at]} << 8 * piece;
            }
            global_pointer<Word>(start)[pinned(to_.at[turn])] = static_cast<Word>(word);
        }
    }

private:
    static constexpr int word_bytes = sizeof(Word), pieces = word_bytes / int{sizeof(Piece)};

    /// Of one piece of each of the thread's words.
    struct Places {
        Items<std::int64_t, permute_turns> bytes;   ///< in global memory, from the tile's start
        Items<std::uint32_t, permute_turns> shared; ///< in pieces

        GPUVEC_METHOD std::int32_t word_at(int turn) const {
            return static_cast<std::int32_t>(bytes.at[turn] >> word_bytes / 2);
        }
    };

    GPUVEC_METHOD Places locate(const Permutation& job,
                                const Items<Permutation::TileAxis, Permutation::max_axes>& axes,
                                int piece) const {
        Places places{};
        Items<std::uint32_t, permute_turns> rest;
        GPUVEC_UNROLL
        for (int turn = 0; turn < permute_turns; ++turn)
            rest.at[turn] = word_at(turn) * pieces + piece;
        GPUVEC_NO_UNROLL
        for (int index = 0; index < job.tile_rank; ++index) {
            const Permutation::TileAxis& axis = axes.at[index];
            GPUVEC_UNROLL
            for (int turn = 0; turn < permute_turns; ++turn) {
                const std::uint32_t outer = axis.quotient_of(rest.at[turn]);
                const std::uint32_t place = rest.at[turn] - outer * axis.length.value;
                places.bytes.at[turn] += place * axis.stride;
                places.shared.at[turn] += place * axis.shared_stride;
                rest.at[turn] = outer;
            }
        }
        return places;
    }

    GPUVEC_METHOD std::uint32_t word_at(int turn) const { return turn * permute_threads + thread_; }

    std::uint32_t thread_, words_, skew_;
    Items<std::int32_t, permute_turns> from_{}, to_{};
    Items<std::uint32_t, permute_turns * pieces / 2> shared_{}; ///< two in each
    Items<Word, permute_turns> held_{};
};

} // namespace gpuvec::cuda
