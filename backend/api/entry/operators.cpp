// C entry points: a user's own functions, and several keys.
#include "algorithms/order/sort.hpp"
#include "algorithms/segmented/groups.hpp"
#include "algorithms/traced/combine.hpp"
#include "algorithms/traced/comparator.hpp"
#include "algorithms/traced/recur.hpp"
#include "api/call.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

std::size_t checked_parameters(const Operands& operands, int32_t count) {
    operands.columns(count / 2 + count % 2, 1);
    return static_cast<std::size_t>(count);
}

struct Trace {
    OpenLoop loop;
    Fields results;

    /// Once every operand has been taken, since it may compute scalars on their device.
    Function function(const Operands& operands) const { return {operands.call(), loop, results}; }
};

Trace ended_trace(Operands& operands, const gpuvec_function* given) {
    const gpuvec_function& function = required(given, "function");
    Trace trace; // not in nested braces, which GCC 12 destroys twice if a later member throws
    trace.loop.round = Expr::share(node_of(function.trace, "trace"));
    trace.results = operands.list(function.results, function.result_count, "results");
    for (const gpuvec_expr* parameter :
         std::span(&required(function.parameters, "parameters"),
                   checked_parameters(operands, function.parameter_count)))
        trace.loop.state.push_back(Expr::share(node_of(parameter, "parameters")));
    require_no_outer_assignment(operands.call().name, function.trace);
    end_trace(trace.loop);
    return trace;
}

Function function_of(Operands& operands, const gpuvec_function* given) {
    return ended_trace(operands, given).function(operands);
}

Direction direction_of(const Operands& operands, int32_t order, const gpuvec_function* less) {
    if (less && order == GPUVEC_DESCENDING)
        operands.refuse(
            "with a comparator the order must be GPUVEC_ASCENDING; exchange its parameters");
    return operands.direction(order);
}

/// Some may be scalars, but not all.
Fields fields_of(Operands& operands, const gpuvec_operand* values, int32_t count,
                 decltype(&Operands::any_rank) take = &Operands::any_rank) {
    Fields fields = operands.list(values, count, "values", take);
    if (std::ranges::all_of(fields, [](const Expr& field) { return field->shape.rank == 0; }))
        operands.refuse("`values` must have a vector or an array among them");
    return fields;
}

Fields optional_scalars(Operands& operands, const gpuvec_operand* init, int32_t count) {
    return init ? operands.list(init, count, "init", &Operands::scalar) : Fields{};
}

/// The last of the `views` go to the `others`, and those before them to `list`.
void hand_over_list(std::span<const View> views, gpuvec_array** list,
                    std::initializer_list<gpuvec_array**> others) {
    std::vector<gpuvec_array**> outputs;
    while (outputs.size() + others.size() < views.size()) outputs.push_back(list++);
    outputs.insert(outputs.end(), others);
    hand_over(views, outputs);
}

} // namespace

gpuvec_status gpuvec_function_begin(const gpuvec_operand* values, int32_t value_count,
                                    const int32_t* types, int32_t count, gpuvec_expr** trace,
                                    gpuvec_expr** parameters) {
    return guarded([&] {
        required(trace, "trace");
        required(parameters, "parameters");
        Operands operands("tuple");
        const Shape shape = common_shape("tuple", operands.list(values, value_count, "values"));
        Fields zeros;
        for (const int32_t type :
             std::span(&required(types, "types"), checked_parameters(operands, count)))
            zeros.push_back(full(checked_type(type), shape, integer(0)));
        const std::uint64_t epoch = Epoch::begin();
        OpenLoop loop = open_loop(1, std::move(zeros));
        loop.state.push_back(loop.round);
        std::vector<gpuvec_expr*> handles(loop.state.size());
        hand_over(loop.state, handles.data());
        *trace = handles.back();
        note_open_loop(*trace, epoch);
        std::copy_n(handles.begin(), count, parameters);
    });
}

gpuvec_status gpuvec_reduce_with(const gpuvec_function* op, const gpuvec_operand* values,
                                 int32_t count, const gpuvec_operand* init, const int32_t* axes,
                                 int32_t axis_count, uint32_t flags, gpuvec_array** results) {
    return guarded([&] {
        required(results, "results");
        require_flags(flags, axis_count == 0 ? 0 : GPUVEC_KEEPDIMS);
        Operands operands("reduce");
        const Fields value = fields_of(operands, values, count);
        const Fields start = optional_scalars(operands, &required(init, "init"), count);
        const Function function = function_of(operands, op);
        const Call call = operands.call();
        TracedWork work = combining(call, function, value, start);
        const Shape shape = work.shape();
        const std::span named = checked_list(axes, axis_count, "axes");
        if (named.empty()) {
            for (Expr& field : work.operand) field = flattened(std::move(field));
            Columns totals = reduce_with(call, std::move(work), -1);
            for (View& total : totals) total = total.with({});
            return hand_over(totals, results);
        }
        const AsLines lines = operands.along(shape, named);
        if (named.size() > 1)
            for (Expr& field : work.operand) field = lines.matrix(field);
        const int axis =
            named.size() == 1 ? operands.axis_of(shape, named[0]) : axis_along(lines.call().axis);
        Columns totals = reduce_with(call, std::move(work), axis);
        for (View& total : totals) total = lines.reduced(total, flags != 0);
        hand_over(totals, results, operands.axis());
    });
}

gpuvec_status gpuvec_scan_with(const gpuvec_function* op, const gpuvec_operand* keys,
                               const gpuvec_operand* values, int32_t count,
                               const gpuvec_operand* init, int32_t axis, gpuvec_array** results) {
    return guarded([&] {
        required(results, "results");
        Operands operands(keys ? (init ? "exclusive_scan_by_key" : "inclusive_scan_by_key")
                               : (init ? "exclusive_scan" : "inclusive_scan"));
        const Expr by = keys ? operands.vector(keys, "keys") : Expr{};
        const Fields value = fields_of(operands, values, count);
        const Fields start = optional_scalars(operands, init, count);
        const Function function = function_of(operands, op);
        TracedWork work = combining(operands.call(), function, value, start);
        const int own_axis = operands.axis_of(work.shape(), axis);
        hand_over(by ? scan_by_key_with(operands.call(), std::move(work), by)
                     : scan_with(operands.call(), std::move(work), own_axis),
                  results);
    });
}

gpuvec_status gpuvec_reduce_by_key_with(const gpuvec_function* op, const gpuvec_operand* keys,
                                        const gpuvec_operand* values, int32_t count,
                                        gpuvec_array** run_keys, gpuvec_array** results) {
    return guarded([&] {
        required(run_keys, "run_keys");
        required(results, "results");
        Operands operands("reduce_by_key");
        const Expr by = operands.vector(keys, "keys");
        const Fields value = fields_of(operands, values, count, &Operands::below_matrix);
        const Function function = function_of(operands, op);
        const Call call = operands.call();
        hand_over_list(reduce_by_key_with(call, combining(call, function, value, {}), by), results,
                       {run_keys});
    });
}

gpuvec_status gpuvec_segment_reduce_with(const gpuvec_function* op, const gpuvec_operand* values,
                                         int32_t count, const gpuvec_operand* init,
                                         const gpuvec_operand* offsets, gpuvec_array** results) {
    return guarded([&] {
        required(results, "results");
        Operands operands("segment_reduce");
        const Fields value = fields_of(operands, values, count, &Operands::below_matrix);
        const Fields start = optional_scalars(operands, init, count);
        const Expr ends = operands.vector(offsets, "offsets");
        const Function function = function_of(operands, op);
        const Call call = operands.call();
        hand_over(
            segment_reduce_with(call, function, combining(call, function, value, start), ends),
            results);
    });
}

gpuvec_status gpuvec_recur(const gpuvec_function* body, const gpuvec_operand* values, int32_t count,
                           const gpuvec_operand* state, int32_t state_count, int32_t axis,
                           uint32_t flags, gpuvec_array** results) {
    return guarded([&] {
        required(results, "results");
        require_flags(flags, GPUVEC_BACKWARD);
        Operands operands("recur");
        const Fields value = fields_of(operands, values, count);
        const Fields start = operands.list(state, state_count, "state");
        const Function function = function_of(operands, body);
        hand_over(recur(operands.call(), function, value, start,
                        operands.axis_of(common_shape("recur", value), axis), flags != 0),
                  results);
    });
}

gpuvec_status gpuvec_linear_scan(int32_t type, const gpuvec_operand* a, const gpuvec_operand* b,
                                 int32_t axis, gpuvec_array** result) {
    return compute_into(result, "linear_scan", [&](Operands& operands) {
        const Fields both{operands.any_rank(a, "a"), operands.any_rank(b, "b")};
        const Shape shape = common_shape("linear_scan", both);
        if (shape.rank == 0) operands.refuse("`a` or `b` must be a vector or an array");
        return linear_scan(operands.call(), checked_type(type), both[0], both[1],
                           operands.axis_of(shape, axis));
    });
}

gpuvec_status gpuvec_sort_with(const gpuvec_function* less, gpuvec_array* const* columns,
                               int32_t count, int32_t key_count, int32_t order) {
    return guarded([&] {
        Operands operands(count == key_count ? "sort" : "sort_by_key");
        // First, or the sort itself would count as a write within the function.
        const Trace trace = less ? ended_trace(operands, less) : Trace{};
        const std::size_t all =
            count > 1 ? 1 + operands.columns(count - 1, 0) : operands.columns(count, 1);
        Columns views;
        for (const gpuvec_array* column : std::span(&required(columns, "columns"), all))
            views.push_back(operands.target(column, "columns"));
        const auto keys =
            static_cast<std::size_t>(operands.choice(key_count, count, "a number of keys"));
        const Direction direction = direction_of(operands, order, less);
        if (!less) return sort_in_place(operands.call(), views, direction, keys);
        sort_with(operands.call(), trace.function(operands), views, keys);
    });
}

gpuvec_status gpuvec_argsort_with(const gpuvec_function* less, const gpuvec_operand* keys,
                                  int32_t count, int32_t order, gpuvec_array** indices) {
    return compute_into(indices, "argsort", [&](Operands& operands) {
        const Fields value = operands.list(keys, count, "keys", &Operands::vector);
        const Direction direction = direction_of(operands, order, less);
        if (!less) return ranking_by(operands.call(), value, direction).back();
        const Function function = function_of(operands, less);
        return argsort_with(operands.call(), function, value);
    });
}

gpuvec_status gpuvec_group_by_keys(const gpuvec_operand* keys, int32_t count,
                                   gpuvec_array** distinct, gpuvec_array** indices,
                                   gpuvec_array** offsets) {
    return guarded([&] {
        const std::array others{&required(indices, "indices"), &required(offsets, "offsets")};
        required(distinct, "distinct");
        Operands operands("group_by");
        const Fields by = operands.list(keys, count, "keys", &Operands::vector);
        hand_over_list(group_by_keys(operands.call(), by), distinct, {others[0], others[1]});
    });
}
