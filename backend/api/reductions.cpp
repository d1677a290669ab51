// C entry points: reductions.
#include "algorithms/reduce.hpp"
#include "api/call.hpp"

#include <algorithm>

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

Expr reduced(const Call& call, int32_t reduction, Type type, const Expr& value) {
    switch (reduction) {
    case GPUVEC_REDUCE_SUM: return total(call, Op::add, type, value);
    case GPUVEC_REDUCE_PRODUCT: return total(call, Op::multiply, type, value);
    case GPUVEC_REDUCE_MIN: return bounds(call, value).least;
    case GPUVEC_REDUCE_MAX: return bounds(call, value).greatest;
    case GPUVEC_REDUCE_ARGMIN: return place_of_bound(call, value, false);
    case GPUVEC_REDUCE_ARGMAX: return place_of_bound(call, value, true);
    case GPUVEC_REDUCE_NANMIN: return bounds(call, value, true).least;
    case GPUVEC_REDUCE_NANMAX: return bounds(call, value, true).greatest;
    case GPUVEC_REDUCE_MEAN: return mean(call, type, value);
    case GPUVEC_REDUCE_NORM: return norm(call, type, value);
    case GPUVEC_REDUCE_COUNT: return total(call, Op::add, Type::i64, as_mask(value));
    case GPUVEC_REDUCE_ANY: return any(call, value);
    default: return all(call, value);
    }
}

const char* reduction_name(int32_t reduction) {
    constexpr std::array names{"reduce", "sum",    "product", "min",  "max",   "argmin", "argmax",
                               "nanmin", "nanmax", "mean",    "norm", "count", "any",    "all"};
    return names[static_cast<std::size_t>(reduction) < names.size() ? reduction : 0];
}

Expr statistic(const Statistics& statistics, int32_t wanted, uint64_t ddof) {
    switch (wanted) {
    case GPUVEC_STAT_MIN: return statistics.bounds().least;
    case GPUVEC_STAT_MAX: return statistics.bounds().greatest;
    case GPUVEC_STAT_MEAN: return statistics.mean();
    case GPUVEC_STAT_VARIANCE: return statistics.variance(ddof);
    default: return statistics.stddev(ddof);
    }
}

} // namespace

gpuvec_status gpuvec_reduce(int32_t reduction, int32_t type, const gpuvec_operand* values,
                            gpuvec_expr** result) {
    return compute_into(result, reduction_name(reduction), [&](Operands& operands) {
        operands.choice(reduction, GPUVEC_REDUCE_ALL, "a reduction");
        const Type wanted = checked_type(type);
        const Expr value = operands.vector(values, "values");
        return cast(reduced(operands.call(), reduction, wanted, value), wanted);
    });
}

gpuvec_status gpuvec_dot(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                         gpuvec_expr** result) {
    return compute_into(result, "dot", [&](Operands& operands) {
        const Expr a = operands.vector(left, "left");
        const Expr b = operands.vector(right, "right");
        return dot(operands.call(), checked_type(type), a, b);
    });
}

gpuvec_status gpuvec_equal(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                           gpuvec_expr** expr) {
    return compute_into(expr, "equal", [&](Operands& operands) {
        const Expr a = operands.any_rank(left, "left");
        const Expr b = operands.any_rank(right, "right");
        return equal(operands.call(), checked_type(type), a, b);
    });
}

gpuvec_status gpuvec_stats(const gpuvec_operand* values, uint64_t ddof, const int32_t* wanted,
                           int32_t count, gpuvec_expr** results) {
    return guarded([&] {
        Operands operands("stats");
        required(results, "results");
        const std::span list(&required(wanted, "wanted"), operands.columns(count, 1));
        for (const int32_t each : list) operands.choice(each, GPUVEC_STAT_STDDEV, "a statistic");
        if (static_cast<int64_t>(ddof) < 0) operands.refuse(text("ddof is ", count_text(ddof)));
        const Expr value = operands.vector(values, "values");
        const Call call = operands.call();

        std::vector<Expr> found;
        if (std::ranges::max(list) <= GPUVEC_STAT_MAX) {
            const Bounds ends = bounds({"minmax", call.device}, value);
            for (const int32_t each : list)
                found.push_back(each == GPUVEC_STAT_MIN ? ends.least : ends.greatest);
        } else {
            const Statistics statistics(call, value);
            for (const int32_t each : list) found.push_back(statistic(statistics, each, ddof));
        }
        hand_over(found, results);
    });
}
