#include "algorithms/linalg/contractions.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/linalg/factoring.hpp"
#include "algorithms/linalg/matmul.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "exec/materialise.hpp"
#include "memory/axes.hpp"

namespace gpuvec {
namespace {

/// A matrix whose columns run over the `summed` axes, in that order, and its rows over the others,
/// whose extents it adds to `kept`. BLAS reads it in place if each group has one stride.
Expr over_summed_axes(const Call& call, const Expr& value, std::span<const std::int32_t> summed,
                      std::vector<std::uint64_t>& kept) {
    const Shape& shape = value->shape;
    const AxisSet is_summed(call.name, shape.rank, summed);
    MapBuilder order(call.name, shape);
    std::int64_t rows = 1, cols = 1;
    for (int axis = -shape.rank; axis < 0; ++axis) {
        if (is_summed.has(axis)) continue;
        order.keep(axis);
        kept.push_back(static_cast<std::uint64_t>(shape[axis]));
        rows *= shape[axis];
    }
    for (const std::int32_t given : summed) {
        const int axis = checked_axis(call.name, shape.rank, given);
        order.keep(axis);
        cols *= shape[axis];
    }
    const Expr ordered = mapped_within_limits(value, order.finish(), &call.device);
    const Shape matrix = Shape::matrix(rows, cols);
    if (ordered->kind == Kind::input && shape.size > 0) {
        const View view = *HeldView(*ordered);
        const MergedAxes axes = view.merged();
        if (axes.rank == 2 && axes.extents[0] == cols)
            return make_leaf(view.with({matrix, view.offset, {axes.strides[1], axes.strides[0]}}));
    }
    return make_leaf(HeldView(*call.contiguous(ordered))->reshaped(matrix));
}

/// Each row less its mean. A second mean takes out the rounding of the first, which is large
/// beside a small spread.
Term centred_rows(const Call& call, Type type, const Expr& a) {
    const auto average = [type](const Call& along, const Expr& values) {
        return mean(along, type, values);
    };
    Term values = cast(materialise_if_heavy(a), type);
    for (int pass = 0; pass < 2; ++pass)
        values = values - of_lines(call, Axis::per_row, values, average);
    return values;
}

View times_adjoint(const Call& call, const Expr& rows) {
    const Expr stored = call.in_memory(rows);
    return matmul(call, rows->type, stored, adjoint_of(stored));
}

} // namespace

View tensordot(const Call& call, Type type, const Expr& a, const Expr& b,
               std::span<const std::int32_t> axes_of_a, std::span<const std::int32_t> axes_of_b) {
    for (std::size_t pair = 0; pair < axes_of_a.size(); ++pair)
        if (a->shape[checked_axis(call.name, a->shape.rank, axes_of_a[pair])] !=
            b->shape[checked_axis(call.name, b->shape.rank, axes_of_b[pair])])
            refuse_shapes(call.name, a->shape, b->shape,
                          text("axis ", axes_of_a[pair], " of the first is summed with axis ",
                               axes_of_b[pair], " of the second, so they need one extent"));
    std::vector<std::uint64_t> kept;
    const Expr left = over_summed_axes(call, cast(a, type), axes_of_a, kept);
    const Expr right = over_summed_axes(call, cast(b, type), axes_of_b, kept);
    if (kept.empty()) kept.push_back(1);
    const std::string caller = text("gpu::", call.name);
    require_rank_within_limit(caller, kept.size());
    const Shape shape = Shape::checked(caller, kept);
    return matmul(call, type, left, transposed(right)).reshaped(shape);
}

Expr cross(const Call& call, Type type, const Expr& a, const Expr& b, std::int32_t axis) {
    const int along = checked_axis(call.name, std::min(a->shape.rank, b->shape.rank), axis);
    if (a->shape[along] != 3 || b->shape[along] != 3)
        refuse_shapes(call.name, a->shape, b->shape,
                      text("both need 3 elements along axis ", axis));
    common_shape(call.name, std::array{a, b});
    const auto ahead = [&](const Expr& value, std::int64_t by) {
        return Term(cast(shift(call, value, PerAxis::on(along, -by), {Boundary::wrap, {}}), type));
    };
    return ahead(a, 1) * ahead(b, 2) - ahead(a, 2) * ahead(b, 1);
}

View covariance(const Call& call, Type type, const Expr& a, std::uint64_t ddof) {
    const auto count = static_cast<std::uint64_t>(a->shape.cols);
    View sums = times_adjoint(call, centred_rows(call, type, a));
    const Expr means =
        Term(make_leaf(sums)) / (ddof < count ? static_cast<double>(count - ddof) : no_number);
    assign(sums, *means, true);
    return sums;
}

/// Rows of length 1 have products that cannot overflow.
View correlation(const Call& call, Type type, const Expr& a) {
    if (a->shape.cols == 0) return covariance(call, type, a, 0);
    const Term rows = centred_rows(call, type, a);
    View cosines = times_adjoint(call, rows / of_lines(call, Axis::per_row, rows, length_of));
    const Expr clamped = for_parts(make_leaf(cosines), [](const Term& part) {
        return part.with(Op::minimum, 1).with(Op::maximum, -1);
    });
    assign(cosines, *clamped, true);
    return cosines;
}

} // namespace gpuvec
