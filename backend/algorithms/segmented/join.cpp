#include "algorithms/segmented/join.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/index/select.hpp"
#include "algorithms/order/search.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/key_index.hpp"
#include "algorithms/segmented/runs.hpp"
#include "algorithms/segmented/scan.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

using Pairs = std::array<View, 2>;

/// The parts of a key, as vectors.
std::vector<Expr> checked_key(const Call& call, std::span<const Expr> parts) {
    std::vector<Expr> flat;
    for (const Expr& part : parts) {
        call.require_ordered(part->type);
        if (part->shape != parts[0]->shape)
            refuse_shapes(call.name, parts[0]->shape, part->shape,
                          "the parts of one table's key must have the same shape");
        flat.push_back(flattened(part));
    }
    return flat;
}

Pairs no_pairs(const Call& call) {
    return {call.allocate(Type::i64, 0), call.allocate(Type::i64, 0)};
}

/// `present` at the slot of each right key, and `absent` at the others.
Expr by_right_slots(const Call& call, const Slots& slots, Type type, Expr present, Expr absent) {
    const View table = call.evaluated(*full(type, Shape::vector(slots.count), std::move(absent)));
    scatter(call, table, slots.right, std::move(present), Boundary::skip, false);
    return make_leaf(table);
}

std::int64_t count_true(const Call& call, Expr mask) {
    return call.read_integer(total(call, Op::add, Type::i64, std::move(mask)));
}

/// What some evenly spaced elements of a mask suggest. A short one is not looked at.
struct Forecast {
    std::int64_t likely; ///< a little more than are true, so that few pairs take little room
    bool seems_all_true;
};

Forecast forecast(const Call& call, const Expr& mask) {
    constexpr std::int64_t samples = 1 << 14;
    const std::int64_t size = mask->shape.size, spacing = (size / samples - 1) | 1;
    if (spacing < 16) return {size, false};
    const IndexMap some = IndexMap::slice(mask->shape, 0, 0, size / spacing, spacing);
    const std::int64_t found = count_true(call, mapped_within_limits(mask, some, &call.device));
    return {(found + found / 16 + 64) * spacing, found == size / spacing};
}

/// `owners` has `width` places for each slot: its right indices in order, and then -1s. The join is
/// a selection among the places of the left keys' slots.
Pairs select_pairs(const Call& call, const Expr& owners, std::int64_t width, const Expr& left) {
    const std::int64_t size = left->shape.size * width;
    const Term place = make_position(index_type_for(size), size);
    const Term partner = make_gather(
        owners,
        width == 1 ? Term(left)
                   : Term(repeat(call, left, static_cast<std::uint64_t>(width))) * width +
                         cast(place % width, Type::i32),
        true);
    const Expr has_one = partner >= 0;
    const std::array columns{cast(width == 1 ? place : place / width, Type::i64),
                             cast(partner, Type::i64)};
    const Forecast expected = forecast(call, has_one);
    // Where every key has a partner, as a foreign key does, there is nothing to select.
    if (expected.seems_all_true) {
        const View right = call.evaluated(*columns[1]);
        if (call.read_integer(bounds(call, make_leaf(right)).min) >= 0)
            return {call.evaluated(*columns[0]), right};
    }
    const std::vector<View> kept = select(call, has_one, columns, {.likely = expected.likely});
    return {kept[0], kept[1]};
}

/// If no two right keys are equal, they need no sort.
std::optional<Pairs> join_to_one(const Call& call, const Slots& slots) {
    const std::int64_t size = slots.right->shape.size;
    if (size > slots.count) return {};
    const Term owners =
        by_right_slots(call, slots, Type::i32, make_position(Type::i32, size), integer(-1));
    if (count_true(call, owners >= 0) < size) return {};
    return select_pairs(call, owners, 1, slots.left);
}

/// The right indices in the order of their slots, and where those of each slot begin.
struct Stretches {
    Expr indices, starts;
};

Stretches stretches_of(const Call& call, Expr right, std::int64_t slot_count) {
    const View slots = call.evaluated(*std::exchange(right, {}));
    const View indices = sort_with_indices(call, slots);
    return {make_leaf(indices), make_leaf(offsets_of_keys(call, make_leaf(slots), slot_count))};
}

/// If each slot has a few right keys at most, and a table of those is small beside the left keys.
std::optional<Pairs> join_to_few(const Call& call, const Slots& slots, const Stretches& right) {
    constexpr std::int64_t max_width = 4;
    const std::int64_t width = longest_segment(call, right.starts);
    const std::int64_t size = slots.count * std::min(width, max_width);
    if (width > max_width || size > std::min<std::int64_t>(slots.left->shape.size, INT32_MAX))
        return {};
    const Term place = make_position(Type::i32, size), slot = place / width;
    const Term rank = Term(make_gather(right.starts, slot, true)) + place % width;
    const Term is_taken = rank < make_gather(right.starts, slot + 1, true);
    const Expr owners =
        where(is_taken, make_gather(right.indices, where(is_taken, rank, 0), true), -1);
    return select_pairs(call, call.in_memory(owners), width, slots.left);
}

/// Waits for the number of pairs, which is added up in double, where it cannot wrap.
std::int64_t affordable_pairs(const Call& call, const Expr& counts) {
    constexpr std::uint64_t pair_bytes = 2 * sizeof(std::int64_t);
    const auto pairs =
        static_cast<std::uint64_t>(call.read_integer(total(call, Op::add, Type::f64, counts)));
    if (const std::uint64_t room = call.device.free_bytes(); pairs > room / pair_bytes)
        call.refuse_as(GPUVEC_OUT_OF_MEMORY, "the result has ", pairs, " pairs of ", pair_bytes,
                       " bytes, but ", call.device.label(), " has ", bytes_text(room),
                       " free; drop repeated keys, or join the left keys in pieces");
    return static_cast<std::int64_t>(pairs);
}

/// Each left key is repeated over its slot's stretch.
Pairs join_to_many(const Call& call, Expr left_slots, const Stretches& right) {
    const Type index = right.starts->type;
    std::array own{call.allocate(index, left_slots->shape.size),
                   call.allocate(index, left_slots->shape.size)};
    {
        const Term slot = std::exchange(left_slots, {});
        const Term stop = make_gather(right.starts, slot + 1, true);
        const Term count = stop - make_gather(right.starts, slot, true);
        assign_together(own, std::array{stop.get(), count.get()}, {});
    }
    const std::int64_t pairs = affordable_pairs(call, make_leaf(own[1]));
    if (pairs == 0) return no_pairs(call);

    // Each temporary goes as soon as it can, so that just one is left beside the result.
    const Type type = index_type_for(std::max(pairs, right.indices->shape.size));
    Expr ends = make_leaf(scan(call, Op::add, type, make_leaf(std::exchange(own[1], {}))));
    const Expr shifts =
        call.in_memory(Term(cast(make_leaf(std::exchange(own[0], {})), type)) - ends);
    const View left = segment_numbers(call, Type::i64, std::move(ends), pairs);
    const Term place =
        Term(make_gather(shifts, make_leaf(left), true)) + make_position(type, pairs);
    return {left, evaluate(*make_gather(right.indices, place, true), Type::i64, call.device)};
}

} // namespace

Pairs join(const Call& call, std::span<const Expr> left, std::span<const Expr> right) {
    const std::vector<Expr> a = checked_key(call, left), b = checked_key(call, right);
    if (a[0]->shape.size == 0 || b[0]->shape.size == 0) return no_pairs(call);
    Slots slots = slots_of(call, a, b);
    if (const std::optional<Pairs> pairs = join_to_one(call, slots)) return *pairs;
    const Stretches stretches = stretches_of(call, std::move(slots.right), slots.count);
    if (const std::optional<Pairs> pairs = join_to_few(call, slots, stretches)) return *pairs;
    return join_to_many(call, std::move(slots.left), stretches);
}

View is_in(const Call& call, std::span<const Expr> keys, std::span<const Expr> table) {
    const std::vector<Expr> a = checked_key(call, keys), b = checked_key(call, table);
    if (a[0]->shape.size == 0 || b[0]->shape.size == 0)
        return call.zeros(Type::boolean, keys[0]->shape);
    const Slots slots = slots_of(call, a, b);
    const Expr is_taken = by_right_slots(call, slots, Type::boolean, integer(1), integer(0));
    return call.evaluated(*make_gather(is_taken, slots.left, true)).reshaped(keys[0]->shape);
}

} // namespace gpuvec
