// The statements of a program of any rank that slice, rearrange or take by index.
#include "differential/ranked.hpp"

#include <algorithm>

namespace test::ranked {
namespace {

using From = std::function<Place(Place)>;

/// A view if it can be, and mostly is, and otherwise an expression.
template <class OfArray, class OfOperand, class... Arguments>
Tracked moved(Program& p, const Tracked& value, const Place& shape, const From& from,
              OfArray of_array, OfOperand of_operand, const Arguments&... arguments) {
    Tracked result = value;
    result.places = Cells::of(shape, [&](const Place& to) { return value.places.at(from(to)); });
    if (!value.is_array || p.dice.one_in(4))
        return given_by(result.cells(), of_operand, value, arguments...);
    result.term = given_by<gpuvec_array>({}, of_array, array_of(value.term), arguments...).term;
    return result;
}

/// The elements at `from(place)`, and `fill` where that has a negative coordinate.
Cells read_from(const Tracked& value, const Place& shape, const From& from, i64 fill = 0) {
    const Cells source = value.cells();
    return Cells::of(shape, [&](const Place& to) {
        const Place place = from(to);
        return std::ranges::min(place) < 0 ? fill : source.at(place);
    });
}

Place with(Place place, int axis, i64 value) {
    place[axis] = value;
    return place;
}

struct Rule {
    Rule(Program& p, bool may_fold)
        : number(may_fold ? p.dice.any_of({GPUVEC_BOUNDARY_WRAP, GPUVEC_BOUNDARY_CLAMP,
                                           GPUVEC_BOUNDARY_FILL, GPUVEC_BOUNDARY_REFLECT,
                                           GPUVEC_BOUNDARY_MIRROR})
                          : GPUVEC_BOUNDARY_FILL),
          value(p.dice.between(0, 20)), fill(p.number(value)) {}

    int number;
    i64 value;
    gpuvec_operand fill;
};

/// Indices into an axis, for a rule that this may change to checking them.
Tracked indices_into(Program& p, const Place& shape, i64 size, Rule& rule, bool may_change = true) {
    if (may_change && size > 0 && p.dice.one_in(3)) rule.number = GPUVEC_BOUNDARY_CHECK;
    const i64 beyond = rule.number == GPUVEC_BOUNDARY_CHECK ? 0 : 2 * size + 2;
    return p.array(
        Cells::of(shape, [&](const Place&) { return p.dice.between(-beyond, size - 1 + beyond); }),
        p.dice.any_of({GPUVEC_I32, GPUVEC_I64}));
}

void reshape(Program& p) {
    const Tracked value = p.any();
    Place shape(1 + p.dice.below(5), 1);
    i64 left = size_of_shape(value.shape());
    for (const i64 factor : {2, 3, 2, 5, 2, 3, 7})
        if (left > 0 && left % factor == 0)
            shape[p.dice.below(shape.size())] *= factor, left /= factor;
    shape[p.dice.below(shape.size())] *= left;
    const std::vector<u64> extents(shape.begin(), shape.end());
    p.pool.push_back(given_by({shape, value.cells().values}, gpuvec_reshape, value,
                              static_cast<int>(shape.size()), extents.data()));
}

void broadcast(Program& p) {
    const Tracked value = p.any();
    Place shape = value.shape();
    for (i64& extent : shape)
        if (extent == 1 && p.dice.one_in(2)) extent = p.dice.between(0, 3);
    const bool grows = value.rank() < GPUVEC_MAX_AXES && p.dice.one_in(2);
    if (grows) shape.insert(shape.begin(), p.dice.between(1, 3));
    const std::vector<u64> extents(shape.begin(), shape.end());
    const From from = [&](Place to) { return Place(to.begin() + (grows ? 1 : 0), to.end()); };
    p.pool.push_back(given_by(read_from(value, shape, from), gpuvec_broadcast_to, value,
                              static_cast<int>(shape.size()), extents.data()));
}

void windows(Program& p) {
    const Tracked value = p.any();
    if (value.rank() == GPUVEC_MAX_AXES) return;
    const int axis = p.axis_of(value);
    const i64 extent = value.shape()[axis], size = p.dice.between(0, std::min<i64>(extent, 4)),
              hop = p.dice.between(1, 3);
    Place shape = with(value.shape(), axis, (extent - size) / hop + 1);
    shape.push_back(size);
    const From from = [&](Place to) {
        to[axis] = to[axis] * hop + to.back();
        to.pop_back();
        return to;
    };
    p.pool.push_back(given_by(read_from(value, shape, from), gpuvec_windows, value, size, hop,
                              p.spelled(axis, value.rank())));
}

void shift_or_pad(Program& p) {
    const Tracked value = p.any();
    const int axis = p.axis_of(value), named = p.spelled(axis, value.rank());
    const i64 size = value.shape()[axis], most = p.dice.one_in(4) && size < 50 ? 3 * size : 2;
    const bool pads = p.dice.one_in(2);
    const i64 before = p.dice.between(pads ? 0 : -most, most), after = p.dice.between(0, most);
    const Rule rule(p, size > 0);
    const Cells expected = read_from(
        value, with(value.shape(), axis, pads ? before + size + after : size),
        [&](const Place& to) {
            return with(to, axis, within_axis(to[axis] - before, size, rule.number));
        },
        rule.value);
    p.pool.push_back(
        pads ? given_by(expected, gpuvec_pad, value, before, after, named, rule.number, &rule.fill)
             : given_by(expected, gpuvec_shift_along, value, before, named, rule.number,
                        &rule.fill));
}

void repeat_or_tile(Program& p) {
    const Tracked value = p.any();
    const int axis = p.axis_of(value), how = p.dice.any_of({0, 1, 2});
    const i64 size = value.shape()[axis], times = p.dice.between(0, 3);
    const Cells counts =
        Cells::of({size}, [&](const Place&) { return how == 0 ? p.dice.between(0, 2) : times; });
    std::vector<i64> sources;
    for (i64 i = 0; i < size; ++i) sources.insert(sources.end(), counts.values[i], i);
    const Cells expected =
        read_from(value, with(value.shape(), axis, std::ssize(sources)), [&](const Place& to) {
            return with(to, axis, how == 2 ? to[axis] % size : sources[to[axis]]);
        });
    const gpuvec_operand count{GPUVEC_OPERAND_VALUE, GPUVEC_I64, {times}};
    const Tracked each = p.array(counts, GPUVEC_I32);
    p.pool.push_back(how == 2 ? given_by(expected, gpuvec_tile_along, value, times, axis)
                              : given_by(expected, gpuvec_repeat_along, value,
                                         how == 0 ? &each.term.operand : &count, axis));
}

void concat(Program& p) {
    std::vector<Tracked> parts{p.any()};
    const int axis = p.axis_of(parts[0]);
    for (std::size_t more = p.dice.below(p.room < 300 && p.dice.one_in(3) ? 12 : 3); more > 0;
         --more)
        parts.push_back(p.fitting(with(parts[0].shape(), axis, p.dice.between(0, 3))));
    std::swap(parts[0], parts[p.dice.below(parts.size())]);
    std::vector<gpuvec_operand> list;
    std::vector<Cells> cells;
    std::vector<std::pair<std::size_t, i64>> sources;
    for (const Tracked& part : parts) {
        for (i64 i = 0; i < part.shape()[axis]; ++i) sources.emplace_back(list.size(), i);
        list.push_back(part.term.operand);
        cells.push_back(part.cells());
    }
    const Cells expected =
        Cells::of(with(parts[0].shape(), axis, std::ssize(sources)), [&](const Place& to) {
            const auto [part, index] = sources[to[axis]];
            return cells[part].at(with(to, axis, index));
        });
    p.pool.push_back(given_by(expected, gpuvec_concat_along, p.type, list.data(),
                              static_cast<int>(list.size()), p.spelled(axis, parts[0].rank())));
}

void take(Program& p) {
    const Tracked value = p.any();
    const int axis = p.axis_of(value);
    const i64 size = value.shape()[axis];
    Place own(p.dice.below(value.rank() == GPUVEC_MAX_AXES ? 2 : 3));
    for (i64& extent : own) extent = p.dice.between(1, 3);
    Rule rule(p, size > 0);
    const Tracked indices = indices_into(p, own, size, rule);
    const Cells chosen = indices.cells();
    Place shape = value.shape();
    shape.insert(shape.erase(shape.begin() + axis), own.begin(), own.end());
    const From from = [&](Place to) {
        const auto first = to.begin() + axis, last = first + std::ssize(own);
        const i64 index = within_axis(chosen.at({first, last}), size, rule.number);
        to.insert(to.erase(first, last), index);
        return to;
    };
    p.pool.push_back(given_by(read_from(value, shape, from, rule.value), gpuvec_take, value,
                              indices, p.spelled(axis, value.rank()), rule.number, &rule.fill));
}

void take_along_axis(Program& p) {
    const Tracked value = p.any();
    const int axis = p.axis_of(value);
    const i64 size = value.shape()[axis];
    const Place shape = with(value.shape(), axis, p.dice.between(1, 4));
    Place own = shape;
    if (const int other = p.axis_of(value); other != axis) own[other] = 1;
    Rule rule(p, size > 0);
    const Tracked indices = indices_into(p, own, size, rule);
    const Cells chosen = indices.cells();
    const From from = [&](const Place& to) {
        return with(to, axis, within_axis(chosen.at(to), size, rule.number));
    };
    p.pool.push_back(given_by(read_from(value, shape, from, rule.value), gpuvec_take_along_axis,
                              value, indices, axis, rule.number, &rule.fill));
}

void gather(Program& p) {
    const Tracked value = p.any();
    const bool has_elements = size_of_shape(value.shape()) > 0;
    const Place shape = p.dice.one_in(6) ? Place{} : p.any_shape();
    Rule rule(p, has_elements);
    std::vector<Tracked> indices;
    std::vector<Cells> chosen;
    std::vector<gpuvec_operand> list;
    for (const i64 size : value.shape()) {
        const bool is_first = list.empty();
        indices.push_back(indices_into(p, is_first || p.dice.one_in(2) ? shape : Place{}, size,
                                       rule, is_first && has_elements));
        chosen.push_back(indices.back().cells());
        list.push_back(indices.back().term.operand);
    }
    const From from = [&](const Place& to) {
        return table<i64>(chosen.size(), [&](auto axis) {
            return within_axis(chosen[axis].at(to), value.shape()[axis], rule.number);
        });
    };
    p.pool.push_back(given_by(read_from(value, shape, from, rule.value), gpuvec_gather_at, value,
                              list.data(), value.rank(), rule.number, &rule.fill));
}

} // namespace

Tracked random_part(Program& p, const Tracked& value) {
    std::vector<gpuvec_subscript> list;
    Place shape, origin;
    std::vector<std::pair<int, i64>> steps; // for each axis of the result, the source's and a step
    for (int axis = 0; axis < value.rank(); ++axis) {
        if (std::ssize(shape) + value.rank() - axis < GPUVEC_MAX_AXES && p.dice.one_in(10)) {
            list.push_back({GPUVEC_NEWAXIS, 0, 0, 0});
            shape.push_back(1);
            steps.emplace_back(axis, 0);
        }
        const i64 size = value.shape()[axis];
        if (size > 0 && p.dice.one_in(6)) {
            origin.push_back(p.dice.between(0, size - 1));
            list.push_back(p.dice.one_in(2)
                               ? gpuvec_subscript{GPUVEC_INDEX, origin.back(), 0, 0}
                               : gpuvec_subscript{GPUVEC_FROM_END, origin.back() - size, 0, 0});
            continue;
        }
        const i64 step = p.dice.any_of({1, 1, 1, 1, 2, 3, -1, -2});
        const i64 low = p.dice.between(0, size / 3), high = size - p.dice.between(0, size / 3);
        const auto end = [&](i64 place, i64 open) {
            return place == open                      ? GPUVEC_OPEN
                   : place < size && p.dice.one_in(2) ? place - size
                                                      : place;
        };
        const i64 first = step > 0 ? low : high - 1, last = step > 0 ? high : low - 1;
        list.push_back({GPUVEC_RANGE, end(first, step > 0 ? 0 : size - 1),
                        end(last, step > 0 ? size : -1), step});
        origin.push_back(first);
        shape.push_back((high - low + std::abs(step) - 1) / std::abs(step));
        steps.emplace_back(axis, step);
    }
    const From from = [&](const Place& to) {
        Place place = origin;
        for (std::size_t i = 0; i < to.size(); ++i)
            place[steps[i].first] += to[i] * steps[i].second;
        return place;
    };
    return moved(p, value, shape, from, gpuvec_array_part, gpuvec_part, list.data(),
                 static_cast<int>(list.size()));
}

Tracked random_arrangement(Program& p, const Tracked& value) {
    const int rank = value.rank(), first = p.axis_of(value), second = p.axis_of(value);
    const int how = p.dice.any_of({GPUVEC_PERMUTE, GPUVEC_PERMUTE, GPUVEC_MOVEAXIS, GPUVEC_FLIP});
    std::vector<std::int32_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::int32_t> axes{first};
    if (how == GPUVEC_PERMUTE) {
        for (int i = 1; i < rank; ++i) std::swap(order[i], order[p.dice.below(i + 1)]);
        axes = order;
    } else if (how == GPUVEC_MOVEAXIS) {
        order.erase(order.begin() + first);
        order.insert(order.begin() + second, first);
        axes.push_back(second);
    }
    for (std::int32_t& axis : axes) axis = p.spelled(axis, rank);
    const From from = [&](const Place& to) {
        Place place(rank);
        for (int i = 0; i < rank; ++i) place[order[i]] = to[i];
        if (how == GPUVEC_FLIP) place[first] = value.shape()[first] - 1 - place[first];
        return place;
    };
    return moved(p, value, table<i64>(rank, [&](auto i) { return value.shape()[order[i]]; }), from,
                 gpuvec_array_arrange, gpuvec_arrange, how, axes.data(),
                 static_cast<int>(axes.size()));
}

const std::vector<Statement>& moving_statements() {
    static const std::vector<Statement> all{
        {"part", [](Program& p) { p.pool.push_back(random_part(p, p.any())); }},
        {"part", [](Program& p) { p.pool.push_back(random_part(p, p.pool.back())); }},
        {"arrange", [](Program& p) { p.pool.push_back(random_arrangement(p, p.any())); }},
        {"reshape", reshape},
        {"broadcast", broadcast},
        {"windows", windows},
        {"shift_or_pad", shift_or_pad},
        {"shift_or_pad", shift_or_pad},
        {"repeat_or_tile", repeat_or_tile},
        {"concat", concat},
        {"take", take},
        {"take_along_axis", take_along_axis},
        {"gather", gather}};
    return all;
}

} // namespace test::ranked
