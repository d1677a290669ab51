#include "algorithms/linalg/matmul.hpp"

#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

#include <optional>

namespace gpuvec {
namespace {

/// The complex leaf whose conjugate `value` is, or null.
const Node* conjugated_leaf(const Node& value) {
    if (value.kind != Kind::pair) return nullptr;
    const Node& re = *value.operands[0];
    const Node& negated = *value.operands[1];
    if (re.kind != Kind::component || re.bits != 0 || negated.kind != Kind::operation ||
        negated.op != Op::negate)
        return nullptr;
    const Node& im = *negated.operands[0];
    const Node* leaf = re.operands[0];
    return im.kind == Kind::component && im.bits == 1 && im.operands[0] == leaf &&
                   leaf->kind == Kind::input
               ? leaf
               : nullptr;
}

/// The transpose of `value` where it lies, if BLAS can read that.
std::optional<Factor> as_factor(Command& command, const Node& value) {
    const Node* conjugated = conjugated_leaf(value);
    if (!conjugated && value.kind != Kind::input) return {};
    const View& view = command.hold(conjugated ? *conjugated : value);
    const auto lines = [&](std::int64_t count, std::int64_t pitch, std::int64_t length,
                           std::int64_t step, Transposition how) -> std::optional<Factor> {
        if (count == 1) pitch = length;
        if ((length > 1 && step != 1) || pitch < length || pitch > INT32_MAX) return {};
        return Factor{command.read(view), static_cast<std::int32_t>(pitch), how};
    };
    const Shape& shape = view.shape;
    if (const auto by_rows = lines(shape.rows, view.strides.rows, shape.cols, view.strides.cols,
                                   Transposition::none);
        by_rows && !conjugated)
        return by_rows;
    return lines(shape.cols, view.strides.cols, shape.rows, view.strides.rows,
                 conjugated ? Transposition::conjugate : Transposition::plain);
}

} // namespace

std::int32_t blas_extent(const Call& call, std::int64_t extent) {
    if (extent > INT32_MAX)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, extent,
                       " elements are past the limit of 2^31 - 1 that BLAS and LAPACK can count");
    return static_cast<std::int32_t>(extent);
}

View matmul(const Call& call, Type type, Expr left, Expr right) {
    const Shape a = left->shape;
    const Shape b = right->shape.rank == 2 ? right->shape : Shape::matrix(right->shape.size, 1);
    if (a.rank == 1 && right->shape.rank == 1)
        call.refuse("both operands are vectors; use gpu::dot");
    if (a.cols != b.rows)
        refuse_shapes(call.name, a, right->shape,
                      "the first needs as many columns as the second has rows");
    const Shape both = Shape::checked_matrix("gpu::matmul", a.rows, b.cols);
    const Shape shape = a.rank == right->shape.rank ? both : Shape::vector(both.size);
    left = cast(std::move(left), type);
    right = cast(std::move(right), type);
    if (shape.size == 0 || a.cols == 0) return call.evaluated(*full(type, shape, integer(0)));

    const std::int32_t m = blas_extent(call, b.cols);
    const std::int32_t n = blas_extent(call, a.rows);
    const std::int32_t k = blas_extent(call, a.cols);
    if (right->shape.rank == 1) right = reshaped(std::move(right), b);
    View out = View::allocate(call.device, type, shape);
    for (;;) {
        const std::array operands{left, right}; // which must outlive the command
        // BLAS reads each matrix as its transpose, and (a b)' = b' a'.
        Command command(call.device);
        const std::optional<Factor> first = as_factor(command, *right);
        const std::optional<Factor> second = as_factor(command, *left);
        if (first && second) {
            command.run(
                {MultiplyJob{type, *first, *second, command.write(out), m, n, k, shape.size}});
            return out;
        }
        Expr& unreadable = first ? left : right;
        unreadable = make_leaf(call.evaluated(*unreadable));
    }
}

} // namespace gpuvec
