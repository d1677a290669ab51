// C entry points: scans, segments, runs and groups.
#include "algorithms/segmented/groups.hpp"
#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/segmented/runs.hpp"
#include "algorithms/segmented/scan.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

Grouping grouping_of(Operands& operands, const gpuvec_operand* indices,
                     const gpuvec_operand* offsets, const gpuvec_operand* labels) {
    return {operands.vector(indices, "indices"), operands.vector(offsets, "offsets"),
            operands.vector(labels, "labels")};
}

} // namespace

gpuvec_status gpuvec_scan(int32_t op, int32_t type, const gpuvec_operand* keys,
                          const gpuvec_operand* values, const gpuvec_operand* init,
                          gpuvec_array** result) {
    const char* name = keys ? (init ? "exclusive_scan_by_key" : "inclusive_scan_by_key")
                            : (init ? "exclusive_scan" : "inclusive_scan");
    return compute_into(result, name, [&](Operands& operands) {
        const Expr by = keys ? operands.vector(keys, "keys") : Expr{};
        const Expr value = operands.vector(values, "values");
        const Expr start = init ? operands.scalar(init, "init") : Expr{};
        return scan(operands.call(), operands.combiner(op), checked_type(type), value, start, by);
    });
}

gpuvec_status gpuvec_scan_axis(int32_t op, int32_t type, const gpuvec_operand* values, int32_t axis,
                               const gpuvec_operand* init, gpuvec_array** result) {
    return compute_into(
        result, init ? "exclusive_scan" : "inclusive_scan", [&](Operands& operands) {
            const Expr value = operands.lines(values, axis);
            const Expr start = init ? operands.scalar(init, "init") : Expr{};
            return scan_along(operands.call(), operands.combiner(op), checked_type(type), value,
                              axis_along(operands.axis()), start);
        });
}

gpuvec_status gpuvec_scan_along(int32_t op, int32_t type, const gpuvec_operand* values,
                                int32_t axis, const gpuvec_operand* init, gpuvec_array** result) {
    return compute_into(
        result, init ? "exclusive_scan" : "inclusive_scan", [&](Operands& operands) {
            const Expr value = operands.collection(values, "values");
            const Expr start = init ? operands.scalar(init, "init") : Expr{};
            return scan_along(operands.call(), operands.combiner(op), checked_type(type), value,
                              operands.axis_of(value->shape, axis), start);
        });
}

gpuvec_status gpuvec_segment_reduce(int32_t op, int32_t type, const gpuvec_operand* values,
                                    const gpuvec_operand* offsets, gpuvec_array** result) {
    const char* name = op == GPUVEC_OP_ADD ? "segment_sum" : "segment_reduce";
    return compute_into(result, name, [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Expr ends = operands.vector(offsets, "offsets");
        return segment_reduce(operands.call(), operands.combiner(op), checked_type(type), value,
                              ends);
    });
}

gpuvec_status gpuvec_reduce_by_key(int32_t op, int32_t type, const gpuvec_operand* keys,
                                   const gpuvec_operand* values, gpuvec_array** run_keys,
                                   gpuvec_array** result) {
    return guarded([&] {
        const std::array outputs{&required(run_keys, "run_keys"), &required(result, "result")};
        Operands operands("reduce_by_key");
        const Expr by = operands.vector(keys, "keys");
        const Expr value = operands.vector(values, "values");
        hand_over(
            reduce_by_key(operands.call(), operands.combiner(op), checked_type(type), by, value),
            outputs);
    });
}

gpuvec_status gpuvec_runs(const gpuvec_operand* values, gpuvec_array** firsts,
                          gpuvec_array** lengths) {
    return guarded([&] {
        const std::array outputs{&required(firsts, "firsts"), lengths};
        Operands operands(lengths ? "run_lengths" : "unique");
        const Expr value = operands.vector(values, "values");
        const Call call = operands.call();
        if (!lengths) return hand_over(std::array{run_firsts(call, value)}, outputs);
        if (value->shape.size == 0) // which launches nothing
            return hand_over(std::array{run_firsts(call, value), call.allocate(Type::i64, 0)},
                             outputs);
        const Runs found = runs(call, value);
        const View gaps = call.evaluated(*diff(call, Type::i64, make_leaf(found.offsets)));
        hand_over(std::array{found.firsts, gaps}, outputs);
    });
}

gpuvec_status gpuvec_group_by(const gpuvec_operand* keys, gpuvec_array** distinct,
                              gpuvec_array** indices, gpuvec_array** offsets,
                              gpuvec_array** labels) {
    return guarded([&] {
        const std::array outputs{&required(distinct, "distinct"), &required(indices, "indices"),
                                 &required(offsets, "offsets"), &required(labels, "labels")};
        Operands operands("group_by");
        const Expr by = operands.vector(keys, "keys");
        hand_over(group_by(operands.call(), by), outputs);
    });
}

gpuvec_status gpuvec_group_reduce(int32_t op, int32_t type, const gpuvec_operand* values,
                                  const gpuvec_operand* indices, const gpuvec_operand* offsets,
                                  const gpuvec_operand* labels, gpuvec_array** result) {
    return compute_into(result, "groups", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Grouping grouping = grouping_of(operands, indices, offsets, labels);
        return group_reduce(operands.call(), operands.combiner(op), checked_type(type), value,
                            grouping);
    });
}

gpuvec_status gpuvec_group_mean(int32_t type, const gpuvec_operand* values,
                                const gpuvec_operand* indices, const gpuvec_operand* offsets,
                                const gpuvec_operand* labels, gpuvec_array** result) {
    return compute_into(result, "groups::mean", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Grouping grouping = grouping_of(operands, indices, offsets, labels);
        return group_mean(operands.call(), checked_type(type), value, grouping);
    });
}

gpuvec_status gpuvec_group_labels(const gpuvec_operand* indices, const gpuvec_operand* offsets,
                                  const gpuvec_operand* labels, gpuvec_array** result) {
    return compute_into(result, "groups::labels", [&](Operands& operands) {
        const Grouping grouping = grouping_of(operands, indices, offsets, labels);
        return group_labels(operands.call(), Type::i64, grouping);
    });
}

gpuvec_status gpuvec_group_end(int32_t end, const gpuvec_operand* values,
                               const gpuvec_operand* indices, const gpuvec_operand* offsets,
                               gpuvec_array** result) {
    return compute_into(result, "groups", [&](Operands& operands) {
        const bool is_last = operands.choice(end, GPUVEC_GROUP_LAST, "an end") == GPUVEC_GROUP_LAST;
        const Expr value = operands.vector(values, "values");
        const Grouping grouping{
            operands.vector(indices, "indices"), operands.vector(offsets, "offsets"), {}};
        return group_end(operands.call(), is_last, value, grouping);
    });
}

gpuvec_status gpuvec_group_variance(int32_t type, const gpuvec_operand* values, uint64_t ddof,
                                    const gpuvec_operand* indices, const gpuvec_operand* offsets,
                                    const gpuvec_operand* labels, gpuvec_array** result) {
    return compute_into(result, "groups::variance", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Grouping grouping = grouping_of(operands, indices, offsets, labels);
        return group_variance(operands.call(), checked_type(type), value, operands.ddof(ddof),
                              grouping);
    });
}

gpuvec_status gpuvec_group_quantile(int32_t type, const gpuvec_operand* values, double q,
                                    const gpuvec_operand* indices, const gpuvec_operand* offsets,
                                    const gpuvec_operand* labels, gpuvec_array** result) {
    return compute_into(result, "groups::quantile", [&](Operands& operands) {
        const Expr value = operands.vector(values, "values");
        const Grouping grouping = grouping_of(operands, indices, offsets, labels);
        return group_quantile(operands.call(), checked_type(type), value, q, grouping);
    });
}
