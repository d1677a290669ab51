#include "algorithms/sparse/csr.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/order/search.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/segmented/runs.hpp"
#include "command/graph.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

// A structure is known to be canonical while its two arrays have memos with the same answer.
int columns_question(std::int64_t cols) { return static_cast<int>(-1 - cols); }

bool is_vouched_for(const View& offsets, const View& columns, std::int64_t cols) {
    if (!offsets.buffer->sees_every_write() || !columns.buffer->sees_every_write()) return false;
    const Ref<Buffer> answer = offsets.buffer->memos().find(offsets.range(), offsets_question);
    return answer &&
           answer.get() ==
               columns.buffer->memos().find(columns.range(), columns_question(cols)).get();
}

void vouch_for(const Call& call, const View& offsets, const View& columns, std::int64_t cols) {
    if (columns.shape.size == 0 || Current<Graph>::get()) return;
    const Ref<Buffer> answer = Buffer::allocate(call.device, 0);
    for (const View* part : {&offsets, &columns}) part->buffer->memos().forget(part->range());
    offsets.buffer->memos().add(offsets.range(), offsets_question, answer);
    columns.buffer->memos().add(columns.range(), columns_question(cols), answer);
}

/// Of a leaf. `axis` is "row" or "column".
void require_inside(const Call& call, const Expr& indices, std::int64_t extent,
                    std::string_view axis) {
    const Term is_outside = is_within(as_indices(indices, extent), extent).with(Op::logical_not);
    const std::int64_t entry = call.read_integer(first_true(call, is_outside));
    if (entry < indices->shape.size)
        call.refuse_as(GPUVEC_OUT_OF_RANGE, "entry ", entry, " is in ", axis, " ",
                       call.integer_at(indices, entry), ", but the matrix has ", extent, " ", axis,
                       "s");
}

void require_rising_offsets(const Call& call, const Csr& a) {
    const Term falls = Term(part_of(a.offsets, 1, a.rows)) < part_of(a.offsets, 0, a.rows);
    if (const std::int64_t row = call.read_integer(first_true(call, falls)); row < a.rows)
        call.refuse_as(GPUVEC_OUT_OF_RANGE, "the offsets fall from ",
                       call.integer_at(a.offsets, row), " to ", call.integer_at(a.offsets, row + 1),
                       " in row ", row);
    const std::int64_t first = call.integer_at(a.offsets, 0);
    const std::int64_t last = call.integer_at(a.offsets, a.rows);
    if (first != 0 || last != a.entries())
        call.refuse_as(GPUVEC_OUT_OF_RANGE, "the offsets run from ", first, " to ", last,
                       ", but must run from 0 to the number of entries, ", a.entries());
}

/// With its structure checked but for the order of the columns, and as contiguous leaves of int32.
Csr within_bounds(const Call& call, Csr a) {
    a.offsets = call.in_memory(std::move(a.offsets));
    a.columns = call.in_memory(std::move(a.columns));
    require_rising_offsets(call, a);
    require_inside(call, a.columns, a.cols, "column");
    for (Expr* part : {&a.offsets, &a.columns}) *part = call.contiguous(cast(*part, Type::i32));
    return a;
}

/// They do if the columns fail to rise only where a row begins. Waits.
bool columns_rise(const Call& call, const Csr& a) {
    const std::int64_t pairs = a.entries() - 1;
    if (pairs < 1) return true;
    const auto count = [&call](Expr mask) {
        return total(call, Op::add, Type::i64, std::move(mask));
    };
    const auto column = [&](const Term& entry) -> Term {
        return gather(call, a.columns, entry, {Boundary::clamp, {}});
    };
    const Term start = part_of(a.offsets, 0, a.rows);
    const Term follows_a_row = (start > 0) & (start < part_of(a.offsets, 1, a.rows));
    const Term anywhere = count(Term(part_of(a.columns, 1, pairs)) <= part_of(a.columns, 0, pairs));
    return call.read_integer(anywhere -
                             count(follows_a_row & (column(start) <= column(start - 1)))) == 0;
}

bool is_stored_as_made(const Csr& a) {
    return std::ranges::all_of(std::array{a.offsets, a.columns}, [](const Expr& part) {
        return part->type == Type::i32 && is_contiguous_leaf(*part) && part->shape.size > 0;
    });
}

/// A graph cannot wait, so it has the check made before each replay.
void check_for_replays(const Call& call, Graph& graph, const Csr& a) {
    const auto check = [call, rows = a.rows, cols = a.cols, offsets = *HeldView(*a.offsets),
                        columns = *HeldView(*a.columns)] {
        checked(call, {rows, cols, make_leaf(offsets), make_leaf(columns), make_leaf(columns)});
    };
    const Graph::Scope paused(nullptr);
    check();
    graph.before_each_replay(check);
}

} // namespace

std::int64_t sparse_extent(const Call& call, std::uint64_t count, std::string_view what) {
    if (count >= INT32_MAX)
        call.refuse_as(GPUVEC_LIMIT_EXCEEDED, count_text(count), " ", what,
                       " are past the limit of 2^31 - 2 for a sparse matrix");
    return static_cast<std::int64_t>(count);
}

void require_consistent(const Call& call, const Csr& a) {
    call.require_integers(*a.offsets, "offsets");
    call.require_integers(*a.columns, "columns");
    if (a.offsets->shape.size != a.rows + 1)
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "sizes differ: ", a.rows, " rows need ", a.rows + 1,
                       " offsets, not ", a.offsets->shape.size);
    if (a.columns->shape.size != a.entries())
        call.refuse_as(GPUVEC_SIZE_MISMATCH, "sizes differ: ", a.columns->shape.size,
                       " columns and ", a.entries(), " values");
    sparse_extent(call, static_cast<std::uint64_t>(a.entries()), "entries");
}

Csr checked(const Call& call, Csr a) {
    if (is_stored_as_made(a)) {
        const View offsets = *HeldView(*a.offsets), columns = *HeldView(*a.columns);
        Graph* graph = Current<Graph>::get();
        if (!graph && is_vouched_for(offsets, columns, a.cols)) return a;
        if (graph && !graph->memory().has_written(*offsets.buffer) &&
            !graph->memory().has_written(*columns.buffer)) {
            check_for_replays(call, *graph, a);
            return a;
        }
    }
    a = within_bounds(call, std::move(a));
    if (!columns_rise(call, a))
        call.refuse("the columns must rise within each row; gpuvec_csr_make sorts them");
    vouch_for(call, *HeldView(*a.offsets), *HeldView(*a.columns), a.cols);
    return a;
}

CsrArrays vouched_for(const Call& call, CsrArrays arrays, std::int64_t cols) {
    vouch_for(call, arrays[0], arrays[1], cols);
    return arrays;
}

CsrArrays empty_csr(const Call& call, Type type, std::int64_t rows) {
    return {call.zeros(Type::i32, Shape::vector(rows + 1)), call.allocate(Type::i32, 0),
            call.allocate(type, 0)};
}

CsrArrays make_csr(const Call& call, Type type, const Csr& given) {
    require_combiner(call, Op::add, type);
    const Csr a = within_bounds(call, given);
    if (!columns_rise(call, a))
        return compressed(call, type, a.shape(), {rows_of_entries(call, a), a.columns, a.values});
    return vouched_for(call,
                       {call.evaluated(*a.offsets), call.evaluated(*a.columns),
                        evaluate(*a.values, type, call.device)},
                       a.cols);
}

CsrArrays from_triplets(const Call& call, Type type, const Shape& shape, Triplets given) {
    require_combiner(call, Op::add, type);
    for (Expr* indices : {&given.i, &given.j}) {
        call.require_integers(**indices, "indices");
        if ((*indices)->shape.size != given.values->shape.size)
            call.refuse_as(GPUVEC_SIZE_MISMATCH, "sizes differ: ", given.i->shape.size, " rows, ",
                           given.j->shape.size, " columns and ", given.values->shape.size,
                           " values");
        *indices = call.in_memory(*indices);
    }
    require_inside(call, given.i, shape.rows, "row");
    require_inside(call, given.j, shape.cols, "column");
    return compressed(call, type, shape, std::move(given));
}

CsrArrays compressed(const Call& call, Type type, const Shape& shape, Triplets given) {
    const std::int64_t size = given.values->shape.size;
    if (size == 0) return empty_csr(call, type, shape.rows);
    // Indices stand in for the values, because a sort needs two of each column.
    View keys =
        call.evaluated(*(Term(cast(given.i, index_type_for(shape.size))) * shape.cols + given.j));
    given.i = given.j = {};
    View indices = sort_with_indices(call, keys);
    Expr in_order = cast(make_gather(call.in_memory(std::move(given.values)),
                                     make_leaf(std::exchange(indices, {})), true),
                         type);
    const Runs found = runs(call, make_leaf(std::exchange(keys, {})));
    const std::int64_t count = found.firsts.shape.size;
    sparse_extent(call, static_cast<std::uint64_t>(count), "entries");
    const View values =
        count == size ? call.evaluated(*in_order)
                      : segment_reduce(call, Op::add, type, in_order, make_leaf(found.offsets));
    in_order = {};
    const Term place = make_leaf(found.firsts);
    return vouched_for(call,
                       {offsets_of_keys(call, cast(place / shape.cols, Type::i32), shape.rows),
                        evaluate(*(place % shape.cols), Type::i32, call.device), values},
                       shape.cols);
}

Expr rows_of_entries(const Call& call, const Csr& a) {
    return make_leaf(segment_numbers(call, Type::i32, part_of(a.offsets, 1, a.rows), a.entries()));
}

View to_dense(const Call& call, const Csr& a) {
    const Shape shape = Shape::checked_matrix(text("gpu::", call.name), a.rows, a.cols);
    View dense = call.zeros(a.values->type, shape);
    if (a.entries() > 0)
        scatter(call, dense.part(0, shape.size),
                Term(cast(rows_of_entries(call, a), index_type_for(shape.size))) * a.cols +
                    a.columns,
                a.values, Boundary::skip, false);
    return dense;
}

// The sort is stable, so the old rows rise within each new one.
CsrArrays transposed(const Call& call, const Csr& a) {
    if (a.entries() == 0) return empty_csr(call, a.values->type, a.cols);
    const Expr rows = rows_of_entries(call, a);
    View columns = call.evaluated(*a.columns);
    const Expr indices = make_leaf(sort_with_indices(call, columns));
    const View offsets = offsets_of_keys(call, make_leaf(std::exchange(columns, {})), a.cols);
    const auto reordered = [&](const Expr& part) {
        return call.evaluated(*make_gather(call.in_memory(part), indices, true));
    };
    return vouched_for(call, {offsets, reordered(rows), reordered(a.values)}, a.rows);
}

} // namespace gpuvec
