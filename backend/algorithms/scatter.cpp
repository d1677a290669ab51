#include "algorithms/scatter.hpp"

#include "core/set_aside.hpp"

namespace gpuvec {

void scatter(const Call& call, const View& target, Expr indices, Expr value, Boundary rule,
             bool adds, Culprit culprit) {
    if (adds && target.type == Type::boolean) call.refuse("bool cannot hold a sum");
    if (value->shape.rank > 0) call.require_same_size(indices->shape.size, value->shape.size);
    indices = bounded(call, std::move(indices), target.shape.size, rule);
    if (indices->shape.size == 0) return;
    value = cast(std::move(value), target.type);

    // Hardware adds atomically only in the lanes.
    if (adds && !is_lane(target.type)) {
        const View wide = evaluate(*make_leaf(target), Type::i32, call.device);
        scatter(call, wide, std::move(indices), std::move(value), rule, true, culprit);
        return assign(target, *make_leaf(wide), true);
    }

    indices = call.contiguous(std::move(indices));
    value = call.contiguous(std::move(value));
    set_aside(target); // which also moves these two, if they read it
    const auto held = hold_leaves();
    run({ScatterJob{adds, target.type, rule == Boundary::skip ? Culprit::none : culprit,
                    target.data(), target.shape.size, target.stride, indices_of(indices),
                    data_of(value), value->shape.rank, indices->shape.size}},
        call.device);
}

View concat(const Call& call, Type type, std::span<const Expr> parts) {
    std::int64_t size = 0;
    for (const Expr& part : parts) size = checked_size("gpu::concat", size + part->shape.size);
    View out = call.allocate(type, size);
    for (std::int64_t first = 0; const Expr& part : parts) {
        assign(out.part(first, part->shape.size), *part, false);
        first += part->shape.size;
    }
    return out;
}

} // namespace gpuvec
