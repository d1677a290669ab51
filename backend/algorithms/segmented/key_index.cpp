#include "algorithms/segmented/key_index.hpp"

#include "algorithms/order/search.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/runs.hpp"

#include <bit>

namespace gpuvec {
namespace {

constexpr std::int64_t max_indexed_keys = std::int64_t{1} << 30;

/// Floats as integers that are equal where the floats would be in one run.
Expr equality_code(const Term& x) {
    const Term one_nan = constant(x->type, no_number);
    return bit_cast(where(equals(x, x), x + 0.0, one_nan), bits_of(x->type));
}

/// Gives each distinct key of a table a slot, and all other keys one more. A binary search would
/// miss the cache a dozen times for each key, where this takes about two reads, or none.
class KeyIndex {
public:
    /// `keys` is a leaf of integers in a compute type.
    KeyIndex(const Call& call, const Expr& keys) : call_(call), bits_(bits_of(keys->type)) {
        const Bounds ends = bounds(call, keys);
        least_ = cast(ends.min, bits_);
        const std::int64_t span = call.read_integer(Term(cast(ends.max, bits_)) - least_);
        if (span < std::min(4 * keys->shape.size + 1024, max_indexed_keys)) absent_ = span + 1;
        else build_buckets(keys);
    }

    std::int64_t slot_count() const { return absent_ + 1; }

    Expr slots(const Expr& keys) const {
        if (hashes_) return call_.in_memory(place_of(hashed(keys)));
        return cast((Term(cast(keys, bits_)) - least_).with(Op::minimum, absent_), Type::i32);
    }

private:
    /// By the golden ratio, which spreads evenly. It is odd, so no two keys share a hash.
    Term hashed(const Expr& keys) const {
        return Term(cast(keys, bits_)) *
               make_constant(bits_, bits_ == Type::u32 ? 0x9e3779b9 : 0x9e3779b97f4a7c15);
    }

    void build_buckets(const Expr& keys) {
        hashes_ = make_leaf(
            run_firsts(call_, make_leaf(sorted(call_, hashed(keys), Direction::ascending))));
        absent_ = hashes_->shape.size;
        const auto bucket_bits =
            static_cast<int>(std::bit_width(static_cast<std::uint64_t>(absent_ - 1)));
        shift_ = 8 * size_of(bits_) - std::max(bucket_bits, 1);
        const std::int64_t buckets = std::int64_t{1} << std::max(bucket_bits, 1);
        starts_ =
            make_leaf(offsets_of_keys(call_, cast(Term(hashes_) >> shift_, Type::i32), buckets));
        longest_ = longest_segment(call_, starts_);
    }

    /// It tries the first two of the bucket, and then halves the rest. A key that is settled reads
    /// element 0, as its neighbours do, which costs nothing.
    Expr place_of(const Term& hash) const {
        const auto within = [this](const Term& place) {
            return place.with(Op::minimum, absent_ - 1);
        };
        Term place = within(make_gather(starts_, cast(hash >> shift_, Type::i32), true));
        Term there = make_gather(hashes_, place, true);
        const auto advance = [&](std::int64_t step, bool may_overshoot) {
            const Term is_short = there < hash;
            const Term next = where(is_short, within(place + step), 0);
            const Term seen = make_gather(hashes_, next, true);
            const Term moves = may_overshoot ? is_short : is_short & (seen <= hash);
            place = where(moves, next, place);
            there = where(moves, seen, there);
        };
        if (longest_ > 1) advance(1, true);
        const auto rest = static_cast<std::uint64_t>(std::max<std::int64_t>(longest_ - 2, 0));
        for (auto step = static_cast<std::int64_t>(std::bit_floor(rest)); step > 0; step /= 2)
            advance(step, false);
        return where(equals(there, hash), place, absent_);
    }

    const Call& call_;
    Type bits_;
    Expr least_;
    std::int64_t absent_ = 0;
    // For keys too far apart to be slots themselves: their distinct hashes in order, and where
    // those with the same leading bits begin.
    Expr hashes_, starts_;
    int shift_ = 0;
    std::int64_t longest_ = 0;
};

/// Both are integers of one compute type. Only the smaller table is indexed.
Slots slots_of_codes(const Call& call, Expr left, Expr right) {
    Expr& smaller = left->shape.size < right->shape.size ? left : right;
    if (smaller->shape.size > max_indexed_keys)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "both tables are past the limit of 2^30 keys");
    smaller = call.in_memory(smaller);
    const KeyIndex index(call, smaller);
    return {index.slots(left), index.slots(right), index.slot_count()};
}

Slots slots_of_both(const Call& call, const Slots& first, const Slots& second) {
    const Type type = index_type_for(first.count * second.count);
    const auto paired = [&](const Expr& high, const Expr& low) {
        return Term(cast(high, type)) * second.count + low;
    };
    return slots_of_codes(call, paired(first.left, second.left), paired(first.right, second.right));
}

Slots slots_of_part(const Call& call, const Expr& left, const Expr& right) {
    const Type a = left->type, b = right->type;
    if (!is_integer(a) || !is_integer(b)) {
        const Type type = floating_for(a, b);
        return slots_of_codes(call, equality_code(cast(left, type)),
                              equality_code(cast(right, type)));
    }
    for (const Type type : {Type::i32, Type::u32, Type::i64, Type::u64})
        if (range_of(type).holds(range_of(a)) && range_of(type).holds(range_of(b)))
            return slots_of_codes(call, cast(left, type), cast(right, type));
    // No type holds both a signed integer and uint64, so the sign is a key of its own.
    return slots_of_both(call, slots_of_part(call, cast(left, Type::u64), cast(right, Type::u64)),
                         slots_of_part(call, Term(left) < 0, Term(right) < 0));
}

} // namespace

Slots slots_of(const Call& call, std::span<const Expr> left, std::span<const Expr> right) {
    Slots slots = slots_of_part(call, left[0], right[0]);
    for (std::size_t part = 1; part < left.size(); ++part)
        slots = slots_of_both(call, slots, slots_of_part(call, left[part], right[part]));
    return slots;
}

} // namespace gpuvec
