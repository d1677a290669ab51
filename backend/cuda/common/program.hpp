// What the interpreter and the code generator must agree on, so that they give the same bits.
#pragma once

#include "cuda/common/block.hpp"
#include "types/reduction.hpp"

#include <algorithm>
#include <span>

namespace gpuvec::cuda {

struct TracedShape;

/// What a kernel does with the values of its program.
struct Epilogue {
    /// Those from `scan_tiles` on are the kernels of readers.hpp.
    enum Kind : std::uint8_t {
        select,
        reduce,
        lines,
        segments,
        store,
        rows,
        traced,
        scan_tiles,
        scan_each,
        top,
        sort_tiles,
        nth
    };

    Kind kind;
    Combiner combiner{{}, Type::u32}; ///< of a reader, only the type that it is built for
    bool reduces_rows = true;         ///< for lines
    /// For the values after the first, in a specialised kernel.
    std::span<const Combiner>
        siblings{}; // NOLINT(*-redundant-member-init): lets initialisers omit it
    const TracedShape* traced_shape = nullptr;
};

/// The size of a thread's values, and how many it holds.
struct Geometry {
    int word_bytes;
    int items;

    /// Those that the interpreter has for large arrays. They decide the order in which a segment is
    /// added up.
    static constexpr Geometry of_large_arrays(bool is_wide) {
        return is_wide ? Geometry{8, 8} : Geometry{4, 16};
    }

    /// The items that one access can move.
    constexpr int run() const { return std::min(items, packet_bytes / word_bytes); }
    /// Whether a run of bytes can be loaded from any address, as parts of two words.
    constexpr bool realigns_bytes() const { return run() == 4; }
    constexpr int tile_size() const { return items * block_threads; }
    constexpr int slot_bytes() const { return tile_size() * word_bytes; }
};

/// Whether it is one of the long functions of <cmath>.
constexpr bool is_math(Op op) {
    return info(op).is_public && info(op).domain == Domain::floating &&
           info(op).result == Result::same &&
           !is_one_of(op, Op::floor, Op::ceil, Op::trunc, Op::rint, Op::sqrt, Op::copysign,
                      Op::fmin, Op::fmax);
}

/// Whether it is so short that moving its operands about would cost more than running it.
constexpr bool is_cheap(Op op, Type type) {
    return !is_math(op) && !is_draw(op) && !is_one_of(op, Op::power_re, Op::power_im) &&
           (is_floating(type) || !is_one_of(op, Op::divide, Op::modulo));
}

} // namespace gpuvec::cuda
