#include "algorithms/order/sort.hpp"

#include "algorithms/fields.hpp"
#include "algorithms/index/gather.hpp"
#include "algorithms/index/select.hpp"
#include "algorithms/order/sort_lines.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "command/graph.hpp"
#include "exec/copy_on_write.hpp"
#include "expr/rearrange.hpp"
#include "memory/overlap.hpp"

namespace gpuvec {
namespace {

/// `top` looks at this many elements to guess where its result ends.
constexpr std::int64_t sample_size = std::int64_t{1} << 14;

/// Contiguous columns in place, or a single one `from` a contiguous leaf that is apart from it.
void run_sort(const Call& call, std::span<const View> to, Direction direction,
              const Node* from = nullptr) {
    const std::int64_t size = to[0].shape.size;
    if (size == 0) return;
    if (is_half(to[0].type)) {
        std::vector<View> columns(to.begin(), to.end());
        columns[0] = evaluate(from ? *from : *make_leaf(to[0]), Type::f32, call.device);
        run_sort(call, columns, direction);
        return assign(to[0], *make_leaf(columns[0]), true);
    }
    std::vector<View> spares;
    spares.reserve(to.size());
    for (const View& column : to) spares.push_back(call.allocate(column.type, size));
    std::vector<SortColumn> columns;
    columns.reserve(to.size());
    Command command(call.device);
    for (std::size_t index = 0; index < to.size(); ++index)
        columns.push_back({command.read(from ? command.hold(*from) : to[index]),
                           command.write(to[index]), command.write(spares[index]), to[index].type,
                           size_of(to[index].type)});
    command.run({SortJob{columns, direction, size}});
}

/// By each of the first columns in turn, from the last of those. Every sort is stable.
void sort_by_each(const Call& call, std::vector<View> columns, std::size_t key_count,
                  Direction direction) {
    for (std::size_t key = key_count; key-- > 0; std::swap(columns[0], columns[key])) {
        std::swap(columns[0], columns[key]);
        run_sort(call, columns, direction);
    }
}

/// The kernels move up to 8 bytes.
bool is_wide(const View& column) { return size_of(column.type) > 8; }

/// Wide columns are gathered by sorted indices. All are written back together, so that a failure
/// cannot leave some in the new order and some in the old.
void sort_copies(const Call& call, std::span<const View> columns, std::size_t key_count,
                 Direction direction) {
    const std::int64_t size = columns[0].shape.size;
    std::vector<View> copies;
    for (const View& column : columns)
        if (!is_wide(column)) copies.push_back(call.evaluated(*make_leaf(column)));
    if (copies.size() < columns.size())
        copies.push_back(call.evaluated(*make_position(index_type_for(size), size)));
    sort_by_each(call, copies, key_count, direction);
    Fields results;
    for (auto copy = copies.begin(); const View& column : columns)
        results.push_back(make_leaf(
            is_wide(column)
                ? call.evaluated(*gather(call, make_leaf(column), make_leaf(copies.back())))
                : *copy++));
    store_fields({columns.begin(), columns.end()}, results);
}

Ranking first_of(const Call& call, const Ranking& all, std::int64_t count) {
    if (count == all.values.shape.size) return all;
    return {call.evaluated(*make_leaf(all.values.part(0, count))),
            call.evaluated(*make_leaf(all.indices.part(0, count)))};
}

/// The elements up to a threshold, and their indices. They very likely number `count` or more.
std::vector<View> candidates(const Call& call, const Expr& leaf, std::int64_t count,
                             Direction direction) {
    const std::int64_t size = leaf->shape.size;
    // Multiples of the golden ratio spread evenly and keep step with no period in the data.
    const Term turns =
        Term(make_position(Type::u64, sample_size)) * make_constant(Type::u64, 0x9e3779b97f4a7c15);
    View threshold =
        sorted(call, gather(call, leaf, turns.with(Op::multiply_high, size)), direction);
    const std::int64_t spacing = size / sample_size;
    threshold.offset = count / spacing * 5 / 4 + 16;
    threshold.shape = {};
    const std::array columns{leaf, make_position(Type::i64, size)};
    return select(call, in_order(leaf, make_leaf(threshold), direction), columns,
                  {.likely = 3 * threshold.offset * spacing});
}

} // namespace

Expr in_order(const Term& a, const Term& b, Direction direction) {
    Term holds = direction == Direction::ascending ? a <= b : a >= b;
    if (is_integer(b->type)) return holds;
    return holds | b.with(Op::not_equal, b);
}

std::vector<View> distinct_columns(const Call& call, std::span<const View> columns) {
    std::vector<View> distinct;
    for (const View& column : columns) {
        call.require_same_size(columns[0].shape.size, column.shape.size);
        const auto earlier = std::ranges::find_if(
            distinct, [&column](const View& other) { return share_elements(other, column); });
        if (earlier == distinct.end()) distinct.push_back(column);
        else if (earlier->type != column.type || overlaps_unsafely(*earlier, column))
            call.refuse("two of the columns share elements, but are not the same vector");
    }
    return distinct;
}

void sort_in_place(const Call& call, std::span<const View> given, Direction direction,
                   std::size_t key_count) {
    const std::vector<View> columns = distinct_columns(call, given);
    for (const View& keys : given.first(key_count)) call.require_ordered(keys.type);
    if (key_count > 1) key_count = distinct_columns(call, given.first(key_count)).size();
    if (columns[0].shape.size <= 1) return;
    for (const View& column : columns) copy_on_write(column);
    for (const View& keys : std::span(columns).first(key_count))
        if (keys.type == Type::boolean && keys.buffer->is_exposed())
            assign(keys, *make_leaf(keys.as_bytes()), true);
    const bool are_ready = std::ranges::all_of(
        columns, [](const View& column) { return column.is_contiguous() && !is_wide(column); });
    if (are_ready && key_count == 1 && (columns.size() == 1 || !is_half(columns[0].type)))
        run_sort(call, columns, direction);
    else sort_copies(call, columns, key_count, direction);
}

View sort_with_indices(const Call& call, const View& keys) {
    const std::int64_t size = keys.shape.size;
    const std::array columns{keys, call.evaluated(*make_position(index_type_for(size), size))};
    sort_in_place(call, columns, Direction::ascending);
    return columns[1];
}

View sorted(const Call& call, const Expr& value, Direction direction) {
    call.require_ordered(value->type);
    const bool is_stored = is_contiguous_leaf(*value);
    View out = is_stored ? call.allocate(value->type, value->shape.size) : call.evaluated(*value);
    run_sort(call, {&out, 1}, direction, is_stored ? value.get() : nullptr);
    return out;
}

std::vector<View> ranking_by(const Call& call, std::span<const Expr> keys, Direction direction) {
    const std::int64_t size = keys[0]->shape.size;
    for (const Expr& key : keys) {
        call.require_ordered(key->type);
        call.require_same_size(size, key->shape.size);
    }
    std::vector<View> columns;
    for (const Expr& key : keys) columns.push_back(call.evaluated(*key));
    columns.push_back(call.evaluated(*make_position(index_type_for(size), size)));
    sort_by_each(call, columns, keys.size(), direction);
    columns.back() = call.converted(columns.back(), Type::i64);
    return columns;
}

Ranking ranking(const Call& call, const Expr& value, Direction direction) {
    const std::vector<View> columns = ranking_by(call, {&value, 1}, direction);
    return {columns[0], columns[1]};
}

Ranking top(const Call& call, Expr value, std::uint64_t count, Direction direction) {
    const std::int64_t size = value->shape.size;
    call.require_ordered(value->type);
    if (count > static_cast<std::uint64_t>(size))
        call.refuse("k is ", count_text(count), ", but there are only ", size, " elements");
    const auto wanted = static_cast<std::int64_t>(count);
    if (wanted == 0) return {call.allocate(value->type, 0), call.allocate(Type::i64, 0)};
    if (wanted <= RowSortJob::few && RowSortJob::takes(size, wanted)) {
        const Ranking found = top_of_lines(
            call.along(Axis::per_row), reshaped(value, Shape::matrix(1, size)), count, direction);
        return {found.values.part(0, wanted), found.indices.part(0, wanted)};
    }
    // A graph cannot wait to count the candidates.
    if (size >= 16 * sample_size && wanted <= size / 4 && !Current<Graph>::get()) {
        value = call.in_memory(std::move(value));
        const std::vector<View> kept = candidates(call, value, wanted, direction);
        if (kept[0].shape.size >= wanted) {
            run_sort(call, kept, direction);
            return first_of(call, {kept[0], kept[1]}, wanted);
        }
    }
    return first_of(call, ranking(call, value, direction), wanted);
}

Expr is_sorted(const Call& call, Expr value, Direction direction) {
    call.require_ordered(value->type);
    const std::int64_t pairs = value->shape.size - 1;
    if (pairs <= 0) return make_constant(Type::boolean, 1);
    const Expr leaf = call.in_memory(std::move(value));
    return all(call, in_order(part_of(leaf, 0, pairs), part_of(leaf, 1, pairs), direction));
}

} // namespace gpuvec
