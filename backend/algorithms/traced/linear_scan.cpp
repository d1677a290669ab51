// A stretch of the recurrence takes y to gain * y + offset, and two stretches make one. A gain is a
// product of many factors, whose rounding errors add up where those of a loop cancel. So gains have
// twice the digits of the result: a double for floats, and the sum of two for doubles.
#include "algorithms/traced/combine.hpp"
#include "algorithms/traced/recur.hpp"
#include "exec/materialise.hpp"

namespace gpuvec {
namespace {

/// What rounding has taken from the real product of `a` and `b`.
Term lost_by_product(const Term& a, const Term& b) { return a.with(Op::fma, b, -(a * b)); }

/// The same for a sum (Knuth).
Term lost_by_sum(const Term& a, const Term& b) {
    const Term sum = a + b, from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
}

/// The product of `a` and `b`, and what rounding has taken from it.
std::array<Term, 2> exact_product(const Term& a, const Term& b) {
    if (!is_complex(a->type)) return {a * b, lost_by_product(a, b)};
    const auto two_products = [](const Term& p, const Term& q, const Term& r, const Term& s) {
        return std::array<Term, 2>{p * q + r * s,
                                   lost_by_sum(p * q, r * s) +
                                       (lost_by_product(p, q) + lost_by_product(r, s))};
    };
    const Term ar = component(a, 0), ai = component(a, 1), br = component(b, 0),
               bi = component(b, 1);
    const auto re = two_products(ar, br, -ai, bi), im = two_products(ar, bi, ai, br);
    return {make_pair(re[0], im[0]), make_pair(re[1], im[1])};
}

/// The fields are the offset, the gain and perhaps the gain's low digits. A zero stays one under a
/// gain that has overflowed, as it does in the loop.
Fields compose(const Fields& both) {
    const std::size_t later = both.size() / 2;
    const Term offset = both[0], gain = both[1], next_offset = both[later],
               next_gain = both[later + 1];
    if (is_integer(gain->type)) return {next_gain * offset + next_offset, gain * next_gain};
    const Term sum = is_complex(gain->type) ? next_gain * offset + next_offset
                                            : next_gain.with(Op::fma, offset, next_offset);
    const Term new_offset = where(equals(offset, 0), next_offset, sum);
    if (later == 2) return {new_offset, where(equals(gain, 0), gain, gain * next_gain)};
    const auto [product, lost] = exact_product(gain, next_gain);
    const Term rest = lost + (gain * both[later + 2] + next_gain * both[2]);
    const Term low = where(equals(rest - rest, 0), rest, 0); // unless it has overflowed
    const Term high = product + low;
    return {new_offset, where(equals(gain, 0), gain, high), low - (high - product)};
}

} // namespace

View linear_scan(const Call& call, Type type, Expr a, Expr b, int axis) {
    if (type == Type::boolean) call.refuse("bool cannot hold a sum or a product");
    const Type wide = is_integer(type) ? compute_type_of(type) : double_of(type);
    // A gain keeps the digits that it comes with.
    Fields value{cast(cast(std::move(b), type), wide), cast(std::move(a), wide)};
    prepare_to_broadcast(call.name, value);
    const Shape shape = broadcast_together(call.name, value);
    if (const Term gain = value[1]; !is_integer(type)) {
        value[0] = where(equals(gain, gain), value[0], gain); // even a zero does not outlast a NaN
        if (type == wide) value.push_back(cast(integer(0), wide));
    }
    for (Expr& field : value) field = materialise_if_heavy(make_alias(field, wide, shape));
    const auto offset = [type](const Fields& fields) { return Fields{cast(fields[0], type)}; };
    return scan_with(call, {{}, axis, std::move(value), {}, compose, offset}, axis)[0];
}

} // namespace gpuvec
