// How the threads of a block share out one tile of elements, and move them to and from memory.
#pragma once

#include "cuda/interpreter/registers.hpp"

namespace gpuvec::cuda {

/// An array that an instruction loads or stores. Most accesses need only the address.
struct Access {
    std::uint64_t address;
    const Instruction* instruction;
    const std::int64_t& size;

    GPUVEC_METHOD bool is(AccessMode mode) const {
        return instruction->argument == static_cast<std::uint32_t>(mode);
    }
    GPUVEC_METHOD bool is_strided() const { return is(AccessMode::strided); }
    GPUVEC_METHOD std::uint64_t stride() const { return is_strided() ? instruction[-1].value : 1; }
};

/// In a packed tile a thread has runs of neighbouring elements and moves each run at once.
/// Otherwise neighbouring threads have neighbouring elements, which coalesces at any alignment.
template <Variant variant> class Tile {
    using Word = typename VariantTraits<variant>::Word;
    static constexpr int items = VariantTraits<variant>::items;
    static constexpr int run = VariantTraits<variant>::run;
    static constexpr int size = VariantTraits<variant>::tile_size;
    template <class T>
    static constexpr bool can_pass = variant != Variant::lean && sizeof(T) * run == packet_bytes;

public:
    GPUVEC_METHOD Tile(const ProgramHeader& header, const Instruction* code, std::uint32_t block,
                       std::uint32_t thread)
        : whole_(block - header.first_whole_tile < header.whole_tiles),
          packed_(run > 1 && block - header.first_whole_tile < header.packed_tiles),
          first_(header.origin + std::int64_t{block} * size + (packed_ ? thread * run : thread)) {
        if constexpr (items > 1)
            if (header.is_2d != 0)
                first_ = static_cast<std::int64_t>(
                    corner_of(tiling_of(code), items, block, thread).word);
    }

    /// In a 2-D tiling, this takes the place of `first`.
    GPUVEC_METHOD Corner corner() const { return {static_cast<std::uint64_t>(first())}; }

    /// The index of the element in this thread's first item.
    GPUVEC_METHOD std::int64_t first() const { return pinned(first_); }

    /// The items whose `offsets` are below this are elements, if they do not precede the first.
    GPUVEC_METHOD int room(const ProgramHeader& header) const {
        if (items > 1 && header.is_2d != 0)
            return static_cast<int>(room_of(corner())) * block_threads;
        return static_cast<int>(ops::minimum<std::int64_t>(header.size - first(), INT32_MAX));
    }

    /// Gives each item's distance from the first.
    struct Offsets {
        int step; ///< within a run

        GPUVEC_METHOD int operator()(int item) const {
            return item / run * run * block_threads + item % run * step;
        }
    };
    GPUVEC_METHOD Offsets offsets() const { return {pinned(packed_ ? 1 : block_threads)}; }

    /// Whether each run of a thread's items holds neighbours.
    GPUVEC_METHOD bool is_packed() const { return packed_; }

    /// Each way of loading writes the register itself; merging them first would cost a copy.
    template <class T, Form target>
    GPUVEC_METHOD void load(Registers<Word, items>& registers, const Access& access) const {
        const std::uint64_t address = access.address + first() * sizeof(T);
        constexpr bool realigns = sizeof(T) == 1 && VariantTraits<variant>::realigns_bytes;
        if constexpr (can_pass<T>)
            if (packed_ && access.is(AccessMode::passing))
                return registers.template write<target>(load_packed<T, true>(address));
        if (packed_ && (!realigns || address % 4 == 0))
            return registers.template write<target>(load_packed<T>(address));
        if constexpr (realigns)
            if (packed_) return registers.template write<target>(load_realigned<T>(address));
        Items<Word, items> to;
        const auto read = [&to](int item, const T* from) { to.at[item] = widen(*from); };
        if (whole_ && !access.is_strided()) {
            for_each_item<const T>(access, read);
            return registers.template write<target>(to);
        }
        to = past_the_end<T>();
        for_each_item_within<const T>(access, read);
        registers.template write<target>(to);
    }

    template <class T>
    GPUVEC_METHOD void store(const Items<Word, items>& from, const Access& access) const {
        const auto write = [&from](int item, T* to) { *to = static_cast<T>(from.at[item]); };
        const std::uint64_t address = access.address + first() * sizeof(T);
        if constexpr (can_pass<T>)
            if (packed_ && access.is(AccessMode::passing))
                return store_packed<T, true>(from, address);
        if (packed_) store_packed<T>(from, address);
        else if (whole_ && !access.is_strided()) for_each_item<T>(access, write);
        else for_each_item_within<T>(access, write);
    }

    /// Items past the end hold 1, which unlike 0 sends no function down a slow path.
    template <class T> GPUVEC_METHOD static Items<Word, items> past_the_end() {
        Items<Word, items> ones;
        GPUVEC_UNROLL
        for (Word& word : ones.at)
            word = sizeof(T) == 8   ? static_cast<Word>(to_word(1.0))
                   : sizeof(T) == 4 ? to_word(1.0F)
                                    : 1;
        return ones;
    }

    template <class T> GPUVEC_METHOD static Word widen(T value) {
        if constexpr (sizeof(T) < 4)
            return static_cast<ops::u32>(value); // NOLINT(*-signed-char-misuse)
        else return value;
    }

private:
    template <class T, bool passes = false>
    GPUVEC_METHOD static void store_packed(const Items<Word, items>& from, std::uint64_t address) {
        auto* packets = global_pointer<Packet<T, run>>(address);
        GPUVEC_UNROLL
        for (int item = 0; item < items; item += run, packets += block_threads) {
            Packet<T, run> packet;
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i) packet.at[i] = static_cast<T>(from.at[item + i]);
            if constexpr (passes) store_passing(packets, packet);
            else *packets = packet;
        }
    }

    template <class T, bool passes = false>
    GPUVEC_METHOD static Items<Word, items> load_packed(std::uint64_t address) {
        Items<Word, items> to;
        const auto* packets = global_pointer<const Packet<T, run>>(address);
        GPUVEC_UNROLL
        for (int item = 0; item < items; item += run, packets += block_threads) {
            Packet<T, run> packet;
            if constexpr (passes) packet = load_passing(packets);
            else packet = *packets;
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i) to.at[item + i] = widen(packet.at[i]);
        }
        return to;
    }

    /// Loading bytes one by one would be slower than memory, so runs that are not aligned are cut
    /// from the whole words around them.
    template <class T>
    GPUVEC_METHOD static Items<Word, items> load_realigned(std::uint64_t address) {
        Items<Word, items> to;
        const auto shift = static_cast<ops::u32>(address % 4);
        const auto* words = global_pointer<const ops::u32>(address - shift);
        GPUVEC_UNROLL
        for (int item = 0; item < items; item += run, words += block_threads) {
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i)
                to.at[item + i] = widened_byte<T>(words[0], words[1], shift, i);
        }
        return to;
    }

    template <class T, class Visit>
    GPUVEC_METHOD void for_each_item(const Access& access, Visit visit) const {
        T* elements = global_pointer<T>(access.address + first() * sizeof(T));
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            visit(item, elements + std::ptrdiff_t{item} * block_threads);
    }

    /// For any stride, and skips the items that lie outside the array.
    template <class T, class Visit>
    GPUVEC_METHOD void for_each_item_within(const Access& access, Visit visit) const {
        const std::uint64_t step = access.stride() * sizeof(T);
        const std::int64_t start = first();
        const int room = static_cast<int>(ops::minimum<std::int64_t>(access.size - start, size));
        std::uint64_t address = access.address + start * step;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item, address += block_threads * step)
            // The origin is less than a block early, so only item 0 can precede the array.
            if (item * block_threads < room && (item > 0 || start >= 0))
                visit(item, global_pointer<T>(address));
    }

    bool whole_;
    bool packed_;
    std::int64_t first_;
};

} // namespace gpuvec::cuda
