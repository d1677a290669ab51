#include "algorithms/signal/rolling.hpp"

#include "algorithms/index/movements.hpp"
#include "algorithms/index/scatter.hpp"
#include "algorithms/lines.hpp"
#include "algorithms/order/sort_lines.hpp"
#include "algorithms/segmented/scan.hpp"
#include "exec/chunks.hpp"
#include "exec/materialise.hpp"
#include "expr/sources.hpp"
#include "memory/axes.hpp"

#include <numeric>

namespace gpuvec {
namespace {

constexpr std::int64_t longest_direct = 32, largest_network = 81;

bool rolls_in_turn(const Call& call) { return call.is_on_cpu(); }

/// Along the last axis, as a RollingJob. With no `op`, the `ranks` fall by one.
Fields in_turn(const Call& call, std::optional<Op> op, const Expr& lines, std::int64_t size,
               std::span<const std::int64_t> ranks = {}) {
    const Expr in = call.contiguous(cast(lines, compute_type_of(widened(lines->type))));
    const Shape places = places_of(window_along(in->shape, -1, size), in->shape);
    const Columns out = allocate_like(call, Fields(op ? 1 : ranks.size(), in), places);
    {
        Command command(call.device);
        command.run({RollingJob{op, in->type, command.read(in), command.write(out[0]),
                                in->shape.cols, size, places.size, op ? 0 : ranks[0],
                                out.size() > 1 ? command.write(out[1]) : nullptr}});
    }
    return leaves_of(out);
}

/// Van Herk's method. With the axis cut into blocks of a window's size, each window is the end of
/// one block and the beginning of the next.
Expr rolled_by_scans(const Call& call, Op op, Type type, const Expr& value, int axis,
                     std::int64_t size) {
    const auto [outer, length, inner, unused] = lines_along(value->shape, axis);
    const std::int64_t places = length - size + 1, blocks = blocks_for(places, size);
    const Shape whole = value->shape.with_extent(axis, blocks * size);
    const Shape cut =
        Shape::checked("", std::array<std::uint64_t, 3>{static_cast<std::uint64_t>(outer * blocks),
                                                        static_cast<std::uint64_t>(size),
                                                        static_cast<std::uint64_t>(inner)});
    const auto in_blocks = [&](std::int64_t first) {
        const std::int64_t missing = std::max<std::int64_t>(first + blocks * size - length, 0);
        const Expr longer = pad(call, value, axis, 0, missing, {Boundary::clamp, {}});
        return reshaped(sliced(longer, {axis, first, blocks * size}), cut);
    };
    const Slice backwards{-2, size - 1, size, -1};
    // An extreme may meet an element twice, and so needs no identity.
    const View total = op == Op::add ? scan_along(call, op, type, in_blocks(size), -2, integer(0))
                                     : scan_along(call, op, type, in_blocks(size - 1), -2, {});
    const Expr ends =
        make_leaf(scan_along(call, op, type, sliced(in_blocks(0), backwards), -2, {}));
    const Expr joined = Term(sliced(ends, backwards)).with(op, make_leaf(total));
    assign(total, *joined, true);
    return sliced(make_leaf(total.reshaped(whole)), {axis, 0, places});
}

/// Batcher's merge exchange. Only the steps that lead to a wanted rank are ever computed.
Fields by_network(const Expr& value, const Shape& window, std::span<const std::int64_t> ranks) {
    std::vector<Term> all;
    all.reserve(static_cast<std::size_t>(window.size));
    for (std::int64_t number = 0; number < window.size; ++number)
        all.emplace_back(widened(element_of_windows(value, window, number)));
    const std::size_t top = std::bit_ceil(all.size()) / 2;
    for (std::size_t bit = top; bit > 0; bit /= 2) {
        for (std::size_t span = top, gap = bit, side = 0; gap > 0;
             gap = span - bit, span /= 2, side = bit)
            for (std::size_t low = 0; low + gap < all.size(); ++low)
                if ((low & bit) == side)
                    std::tie(all[low], all[low + gap]) =
                        std::pair(all[low].with(Op::minimum, all[low + gap]),
                                  all[low + gap].with(Op::maximum, all[low]));
    }
    Fields found;
    for (const std::int64_t rank : ranks) found.push_back(all[static_cast<std::size_t>(rank)]);
    return found;
}

Fields by_sorting(const Call& call, const Expr& value, const Shape& window,
                  std::span<const std::int64_t> ranks) {
    const WindowTable table(call, value, window);
    const Shape places = table.starts->shape;
    const Term starts = reshaped(call.in_memory(table.starts), Shape::matrix(places.size, 1));
    const Expr distances = reshaped(call.in_memory(table.distances), Shape::matrix(1, window.size));
    const Expr sorted = make_leaf(sorted_lines(call.along(Axis::per_row),
                                               table.at(starts + distances), Direction::ascending));
    const auto at = [&](std::int64_t rank) -> Term {
        return widened(reshaped(sliced(sorted, {-1, rank, 1}), places));
    };
    const Term last = at(window.size - 1); // where a NaN goes
    Fields found;
    for (const std::int64_t rank : ranks)
        found.push_back(where(equals(last, last), at(rank), last));
    return found;
}

/// A wavelet matrix. The elements' ranks are partitioned stably by each bit in turn, from the top,
/// and each window follows the part that has the rank which it wants. `lines` has the axis last.
Fields by_partitions(const Call& call, const Expr& lines, std::int64_t size,
                     std::span<const std::int64_t> ranks) {
    const std::int64_t count = lines->shape.size;
    const Type type = index_type_for(count + 1);
    const auto at = gather_inside;
    const Ranking order = ranking(call, flattened(lines), Direction::ascending);
    const Term position = make_position(type, count);
    View keys = call.allocate(type, count), next = call.allocate(type, count);
    scatter(call, keys, make_leaf(order.indices), position, Boundary::skip, false);

    const Shape places = places_of(window_along(lines->shape, -1, size), lines->shape);
    const Term first = offsets_in({places, 0, lines->shape.dense_strides()}, type);
    Fields searches; // the beginning, the end and the rank of each
    for (const std::int64_t rank : ranks)
        searches = joined(searches, Fields{first, first + size, full(type, places, integer(rank))});
    for (auto bit = static_cast<int>(shift_over(count)); bit-- > 0; std::swap(keys, next)) {
        const Term is_one = (Term(make_leaf(keys)) >> bit).with(Op::bit_and, 1);
        const Expr zeros_before = make_leaf(scan(
            call, Op::add, type, pad(call, 1 - is_one, -1, 1, 0, {Boundary::fill, integer(0)})));
        const Term zeros = mapped(zeros_before, box(PerAxis{0, count}, {}));
        const Term own = part_of(zeros_before, 0, count);
        scatter(call, next, where(is_one, zeros + position - own, own), make_leaf(keys),
                Boundary::skip, false);
        for (auto search = searches.begin(); search != searches.end(); search += 3) {
            const Term low = at(zeros_before, search[0]), high = at(zeros_before, search[1]);
            const Term is_low = Term(search[2]) < high - low;
            search[0] = where(is_low, low, zeros + search[0] - low);
            search[1] = where(is_low, high, zeros + search[1] - high);
            search[2] = where(is_low, search[2], Term(search[2]) - (high - low));
        }
        searches = leaves_of(stored_fields(call, searches, places));
    }
    Fields found;
    for (std::size_t search = 0; search < searches.size(); search += 3)
        found.push_back(
            widened(at(make_leaf(order.values), at(make_leaf(keys), searches[search]))));
    if (is_integer(lines->type)) return found;
    const Term largest = rolled(call, Op::maximum, widened(lines->type), lines, -1, size);
    for (Expr& each : found) each = where(equals(largest, largest), each, largest);
    return found;
}

} // namespace

std::int64_t reads_to_roll(std::int64_t size) { return size <= longest_direct ? size : 1; }

Expr rolled(const Call& call, Op op, Type type, const Expr& value, int axis, std::int64_t size) {
    const Shape window = window_along(value->shape, axis, size);
    if (is_complex(type))
        return by_parts(value, [&](const Expr& part) {
            return rolled(call, op, part_of(type), part, axis, size);
        });
    if (size > longest_direct && axis == -1 && rolls_in_turn(call))
        return in_pieces(call, type, value, window, chunk_sizes.piece / 32, [&](const Expr& piece) {
            return in_turn(call, op, cast(piece, type), size)[0];
        });
    if (size > longest_direct) {
        // Bytes are scanned as words.
        const std::int64_t max_size = type == compute_type_of(type) ? INT64_MAX : chunk_sizes.piece;
        const auto scanned = [&](const Expr& piece) {
            return cast(rolled_by_scans(call, op, compute_type_of(type), piece, axis, size), type);
        };
        return value->shape.size <= max_size
                   ? scanned(materialise_if_heavy(value))
                   : in_pieces(call, type, value, window, max_size, scanned);
    }
    Term total = cast(element_of_windows(value, window, 0), type);
    for (std::int64_t number = 1; number < size; ++number)
        total = total.with(op, cast(element_of_windows(value, window, number), type));
    return total;
}

Expr ranked(const Call& call, Type type, const Expr& value, const Shape& window,
            std::span<const std::int64_t> ranks, const std::function<Expr(const Fields&)>& finish) {
    if (window.size <= largest_network) {
        const auto of = [&](const Expr& part) {
            return cast(finish(by_network(part, window, ranks)), type);
        };
        // The CPU cuts a long network into kernels, which pass many values for each element.
        if (window.size > 64 && call.is_on_cpu())
            return in_pieces(call, type, value, window, chunk_sizes.piece / 256, of);
        return window.size <= 9 ? of(value) : call.in_memory(of(value));
    }
    // Partitions need some twelve words for each element, and heaps do best in the cache.
    const std::int64_t max_size = chunk_sizes.piece / (rolls_in_turn(call) ? 32 : 8);
    for (int axis = -window.rank; axis < 0; ++axis) {
        if (window[axis] != window.size) continue;
        return in_pieces(call, type, value, window, max_size, [&](const Expr& piece) {
            const auto moved = [](const Expr& array, std::array<std::int32_t, 2> from_and_to) {
                return mapped(array, arranged(array->shape, GPUVEC_MOVEAXIS, from_and_to));
            };
            const Expr lines = call.contiguous(moved(piece, {axis, -1}));
            return moved(finish(rolls_in_turn(call)
                                    ? in_turn(call, {}, lines, window.size, ranks)
                                    : by_partitions(call, lines, window.size, ranks)),
                         {-1, axis});
        });
    }
    return in_pieces(
        call, type, value, window, 2 * chunk_sizes.piece / window.size,
        [&](const Expr& piece) { return finish(by_sorting(call, piece, window, ranks)); });
}

} // namespace gpuvec
