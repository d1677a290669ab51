#include "algorithms/segmented/runs.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/index/select.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/scan.hpp"
#include "algorithms/staging.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// The first element of each run of a leaf that is not empty, and what `others` hold there. Those
/// lack an element for the first run, so the caller fills that in.
std::vector<View> select_heads(const Call& call, const Expr& leaf, std::vector<Expr> others) {
    others.insert(others.begin(), part_of(leaf, 1, leaf->shape.size - 1));
    std::vector<View> heads = select(call, changes(leaf), others, {.before = 1, .after = 1});
    assign(heads[0].part(0, 1), *part_of(leaf, 0, 1), true);
    return heads;
}

/// In one pass, if there is a kernel for such runs and room for as many as there are keys.
std::optional<std::array<View, 2>> sum_runs(const Call& call, Type type, Expr keys, Expr value) {
    const std::int64_t size = keys->shape.size;
    if (!KeyRuns::exists(keys->type, value->type, type, size)) return {};
    const std::vector<View> made = allocate_guess(call, std::array{keys->type, type}, size);
    if (made.empty() || made[0].shape.size < size) return {};
    keys = call.contiguous(std::move(keys));
    value = call.contiguous(std::move(value));
    const View count = View::allocate(call.device, Type::i64, Shape{});
    {
        Command command(call.device);
        const KeyRuns runs{keys->type,
                           command.read(keys),
                           command.read(value),
                           command.write(made[0]),
                           command.write<std::int64_t>(count),
                           size};
        command.run({ReduceJob{
            nullptr, {Reduction::sum, value->type}, runs, command.write(made[1]), size}});
    }
    const std::int64_t found = call.read_integer(make_leaf(count));
    if (found == KeyRuns::too_long) return {};
    return {{fitted(call, made[0], found), fitted(call, made[1], found)}};
}

} // namespace

Expr changes(const Expr& leaf) {
    const std::int64_t size = leaf->shape.size - 1;
    const Term before = part_of(leaf, 0, size);
    const Term now = part_of(leaf, 1, size);
    Term differs = before.with(Op::not_equal, now);
    if (is_integer(leaf->type)) return differs;
    return differs & (equals(before, before) | equals(now, now));
}

Expr heads_of(const Call& call, Expr keys) {
    const std::int64_t size = keys->shape.size;
    const View heads = call.allocate(Type::boolean, size);
    assign(heads.part(0, 1), *integer(1), true);
    assign(heads.part(1, size - 1), *changes(call.in_memory(std::move(keys))), true);
    return make_leaf(heads);
}

View run_firsts(const Call& call, Expr value) {
    if (value->shape.size == 0) return call.allocate(value->type, 0);
    return select_heads(call, call.in_memory(std::move(value)), {})[0];
}

Runs runs(const Call& call, Expr value) {
    const std::int64_t size = value->shape.size;
    const Type index = index_type_for(size);
    if (size == 0) return {call.allocate(value->type, 0), call.zeros(index, Shape::vector(1))};
    const std::vector<View> heads = select_heads(call, call.in_memory(std::move(value)),
                                                 {iota(index, size - 1, integer(1), integer(1))});
    const std::int64_t count = heads[0].shape.size;
    const View offsets = heads[1].part(0, count + 1);
    assign(offsets.part(0, 2, count), *iota(index, 2, integer(0), integer(size)), true);
    return {heads[0], offsets};
}

std::array<View, 2> reduce_by_key(const Call& call, Op op, Type type, Expr keys, Expr value) {
    require_combiner(call, op, type);
    call.require_same_size(keys->shape.size, value->shape.size);
    if (keys->shape.size == 0) return {call.allocate(keys->type, 0), call.allocate(type, 0)};
    if (op == Op::add)
        if (const auto sums = sum_runs(call, type, keys, value)) return *sums;
    const Runs found = runs(call, std::move(keys));
    return {found.firsts,
            segment_reduce(call, op, type, std::move(value), make_leaf(found.offsets))};
}

std::int64_t longest_segment(const Call& call, const Expr& offsets) {
    return call.read_integer(bounds(call, diff(call, offsets->type, offsets)).max);
}

// That is the number of segments that end at or before it.
View segment_numbers(const Call& call, Type type, Expr ends, std::int64_t size) {
    const View marks = call.zeros(index_type_for(ends->shape.size), Shape::vector(size));
    scatter(call, marks, std::move(ends), integer(1), Boundary::skip, true);
    return scan(call, Op::add, type, make_leaf(marks));
}

Expr repeat_each(const Call& call, Expr value, Expr times, int axis) {
    call.require_integers(*times, "counts");
    if (times->kind == Kind::constant) return repeat(call, value, integer_bits(*times), axis);
    if (times->shape.rank == 0) call.refuse("the count must be a host integer or a vector");
    if (value->shape[axis] != times->shape.size)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "sizes differ: ", value->shape[axis],
                       " to repeat, and ", times->shape.size, " counts");
    if (times->shape.size == 0) return value;
    times = call.in_memory(std::move(times));
    const Expr least = bounds(call, times).min;
    // Added up in double too, where the total cannot wrap.
    const Term rough = total(call, Op::add, Type::f64, times);
    const Expr ends = make_leaf(scan(call, Op::add, Type::i64, times));
    const Term last = reshaped(part_of(ends, ends->shape.size - 1, 1), {});
    const std::int64_t size =
        call.read_integer(where(Term(least) < 0, cast(least, Type::i64),
                                where(rough > max_elements, cast(rough, Type::i64), last)));
    if (size < 0) call.refuse("one of the counts is ", size);
    if (size > max_elements)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, "the counts add up to more than the limit of 2^56");
    if (value->shape.size == 0)
        return full(value->type, value->shape.with_checked_extent("gpu::repeat", axis, size),
                    integer(0));
    const View indices = segment_numbers(call, index_type_for(times->shape.size), ends, size);
    return take(call, value, make_leaf(indices), axis);
}

View segment_reduce(const Call& call, Op op, Type type, Expr value, Expr offsets) {
    require_combiner(call, op, type);
    call.require_integers(*offsets, "offsets");
    if (is_complex(type))
        return call.evaluated(*by_parts(value, [&](Expr part) {
            return make_leaf(segment_reduce(call, op, part_of(type), std::move(part), offsets));
        }));
    if (is_half(type))
        return call.converted(
            segment_reduce(call, op, Type::f32, cast(std::move(value), type), std::move(offsets)),
            type);
    const std::int64_t count = offsets->shape.size - 1;
    if (count < 0) call.refuse("the offsets are empty; there must be one more than segments");
    // A lone offset is checked as both ends of a segment.
    if (count == 0)
        return segment_reduce(call, op, type, std::move(value), tile(call, offsets, 2)).part(0, 0);

    View out = call.allocate(type, count);
    const std::int64_t size = value->shape.size;
    if (size == 0) value = full(type, Shape::vector(1), integer(0));
    const ReductionInput input = reduction_input(op, type, std::move(value));
    const Expr bounds = call.contiguous(as_indices(std::move(offsets), 0));
    const auto segments = [&](Command& command, const Plan& plan) {
        const Segments domain{read_indices(command, bounds),
                              count,
                              size,
                              command.write(out),
                              size_of(type),
                              input.flip,
                              identity_bits(op, type)};
        return Job{ReduceJob{&plan, input.combiner, domain, nullptr, plan.size}};
    };
    run_staged(call, {&input.value, 1}, 0, input.value->shape.size, segments);
    return out;
}

} // namespace gpuvec
