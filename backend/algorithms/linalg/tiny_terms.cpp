#include "algorithms/linalg/tiny_terms.hpp"

#include "algorithms/fields.hpp"
#include "algorithms/linalg/tiny.hpp"
#include "expr/rearrange.hpp"
#include "memory/axes.hpp"

namespace gpuvec {
namespace {

/// To element (i, j) of each matrix, whose batch axes broadcast to those of `result`.
IndexMap element_map(const Shape& source, const Shape& result, std::int64_t i, std::int64_t j) {
    MapBuilder map("", source);
    for (int axis = -result.rank; axis < -2; ++axis)
        map.add(result[axis],
                -axis > source.rank || source[axis] == 1 ? PerAxis{} : PerAxis::on(axis, 1));
    return map.finish({i, j});
}

} // namespace

TermRows term_rows(const Expr& leaf, Type type, const View& result) {
    TermRows rows(leaf->shape.rows);
    for (std::int64_t i = 0; i < leaf->shape.rows; ++i)
        for (std::int64_t j = 0; j < leaf->shape.cols; ++j)
            rows[i].emplace_back(
                cast(mapped(leaf, element_map(leaf->shape, result.shape, i, j)), type));
    return rows;
}

TermRows columns_of(const TermRows& rows) {
    TermRows columns(rows[0].size());
    for (const Terms& row : rows)
        for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
    return columns;
}

void store_rows(std::span<const View> results, const std::vector<TermRows>& values) {
    Columns outs;
    Fields elements;
    for (std::size_t which = 0; which < values.size(); ++which) {
        const Shape& shape = results[which].shape;
        for (std::int64_t i = 0; i < shape.rows; ++i)
            for (std::int64_t j = 0; j < shape.cols; ++j) {
                outs.push_back(mapped(results[which], element_map(shape, shape, i, j)));
                elements.push_back(values[which][i][j]);
            }
    }
    store_fields(std::move(outs), elements);
}

Term inner_product(const Terms& a, const Terms& b) {
    return fold_terms(Op::add, a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

Term largest_size(const Terms& line) {
    return fold_terms(Op::maximum, line.size(),
                      [&](std::size_t i) { return size_of_parts(line[i]); });
}

Term power_of_two(const Term& exponent) {
    return times_power_of_two(constant(exponent->type, 1.0), exponent);
}

void swap_if(const Term& condition, Term& a, Term& b) {
    const Term old = std::exchange(a, where(condition, b, a));
    b = where(condition, old, b);
}

void multiply_tiny(const Expr& left, const Expr& right, const View& out) {
    const TermRows columns = columns_of(term_rows(right, out.type, out));
    TermRows product;
    for (const Terms& row : term_rows(left, out.type, out)) {
        product.emplace_back();
        for (const Terms& column : columns) product.back().push_back(inner_product(row, column));
    }
    store_rows({&out, 1}, {product});
}

} // namespace gpuvec
