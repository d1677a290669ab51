// A permutation whose runs are long, but begin at any byte. It moves aligned words all the same.
//
// Each stride in shared memory leaves the same remainder by 4 as the source's. So the source's
// words go there as they are, and a byte's place is still linear in its coordinates.
#pragma once

#include "cuda/kernels/permute.hpp"

namespace gpuvec::cuda {

inline constexpr int ragged_threads = 256, ragged_tile_bytes = 48 << 10;

/// A block takes one tile.
struct RaggedPermutation {
    /// What a warp writes at a time.
    static constexpr int turns = 4, part_bytes = turns * warp_threads * 4;

    /// A tile's runs in one array. Each is read in packets, or written in parts.
    struct Runs {
        int inner_rank; ///< the tile's axes that a run covers; when writing, at most 2
        std::int32_t bytes;
        Divisor<std::uint32_t> parts;
        std::uint32_t all_parts;
    };

    Permutation tiles; ///< its pieces are bytes
    Runs read, written;
    std::uint64_t first, end; ///< of the source, outside which nothing may be read
};

const void* ragged_kernel();

/// One thread's share of a tile.
class RaggedPermuter {
public:
    GPUVEC_METHOD RaggedPermuter(const RaggedPermutation& job, std::uint32_t tile,
                                 std::uint32_t thread)
        : job_(job), start_(start_of_tile(job.tiles, tile)), thread_(thread) {}

    GPUVEC_METHOD void read(std::uint32_t* tile) const {
        constexpr int at_once = 6;
        for (std::uint32_t index = thread_; index < job_.read.all_parts;
             index += at_once * ragged_threads) {
            Items<Words, at_once> packets{};
            Items<std::int32_t, at_once> in_run, in_tile;
            GPUVEC_UNROLL
            for (int turn = 0; turn < at_once; ++turn) {
                const std::uint32_t own = index + turn * ragged_threads;
                const Part part = locate(job_.read, job_.tiles.reading, start_.from, own);
                const auto early = static_cast<std::int32_t>(part.address % packet_bytes);
                const std::int32_t at = own < job_.read.all_parts
                                            ? part.number * packet_bytes - early
                                            : job_.read.bytes;
                if (at < job_.read.bytes) packets.at[turn] = packet_at(part.address + at);
                in_run.at[turn] = at;
                in_tile.at[turn] = (part.shared + at) >> 2;
            }
            GPUVEC_UNROLL
            for (int turn = 0; turn < at_once; ++turn) {
                GPUVEC_UNROLL
                for (int word = 0; word < 4; ++word)
                    if (const std::int32_t at = in_run.at[turn] + 4 * word;
                        at > -4 && at < job_.read.bytes)
                        tile[in_tile.at[turn] + word] = packets.at[turn].at[word];
            }
        }
    }

    GPUVEC_METHOD void write(const std::uint32_t* tile) const {
        const auto lane = static_cast<std::int32_t>(thread_ % warp_threads);
        // With a stride of whole words, every eighth thread would meet the same bank.
        const std::int32_t rotation =
            job_.tiles.writing.at[0].shared_stride % 4 == 0 ? lane / 8 : 0;
        const std::int32_t bytes = job_.written.bytes;
        for (std::uint32_t index = thread_ / warp_threads; index < job_.written.all_parts;
             index += ragged_threads / warp_threads) {
            const Part part = locate(job_.written, job_.tiles.writing, start_.to, index);
            const std::uint8_t* from = reinterpret_cast<const std::uint8_t*>(tile) + part.shared;
            const auto early = static_cast<std::int32_t>(part.address % sector_bytes);
            GPUVEC_UNROLL
            for (int turn = 0; turn < RaggedPermutation::turns; ++turn) {
                const std::int32_t at = part.number * RaggedPermutation::part_bytes - early +
                                        4 * (turn * warp_threads + lane);
                if (at < 0 || at + 4 > bytes) continue;
                std::uint32_t word = 0;
                GPUVEC_UNROLL
                for (int step = 0; step < 4; ++step) {
                    const int byte = (step + rotation) & 3;
                    word += from[along_run(at + byte)] * (1U << 8 * byte);
                }
                *global_pointer<std::uint32_t>(part.address + at) = word;
            }
            const std::int32_t head = -early & 3, tail = (bytes - head) & 3;
            if (part.number == 0 && lane < head + tail) {
                const std::int32_t at = lane < head ? lane : bytes - 1 - (lane - head);
                *global_pointer<std::uint8_t>(part.address + at) = from[along_run(at)];
            }
        }
    }

private:
    using Words = Packet<std::uint32_t, packet_bytes / 4>;

    struct Part {
        std::uint64_t address; ///< of its run
        std::int32_t shared;   ///< likewise, in the tile
        std::int32_t number;   ///< in that run
    };

    GPUVEC_METHOD Part locate(const RaggedPermutation::Runs& runs,
                              const Items<Permutation::TileAxis, Permutation::max_axes>& axes,
                              std::uint64_t address, std::uint32_t index) const {
        const Division<std::uint32_t> in_run = divide_by(index, runs.parts);
        auto shared = static_cast<std::uint32_t>(start_.from % 4);
        std::uint32_t rest = in_run.quotient;
        GPUVEC_NO_UNROLL
        for (int axis = runs.inner_rank; axis < job_.tiles.tile_rank; ++axis) {
            const std::uint32_t outer = axes.at[axis].quotient_of(rest);
            const std::uint32_t place = rest - outer * axes.at[axis].length.value;
            address += static_cast<std::uint64_t>(place * axes.at[axis].stride);
            shared += place * axes.at[axis].shared_stride;
            rest = outer;
        }
        return {address, static_cast<std::int32_t>(shared),
                static_cast<std::int32_t>(in_run.remainder)};
    }

    /// From the first byte of a written run to another, in the tile.
    GPUVEC_METHOD std::uint32_t along_run(std::uint32_t byte) const {
        const Permutation::TileAxis& inner = job_.tiles.writing.at[0];
        const std::uint32_t jump =
            job_.tiles.writing.at[1].shared_stride - inner.length.value * inner.shared_stride;
        return byte * inner.shared_stride + inner.quotient_of(byte) * jump;
    }

    GPUVEC_METHOD Words packet_at(std::uint64_t address) const {
        if (address >= job_.first && address + packet_bytes <= job_.end)
            return *global_pointer<const Words>(address);
        Words words{};
        GPUVEC_NO_UNROLL
        for (int byte = 0; byte < packet_bytes; ++byte) {
            if (address + byte < job_.first || address + byte >= job_.end) continue;
            const std::uint32_t value = *global_pointer<const std::uint8_t>(address + byte);
            GPUVEC_UNROLL
            for (int word = 0; word < 4; ++word)
                if (byte / 4 == word) words.at[word] |= value << byte % 4 * 8;
        }
        return words;
    }

    const RaggedPermutation& job_;
    TileStart start_;
    std::uint32_t thread_;
};

} // namespace gpuvec::cuda
