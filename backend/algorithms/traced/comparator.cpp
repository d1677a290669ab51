#include "algorithms/traced/comparator.hpp"

#include "algorithms/index/gather.hpp"
#include "algorithms/order/sort.hpp"
#include "algorithms/traced/work.hpp"

namespace gpuvec {
namespace {

/// Batcher's bitonic network, in the form whose every exchange goes one way, so that any size will
/// do. Both sides of an exchange ask the same question, whatever the comparator.
void sort_by_network(const Call& call, const TracedWork& work, const Columns& outs) {
    const std::int64_t size = work.shape().size;
    const Term own = make_position(index_type_for(2 * size), size);
    const auto at = [](Fields fields, const Expr& indices) {
        for (Expr& field : fields) field = make_gather(field, indices, true);
        return fields;
    };
    Expr order = make_leaf(call.evaluated(*own));
    const auto exchange_with = [&](std::int64_t flipped_bits) {
        const Term other = own.with(Op::bit_xor, flipped_bits);
        const Term partner = where(other < size, other, own);
        const Term low = at({order}, own.with(Op::minimum, partner))[0];
        const Term high = at({order}, own.with(Op::maximum, partner))[0];
        // Of equal elements, the one that came first stays first.
        const Term earlier = low.with(Op::minimum, high), later = low.with(Op::maximum, high);
        const Term overtakes =
            work.function(joined(at(work.operand, later), at(work.operand, earlier)))[0];
        order = make_leaf(call.evaluated(*where(equals(overtakes, own < partner), later, earlier)));
    };
    for (std::int64_t width = 2; width / 2 < size; width *= 2) {
        exchange_with(width - 1);
        for (std::int64_t distance = width / 4; distance > 0; distance /= 2)
            exchange_with(distance);
    }
    store_fields(outs, at(work.operand, order));
}

/// The keys that the comparator reads, by their numbers.
std::vector<std::size_t> keys_read(const Call& call, const Function& less, const Fields& keys) {
    if (less.parameters().size() != 2 * keys.size() || less.results().size() != 1 ||
        less.results()[0]->type != Type::boolean)
        call.refuse("the comparator must have two parameters for each key, and give one bool");
    if (!less.captures().empty())
        call.refuse("the comparator reads an array from outside it; it may read scalars, and "
                    "tables by gpu::gather, so make that array one more of the keys");
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < keys.size(); ++number) {
        call.require_same_size(keys[0]->shape.size, keys[number]->shape.size);
        if (less.reads(number) || less.reads(keys.size() + number)) numbers.push_back(number);
    }
    return numbers;
}

/// The keys of those `numbers` in order, and then perhaps where each came from.
Fields merge_sorted(const Call& call, const Function& less, const Fields& keys,
                    const std::vector<std::size_t>& numbers, bool with_indices) {
    const Shape shape = Shape::vector(keys[0]->shape.size);
    Fields moved;
    for (const std::size_t number : numbers) moved.push_back(keys[number]);
    if (with_indices) moved.push_back(make_position(index_type_for(shape.size), shape.size));
    if (shape.size <= 1) return moved;
    // Kernels move real words.
    Fields words = all_parts(moved);
    for (Expr& word : words)
        word = call.contiguous(make_alias(word, compute_type_of(word->type), shape));
    const auto as_moved = [&](std::span<const Expr> parts) {
        Fields fields;
        for (auto part = parts.begin(); const Expr& like : moved)
            fields.push_back(for_parts(like, [&](const Expr& own) {
                const Expr& word = *part++;
                return make_alias(word, own->type, word->shape);
            }));
        return fields;
    };
    const auto compare = [&](const Fields& both) {
        Fields arguments(2 * keys.size(), integer(0));
        for (const std::size_t side : {0, 1}) {
            const Fields fields = as_moved(std::span(both).subspan(side * words.size()));
            for (std::size_t index = 0; index < numbers.size(); ++index)
                arguments[side * keys.size() + numbers[index]] = fields[index];
        }
        return less(cast_like(std::move(arguments), less.parameters()));
    };
    const TracedWork work{TracedJob::Form::sort, -1, words, {}, compare};
    const Columns outs = allocate_like(call, words, shape);
    if (!try_as_job(call, work, outs)) sort_by_network(call, work, outs);
    return as_moved(leaves_of(outs));
}

} // namespace

void sort_with(const Call& call, const Function& less, std::span<const View> columns,
               std::size_t key_count) {
    const Columns distinct = distinct_columns(call, columns);
    Fields keys = leaves_of({columns.begin(), columns.begin() + key_count});
    const std::vector<std::size_t> numbers = keys_read(call, less, keys);
    const bool moves_all = numbers.size() == columns.size() && distinct.size() == columns.size();
    Fields results = merge_sorted(call, less, keys, numbers, !moves_all);
    if (!moves_all) {
        const Expr order = results.back();
        results = leaves_of(distinct);
        for (Expr& column : results) column = gather(call, column, order, {Boundary::clamp, {}});
        results = leaves_of(stored_fields(call, results, order->shape));
    }
    keys.clear(); // or the columns would be copied for them
    store_fields(distinct, results);
}

View argsort_with(const Call& call, const Function& less, const Fields& keys) {
    const Fields sorted = merge_sorted(call, less, keys, keys_read(call, less, keys), true);
    return evaluate(*sorted.back(), Type::i64, call.device);
}

} // namespace gpuvec
