#include "algorithms/traced/recur.hpp"

#include "exec/materialise.hpp"

namespace gpuvec {
namespace {

/// `line_shape` has one position along the axis.
Expr for_each_line(const Call& call, Expr state, const Shape& line_shape, int axis) {
    const Shape given = state->shape;
    if (given.rank == 0) return state;
    bool fits = given.rank == line_shape.rank || given.rank + 1 == line_shape.rank;
    Shape own = line_shape;
    for (int each = -1; fits && each >= -line_shape.rank; --each) {
        const std::int64_t extent = given.rank == line_shape.rank || each > axis ? given[each]
                                    : each == axis                               ? 1
                                                                                 : given[each + 1];
        fits = extent == 1 || extent == line_shape[each];
        own = own.with_extent(each, extent);
    }
    if (!fits)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "the state has ", given,
                       " elements; it must be one value, or one for each of the ", line_shape.size,
                       " lines, in the shape of the operand without its axis");
    return broadcast(reshaped(materialise_if_heavy(std::move(state)), own), line_shape);
}

void recur_in_passes(const Call& call, const TracedWork& work, const Columns& outs) {
    const std::int64_t length = work.shape()[work.axis];
    const bool stores_each = work.form != TracedJob::Form::last_state;
    Fields state = work.start;
    for (std::int64_t step = 0; step < length; ++step) {
        const Slice now{work.axis,
                        work.form == TracedJob::Form::recur_backward ? length - 1 - step : step, 1};
        state =
            leaves_of(stored_fields(call, work.function(joined(state, sliced(work.operand, now))),
                                    work.shape().with_extent(work.axis, 1)));
        if (stores_each) store_fields(sliced(outs, now), work.finish(state));
    }
    if (!stores_each) store_fields(outs, work.finish(state));
}

} // namespace

Columns recur_with(const Call& call, const TracedWork& work) {
    const Shape& shape = work.shape();
    Columns outs = allocate_like(
        call, work.finish(work.start),
        work.form == TracedJob::Form::last_state ? shape.with_extent(work.axis, 1) : shape);
    if (shape.size > 0 && !try_as_job(call, work, outs)) recur_in_passes(call, work, outs);
    return outs;
}

std::vector<View> recur(const Call& call, const Function& body, Fields value, Fields state,
                        int axis, bool goes_backward) {
    const std::span parameters = body.parameters();
    if (parameters.size() != state.size() + value.size() || body.results().size() != state.size())
        call.refuse("the body must have a parameter for each of the state and of the operands, and "
                    "a result for each of the state");
    value = joined(cast_like(std::move(value), parameters.subspan(state.size())), body.captures());
    prepare_to_broadcast(call.name, value);
    const Shape shape = broadcast_together(call.name, value);
    call.require_same_shape(*parameters[0], *make_alias(integer(0), Type::i64, shape));
    for (Expr& field : value) field = materialise_if_heavy(make_alias(field, field->type, shape));
    const Shape line_shape = shape.with_checked_extent("gpu::recur", axis, 1);
    for (Expr& field : state) field = for_each_line(call, std::move(field), line_shape, axis);

    state = cast_like(std::move(state), parameters);
    return recur_with(call,
                      {goes_backward ? TracedJob::Form::recur_backward : TracedJob::Form::recur,
                       axis, std::move(value), std::move(state),
                       [&](const Fields& all) { return cast_like(body(all), parameters); }});
}

} // namespace gpuvec
