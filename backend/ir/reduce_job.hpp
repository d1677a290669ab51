// The one job that makes few values of many: a combiner over a domain, which says which values go
// together. Which kernel serves a domain is up to the backend.
#pragma once

#include "ir/segments.hpp"
#include "types/reduction.hpp"

#include <variant>

namespace gpuvec {

// Only declared, because its header would add seconds to every file that nvcc compiles.
struct Plan;

/// The values are `outer` by `length` by `inner`, and the lines lie along the middle axis. In a
/// reduction `outer` or `inner` is 1, and each result is an accumulator.
struct Lines {
    /// Of a single line. It bounds the partial results that a backend holds, at one of that size
    /// for each 1,024 values.
    static constexpr std::int64_t max_length(std::int64_t accumulator_bytes) {
        return std::int64_t{1} << (accumulator_bytes <= 8 ? 30 : accumulator_bytes <= 32 ? 28 : 27);
    }

    std::int64_t outer, length, inner;
    std::int64_t first_index = 0; ///< of a single line that is part of a longer one

    std::int64_t count() const { return outer * inner; }
    bool are_rows() const { return inner == 1; }
};

/// Lines that were reduced in `count` chunks: the accumulators of all the first chunks, then those
/// of the second. They may be overwritten.
struct Partials {
    void* accumulators;
    std::int64_t lines, count;
};

/// Of a line's chunks from `group * reductions::group_size` on.
template <class Accumulator>
GPUVEC_INLINE Accumulator join_group(const Partials& partials, std::int64_t line,
                                     std::int64_t group) {
    const std::int64_t first = group * reductions::group_size;
    const auto* accumulators = static_cast<const Accumulator*>(partials.accumulators) + line;
    return reductions::tree<reductions::group_size>([&](int i) {
        return first + i < partials.count ? accumulators[(first + i) * partials.lines]
                                          : reductions::identity<Accumulator>();
    });
}

/// Stored values go together by their labels, and each chunk gives a row of 64-bit results. A value
/// whose label is no group's is left out.
struct Labels {
    /// Their results fill the shared memory that every GPU gives a block.
    static constexpr std::int64_t max_groups = 6144;

    const void* values; ///< not u32
    const std::uint16_t* labels;
    std::uint64_t identity;
    std::int64_t groups, chunk, size;
};

/// Calls `visit` with zeros of the types of such a value and its result.
template <class Visit> void with_label_types(Type type, const Visit& visit) {
    if (type == Type::f32) visit(ops::f32{}, ops::f64{});
    else if (type == Type::f64) visit(ops::f64{}, ops::f64{});
    else if (type == Type::i32) visit(ops::i32{}, ops::i64{});
    else if (type == Type::i64) visit(ops::i64{}, ops::i64{});
    else visit(ops::u64{}, ops::u64{});
}

/// Stored values go together by runs of equal integer keys, and are summed. The outputs have room
/// for `size` runs.
struct KeyRuns {
    /// The types are those of `with_run_types`, which widens fewer than a scan does.
    static constexpr bool exists(Type key, Type from, Type to, std::int64_t size) {
        const bool widens = (from == Type::i32 || from == Type::u8 || from == Type::boolean) &&
                            is_integer(to) && size_of(to) == 8;
        const bool is_summed = from == to ? to == Type::f32 || size_of(to) == 8 : widens;
        return is_summed && !is_complex(to) && is_compute_type(key) && is_integer(key) &&
               size <= std::int64_t{1} << 30;
    }

    /// The `count` from a backend that cannot sum runs as long as these accurately.
    static constexpr std::int64_t too_long = -1;

    Type key;
    const void* keys;
    const void* values;
    void* run_keys;
    std::int64_t* count;
    std::int64_t size;
};

/// Calls `visit` with zeros of the types of a key, a value and a result.
template <class Visit> void with_run_types(const KeyRuns& runs, Type type, const Visit& visit) {
    const auto with_key = [&](auto key) {
        if (type == Type::f32) visit(key, ops::f32{}, ops::f32{});
        else if (type == Type::f64) visit(key, ops::f64{}, ops::f64{});
        else if (type == Type::i32) visit(key, ops::i32{}, ops::u64{});
        else if (size_of(type) == 1) visit(key, std::uint8_t{}, ops::u64{});
        else visit(key, ops::u64{}, ops::u64{});
    };
    if (size_of(runs.key) == 4) with_key(ops::u32{});
    else with_key(ops::u64{});
}

/// A GPU adds a run's floats tile after tile, which drops too much of a run that holds a whole
/// window of this many keys.
inline constexpr std::int64_t run_window = std::int64_t{1} << 15;

/// True if the window is within one run, and seldom otherwise.
template <class Key> GPUVEC_INLINE bool seems_one_run(const KeyRuns& runs, std::int64_t window) {
    constexpr int step = 1021; // a prime, so that it keeps step with few periods
    const Key* keys = static_cast<const Key*>(runs.keys) + window * run_window;
    for (int index = run_window / step * step; index > 0; index -= step)
        if (keys[index] != keys[0]) return false;
    return true;
}

struct ReduceJob {
    /// Stages the values of Lines or Segments, and has one even where the segments have none.
    const Plan* plan;
    Combiner combiner;
    std::variant<Lines, Partials, Segments, Labels, KeyRuns> domain;
    void* results; ///< unless the domain is Segments, which has them
    std::int64_t size;

    const char* name() const {
        constexpr std::array names{"reduce", "combine", "segments", "groups", "sum runs"};
        return names[domain.index()];
    }
};

/// Several reductions of lines in one pass. Their values have words of one size.
struct SiblingsJob {
    static constexpr const char* name = "reduce together";
    static constexpr std::size_t max_siblings = 8;

    const Plan* plan; ///< stages a value for each
    Lines lines;
    std::size_t count;
    std::array<Combiner, max_siblings> combiners;
    std::array<void*, max_siblings> results;
    std::int64_t size;

    ReduceJob only(std::size_t which) const {
        return {plan, combiners[which], lines, results[which], size};
    }
};

} // namespace gpuvec
