#include "algorithms/scan.hpp"

#include "algorithms/folded.hpp"
#include "algorithms/gather.hpp"
#include "algorithms/runs.hpp"
#include "core/set_aside.hpp"

namespace gpuvec {
namespace {

Expr heads_of(const Call& call, Expr keys) {
    const std::int64_t size = keys->shape.size;
    const View heads = call.allocate(Type::boolean, size);
    assign(heads.part(0, 1), *integer(1), true);
    assign(heads.part(1, size - 1), *changes(call.in_memory(std::move(keys))), true);
    return make_leaf(heads);
}

} // namespace

View scan(const Call& call, Op op, Type type, Expr value, Expr init, Expr keys) {
    require_combiner(call, op, type);
    const std::int64_t size = value->shape.size;
    if (keys) call.require_same_size(keys->shape.size, size);
    if (size == 0) return call.allocate(type, 0);

    const Type lane = lane_of(type);
    const Expr heads = keys ? heads_of(call, std::move(keys)) : Expr{};
    if (init) init = cast(std::move(init), type);
    if (heads && init)
        value = choose(heads, std::exchange(init, {}),
                       shift(call, std::move(value), 1, {Boundary::clamp, {}}));
    if (heads || op != Op::add || !ScanJob::widens(value->type, lane))
        value = cast(cast(std::move(value), type), lane);
    value = call.contiguous(std::move(value));
    if (init) init = call.in_memory(cast(std::move(init), lane));

    View out = call.allocate(lane, size);
    {
        const auto held = hold_leaves();
        run({ScanJob{op, value->type, lane, init ? data_of(init) : nullptr, data_of(value),
                     static_cast<const std::uint8_t*>(heads ? data_of(heads) : nullptr), out.data(),
                     size}},
            call.device);
    }
    return type == lane ? out : evaluate(*make_leaf(out), type, call.device);
}

} // namespace gpuvec
