// C entry points: selecting and counting.
#include "algorithms/index/select.hpp"
#include "algorithms/segmented/histogram.hpp"
#include "api/call.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

gpuvec_status gpuvec_select(const gpuvec_operand* mask, const gpuvec_operand* columns,
                            int32_t count, gpuvec_array** results) {
    return guarded([&] {
        required(results, "results");
        Operands operands("select");
        const Expr keep = operands.collection(mask, "mask");
        const auto values = operands.list(columns, count, "columns", &Operands::collection);
        hand_over(select(operands.call(), keep, values), results);
    });
}

gpuvec_status gpuvec_histogram(const gpuvec_operand* values, uint64_t bins,
                               const gpuvec_operand* low, const gpuvec_operand* high,
                               gpuvec_array** counts) {
    return compute_into(counts, "histogram", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr from = operands.scalar(low, "low");
        const Expr to = operands.scalar(high, "high");
        return histogram(operands.call(), Type::i64, value, {}, bins, *from, *to);
    });
}

gpuvec_status gpuvec_histogram_weighted(int32_t type, const gpuvec_operand* values,
                                        const gpuvec_operand* weights, uint64_t bins,
                                        const gpuvec_operand* low, const gpuvec_operand* high,
                                        gpuvec_array** totals) {
    return compute_into(totals, "histogram", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr each = operands.collection(weights, "weights");
        const Expr from = operands.scalar(low, "low");
        const Expr to = operands.scalar(high, "high");
        return histogram(operands.call(), checked_type(type), value, each, bins, *from, *to);
    });
}

gpuvec_status gpuvec_histogram_edges(int32_t type, const gpuvec_operand* values,
                                     const gpuvec_operand* weights, const gpuvec_operand* edges,
                                     gpuvec_array** totals) {
    return compute_into(totals, "histogram", [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        const Expr each = weights ? operands.collection(weights, "weights") : Expr{};
        const Expr between = operands.vector(edges, "edges");
        return histogram(operands.call(), checked_type(type), value, each, between);
    });
}

gpuvec_status gpuvec_bincount(int32_t type, const gpuvec_operand* keys,
                              const gpuvec_operand* weights, const uint64_t* bins,
                              gpuvec_array** totals) {
    return compute_into(totals, "bincount", [&](Operands& operands) {
        const Expr by = operands.collection(keys, "keys");
        const Expr value = weights ? operands.collection(weights, "weights") : Expr{};
        return bincount(operands.call(), checked_type(type), by, value,
                        bins ? std::optional(*bins) : std::nullopt);
    });
}
