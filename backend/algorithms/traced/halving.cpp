#include "algorithms/traced/halving.hpp"

#include "exec/chunks.hpp"

#include <bit>

namespace gpuvec {
namespace {

class Halving {
public:
    Halving(const Call& call, const TracedWork& work)
        : call_(call), work_(work), axis_(work.axis) {}

    /// `earlier` may be none.
    Fields combined(const Fields& earlier, const Fields& later) const {
        return earlier.empty() ? later : work_.function(joined(earlier, later));
    }

    Fields total(const Fields& x) const {
        if (length_of(x) == 1) return x;
        if (!is_large(x)) return total(halved(x));
        const auto [left, right] = halves_of(x);
        const Fields earlier = total(sliced(x, left));
        return kept(combined(earlier, total(sliced(x, right))));
    }

    /// Returns the total.
    Fields scan(const Fields& x, const Fields& before, const Columns& outs) const {
        if (!is_large(x)) return scan_chunk(kept(x), before, outs);
        const auto [left, right] = halves_of(x);
        const Fields first = scan(sliced(x, left), before, sliced(outs, left));
        const Fields second =
            scan(sliced(x, right), kept(combined(before, first)), sliced(outs, right));
        return kept(combined(first, second));
    }

private:
    struct Prefixes {
        Fields of_each; ///< the first is unset if nothing comes before it
        Fields total;
    };

    std::int64_t length_of(const Fields& x) const { return x[0]->shape[axis_]; }
    bool is_large(const Fields& x) const {
        return length_of(x) > 1 && x[0]->shape.size > chunk_sizes.halved_elements;
    }
    std::array<Slice, 2> halves_of(const Fields& x) const {
        const auto left =
            static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length_of(x) - 1)));
        return {{{axis_, 0, left}, {axis_, left, length_of(x) - left}}};
    }
    Fields kept(const Fields& x) const {
        if (std::ranges::all_of(x, [](const Expr& each) { return each->kind == Kind::input; }))
            return x;
        return leaves_of(stored_fields(call_, x, x[0]->shape));
    }

    /// The totals of pairs, and any last element as it is.
    Fields halved(const Fields& x) const {
        const std::int64_t pairs = length_of(x) / 2, rest = length_of(x) % 2;
        const Columns outs = allocate_like(call_, x, x[0]->shape.with_extent(axis_, pairs + rest));
        store_fields(sliced(outs, {axis_, 0, pairs}),
                     combined(sliced(x, {axis_, 0, pairs, 2}), sliced(x, {axis_, 1, pairs, 2})));
        if (rest == 1)
            store_fields(sliced(outs, {axis_, pairs, 1}), sliced(x, {axis_, 2 * pairs, 1}));
        return leaves_of(outs);
    }

    Prefixes prefixes(const Fields& x, const Fields& before) const {
        const Columns outs = allocate_like(call_, x, x[0]->shape);
        if (length_of(x) == 1) {
            if (!before.empty()) store_fields(outs, before);
            return {leaves_of(outs), x};
        }
        const Prefixes of_pairs = prefixes(halved(x), before);
        const std::int64_t skipped = before.empty() ? 1 : 0;
        const std::int64_t evens = (length_of(x) + 1) / 2 - skipped,
                           odds = length_of(x) / 2 - skipped;
        if (before.empty()) store_fields(sliced(outs, {axis_, 1, 1}), sliced(x, {axis_, 0, 1}));
        store_fields(sliced(outs, {axis_, 2 * skipped, evens, 2}),
                     sliced(of_pairs.of_each, {axis_, skipped, evens}));
        store_fields(sliced(outs, {axis_, 2 * skipped + 1, odds, 2}),
                     combined(sliced(of_pairs.of_each, {axis_, skipped, odds}),
                              sliced(x, {axis_, 2 * skipped, odds, 2})));
        return {leaves_of(outs), of_pairs.total};
    }

    Fields scan_chunk(const Fields& x, const Fields& before, const Columns& outs) const {
        const Prefixes found = prefixes(x, before);
        const Slice first{axis_, 0, before.empty() ? 1 : 0};
        const Slice rest{axis_, first.count, length_of(x) - first.count};
        const Fields earlier = sliced(found.of_each, rest);
        store_fields(sliced(outs, first), work_.finish(sliced(x, first)));
        store_fields(sliced(outs, rest), work_.finish(work_.form == TracedJob::Form::exclusive_scan
                                                          ? earlier
                                                          : combined(earlier, sliced(x, rest))));
        return found.total;
    }

    const Call& call_;
    const TracedWork& work_;
    int axis_;
};

} // namespace

void reduce_by_halving(const Call& call, const TracedWork& work, const Columns& outs) {
    const Halving halving(call, work);
    store_fields(outs, work.finish(halving.combined(work.start, halving.total(work.operand))));
}

void scan_by_halving(const Call& call, const TracedWork& work, const Columns& outs) {
    Halving(call, work).scan(work.operand, work.start, outs);
}

} // namespace gpuvec
