// C entry points: moving elements about.
#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/segmented/runs.hpp"
#include "api/call.hpp"
#include "exec/materialise.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

Boundary rule_for_writing(const Operands& operands, int32_t boundary) {
    const auto rule =
        operands.choice<Boundary>(boundary, GPUVEC_BOUNDARY_MIRROR, "a boundary for writing");
    if (rule == Boundary::fill) operands.refuse(text(boundary, " is not a boundary for writing"));
    return rule;
}

/// `take` or `take_along_axis`.
template <class Take>
gpuvec_status take_into(gpuvec_expr** expr, std::string_view name, Take take,
                        const gpuvec_operand* values, const gpuvec_operand* indices, int32_t axis,
                        int32_t boundary, const gpuvec_operand* fill) {
    return compute_into(expr, name, [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr positions = operands.any_rank(indices, "indices");
        const Outside outside = operands.outside(boundary, fill);
        return take(operands.call(), value, positions, operands.axis_of(value->shape, axis),
                    outside);
    });
}

/// The caller's expressions that `flags` give up. One handle is one reference, even if it is both.
std::vector<const Node*> given_up(const gpuvec_operand& indices, const gpuvec_operand& values,
                                  uint32_t flags) {
    std::vector<const Node*> nodes;
    const auto add = [&](const gpuvec_operand& operand, uint32_t flag) {
        if (operand.kind != GPUVEC_OPERAND_EXPR || (flags & flag) == 0) return;
        const Node* node = &node_of(operand.as.expr, "expr");
        if (nodes.empty() || nodes[0] != node) nodes.push_back(node);
    };
    add(indices, GPUVEC_SCATTER_LAST_INDICES);
    add(values, GPUVEC_SCATTER_LAST_VALUES);
    return nodes;
}

std::vector<Expr> parts_to_join(Operands& operands, const gpuvec_operand* parts, int32_t count) {
    if (count < 1) operands.refuse(text("it needs one part or more, but the count is ", count));
    std::vector<Expr> values;
    for (const gpuvec_operand& part :
         std::span(&required(parts, "parts"), static_cast<std::size_t>(count)))
        values.push_back(operands.collection(&part, "parts"));
    return values;
}

} // namespace

gpuvec_status gpuvec_gather(const gpuvec_operand* table, const gpuvec_operand* indices,
                            int32_t boundary, const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "gather", [&](Operands& operands) {
        const Expr value = operands.vector(table, "table");
        const Expr positions = operands.any_rank(indices, "indices");
        const Outside outside = operands.outside(boundary, fill);
        return gather(operands.call(), value, positions, outside);
    });
}

gpuvec_status gpuvec_gather_at(const gpuvec_operand* values, const gpuvec_operand* indices,
                               int32_t count, int32_t boundary, const gpuvec_operand* fill,
                               gpuvec_expr** expr) {
    return compute_into(expr, "gather", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        std::vector<Expr> positions;
        for (const gpuvec_operand& index : checked_list(indices, count, "indices"))
            positions.push_back(operands.any_rank(&index, "indices"));
        const Outside outside = operands.outside(boundary, fill);
        return gather_at(operands.call(), value, positions, outside);
    });
}

gpuvec_status gpuvec_take(const gpuvec_operand* values, const gpuvec_operand* indices, int32_t axis,
                          int32_t boundary, const gpuvec_operand* fill, gpuvec_expr** expr) {
    return take_into(expr, "take", take, values, indices, axis, boundary, fill);
}

gpuvec_status gpuvec_take_along_axis(const gpuvec_operand* values, const gpuvec_operand* indices,
                                     int32_t axis, int32_t boundary, const gpuvec_operand* fill,
                                     gpuvec_expr** expr) {
    return take_into(expr, "take_along_axis", take_along_axis, values, indices, axis, boundary,
                     fill);
}

gpuvec_status gpuvec_pad(const gpuvec_operand* values, uint64_t before, uint64_t after,
                         int32_t axis, int32_t boundary, const gpuvec_operand* fill,
                         gpuvec_expr** expr) {
    return compute_into(expr, "pad", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Outside outside = operands.outside(boundary, fill);
        return pad(operands.call(), value, operands.axis_of(value->shape, axis), before, after,
                   outside);
    });
}

gpuvec_status gpuvec_shift_along(const gpuvec_operand* values, int64_t distance, int32_t axis,
                                 int32_t boundary, const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "shift", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Outside outside = operands.outside(boundary, fill);
        return shift(operands.call(), value,
                     PerAxis::on(operands.axis_of(value->shape, axis), distance), outside);
    });
}

gpuvec_status gpuvec_shift(const gpuvec_operand* values, int64_t distance, int32_t boundary,
                           const gpuvec_operand* fill, gpuvec_expr** expr) {
    return compute_into(expr, "shift", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Outside outside = operands.outside(boundary, fill);
        return shift(operands.call(), value, PerAxis::on(-1, distance), outside);
    });
}

gpuvec_status gpuvec_shift_matrix(const gpuvec_operand* values, int64_t down, int64_t right,
                                  int32_t boundary, const gpuvec_operand* fill,
                                  gpuvec_expr** expr) {
    return compute_into(expr, "shift", [&](Operands& operands) {
        const Expr value = operands.matrix(values, "values");
        const Outside outside = operands.outside(boundary, fill);
        return shift(operands.call(), value, PerAxis{down, right}, outside);
    });
}

gpuvec_status gpuvec_scatter_with(gpuvec_array* array, const gpuvec_operand* indices,
                                  const gpuvec_operand* values, int32_t boundary, uint32_t flags) {
    return guarded([&] {
        require_flags(flags, GPUVEC_SCATTER_ADD | GPUVEC_SCATTER_LAST_INDICES |
                                 GPUVEC_SCATTER_LAST_VALUES);
        const bool adds = (flags & GPUVEC_SCATTER_ADD) != 0;
        Operands operands(adds ? "scatter_add" : "scatter");
        const Boundary rule = rule_for_writing(operands, boundary);
        const View& target = operands.target(array, "array");
        Expr positions = operands.vector(indices, "indices");
        Expr value = operands.below_matrix(values, "values");
        scatter(operands.call(), target, std::move(positions), std::move(value), rule, adds,
                FaultSource::scatter, given_up(*indices, *values, flags));
    });
}

gpuvec_status gpuvec_scatter_records(gpuvec_array* const* fields, const gpuvec_operand* indices,
                                     const gpuvec_operand* values, int32_t count,
                                     int32_t boundary) {
    return guarded([&] {
        Operands operands("scatter");
        const Boundary rule = rule_for_writing(operands, boundary);
        const std::vector<View> targets = operands.targets(fields, count, "fields");
        Expr positions = operands.vector(indices, "indices");
        std::vector<Expr> each = operands.list(values, count, "values", &Operands::below_matrix);
        scatter_columns(operands.call(), targets, std::move(positions), std::move(each), rule);
    });
}

gpuvec_status gpuvec_scatter_along(gpuvec_array* array, const gpuvec_operand* indices,
                                   const gpuvec_operand* values, int32_t axis, int32_t boundary,
                                   uint32_t flags) {
    return guarded([&] {
        require_flags(flags, GPUVEC_SCATTER_ADD);
        Operands operands(flags != 0 ? "scatter_add" : "scatter");
        const Boundary rule = rule_for_writing(operands, boundary);
        const View& target = operands.target(array, "array", {});
        const Expr positions = operands.vector(indices, "indices");
        Expr value = operands.any_rank(values, "values");
        scatter_along(operands.call(), target, positions, std::move(value),
                      operands.axis_of(target.shape, axis), rule, flags != 0);
    });
}

gpuvec_status gpuvec_scatter(gpuvec_array* array, const gpuvec_operand* indices,
                             const gpuvec_operand* values, int32_t boundary) {
    return gpuvec_scatter_with(array, indices, values, boundary, 0);
}

gpuvec_status gpuvec_scatter_add(gpuvec_array* array, const gpuvec_operand* indices,
                                 const gpuvec_operand* values, int32_t boundary) {
    return gpuvec_scatter_with(array, indices, values, boundary, GPUVEC_SCATTER_ADD);
}

gpuvec_status gpuvec_repeat(const gpuvec_operand* values, const gpuvec_operand* times,
                            gpuvec_expr** expr) {
    return compute_into(expr, "repeat", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Expr counts = operands.below_matrix(times, "times");
        return repeat_each(operands.call(), value, counts, -1);
    });
}

gpuvec_status gpuvec_repeat_along(const gpuvec_operand* values, const gpuvec_operand* times,
                                  int32_t axis, gpuvec_expr** expr) {
    return compute_into(expr, "repeat", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr counts = operands.below_matrix(times, "times");
        return repeat_each(operands.call(), value, counts, operands.axis_of(value->shape, axis));
    });
}

gpuvec_status gpuvec_tile(const gpuvec_operand* values, uint64_t times, gpuvec_expr** expr) {
    return compute_into(expr, "tile", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        return tile(operands.call(), value, times);
    });
}

gpuvec_status gpuvec_tile_along(const gpuvec_operand* values, uint64_t times, int32_t axis,
                                gpuvec_expr** expr) {
    return compute_into(expr, "tile", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return tile(operands.call(), value, times, operands.axis_of(value->shape, axis));
    });
}

gpuvec_status gpuvec_diff_along(int32_t type, const gpuvec_operand* values, int32_t axis,
                                gpuvec_expr** expr) {
    return compute_into(expr, "diff", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return diff(operands.call(), checked_type(type), value,
                    operands.axis_of(value->shape, axis));
    });
}

gpuvec_status gpuvec_diff(int32_t type, const gpuvec_operand* values, gpuvec_expr** expr) {
    return compute_into(expr, "diff", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        return diff(operands.call(), checked_type(type), value);
    });
}

gpuvec_status gpuvec_concat(int32_t type, const gpuvec_operand* parts, int32_t count,
                            gpuvec_array** result) {
    return compute_into(result, "concat", [&](Operands& operands) {
        if (count < 0) operands.refuse(text("the count is ", count));
        if (count > 0) required(parts, "parts");
        std::vector<Expr> values;
        for (const gpuvec_operand& part : std::span(parts, static_cast<std::size_t>(count)))
            values.push_back(operands.below_matrix(&part, "parts"));
        return concat(operands.call(), checked_type(type), values);
    });
}

gpuvec_status gpuvec_concat_along(int32_t type, const gpuvec_operand* parts, int32_t count,
                                  int32_t axis, gpuvec_expr** expr) {
    return compute_into(expr, "concat", [&](Operands& operands) {
        const std::vector<Expr> values = parts_to_join(operands, parts, count);
        return concat_along(operands.call(), checked_type(type), values,
                            operands.axis_of(values[0]->shape, axis));
    });
}

gpuvec_status gpuvec_stack(int32_t type, const gpuvec_operand* parts, int32_t count, int32_t axis,
                           gpuvec_expr** expr) {
    return compute_into(expr, "stack", [&](Operands& operands) {
        std::vector<Expr> values = parts_to_join(operands, parts, count);
        const Call call = operands.call();
        const Shape shape = values[0]->shape;
        const int added = checked_axis(call.name, shape.rank + 1, axis);
        const IndexMap slice = arranged(shape, GPUVEC_EXPAND_DIMS, {&axis, 1});
        for (Expr& value : values) {
            if (value->shape != shape) refuse_shapes(call.name, shape, value->shape);
            value = mapped_within_limits(value, slice, &call.device);
        }
        return concat_along(call, checked_type(type), values, added);
    });
}
