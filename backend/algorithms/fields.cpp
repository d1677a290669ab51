#include "algorithms/fields.hpp"

#include "expr/rearrange.hpp"

namespace gpuvec {

Fields sliced(const Fields& value, const Slice& slice) {
    Fields parts;
    for (const Expr& field : value) parts.push_back(sliced(field, slice));
    return parts;
}

Columns sliced(const Columns& columns, const Slice& slice) {
    Columns parts;
    for (const View& column : columns) parts.push_back(sliced(column, slice));
    return parts;
}

Columns allocate_like(const Call& call, const Fields& value, const Shape& shape) {
    Columns columns;
    for (const Expr& field : value)
        columns.push_back(View::allocate(call.device, field->type, shape));
    return columns;
}

void store_fields(Columns to, const Fields& value) {
    std::vector<const Node*> nodes;
    for (const Expr& field : value) nodes.push_back(field.get());
    for (std::size_t first = 0, count = 0; first < to.size(); first += count) {
        count = std::min(to.size() - first, Movable().size());
        assign_together(std::span(to).subspan(first, count), std::span(nodes).subspan(first, count),
                        {});
    }
}

Fields leaves_of(const Columns& columns) {
    Fields leaves;
    for (const View& column : columns) leaves.push_back(make_leaf(column));
    return leaves;
}

Columns stored_fields(const Call& call, const Fields& value, const Shape& shape) {
    Columns columns = allocate_like(call, value, shape);
    store_fields(columns, value);
    return columns;
}

Fields cast_like(Fields value, std::span<const Expr> types) {
    for (auto like = types.begin(); Expr & field : value)
        field = cast(std::move(field), (*like++)->type);
    return value;
}

} // namespace gpuvec
