#include "algorithms/traced/combine.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "algorithms/segmented/runs.hpp"
#include "algorithms/traced/halving.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

Fields but_last(std::span<const Expr> fields) { return {fields.begin(), fields.end() - 1}; }

/// An inclusive scan that begins again wherever `heads` is set, which goes along as one more field.
Columns scan_from_heads(const Call& call, TracedWork work, Expr heads) {
    work.start.clear();
    work.operand.push_back(std::move(heads));
    work.finish = but_last;
    work.function = [op = std::move(work.function)](const Fields& both) {
        const std::span earlier = std::span(both).first(both.size() / 2);
        const std::span later = std::span(both).last(both.size() / 2);
        Fields next = op(joined(but_last(earlier), but_last(later)));
        for (auto own = later.begin(); Expr & field : next)
            field = where(later.back(), *own++, field);
        next.push_back(Term(earlier.back()) | later.back());
        return next;
    };
    return scan_with(call, std::move(work), -1);
}

Fields gathered(const Call& call, const Columns& columns, const Expr& indices) {
    Fields found = leaves_of(columns);
    for (Expr& field : found) field = gather(call, field, indices, {Boundary::fill, integer(0)});
    return found;
}

/// If each field is one familiar operation on its own two parameters. Otherwise none.
Fields identity_of(const Function& op) {
    const Fields parameters = all_parts(op.parameters());
    const std::size_t count = parameters.size() / 2;
    Fields identity;
    for (const Expr& result : all_parts(op.results())) {
        const Node* node = result.get();
        while (node->kind == Kind::alias) node = node->operands[0];
        const std::array own{parameters[identity.size()].get(),
                             parameters[count + identity.size()].get()};
        if (node->kind != Kind::operation || !std::ranges::is_permutation(node->reads(), own))
            return {};
        if (is_one_of(node->op, Op::add, Op::multiply, Op::minimum, Op::maximum))
            identity.push_back(make_constant(result->type, identity_bits(node->op, result->type)));
        else if (is_one_of(node->op, Op::bit_and, Op::bit_or, Op::bit_xor))
            identity.push_back(cast(integer(node->op == Op::bit_and ? -1 : 0), result->type));
        else return {};
    }
    Fields whole;
    for (auto part = identity.begin(); const Expr& result : op.results())
        whole.push_back(for_parts(result, [&part](const Expr&) { return *part++; }));
    return whole;
}

} // namespace

TracedWork combining(const Call& call, const Function& op, Fields value, Fields init) {
    const std::size_t count = value.size();
    const std::span parameters = op.parameters();
    if (parameters.size() != 2 * count || op.results().size() != count ||
        !std::ranges::equal(parameters.first(count), parameters.last(count), {}, &Node::type,
                            &Node::type))
        call.refuse("for ", count,
                    " values the operator must have as many results, and two "
                    "parameters of one type for each");
    if (!op.captures().empty())
        call.refuse("the operator reads an array from outside it; it may read scalars, and tables "
                    "by gpu::gather, so make that array one more of the operands");
    prepare_to_broadcast(call.name, value);
    const Shape shape = broadcast_together(call.name, value);
    value = cast_like(std::move(value), parameters);
    for (Expr& field : value) field = materialise_if_heavy(make_alias(field, field->type, shape));
    return {{},
            -1,
            std::move(value),
            cast_like(std::move(init), parameters),
            [&op](const Fields& both) { return cast_like(op(both), op.parameters()); }};
}

Columns reduce_with(const Call& call, TracedWork work, int axis) {
    work.form = TracedJob::Form::reduce;
    work.axis = axis;
    Columns outs = allocate_like(
        call, work.operand, work.shape().with_checked_extent(text("gpu::", call.name), axis, 1));
    if (work.shape().size == 0) store_fields(outs, work.start);
    else if (!try_as_job(call, work, outs)) reduce_by_halving(call, work, outs);
    return outs;
}

Columns scan_with(const Call& call, TracedWork work, int axis) {
    work.form =
        work.start.empty() ? TracedJob::Form::inclusive_scan : TracedJob::Form::exclusive_scan;
    work.axis = axis;
    Columns outs = allocate_like(call, work.finish(work.operand), work.shape());
    if (work.shape().size > 0 && !try_as_job(call, work, outs)) scan_by_halving(call, work, outs);
    return outs;
}

Columns scan_by_key_with(const Call& call, TracedWork work, Expr keys) {
    call.require_same_shape(*keys, *work.operand[0]);
    if (work.shape().size == 0) return allocate_like(call, work.operand, work.shape());
    const Expr heads = heads_of(call, std::move(keys));
    for (std::size_t index = 0; index < work.start.size(); ++index)
        work.operand[index] =
            where(heads, work.start[index],
                  shift(call, work.operand[index], PerAxis::on(-1, 1), {Boundary::clamp, {}}));
    return scan_from_heads(call, std::move(work), heads);
}

Columns reduce_by_key_with(const Call& call, TracedWork work, Expr keys) {
    keys = call.in_memory(std::move(keys));
    const Columns running = scan_by_key_with(call, std::move(work), keys);
    const Runs found = runs(call, keys);
    const Term ends = make_leaf(found.offsets.part(1, found.firsts.shape.size));
    Columns results = stored_fields(call, gathered(call, running, ends - 1), found.firsts.shape);
    results.push_back(found.firsts);
    return results;
}

Columns segment_reduce_with(const Call& call, const Function& op, const TracedWork& work,
                            Expr offsets) {
    const std::int64_t size = work.shape().size;
    const Type index = index_type_for(size);
    offsets = call.in_memory(std::move(offsets));
    // Negative for an empty segment. Finding these also checks the offsets.
    const Term lasts =
        make_leaf(segment_reduce(call, Op::maximum, index, make_position(index, size), offsets));
    const View heads = call.zeros(Type::boolean, work.shape());
    scatter(call, heads, offsets, integer(1), Boundary::skip, false);
    Fields totals = gathered(call, scan_from_heads(call, work, make_leaf(heads)), lasts);
    if (!work.start.empty()) totals = work.function(joined(work.start, totals));

    Fields of_empty = work.start.empty() ? identity_of(op) : work.start;
    Term is_empty = lasts < 0;
    if (of_empty.empty()) {
        // A scatter past its target reports an empty one. Reading what it wrote passes that on.
        const View checked = call.zeros(Type::boolean, Shape::vector(1));
        const Term numbers = make_position(Type::i64, lasts->shape.size);
        scatter(call, checked, where(is_empty, numbers + 1, 0), integer(0), Boundary::check, false,
                FaultSource::empty_segment);
        is_empty = make_leaf(checked.with({}));
        of_empty = totals;
    }
    for (auto own = of_empty.begin(); Expr & total : totals)
        total = where(is_empty, cast(*own++, total->type), total);
    return stored_fields(call, totals, lasts->shape);
}

} // namespace gpuvec
