#include "algorithms/order/partition.hpp"

#include "algorithms/order/sort.hpp"
#include "algorithms/staging.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

/// Of a value that is not of a 16-bit floating type, with rank 0.
Expr nth_smallest(const Call& call, Expr value, std::int64_t k) {
    const std::int64_t size = value->shape.size;
    if (!NthJob::takes(size, 1))
        return make_leaf(sorted(call, value, Direction::ascending).part(k, 1).reshaped({}));
    const View found =
        nth_of_rows(call, reshaped(std::move(value), Shape::matrix(1, size)), {&k, 1});
    return make_leaf(found.with({}));
}

} // namespace

View nth_of_rows(const Call& call, Expr rows, std::span<const std::int64_t> indices) {
    const Shape shape = rows->shape;
    const auto count = static_cast<int>(indices.size());
    View found = View::allocate(call.device, rows->type, Shape::matrix(2 * count + 1, shape.rows));
    const auto job = [&](Command& command, const Plan* plan) {
        NthJob nth{rows->type,
                   plan ? nullptr : command.read(rows),
                   command.write(found),
                   shape.rows,
                   shape.cols,
                   shape.size,
                   count,
                   {},
                   plan};
        std::ranges::copy(indices, nth.indices);
        return Job{nth};
    };
    if (!try_fusing(call, rows, job)) {
        rows = call.contiguous(std::move(rows));
        Command command(call.device);
        command.run(job(command, nullptr));
    }
    return found;
}

View partitioned(const Call& call, const Expr& value, std::uint64_t k) {
    call.require_ordered(value->type);
    if (k >= static_cast<std::uint64_t>(value->shape.size))
        call.refuse("k is ", count_text(k), ", but there are only ", value->shape.size,
                    " elements");
    View out = call.evaluated(*value);
    View sides;
    {
        const Term x = widened(make_leaf(out));
        const Term pivot = nth_smallest(call, x, static_cast<std::int64_t>(k));
        const Term side = where(in_order(x, pivot, Direction::ascending),
                                cast(in_order(pivot, x, Direction::ascending), Type::i32), 2);
        sides = evaluate(*side, Type::u8, call.device);
    }
    sort_in_place(call, std::array{sides, out}, Direction::ascending);
    return out;
}

} // namespace gpuvec
