// C entry points: sorting, searching and merging.
#include "algorithms/order/search.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/order/sort_lines.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

static_assert(SortJob::max_columns == GPUVEC_MAX_COLUMNS + 1);

namespace {

gpuvec_status order_along(std::string_view name, decltype(sorted_lines)& of_lines,
                          const gpuvec_operand* values, int32_t axis, int32_t order,
                          gpuvec_array** result) {
    return compute_into(result, name, [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, {&axis, 1});
        return lines.restored(
            of_lines(lines.call(), lines.matrix(value), operands.direction(order)));
    });
}

} // namespace

gpuvec_status gpuvec_sort(gpuvec_array* keys, gpuvec_array* const* payloads, int32_t count,
                          int32_t order) {
    return guarded([&] {
        Operands operands(count == 0 ? "sort" : "sort_by_key");
        std::vector<View> columns{operands.target(keys, "keys")};
        if (count > 0) required(payloads, "payloads");
        for (const gpuvec_array* payload : std::span(payloads, operands.columns(count, 0)))
            columns.push_back(operands.target(payload, "payloads"));
        sort_in_place(operands.call(), columns, operands.direction(order));
    });
}

gpuvec_status gpuvec_sorted(const gpuvec_operand* values, int32_t order, gpuvec_array** result) {
    return compute_into(result, "sorted", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        return sorted(operands.call(), value, operands.direction(order));
    });
}

gpuvec_status gpuvec_argsort(const gpuvec_operand* values, int32_t order, gpuvec_array** indices) {
    return compute_into(indices, "argsort", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        return ranking(operands.call(), value, operands.direction(order)).indices;
    });
}

gpuvec_status gpuvec_sort_axis(gpuvec_array* keys, int32_t axis, int32_t order) {
    return guarded([&] {
        Operands operands("sort");
        operands.set_axis(axis);
        const View& matrix = operands.target(keys, "keys", 2);
        sort_lines_in_place(operands.call(), matrix, operands.direction(order));
    });
}

gpuvec_status gpuvec_sorted_axis(const gpuvec_operand* values, int32_t axis, int32_t order,
                                 gpuvec_array** result) {
    return compute_into(result, "sorted", [&](Operands& operands) {
        const Expr value = operands.lines(values, axis);
        return sorted_lines(operands.call(), value, operands.direction(order));
    });
}

gpuvec_status gpuvec_argsort_axis(const gpuvec_operand* values, int32_t axis, int32_t order,
                                  gpuvec_array** indices) {
    return compute_into(indices, "argsort", [&](Operands& operands) {
        const Expr value = operands.lines(values, axis);
        return line_ranking(operands.call(), value, operands.direction(order));
    });
}

gpuvec_status gpuvec_sort_along(gpuvec_array* keys, int32_t axis, int32_t order) {
    return guarded([&] {
        Operands operands("sort");
        const View& target = operands.target(keys, "keys", {});
        const AsLines lines = operands.along(target.shape, {&axis, 1});
        const Direction direction = operands.direction(order);
        if (const std::optional<View> matrix = lines.matrix(target))
            return sort_lines_in_place(lines.call(), *matrix, direction);
        const View result =
            lines.restored(sorted_lines(lines.call(), lines.matrix(make_leaf(target)), direction));
        assign(target, *make_leaf(result), true);
    });
}

gpuvec_status gpuvec_sorted_along(const gpuvec_operand* values, int32_t axis, int32_t order,
                                  gpuvec_array** result) {
    return order_along("sorted", sorted_lines, values, axis, order, result);
}

gpuvec_status gpuvec_argsort_along(const gpuvec_operand* values, int32_t axis, int32_t order,
                                   gpuvec_array** indices) {
    return order_along("argsort", line_ranking, values, axis, order, indices);
}

gpuvec_status gpuvec_is_sorted(const gpuvec_operand* values, int32_t order, gpuvec_expr** result) {
    return compute_into(result, "is_sorted", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        return is_sorted(operands.call(), value, operands.direction(order));
    });
}

gpuvec_status gpuvec_top_k(const gpuvec_operand* values, uint64_t k, int32_t order,
                           gpuvec_array** best, gpuvec_array** indices) {
    return guarded([&] {
        const std::array outputs{&required(best, "best"), &required(indices, "indices")};
        Operands operands("top_k");
        const Expr value = operands.vector(values, "values");
        const Ranking found = top(operands.call(), value, k, operands.direction(order));
        hand_over(std::array{found.values, found.indices}, outputs);
    });
}

gpuvec_status gpuvec_top_k_along(const gpuvec_operand* values, uint64_t k, int32_t axis,
                                 int32_t order, gpuvec_array** best, gpuvec_array** indices) {
    return guarded([&] {
        const std::array outputs{&required(best, "best"), &required(indices, "indices")};
        Operands operands("top_k");
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, {&axis, 1});
        const Ranking found =
            top_of_lines(lines.call(), lines.matrix(value), k, operands.direction(order));
        hand_over(std::array{lines.restored(found.values), lines.restored(found.indices)}, outputs);
    });
}

gpuvec_status gpuvec_search(int32_t bound, int32_t type, const gpuvec_operand* sorted,
                            const gpuvec_operand* values, int32_t order, gpuvec_array** indices) {
    const bool after_equals = bound == GPUVEC_UPPER_BOUND;
    return compute_into(
        indices, after_equals ? "upper_bound" : "lower_bound", [&](Operands& operands) {
            operands.choice(bound, GPUVEC_UPPER_BOUND, "a bound");
            const Expr table = operands.vector(sorted, "sorted");
            const Expr keys = operands.any_rank(values, "values");
            return search(operands.call(), checked_type(type), table, keys,
                          operands.direction(order), after_equals, FaultSource::search);
        });
}

gpuvec_status gpuvec_merge(int32_t how, int32_t type, const gpuvec_operand* left,
                           const gpuvec_operand* right, int32_t order, gpuvec_array** result) {
    constexpr std::array names{"merge",          "merge",
                               "set_union",      "set_intersection",
                               "set_difference", "set_symmetric_difference"};
    const char* name = names[static_cast<std::size_t>(how) < names.size() ? how : 0];
    return compute_into(result, name, [&](Operands& operands) {
        const auto merging =
            operands.choice<Merging>(how, GPUVEC_SET_SYMMETRIC_DIFFERENCE, "a way to merge");
        const Expr a = operands.vector(left, "left");
        const Expr b = operands.vector(right, "right");
        return merge(operands.call(), merging, checked_type(type), a, b, operands.direction(order));
    });
}
