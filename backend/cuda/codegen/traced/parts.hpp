// What the skeletons with a user's function share: running the parts of their job, and moving
// values of several fields. In registers a field is an unsigned integer of its size.
#pragma once

#include "cuda/codegen/thread_tile.hpp"

namespace gpuvec::cuda::ptx {

using Types = std::vector<Type>;

class TracedParts {
public:
    TracedParts(const Signature& signature, const ArgumentOffsets& offsets);

    const TracedShape& shape() const { return signature_.traced; }
    /// A member of the last argument.
    Value work(Type type, std::size_t offset) const {
        return argument(type, offsets_.epilogue + offset);
    }

    /// Of what a part gives.
    const Types& types_of(TracedJob::Part part) const { return types_[part]; }
    /// The operand or the start: the fields of each item.
    std::vector<Values> read(TracedJob::Part part, const ThreadTile& tile) const;
    /// Where it is not `wanted`, the arguments and the results may be anything.
    Values call(Values first, const Values& second, const Value& wanted = {}) const;
    Values finish(const Values& result) const;

    /// The address of a field of a sort's operand.
    Value input(std::size_t field) const;
    Array output(std::size_t field) const;
    /// Of each item.
    void write(const ThreadTile& tile, const std::vector<Values>& finished) const;

    /// Otherwise, on what is no value, a gather could report a bad index or a loop run to its cap.
    bool takes_anything() const;
    /// Whether the function is worth repeating in an unrolled loop.
    bool is_short() const;

private:
    std::vector<Values> run(TracedJob::Part part, const ThreadTile& tile,
                            const Values& parameters) const;

    const Signature& signature_;
    const ArgumentOffsets& offsets_;
    std::array<std::size_t, TracedJob::part_count + 1> bounds_{}; ///< of their clauses
    std::array<Types, TracedJob::part_count> types_;
};

Values zeros(const Types& types);
/// In new registers.
Values copy_of(const Values& fields);
Values choose(const Value& condition, const Values& if_true, const Values& if_false);
/// Shared memory and shuffles move 32 bits at a time.
Values to_words(const Values& fields);
Values from_words(const Values& words, const Types& types);
/// `mode` is "up" or "bfly". The whole warp runs it.
Values shuffled(const Values& fields, std::string_view mode, const Value& distance);

/// Values in shared memory, with each word in a plane of its own.
struct Planes {
    int offset, entries;

    /// The `address` is that of an entry of the first plane, less `offset`.
    Values read(const Types& types, const Value& address, int entries_on = 0) const;
    void write(const Values& fields, const Value& address, int entries_on = 0) const;
    static Value address_of(const Value& entry) { return shared_memory() + entry * 4; }
};

/// The bits of the items, `spacing` apart, that lie within the next `room` elements.
Value items_within(const Value& room, int spacing, int items);
/// The element at which one of a LineWork's lines begins.
Value first_of_line(const TracedParts& parts, const Value& line);

// The skeletons.
void combine_in_tree(const TracedParts& parts);
void recur_in_tiles(const TracedParts& parts);
void merge_tiles(const TracedParts& parts);

} // namespace gpuvec::cuda::ptx
