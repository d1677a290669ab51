// A thread's elements in a generated kernel, and moving them to and from memory.
#pragma once

#include "cuda/codegen/signature.hpp"
#include "cuda/ptx/builder.hpp"

namespace gpuvec::cuda::ptx {

/// An input or output: its elements, and the offset of its argument.
struct Array {
    Type type;
    Way way;
    std::size_t argument;
};

/// A thread's items of one array. Neighbouring bytes and shorts stay packed until they are used.
struct Loaded {
    Type type;
    int per_word;
    Values words;

    Value item(int index) const;
};

/// A bit for each item that is an element. With none, all are.
struct Elements {
    Value bits;
    std::size_t sure = 0; ///< the first so many are

    bool are_all() const { return bits.name.empty(); }
    /// As a guard, which is nothing if all are.
    Value has(std::size_t item) const {
        return are_all() || item < sure ? Value() : ~((bits & (1U << item)) == 0);
    }
};

/// The kernel's first argument is its Extent, its Tiling2D or its RowExtent.
class ThreadTile {
public:
    /// Neighbours. Only a kernel that stores has a first span that `may_begin_early`.
    static ThreadTile span(int items, const Value& number, bool may_begin_early = false);
    /// Neighbours too, of which those from `end` on are no elements.
    static ThreadTile between(int items, const Value& first, const Value& end);
    static ThreadTile single(const Value& element = 0);
    /// The thread's items of a tile of the 2-D tiling.
    static ThreadTile of_rectangle(int items, const Value& tile, bool has_planes);
    /// The same where the tiling has spans.
    static ThreadTile span_of_rectangle(int items, const Value& tile, bool has_planes);
    /// Every so-manyth element of a row. A thread past the last row reads that, and writes nothing.
    static ThreadTile of_row(const RowShape& shape, const Value& row, const Value& col);
    /// As a source of readers.hpp gives them.
    static ThreadTile spaced(int items, const Value& first, const Value& step, const Value& wanted);
    /// Runs `body` on its items in each of the tiling's turns. It must not be empty.
    void in_turns(const std::function<void(const ThreadTile&)>& body) const;
    /// Some of its items, from the one at `skipped` on.
    ThreadTile part(int items, const Value& skipped) const;

    int items() const { return items_; }
    bool is_2d() const { return !row_.name.empty(); }
    bool is_spaced() const { return !step_.name.empty(); }
    /// The index of a span's first element, and what Kind::position gives for an item.
    const Value& first() const { return first_; }
    Value position(int item = 0) const;

    Value is_empty() const;
    Value is_whole() const;
    /// Of each item, as numbers even where they are no elements.
    Values addresses(const Array& array) const;

    // The tile must not be empty for the rest.

    /// The items before the end.
    Value room() const;
    Elements elements() const;
    /// All in one go, so that the loads overlap. If they `pass`, the cache drops their bytes first.
    std::vector<Loaded> read(std::span<const Array> arrays, bool pass) const;
    /// With `reach` more after them, as if the array were that much longer.
    Loaded read_run(const Array& array, int reach) const;
    void write(const Array& array, const Values& values) const;

private:
    bool is_span_of_row() const { return !row_length_.name.empty(); }
    Value start_of(const Array& contiguous) const;
    Values pitched_addresses(const Array& array) const;
    void read_packets(const Array& array, const Loaded& to, bool passes) const;
    void read_realigned(const Array& array, const Loaded& to) const;
    void read_each(const Array& array, const Loaded& to, const Elements& guards) const;

    int items_ = 0;
    Value first_, end_; ///< of the elements of a span, or of a thread's items in a rectangle
    Value plane_, row_, col_;
    Value row_length_;    ///< if it is a span of a rectangle
    Value step_, wanted_; ///< if it is spaced
    bool may_begin_early_ = false;
    const RowShape* held_ = nullptr;
    Value has_row_;
};

} // namespace gpuvec::cuda::ptx
