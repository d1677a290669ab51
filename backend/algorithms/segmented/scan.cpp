#include "algorithms/segmented/scan.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/reduce/combiners.hpp"
#include "algorithms/segmented/runs.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

Expr heads_of(const Call& call, Expr keys) {
    const std::int64_t size = keys->shape.size;
    const View heads = call.allocate(Type::boolean, size);
    assign(heads.part(0, 1), *integer(1), true);
    assign(heads.part(1, size - 1), *changes(call.in_memory(std::move(keys))), true);
    return make_leaf(heads);
}

/// Of a vector that is not empty.
View scan_from_heads(const Call& call, Op op, Type type, Expr value, Expr init, const Expr& heads) {
    if (init) init = cast(std::move(init), type);
    if (is_complex(type)) {
        int part = 0;
        return call.evaluated(*by_parts(value, [&](Expr own) {
            return make_leaf(scan_from_heads(call, op, part_of(type), std::move(own),
                                             init ? component(init, part++) : Expr{}, heads));
        }));
    }
    const Type compute_type = compute_type_of(widened(type));
    if (heads && init)
        value = where(heads, std::exchange(init, {}),
                      shift(call, value, PerAxis::on(-1, 1), {Boundary::clamp, {}}));
    if (heads || op != Op::add || !ScanJob::widens(value->type, compute_type))
        value = cast(cast(std::move(value), type), compute_type);
    if (init) init = call.in_memory(cast(std::move(init), compute_type));

    const bool is_in_place = !init && value->type == compute_type && !is_contiguous_leaf(*value);
    View out =
        is_in_place ? call.evaluated(*value) : call.allocate(compute_type, value->shape.size);
    value = is_in_place ? make_leaf(out) : call.contiguous(std::move(value));
    {
        Command command(call.device);
        command.run(
            {ScanJob{op, value->type, compute_type, init ? command.read(init) : nullptr,
                     command.read(value), heads ? command.read<std::uint8_t>(heads) : nullptr,
                     command.write(out), out.shape.size}});
    }
    return call.converted(std::move(out), type);
}

View scan_rows(const Call& call, Op op, Type type, const Expr& value, Expr init) {
    const Shape shape = value->shape;
    const Expr heads =
        shape.rows == 1 ? Expr{}
                        : call.in_memory(flattened(equals(
                              line_index(index_type_for(shape.cols), shape, Axis::per_column), 0)));
    return scan_from_heads(call, op, type, flattened(value), std::move(init), heads)
        .reshaped(shape);
}

} // namespace

View scan(const Call& call, Op op, Type type, Expr value, Expr init, Expr keys) {
    require_combiner(call, op, type);
    if (keys) call.require_same_shape(*keys, *value);
    if (value->shape.size == 0) return View::allocate(call.device, type, value->shape);
    if (call.axis == Axis::per_row) return scan_rows(call, op, type, value, std::move(init));
    if (call.axis == Axis::per_column)
        return call.evaluated(
            *make_leaf(transposed(scan_rows(call, op, type, transposed(value), std::move(init)))));
    return scan_from_heads(call, op, type, std::move(value), std::move(init),
                           keys ? heads_of(call, std::move(keys)) : Expr{});
}

} // namespace gpuvec
