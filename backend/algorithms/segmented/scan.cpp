#include "algorithms/segmented/scan.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/lines.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "algorithms/segmented/runs.hpp"
#include "algorithms/staging.hpp"

namespace gpuvec {
namespace {

/// Of a value that is not empty. Only a vector has `heads`.
View scan_lines(const Call& call, Op op, Type type, Expr value, Expr init, const Lines& lines,
                const Expr& heads = {}) {
    if (init) init = cast(std::move(init), type);
    if (is_complex(type)) {
        int part = 0;
        return call.evaluated(*by_parts(value, [&](Expr own) {
            return make_leaf(scan_lines(call, op, part_of(type), std::move(own),
                                        init ? component(init, part++) : Expr{}, lines, heads));
        }));
    }
    const Type compute_type = compute_type_of(widened(type));
    if (heads && init)
        value = where(heads, std::exchange(init, {}),
                      shift(call, value, PerAxis::on(-1, 1), {Boundary::clamp, {}}));
    if (op != Op::add || !ScanJob::widens(value->type, compute_type))
        value = cast(cast(std::move(value), type), compute_type);
    if (init) init = call.in_memory(cast(std::move(init), compute_type));

    View out = View::allocate(call.device, compute_type, value->shape);
    const auto job = [&](Command& command, const Plan* plan) {
        return Job{ScanJob{op, plan ? compute_type : value->type, compute_type,
                           init ? command.read(init) : nullptr,
                           plan ? nullptr : command.read(value),
                           heads ? command.read<std::uint8_t>(heads) : nullptr, command.write(out),
                           out.shape.size, lines, plan}};
    };
    if (!is_contiguous_leaf(*value)) {
        if (lines.count() > 1 && try_fusing(call, cast(value, compute_type), job))
            return call.converted(std::move(out), type);
        const bool is_in_place = !init && value->type == compute_type;
        if (is_in_place) initialise(out, *value);
        value = is_in_place ? make_leaf(out) : call.contiguous(std::move(value));
    }
    {
        Command command(call.device);
        command.run(job(command, nullptr));
    }
    return call.converted(std::move(out), type);
}

} // namespace

View scan(const Call& call, Op op, Type type, Expr value, Expr init, Expr keys) {
    require_combiner(call, op, type);
    if (keys) call.require_same_shape(*keys, *value);
    const Lines line{1, value->shape.size, 1};
    if (line.length == 0) return call.allocate(type, 0);
    return scan_lines(call, op, type, std::move(value), std::move(init), line,
                      keys ? heads_of(call, std::move(keys)) : Expr{});
}

View scan_along(const Call& call, Op op, Type type, Expr value, int axis, Expr init) {
    require_combiner(call, op, type);
    const Shape shape = value->shape;
    if (shape.size == 0) return View::allocate(call.device, type, shape);
    return scan_lines(call, op, type, std::move(value), std::move(init), lines_along(shape, axis));
}

} // namespace gpuvec
