#include "core/equal.hpp"

#include "core/apply.hpp"
#include "core/evaluate.hpp"

namespace gpuvec {

Expr equal(Type type, Expr a, Expr b, Device& device) {
    require_same_device("equal", a->device, b->device);
    if (a->shape != b->shape) return make_constant(Type::boolean, 0);
    if (a->shape.size == 0) return make_constant(Type::boolean, 1);

    // Folds the upper half of the mask onto the lower until one element is left.
    const View mask =
        evaluate(*apply(Op::equal, type, std::move(a), std::move(b)), Type::boolean, device);
    for (std::int64_t size = mask.shape.size; size > 1; size -= size / 2) {
        const View lower = mask.part(0, size / 2);
        const View upper = mask.part(size - size / 2, size / 2);
        assign(lower, *apply(Op::logical_and, Type::boolean, make_leaf(lower), make_leaf(upper)),
               true);
    }
    return make_leaf(
        evaluate(*make_leaf({mask.buffer, Type::boolean, Shape{}}), Type::boolean, device));
}

} // namespace gpuvec
