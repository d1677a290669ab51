// What a group gives beyond one combination of its elements.
#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/order/quantile.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/groups.hpp"
#include "algorithms/segmented/runs.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// Where each group begins and ends among the indices.
struct GroupBounds {
    GroupBounds(const Call& call, const Grouping& grouping, std::int64_t column_size)
        // Groups that were moved from have no offsets at all.
        : count(std::max<std::int64_t>(grouping.offsets->shape.size - 1, 0)) {
        call.require_integers(*grouping.indices, "indices");
        call.require_integers(*grouping.offsets, "offsets");
        call.require_same_size(grouping.indices->shape.size, column_size);
        if (count == 0) return;
        const Expr offsets = call.in_memory(cast(grouping.offsets, Type::i64));
        begins = part_of(offsets, 0, count);
        ends = part_of(offsets, 1, count);
    }

    std::int64_t count;
    Term begins, ends; ///< null if there are no groups
};

} // namespace

View group_labels(const Call& call, Type type, const Grouping& grouping) {
    const std::int64_t size = grouping.indices->shape.size;
    const GroupBounds groups(call, grouping, size);
    if (grouping.labels->shape.size > 0) {
        call.require_same_size(grouping.labels->shape.size, size);
        return evaluate(*grouping.labels, type, call.device);
    }
    View labels = call.zeros(type, Shape::vector(size));
    if (groups.count > 0)
        scatter(call, labels, grouping.indices,
                make_leaf(segment_numbers(call, index_type_for(groups.count), groups.ends, size)),
                Boundary::check, false);
    return labels;
}

View group_end(const Call& call, bool is_last, const Expr& value, const Grouping& grouping) {
    const GroupBounds groups(call, grouping, value->shape.size);
    if (groups.count == 0) return call.allocate(value->type, 0);
    const Expr indices = gather(call, grouping.indices, is_last ? groups.ends - 1 : groups.begins);
    return call.evaluated(*take(call, value, indices, -1));
}

// Measured from its first element, a group of equal values has a mean of exactly 0.
View group_variance(const Call& call, Type type, const Expr& value, std::uint64_t ddof,
                    const Grouping& grouping) {
    require_inexact(call, type);
    const GroupBounds groups(call, grouping, value->shape.size);
    if (groups.count == 0) return call.allocate(type, 0);
    const Expr labels = make_leaf(group_labels(call, index_type_for(groups.count), grouping));
    const auto of_own_group = [&](const View& each) {
        return gather(call, make_leaf(each), labels);
    };
    Term squares = integer(0);
    for (const Expr& part : all_parts(std::array{call.in_memory(value)})) {
        const Term moved =
            Term(cast(part, Type::f64)) - of_own_group(group_end(call, false, part, grouping));
        const Term gap = moved - of_own_group(group_mean(call, Type::f64, moved, grouping));
        squares = gap * gap + squares;
    }
    const Term sums = make_leaf(group_reduce(call, Op::add, Type::f64, squares, grouping));
    const Term divisor = groups.ends - groups.begins -
                         static_cast<std::int64_t>(std::min<std::uint64_t>(ddof, max_elements));
    return evaluate(*where(divisor > 0, sums / divisor, no_number), type, call.device);
}

View group_quantile(const Call& call, Type type, const Expr& value, double share,
                    const Grouping& grouping) {
    require_quantiles(call, type, *value, {&share, 1});
    const GroupBounds groups(call, grouping, value->shape.size);
    if (groups.count == 0) return call.allocate(type, 0);
    const View labels = group_labels(call, index_type_for(groups.count), grouping);
    const View ordered = call.evaluated(*widened(value));
    sort_in_place(call, std::array{ordered, labels}, Direction::ascending);
    sort_in_place(call, std::array{labels, ordered}, Direction::ascending);

    const Term last = groups.ends - 1;
    const auto element = [&](const Term& place) {
        return gather(call, make_leaf(ordered), place.with(Op::minimum, last));
    };
    const Term index = Term(cast(last - groups.begins, Type::f64)) * share;
    const Term below = index.with(Op::floor);
    const Term place = groups.begins + below;
    return evaluate(
        *quantile_between({element(place), element(place + 1), element(last)}, index - below), type,
        call.device);
}

} // namespace gpuvec
