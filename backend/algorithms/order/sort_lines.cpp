#include "algorithms/order/sort_lines.hpp"

#include "algorithms/staging.hpp"
#include "exec/materialise.hpp"
#include "expr/rearrange.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

enum class Wanted : std::uint8_t { values, indices, both };

/// For rows that are too long for a RowSortJob.
void sort_one_by_one(const Call& call, const Expr& keys, const Ranking& out, std::int64_t kept,
                     Direction direction) {
    const std::int64_t length = keys->shape.cols;
    for (std::int64_t row = 0; row < keys->shape.rows; ++row) {
        const Expr line = part_of(keys, row * length, length);
        const Ranking found = out.indices.buffer ? top(call, line, kept, direction)
                                                 : Ranking{sorted(call, line, direction), {}};
        for (const auto member : {&Ranking::values, &Ranking::indices})
            if ((out.*member).buffer)
                assign((out.*member).part(row * kept, kept), *make_leaf(found.*member), true);
    }
}

Ranking sort_rows(const Call& call, Expr keys, std::int64_t kept, Wanted wanted,
                  Direction direction) {
    const Shape shape = keys->shape, result = Shape::matrix(shape.rows, kept);
    const Type type = keys->type;
    keys = widened(std::move(keys));
    Ranking out;
    if (wanted != Wanted::indices) out.values = View::allocate(call.device, keys->type, result);
    if (wanted != Wanted::values) out.indices = View::allocate(call.device, Type::i64, result);
    const auto job = [&](Command& command, const Plan* plan) {
        return Job{
            RowSortJob{keys->type, direction, plan ? nullptr : command.read(keys),
                       out.values.buffer ? command.write(out.values) : nullptr,
                       out.indices.buffer ? command.write<std::int64_t>(out.indices) : nullptr,
                       shape.rows, shape.cols, kept, shape.size, plan}};
    };
    if (result.size > 0 && !(RowSortJob::takes(shape.cols, kept) && try_fusing(call, keys, job))) {
        const bool is_in_place =
            out.values.buffer && kept == shape.cols && !is_contiguous_leaf(*keys);
        if (is_in_place) initialise(out.values, *keys);
        keys = is_in_place ? make_leaf(out.values) : call.contiguous(std::move(keys));
        if (!RowSortJob::takes(shape.cols, kept)) {
            sort_one_by_one(call, keys, out, kept, direction);
        } else {
            Command command(call.device);
            command.run(job(command, nullptr));
        }
    }
    if (out.values.buffer) out.values = call.converted(std::move(out.values), type);
    return out;
}

/// The results of columns are transposed views.
Ranking sort_lines(const Call& call, const Expr& matrix, std::int64_t kept, Wanted wanted,
                   Direction direction) {
    call.require_ordered(matrix->type);
    if (call.axis == Axis::per_row) return sort_rows(call, matrix, kept, wanted, direction);
    Ranking out =
        sort_rows(call, transposed(materialise_if_heavy(matrix)), kept, wanted, direction);
    for (View* view : {&out.values, &out.indices})
        if (view->buffer) *view = transposed(*view);
    return out;
}

View dense(const Call& call, const View& view) {
    return view.is_contiguous() ? view.with(Layout::dense(view.shape))
                                : call.evaluated(*make_leaf(view));
}

} // namespace

View sorted_lines_in_any_layout(const Call& call, const Expr& matrix, Direction direction) {
    return sort_lines(call, matrix, matrix->shape.line_length(call.axis), Wanted::values, direction)
        .values;
}

// By way of a copy, or a failure could leave only some lines sorted.
void sort_lines_in_place(const Call& call, const View& matrix, Direction direction) {
    const View sorted = sorted_lines_in_any_layout(call, make_leaf(matrix), direction);
    assign(matrix, *make_leaf(sorted), true);
}

View sorted_lines(const Call& call, const Expr& matrix, Direction direction) {
    return dense(call, sorted_lines_in_any_layout(call, matrix, direction));
}

View line_ranking(const Call& call, const Expr& matrix, Direction direction) {
    const std::int64_t length = matrix->shape.line_length(call.axis);
    return dense(call, sort_lines(call, matrix, length, Wanted::indices, direction).indices);
}

Ranking top_of_lines(const Call& call, const Expr& matrix, std::uint64_t count,
                     Direction direction) {
    const std::int64_t length = matrix->shape.line_length(call.axis);
    if (count > static_cast<std::uint64_t>(length))
        call.refuse("k is ", count_text(count), ", but each line has only ", length, " elements");
    const Ranking found =
        sort_lines(call, matrix, static_cast<std::int64_t>(count), Wanted::both, direction);
    return {dense(call, found.values), dense(call, found.indices)};
}

} // namespace gpuvec
