#include "algorithms/order/sort_lines.hpp"

#include "exec/chunks.hpp"
#include "exec/copy_on_write.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

/// Lines are sorted a chunk at a time, so that the copies and their scratch stay a small share of
/// the matrix.
std::int64_t lines_in_chunk(const Shape& matrix, Axis axis) {
    constexpr std::int64_t max_chunks = 64;
    const std::int64_t elements = std::max(chunk_sizes.min_sorted, matrix.size / max_chunks);
    return std::clamp<std::int64_t>(elements / matrix.line_length(axis), 1, INT32_MAX);
}

/// The narrowest that can number them, since every pass of a sort moves the numbers too.
Type number_type(std::int64_t lines) {
    return lines <= 1 << 8 ? Type::u8 : lines <= 1 << 16 ? Type::u16 : Type::u32;
}

/// Some lines of a matrix, as rows.
IndexMap as_rows(const Shape& matrix, Axis axis, std::int64_t first, std::int64_t count) {
    IndexMap map = IndexMap::slice(matrix, axis == Axis::per_row ? 0 : 1, first, count, 1);
    if (axis != Axis::per_row) map.swap_last_axes();
    return map;
}

/// `keys_in(map)` gives some lines of the keys. Each of `out` that has a buffer gets as many of
/// each sorted line as it has room for.
template <class KeysIn>
void sort_chunks(const Call& call, const Shape& matrix, const KeysIn& keys_in, const Ranking& out,
                 Direction direction) {
    const Shape& kept = (out.values.buffer ? out.values : out.indices).shape;
    if (kept.size == 0) return;
    const std::int64_t lines = matrix.lines(call.axis);
    const std::int64_t chunk = lines_in_chunk(matrix, call.axis);
    for (std::int64_t first = 0; first < lines; first += chunk) {
        const IndexMap map = as_rows(matrix, call.axis, first, std::min(chunk, lines - first));
        const Shape& shape = map.shape;
        const auto column = [&](const Expr& values) {
            return call.evaluated(*values).part(0, shape.size);
        };
        std::vector columns{column(keys_in(map))};
        if (out.indices.buffer)
            columns.push_back(column(coordinates(index_type_for(shape.cols), shape, -1)));
        const Ranking found{columns.front(), columns.back()};
        if (shape.rows > 1)
            columns.push_back(column(coordinates(number_type(shape.rows), shape, -2)));
        sort_in_place(call, columns, direction);
        // A stable sort by line number then gathers each line, and keeps its order.
        if (shape.rows > 1) {
            std::swap(columns.front(), columns.back());
            if (!out.values.buffer) columns.pop_back();
            sort_in_place(call, columns, Direction::ascending);
        }
        for (const auto member : {&Ranking::values, &Ranking::indices}) {
            if (!(out.*member).buffer) continue;
            const View to = mapped(out.*member, as_rows(kept, call.axis, first, shape.rows));
            assign(to, *make_leaf((found.*member).with({to.shape, 0, {shape.cols, 1}})), true);
        }
    }
}

void sort_into(const Call& call, const Expr& matrix, const Ranking& out, Direction direction) {
    sort_chunks(
        call, matrix->shape, [&matrix](const IndexMap& map) { return mapped(matrix, map); }, out,
        direction);
}

} // namespace

void sort_lines_in_place(const Call& call, const View& matrix, Direction direction) {
    call.require_ordered(matrix.type);
    copy_on_write(matrix);
    if (matrix.shape.size == 0) return;
    // Several chunks go to a copy, or a failure between two would leave only some lines sorted.
    const bool is_one_chunk =
        lines_in_chunk(matrix.shape, call.axis) >= matrix.shape.lines(call.axis);
    const View out = is_one_chunk ? matrix : View::allocate(call.device, matrix.type, matrix.shape);
    sort_chunks(
        call, matrix.shape,
        [&matrix](const IndexMap& map) { return make_leaf(mapped(matrix, map)); }, {out, {}},
        direction);
    if (!is_one_chunk) assign(matrix, *make_leaf(out), true);
}

View sorted_lines(const Call& call, const Expr& matrix, Direction direction) {
    call.require_ordered(matrix->type);
    if (matrix->shape.lines(call.axis) == 1)
        return sorted(call, flattened(matrix), direction).reshaped(matrix->shape);
    View out = View::allocate(call.device, matrix->type, matrix->shape);
    sort_into(call, matrix, {out, {}}, direction);
    return out;
}

View line_ranking(const Call& call, const Expr& matrix, Direction direction) {
    call.require_ordered(matrix->type);
    View out = View::allocate(call.device, Type::i64, matrix->shape);
    sort_into(call, matrix, {{}, out}, direction);
    return out;
}

Ranking top_of_lines(const Call& call, const Expr& matrix, std::uint64_t count,
                     Direction direction) {
    call.require_ordered(matrix->type);
    const std::int64_t length = matrix->shape.line_length(call.axis);
    if (count > static_cast<std::uint64_t>(length))
        call.refuse("k is ", count_text(count), ", but each line has only ", length, " elements");
    const Shape shape = matrix->shape.with_extent(call.axis == Axis::per_row ? -1 : -2,
                                                  static_cast<std::int64_t>(count));
    Ranking out{View::allocate(call.device, matrix->type, shape),
                View::allocate(call.device, Type::i64, shape)};
    sort_into(call, matrix, out, direction);
    return out;
}

} // namespace gpuvec
