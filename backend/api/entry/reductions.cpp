// C entry points: reductions.
#include "algorithms/order/quantile.hpp"
#include "algorithms/reduce/scheduler.hpp"
#include "algorithms/reduce/statistics.hpp"
#include "api/call.hpp"

#include <algorithm>

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

Expr reduced(const Call& call, int32_t reduction, Type type, const Expr& value) {
    switch (reduction) {
    case GPUVEC_REDUCE_SUM: return total(call, Op::add, type, value);
    case GPUVEC_REDUCE_PRODUCT: return total(call, Op::multiply, type, value);
    case GPUVEC_REDUCE_MIN: return bounds(call, value).min;
    case GPUVEC_REDUCE_MAX: return bounds(call, value).max;
    case GPUVEC_REDUCE_ARGMIN: return index_of_bound(call, value, false);
    case GPUVEC_REDUCE_ARGMAX: return index_of_bound(call, value, true);
    case GPUVEC_REDUCE_NANMIN: return bounds(call, value, true).min;
    case GPUVEC_REDUCE_NANMAX: return bounds(call, value, true).max;
    case GPUVEC_REDUCE_MEAN: return mean(call, type, value);
    case GPUVEC_REDUCE_NORM: return norm(call, type, value);
    case GPUVEC_REDUCE_COUNT: return total(call, Op::add, Type::i64, as_mask(value));
    case GPUVEC_REDUCE_ANY: return any(call, value);
    case GPUVEC_REDUCE_ALL: return all(call, value);
    case GPUVEC_REDUCE_NANSUM: return nan_sum(call, type, value);
    case GPUVEC_REDUCE_NANMEAN: return nan_mean(call, type, value);
    case GPUVEC_REDUCE_LOGSUMEXP: return log_sum_exp(call, type, value);
    default: return median(call, type, value);
    }
}

const char* reduction_name(int32_t reduction) {
    constexpr std::array names{"reduce", "sum",    "product", "min",     "max",       "argmin",
                               "argmax", "nanmin", "nanmax",  "mean",    "norm",      "count",
                               "any",    "all",    "nansum",  "nanmean", "logsumexp", "median"};
    return names[static_cast<std::size_t>(reduction) < names.size() ? reduction : 0];
}

Expr statistic(const Statistics& statistics, int32_t wanted, uint64_t ddof) {
    switch (wanted) {
    case GPUVEC_STAT_MIN: return statistics.bounds().min;
    case GPUVEC_STAT_MAX: return statistics.bounds().max;
    case GPUVEC_STAT_MEAN: return statistics.mean();
    case GPUVEC_STAT_VARIANCE: return statistics.variance(ddof);
    default: return statistics.stddev(ddof);
    }
}

/// Results along an axis are arrays of their own.
template <class Result> Result as_result(const Call& call, const Expr& found) {
    if constexpr (std::is_same_v<Result, View>) return settle(call, found);
    else return found;
}

template <class Result>
Result checked_reduction(const Operands& operands, const Call& call, int32_t reduction,
                         int32_t type, const Expr& value) {
    operands.choice(reduction, GPUVEC_REDUCE_MEDIAN, "a reduction");
    const Type wanted = checked_type(type);
    Scheduler scheduler(call, *value);
    auto result = as_result<Result>(
        scheduler.call(), cast(reduced(scheduler.call(), reduction, wanted, value), wanted));
    scheduler.commit();
    return result;
}

template <class Result>
std::vector<Result> checked_statistics(const Operands& operands, const Call& asked,
                                       const Expr& value, uint64_t ddof, const int32_t* wanted,
                                       int32_t count) {
    const std::span list(&required(wanted, "wanted"), operands.columns(count, 1));
    for (const int32_t each : list) operands.choice(each, GPUVEC_STAT_STDDEV, "a statistic");
    operands.ddof(ddof);

    const bool wants_ends = std::ranges::max(list) <= GPUVEC_STAT_MAX;
    Scheduler scheduler({wants_ends ? "minmax" : asked.name, asked.device, asked.axis}, *value);
    const Call& call = scheduler.call();
    std::vector<Result> found;
    if (wants_ends) {
        const Bounds ends = bounds(call, value);
        for (const int32_t each : list)
            found.push_back(as_result<Result>(call, each == GPUVEC_STAT_MIN ? ends.min : ends.max));
    } else {
        const Statistics statistics(call, value);
        for (const int32_t each : list)
            found.push_back(as_result<Result>(call, statistic(statistics, each, ddof)));
    }
    scheduler.commit();
    return found;
}

} // namespace

gpuvec_status gpuvec_reduce(int32_t reduction, int32_t type, const gpuvec_operand* values,
                            gpuvec_expr** result) {
    return compute_into(result, reduction_name(reduction), [&](Operands& operands) {
        const Expr value = operands.collection(values, "values");
        return checked_reduction<Expr>(operands, operands.call(), reduction, type, value);
    });
}

gpuvec_status gpuvec_reduce_axis(int32_t reduction, int32_t type, const gpuvec_operand* values,
                                 int32_t axis, gpuvec_array** result) {
    return compute_into(result, reduction_name(reduction), [&](Operands& operands) {
        const Expr matrix = operands.lines(values, axis);
        return checked_reduction<View>(operands, operands.call(), reduction, type, matrix);
    });
}

gpuvec_status gpuvec_reduce_along(int32_t reduction, int32_t type, const gpuvec_operand* values,
                                  const int32_t* axes, int32_t axis_count, uint32_t flags,
                                  gpuvec_array** result) {
    return compute_into(result, reduction_name(reduction), [&](Operands& operands) {
        require_flags(flags, GPUVEC_KEEPDIMS);
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, checked_list(axes, axis_count, "axes"));
        return lines.reduced(
            checked_reduction<View>(operands, lines.call(), reduction, type, lines.matrix(value)),
            flags != 0);
    });
}

gpuvec_status gpuvec_quantile(int32_t type, const gpuvec_operand* values, const double* q,
                              uint64_t count, const int32_t* axes, int32_t axis_count,
                              uint32_t flags, gpuvec_array** result) {
    return guarded([&] {
        Operands operands("quantile");
        required(result, "result");
        require_flags(flags, GPUVEC_KEEPDIMS | GPUVEC_QUANTILE_LIST);
        const bool is_list = (flags & GPUVEC_QUANTILE_LIST) != 0;
        if (!is_list && count != 1) operands.refuse("several q need GPUVEC_QUANTILE_LIST");
        require_host_array(q, Type::f64, checked_size("gpu::quantile", count), "q");
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, checked_list(axes, axis_count, "axes"));
        const Shape shape = lines.reduced_shape((flags & GPUVEC_KEEPDIMS) != 0,
                                                is_list ? std::optional(count) : std::nullopt);
        const View found =
            quantiles(lines.call(), checked_type(type), lines.matrix(value), {q, count});
        hand_over(std::array{found.reshaped(shape)}, result,
                  is_list ? Axis::none : operands.axis());
    });
}

gpuvec_status gpuvec_dot(int32_t type, const gpuvec_operand* left, const gpuvec_operand* right,
                         gpuvec_expr** result) {
    return compute_into(result, "dot", [&](Operands& operands) {
        const Expr a = operands.collection(left, "left");
        const Expr b = operands.collection(right, "right");
        Scheduler scheduler(operands.call(), *a);
        Expr product = dot(scheduler.call(), checked_type(type), a, b);
        scheduler.commit();
        return product;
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
        const Expr value = operands.collection(values, "values");
        hand_over(checked_statistics<Expr>(operands, operands.call(), value, ddof, wanted, count),
                  results);
    });
}

gpuvec_status gpuvec_stats_along(const gpuvec_operand* values, const int32_t* axes,
                                 int32_t axis_count, uint32_t flags, uint64_t ddof,
                                 const int32_t* wanted, int32_t count, gpuvec_array** results) {
    return guarded([&] {
        Operands operands("stats");
        required(results, "results");
        require_flags(flags, GPUVEC_KEEPDIMS);
        const Expr value = operands.collection(values, "values");
        const AsLines lines = operands.along(value->shape, checked_list(axes, axis_count, "axes"));
        std::vector<View> arrays;
        for (const View& found : checked_statistics<View>(operands, lines.call(),
                                                          lines.matrix(value), ddof, wanted, count))
            arrays.push_back(lines.reduced(found, flags != 0));
        hand_over(arrays, results, operands.axis());
    });
}

gpuvec_status gpuvec_stats_axis(const gpuvec_operand* values, int32_t axis, uint64_t ddof,
                                const int32_t* wanted, int32_t count, gpuvec_array** results) {
    return guarded([&] {
        Operands operands("stats");
        required(results, "results");
        const Expr matrix = operands.lines(values, axis);
        hand_over(checked_statistics<View>(operands, operands.call(), matrix, ddof, wanted, count),
                  results, operands.axis());
    });
}
