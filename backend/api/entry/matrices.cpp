// C entry points: parts and rearrangements that are index maps alone.
#include "api/call.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

/// `choose` gives the IndexMap for the array's shape.
template <class Choose>
gpuvec_status view_into(gpuvec_array** view, const gpuvec_array* array, Choose choose) {
    return guarded_into(view, "view", [&] {
        const View& whole = array_of(array).view();
        return to_handle(mapped(whole, choose(whole.shape)), Array::Role::view);
    });
}

template <class Choose>
gpuvec_status map_into(gpuvec_expr** expr, const gpuvec_operand* values, Choose choose) {
    return guarded_into(expr, "expr", [&] {
        const Expr whole = to_expr(&required(values, "values"));
        return to_handle(mapped_within_limits(whole, choose(whole->shape), &device_for(*whole)));
    });
}

Shape checked_reshape(const Shape& from, int32_t rank, const uint64_t* shape) {
    const Shape to = checked_shape("gpu::reshape", rank, shape);
    if (to.rank == 0 || from.rank == 0)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::reshape: it takes and gives arrays, not scalars");
    if (to.size != from.size) refuse_shapes("reshape", from, to, "both need as many elements");
    return to;
}

} // namespace

gpuvec_status gpuvec_array_slice(const gpuvec_array* array, int32_t axis, uint64_t first,
                                 uint64_t count, int64_t stride, gpuvec_array** view) {
    return view_into(view, array, [&](const Shape& shape) {
        return IndexMap::slice(shape, axis, first, count, stride);
    });
}

gpuvec_status gpuvec_array_block(const gpuvec_array* array, uint64_t row, uint64_t column,
                                 uint64_t rows, uint64_t columns, gpuvec_array** view) {
    return view_into(view, array, [&](const Shape& shape) {
        return IndexMap::block(shape, row, column, rows, columns);
    });
}

gpuvec_status gpuvec_block(const gpuvec_operand* values, uint64_t row, uint64_t column,
                           uint64_t rows, uint64_t columns, gpuvec_expr** expr) {
    return map_into(expr, values, [&](const Shape& shape) {
        return IndexMap::block(shape, row, column, rows, columns);
    });
}

gpuvec_status gpuvec_array_line(const gpuvec_array* array, int32_t line, uint64_t index,
                                gpuvec_array** view) {
    return view_into(view, array,
                     [&](const Shape& shape) { return IndexMap::line(shape, line, index); });
}

gpuvec_status gpuvec_line(const gpuvec_operand* values, int32_t line, uint64_t index,
                          gpuvec_expr** expr) {
    return map_into(expr, values,
                    [&](const Shape& shape) { return IndexMap::line(shape, line, index); });
}

gpuvec_status gpuvec_array_transpose(const gpuvec_array* array, gpuvec_array** view) {
    return view_into(view, array, IndexMap::transpose);
}

gpuvec_status gpuvec_transpose(const gpuvec_operand* values, gpuvec_expr** expr) {
    return map_into(expr, values, IndexMap::transpose);
}

gpuvec_status gpuvec_array_part(const gpuvec_array* array, const gpuvec_subscript* subscripts,
                                int32_t count, gpuvec_array** view) {
    return view_into(view, array, [&](const Shape& shape) {
        return subscripted(shape, checked_list(subscripts, count, "subscripts"));
    });
}

gpuvec_status gpuvec_part(const gpuvec_operand* values, const gpuvec_subscript* subscripts,
                          int32_t count, gpuvec_expr** expr) {
    return map_into(expr, values, [&](const Shape& shape) {
        return subscripted(shape, checked_list(subscripts, count, "subscripts"));
    });
}

gpuvec_status gpuvec_array_arrange(const gpuvec_array* array, int32_t how, const int32_t* axes,
                                   int32_t count, gpuvec_array** view) {
    return view_into(view, array, [&](const Shape& shape) {
        return arranged(shape, how, checked_list(axes, count, "axes"));
    });
}

gpuvec_status gpuvec_arrange(const gpuvec_operand* values, int32_t how, const int32_t* axes,
                             int32_t count, gpuvec_expr** expr) {
    return map_into(expr, values, [&](const Shape& shape) {
        return arranged(shape, how, checked_list(axes, count, "axes"));
    });
}

gpuvec_status gpuvec_broadcast_to(const gpuvec_operand* values, int32_t rank, const uint64_t* shape,
                                  gpuvec_expr** expr) {
    return map_into(expr, values, [&](const Shape& source) {
        return broadcast_to(source, checked_shape("gpu::broadcast_to", rank, shape));
    });
}

gpuvec_status gpuvec_windows(const gpuvec_operand* values, uint64_t size, uint64_t hop,
                             int32_t axis, gpuvec_expr** expr) {
    return map_into(expr, values,
                    [&](const Shape& shape) { return windows(shape, size, hop, axis); });
}

gpuvec_status gpuvec_index(int32_t type, int32_t rank, const uint64_t* shape, int32_t axis,
                           gpuvec_expr** expr) {
    return compute_into(expr, "index", [&](Operands& /*operands*/) {
        const Shape checked = checked_shape("gpu::index", rank, shape);
        return coordinates(checked_type(type), checked, checked_axis("index", rank, axis));
    });
}

gpuvec_status gpuvec_array_reshape(const gpuvec_array* array, int32_t rank, const uint64_t* shape,
                                   gpuvec_array** view) {
    return guarded_into(view, "view", [&] {
        const View& whole = array_of(array).view();
        const Shape checked = checked_reshape(whole.shape, rank, shape);
        if (!whole.is_even())
            fail(GPUVEC_INVALID_ARGUMENT, "gpu::reshape: the elements are not evenly spaced, so no "
                                          "view has that shape; use gpuvec_reshape");
        return to_handle(whole.reshaped(checked), Array::Role::view);
    });
}

gpuvec_status gpuvec_reshape(const gpuvec_operand* values, int32_t rank, const uint64_t* shape,
                             gpuvec_expr** expr) {
    return compute_into(expr, "reshape", [&](Operands& operands) {
        const Expr value = operands.any_rank(values, "values");
        return reshaped(value, checked_reshape(value->shape, rank, shape));
    });
}

gpuvec_status gpuvec_line_index(int32_t type, int32_t line, uint64_t rows, uint64_t columns,
                                gpuvec_expr** expr) {
    const bool counts_rows = line == GPUVEC_ROW;
    return compute_into(expr, counts_rows ? "row_index" : "col_index", [&](Operands& operands) {
        operands.choice(line, GPUVEC_COLUMN, "a row or a column");
        return line_index(
            checked_type(type),
            Shape::checked_matrix(counts_rows ? "gpu::row_index" : "gpu::col_index", rows, columns),
            counts_rows ? Axis::per_row : Axis::per_column);
    });
}
