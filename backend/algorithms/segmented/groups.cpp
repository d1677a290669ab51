#include "algorithms/segmented/groups.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/index/select.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/runs.hpp"
#include "base/rounding.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// A column that is larger than the cache is read several times faster in order than by index.
/// That takes a table of totals for each chunk, so it suits few groups.
View labels_for(const Call& call, const Expr& keys, const Expr& distinct) {
    constexpr std::int64_t fewest_keys = std::int64_t{1} << 22;
    constexpr std::uint64_t widest_range = 1 << 20;
    const std::int64_t count = distinct->shape.size;
    if (keys->shape.size < fewest_keys || count > Labels::max_groups || !is_integer(keys->type))
        return call.allocate(Type::u16, 0);
    const auto key_at = [&](std::int64_t index) {
        return static_cast<std::uint64_t>(
            call.read_integer(cast(part_of(distinct, index, 1), Type::i64)));
    };
    const std::uint64_t min = key_at(0);
    const std::uint64_t range = key_at(count - 1) - min;
    if (range >= widest_range) return call.allocate(Type::u16, 0);
    const auto indices = [compute_type = compute_type_of(keys->type), min](Expr some_keys) {
        return cast(
            apply(Op::subtract, compute_type, std::move(some_keys), constant(compute_type, min)),
            Type::i32);
    };
    const View table = call.allocate(Type::u16, static_cast<std::int64_t>(range) + 1);
    scatter(call, table, indices(distinct), make_position(Type::i32, count), Boundary::skip, false);
    return call.evaluated(*gather(call, make_leaf(table), indices(keys)));
}

View reduce_by_label(const Call& call, Op op, Type type, Expr value, Expr labels,
                     std::int64_t groups) {
    const bool finds_bound = is_one_of(op, Op::minimum, Op::maximum);
    // Between integers the cast of a sum or a product can wait: it only drops high bits.
    const bool widens = value->type == Type::f32 && type == Type::f64;
    if (!widens && (finds_bound || !is_integer(type) || !is_integer(value->type)))
        value = widened(cast(std::move(value), type));
    const Type compute_type = compute_type_of(value->type);
    const Type from = compute_type == Type::u32 ? Type::i64 : compute_type;
    const Type wide = is_floating(from) ? Type::f64 : from == Type::u64 ? Type::u64 : Type::i64;
    value = call.contiguous(cast(std::move(value), from));
    labels = call.contiguous(std::move(labels));

    const std::int64_t size = value->shape.size;
    const std::int64_t chunk = 4096 * blocks_for(groups, 1024);
    const View totals =
        View::allocate(call.device, wide, Shape::matrix(blocks_for(size, chunk), groups));
    const Expr identity = cast_constant(*make_constant(type, identity_bits(op, type)), wide);
    {
        Command command(call.device);
        const Reduction reduction = op == Op::add        ? Reduction::sum
                                    : op == Op::multiply ? Reduction::product
                                    : op == Op::minimum  ? Reduction::min
                                                         : Reduction::max;
        const Labels domain{command.read(value),
                            command.read<std::uint16_t>(labels),
                            identity->bits,
                            groups,
                            chunk,
                            size};
        command.run({ReduceJob{nullptr, {reduction, from}, domain, command.write(totals), size}});
    }
    const Call down = call.along(Axis::per_column);
    const Expr rows = make_leaf(totals);
    const Expr result = !finds_bound        ? total(down, op, wide, rows)
                        : op == Op::minimum ? bounds(down, rows).min
                                            : bounds(down, rows).max;
    return evaluate(*result, type, call.device);
}

} // namespace

std::array<View, 4> group_by(const Call& call, const Expr& keys) {
    const Ranking ranked = ranking(call, keys, Direction::ascending);
    const Runs found = runs(call, make_leaf(ranked.values));
    const View labels = labels_for(call, keys, make_leaf(found.firsts));
    return {found.firsts, ranked.indices,
            evaluate(*make_leaf(found.offsets), Type::i64, call.device), labels};
}

std::vector<View> group_by_keys(const Call& call, std::span<const Expr> keys) {
    std::vector<View> results = ranking_by(call, keys, Direction::ascending);
    const std::span sorted = std::span(results).first(keys.size());
    const std::int64_t size = keys[0]->shape.size;
    // True where each group begins, and at the end of the last.
    const View bounds = call.evaluated(*full(Type::boolean, Shape::vector(size + 1), integer(1)));
    if (size > 1) {
        Term differs = make_constant(Type::boolean, 0);
        for (const View& key : sorted) differs = differs | changes(make_leaf(key));
        assign(bounds.part(1, size - 1), *differs, false);
    }
    const View offsets =
        select(call, make_leaf(bounds), std::array{make_position(Type::i64, size + 1)})[0];
    const Expr firsts = make_leaf(offsets.part(0, offsets.shape.size - 1));
    for (View& key : sorted) key = call.evaluated(*make_gather(make_leaf(key), firsts, true));
    results.push_back(offsets);
    return results;
}

View group_reduce(const Call& call, Op op, Type type, Expr value, const Grouping& grouping) {
    require_combiner(call, op, type);
    call.require_integers(*grouping.indices, "indices");
    call.require_same_size(grouping.indices->shape.size, value->shape.size);
    const std::int64_t groups = grouping.offsets->shape.size - 1;
    // Groups that were moved from have no offsets at all.
    if (groups < 1 && value->shape.size == 0) return call.allocate(type, 0);
    if (grouping.labels->shape.size == 0 || groups < 1 || groups > Labels::max_groups ||
        is_complex(type) || is_complex(value->type))
        return segment_reduce(call, op, type, gather(call, std::move(value), grouping.indices),
                              grouping.offsets);
    if (grouping.labels->type != Type::u16) call.refuse("the labels must be uint16");
    call.require_same_size(grouping.labels->shape.size, value->shape.size);
    return reduce_by_label(call, op, type, std::move(value), grouping.labels, groups);
}

View group_mean(const Call& call, Type type, const Expr& value, const Grouping& grouping) {
    require_inexact(call, type);
    const auto sum_of = [&](Type wide, Expr column) {
        return make_leaf(group_reduce(call, Op::add, wide, std::move(column), grouping));
    };
    const auto mean_of = [&](Expr part) -> Expr {
        const bool is_long = LongSum::is_needed(part->type, part->shape.size);
        if (is_long) part = call.in_memory(std::move(part));
        LongSum sum{sum_of(is_integer(part->type) ? Type::i64 : Type::f64, part), {}};
        if (is_long)
            sum.coarse = sum_of(Type::f64, Term(cast(part, Type::f64)) * reductions::coarse_scale);
        return sum.over(diff(call, Type::i64, grouping.offsets));
    };
    return evaluate(*for_parts(value, mean_of), type, call.device);
}

} // namespace gpuvec
