// The statements of a program of any rank that compute or write.
#include "differential/ranked.hpp"

#include <algorithm>

namespace test::ranked {
namespace {

/// Of that shape, but now and then with an axis to broadcast.
Tracked beside(Program& p, Place shape) {
    for (const Tracked& other : p.pool)
        if (other.shape() == shape && p.dice.one_in(3)) return other;
    for (i64& extent : shape)
        if (shape.size() > 1 && p.dice.one_in(6)) extent = 1;
    return p.fitting(shape);
}

bool are_small(const Cells& cells) {
    return std::ranges::all_of(cells.values, [](i64 value) { return value <= highest; });
}

/// `a` plus `b`, which broadcasts to it, or just `a` if the sums would be too large.
Tracked plus(Program& p, const Tracked& a, const Tracked& b) {
    const Cells left = a.cells(), right = b.cells();
    const Cells sums =
        Cells::of(a.shape(), [&](const Place& at) { return left.at(at) + right.at(at); });
    const std::array both{a.term.operand, b.term.operand};
    return are_small(sums) ? given_by(sums, gpuvec_apply, GPUVEC_OP_ADD, p.type, both.data(), 2)
                           : a;
}

Tracked random_sum(Program& p, const Place& shape) {
    return plus(p, p.fitting(shape), beside(p, shape));
}

void add(Program& p) {
    const Tracked value = p.any();
    p.pool.push_back(plus(p, value, beside(p, value.shape())));
}

void store(Program& p) {
    const Tracked value = p.any();
    p.pool.push_back(
        given_by<gpuvec_array>(value.cells(), gpuvec_array_from, nullptr, p.type, value));
}

/// Coordinates or random draws, which occupy no memory.
void source(Program& p) {
    if (is_complex(p.type)) return;
    const Place shape = p.any_shape();
    const std::vector<u64> extents(shape.begin(), shape.end());
    const auto rank = static_cast<int>(shape.size()), axis = static_cast<int>(p.dice.below(rank));
    Tracked value;
    if (shape[axis] <= highest && p.dice.one_in(2)) {
        value = given_by(Cells::of(shape, [&](const Place& at) { return at[axis]; }), gpuvec_index,
                         p.type, rank, extents.data(), p.spelled(axis, rank));
    } else {
        gpuvec_rng state{p.dice.below(1000), 0};
        const Cells drawn{shape,
                          gpu::rng(state.seed).integers(size_of_shape(shape), 0, 10).to_host()};
        const gpuvec_operand low{GPUVEC_OPERAND_VALUE, GPUVEC_I64, {0}},
            high{GPUVEC_OPERAND_VALUE, GPUVEC_I64, {10}};
        value = given_by(drawn, gpuvec_convert, GPUVEC_CAST, p.type,
                         given_by(drawn, gpuvec_random_integers, &state, GPUVEC_I64, rank,
                                  extents.data(), &low, &high));
    }
    p.pool.push_back(plus(p, value, beside(p, shape)));
}

/// Three rounds of adding one value to another.
void loop(Program& p) {
    const Tracked start = p.any(), step = beside(p, start.shape());
    const Cells first = start.cells(), each = step.cells();
    const Cells last =
        Cells::of(start.shape(), [&](const Place& at) { return first.at(at) + 3 * each.at(at); });
    if (!are_small(last)) return;
    gpuvec_expr* round = nullptr;
    Tracked state = given_by(first, gpuvec_loop_begin, 3, start, 1, &round);
    const Tracked counter = tracked(round, {});
    const Tracked next = plus(p, state, step);
    p.pool.push_back(
        given_by(last, gpuvec_loop_end, round, &state.term.operand.as.expr, nullptr, next, 1));
}

Tracked writable(Program& p) {
    Tracked target = p.any();
    if (target.is_array && p.dice.one_in(2)) target = random_part(p, target);
    return target.is_array && target.rank() > 0 ? target
                                                : p.pool.emplace_back(p.fitting(p.any_shape()));
}

void write(const Tracked& target, const Cells& cells) {
    for_each_place(target.shape(),
                   [&](const Place& at) { target.store->at(target.places.at(at)) = cells.at(at); });
}

/// Often from the destination itself, in place or turned round.
Tracked value_for(Program& p, const Tracked& target) {
    if (p.dice.one_in(2))
        return p.dice.one_in(2) ? beside(p, target.shape()) : random_sum(p, target.shape());
    const Tracked own = random_arrangement(p, target);
    return plus(p, own.shape() == target.shape() ? own : target, beside(p, target.shape()));
}

void assign(Program& p) {
    const Tracked target = writable(p), value = value_for(p, target);
    require(gpuvec_assign(array_of(target.term), value, 0));
    write(target, value.cells());
}

void tie(Program& p) {
    const Tracked first = writable(p);
    const Tracked second =
        p.dice.one_in(3) ? writable(p) : p.pool.emplace_back(p.fitting(first.shape()));
    const Tracked a = value_for(p, first), b = value_for(p, second);
    const std::array expected{a.cells(), b.cells()};
    const std::array arrays{array_of(first.term), array_of(second.term)};
    const std::array values{a.term.operand, b.term.operand};
    require(gpuvec_assign_together(arrays.data(), values.data(), 2, 0));
    write(first, expected[0]);
    write(second, expected[1]);
}

void scatter(Program& p) {
    const Tracked target = writable(p);
    const int axis = p.axis_of(target);
    const i64 size = target.shape()[axis];
    const bool adds = p.dice.one_in(2);
    const int rule = size == 0 ? GPUVEC_BOUNDARY_SKIP
                               : p.dice.any_of({GPUVEC_BOUNDARY_SKIP, GPUVEC_BOUNDARY_CHECK,
                                                GPUVEC_BOUNDARY_WRAP, GPUVEC_BOUNDARY_MIRROR});
    const i64 beyond = rule == GPUVEC_BOUNDARY_CHECK ? 0 : 3;
    Cells indices{{0}, {}};
    std::vector<i64> slices;
    for (i64 left = p.dice.between(0, 4); left > 0; --left) {
        const i64 index = p.dice.between(-beyond, size - 1 + beyond),
                  slice = within_axis(index, size, rule);
        if (!adds && std::ranges::count(slices, slice) > 0) continue;
        slices.push_back(slice);
        indices.values.push_back(index);
    }
    Place shape = target.shape();
    indices.shape[0] = shape[axis] = std::ssize(slices);
    const Tracked value = beside(p, shape);
    const Cells given = value.cells();
    Cells expected = target.cells();
    for_each_place(shape, [&](const Place& from) {
        Place to = from;
        to[axis] = slices[from[axis]];
        if (to[axis] >= 0) expected.at(to) = given.at(from) + (adds ? expected.at(to) : 0);
    });
    if (!are_small(expected)) return;
    require(gpuvec_scatter_along(array_of(target.term), p.array(indices, GPUVEC_I32), value, axis,
                                 rule, adds ? GPUVEC_SCATTER_ADD : 0));
    write(target, expected);
}

int wide_type(const Program& p) {
    return is_complex(p.type) ? GPUVEC_C128 : p.type == GPUVEC_F32 ? GPUVEC_F64 : GPUVEC_I64;
}

void reduce(Program& p) {
    const Tracked value = p.any();
    std::vector<std::int32_t> axes;
    Place kept = value.shape(), rest;
    for (int axis = 0; axis < value.rank(); ++axis) {
        if (p.dice.one_in(2)) rest.push_back(kept[axis]);
        else kept[axis] = 1, axes.insert(axes.begin(), p.spelled(axis, value.rank()));
    }
    const bool keeps = p.dice.one_in(2),
               can_order = !is_complex(p.type) && size_of_shape(value.shape()) > 0;
    const int reduction =
        can_order ? p.dice.any_of({GPUVEC_REDUCE_SUM, GPUVEC_REDUCE_MAX, GPUVEC_REDUCE_ARGMAX})
                  : GPUVEC_REDUCE_SUM;
    const Cells cells = value.cells();
    Cells sums = Cells::of(kept, [](const Place&) { return 0; }), most = sums, where = sums,
          seen = sums;
    for_each_place(cells.shape, [&](const Place& at) {
        sums.at(at) += cells.at(at);
        if (cells.at(at) > most.at(at)) most.at(at) = cells.at(at), where.at(at) = seen.at(at);
        ++seen.at(at);
    });
    Cells expected = reduction == GPUVEC_REDUCE_SUM   ? sums
                     : reduction == GPUVEC_REDUCE_MAX ? most
                                                      : where;
    if (!keeps) expected.shape = rest;
    const Tracked result = given_by<gpuvec_array>(expected, gpuvec_reduce_along, reduction,
                                                  reduction == GPUVEC_REDUCE_MAX   ? p.type
                                                  : reduction == GPUVEC_REDUCE_SUM ? wide_type(p)
                                                                                   : GPUVEC_I64,
                                                  value, axes.data(), static_cast<int>(axes.size()),
                                                  keeps ? GPUVEC_KEEPDIMS : 0);
    verify(result);
    if (reduction == GPUVEC_REDUCE_MAX && keeps) p.pool.push_back(result);
}

/// `cells` with `change` done to each line along `axis`.
Cells by_lines(Cells cells, int axis, const std::function<void(std::vector<i64>&)>& change) {
    Place starts = cells.shape;
    starts[axis] = 1;
    for_each_place(starts, [&](Place at) {
        std::vector<i64> line;
        for (at[axis] = 0; at[axis] < cells.shape[axis]; ++at[axis]) line.push_back(cells.at(at));
        change(line);
        for (at[axis] = 0; at[axis] < cells.shape[axis]; ++at[axis]) cells.at(at) = line[at[axis]];
    });
    return cells;
}

void scan_and_diff(Program& p) {
    const Tracked value = p.any();
    const int axis = p.axis_of(value);
    const gpuvec_operand zero = p.number(0);
    const Tracked totals = given_by<gpuvec_array>(
        by_lines(value.cells(), axis,
                 [](auto& line) { std::partial_sum(line.begin(), line.end(), line.begin()); }),
        gpuvec_scan_along, GPUVEC_OP_ADD, wide_type(p), value, p.spelled(axis, value.rank()),
        nullptr);
    verify(totals);
    verify(given_by(value.cells(), gpuvec_diff_along, wide_type(p),
                    given_by({}, gpuvec_pad, totals, 1, 0, axis, GPUVEC_BOUNDARY_FILL, &zero),
                    axis));
}

void sort(Program& p) {
    if (is_complex(p.type)) return;
    const bool is_in_place = p.dice.one_in(3);
    const Tracked value = is_in_place ? writable(p) : p.any();
    const int axis = p.axis_of(value), named = p.spelled(axis, value.rank());
    const Cells sorted = by_lines(value.cells(), axis, [](auto& line) { std::ranges::sort(line); });
    if (is_in_place) {
        require(gpuvec_sort_along(array_of(value.term), named, GPUVEC_ASCENDING));
        return write(value, sorted);
    }
    const Cells order = by_lines(value.cells(), axis, [](std::vector<i64>& line) {
        auto indices = table<i64>(line.size(), [](auto i) { return i; });
        std::ranges::sort(indices, {}, [&line](i64 i) { return std::pair(-line[i], i); });
        line = indices;
    });
    verify(given_by<gpuvec_array>(order, gpuvec_argsort_along, value, named, GPUVEC_DESCENDING));
    p.pool.push_back(
        given_by<gpuvec_array>(sorted, gpuvec_sorted_along, value, named, GPUVEC_ASCENDING));
}

} // namespace

const std::vector<Statement>& computing_statements() {
    static const std::vector<Statement> all{
        {"add", add},       {"add", add},       {"store", store},
        {"source", source}, {"loop", loop},     {"assign", assign},
        {"assign", assign}, {"tie", tie},       {"scatter", scatter},
        {"reduce", reduce}, {"reduce", reduce}, {"scan_and_diff", scan_and_diff},
        {"sort", sort}};
    return all;
}

} // namespace test::ranked
