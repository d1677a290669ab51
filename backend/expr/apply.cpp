#include "expr/apply.hpp"

#include "base/error.hpp"
#include "expr/complex.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/rearrange.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

bool agree(const Expr& a, const Expr& b) {
    return !b || a->shape.rank == 0 || b->shape.rank == 0 || a->shape == b->shape;
}

Range values_of(const Node& node) {
    if (node.kind != Kind::constant) return range_of(node.type);
    const std::uint64_t bits = integer_bits(node);
    const auto as_signed = static_cast<std::int64_t>(bits);
    return is_signed(node.type) && as_signed < 0 ? Range{as_signed, 0} : Range{0, bits};
}

Expr in_type(Op op, Type type, Expr&& a, Expr&& b = {}, Expr&& c = {}) {
    for (Expr* operand : {&a, &b, &c})
        if (*operand && (*operand)->type != type) *operand = cast_bits(std::move(*operand), type);
    return make_operation(op, type, std::move(a), std::move(b), std::move(c));
}

/// Integers are compared by value, and others in `type`.
Expr compare(Op op, Type type, Expr a, Expr b) {
    if (!is_integer(type) || !is_integer(a->type) || !is_integer(b->type))
        return in_type(op, type, std::move(a), std::move(b));
    const Range left = values_of(*a);
    const Range right = values_of(*b);
    for (const Type compute_type : {Type::i32, Type::u32, Type::i64, Type::u64})
        if (range_of(compute_type).holds(left) && range_of(compute_type).holds(right))
            return in_type(op, compute_type, std::move(a), std::move(b));

    // Signed against uint64: no compute type holds both, but a negative value settles the answer.
    const bool left_is_signed = left.lowest < 0;
    const bool answer = op == Op::not_equal || (op != Op::equal && left_is_signed);
    Expr negative =
        in_type(Op::less, Type::i64, Expr(left_is_signed ? a : b), make_constant(Type::i64, 0));
    return make_operation(Op::where, Type::boolean, std::move(negative),
                          make_constant(Type::boolean, answer),
                          in_type(op, Type::u64, std::move(a), std::move(b)));
}

/// The ends of an integer type's range that a value may lie beyond.
struct Excess {
    bool below = false, above = false;

    Excess of_minimum(Excess other) const { return {below || other.below, above && other.above}; }
    Excess of_maximum(Excess other) const { return {below && other.below, above || other.above}; }
};

Excess excess_of(const Expr& value, Type type) {
    if (!value || value->type == type || type == Type::boolean) return {};
    if (!is_integer(type) || !is_integer(value->type)) return {};
    const Range values = values_of(*value);
    return {values.lowest<range_of(type).lowest, values.highest> range_of(type).highest};
}

[[noreturn]] void refuse_choice(Op op, Type type, const Node& number) {
    const std::uint64_t bits = integer_bits(number);
    fail(GPUVEC_INVALID_ARGUMENT, "gpu::", info(op).name, ": it may give ",
         is_signed(number.type) ? text(static_cast<std::int64_t>(bits)) : text(bits),
         ", which does not fit its type, ", name_of(type),
         "; cast the other operands to a type that holds it");
}

/// One of the values that `op` chooses among. Saturating keeps their order, so the result is right
/// wherever `type` holds it. A host number is refused if the result may be as far out as it is.
Expr candidate(Op op, Type type, Expr&& value, Excess result) {
    const Excess own = excess_of(value, type);
    if (!own.below && !own.above) return std::move(value);
    if (value->kind != Kind::constant)
        return op == Op::where ? std::move(value) : saturate(std::move(value), type);
    if (own.below ? result.below : result.above) refuse_choice(op, type, *value);
    return own.below ? constant(type, range_of(type).lowest)
                     : constant(type, range_of(type).highest);
}

/// The minimum, maximum or clamp.
Expr choose_by_value(Op op, Type type, Expr&& a, Expr&& b, Expr&& c) {
    const Excess first = excess_of(a, type);
    const Excess second = excess_of(b, type);
    Excess result = op == Op::minimum ? first.of_minimum(second) : first.of_maximum(second);
    if (c) result = result.of_minimum(excess_of(c, type));
    for (Expr* operand : {&a, &b, &c}) *operand = candidate(op, type, std::move(*operand), result);
    if (!c) return in_type(op, type, std::move(a), std::move(b));
    return in_type(Op::minimum, type, in_type(Op::maximum, type, std::move(a), std::move(b)),
                   std::move(c));
}

Expr choose_where(Type type, Expr&& condition, Expr&& a, Expr&& b) {
    for (Expr* operand : {&a, &b})
        *operand = cast_bits(candidate(Op::where, type, std::move(*operand), {true, true}), type);
    return make_operation(Op::where, type, cast_bits(std::move(condition), Type::boolean),
                          std::move(a), std::move(b));
}

/// Narrowing a count such as 2^32 + 1 must not bring it back under the width.
Expr shift_count(Expr count, Type type) {
    if (size_of(count->type) <= size_of(type)) return count;
    if (count->kind == Kind::constant && is_integer(count->type))
        return constant(type, std::min<std::uint64_t>(integer_bits(*count), 64));
    return in_type(Op::minimum, Type::u64, std::move(count), make_constant(Type::u64, 64));
}

Expr build(Op op, Type type, Expr&& a, Expr&& b, Expr&& c) {
    switch (op) {
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal: return compare(op, type, std::move(a), std::move(b));
    case Op::greater: return compare(Op::less, type, std::move(b), std::move(a));
    case Op::greater_equal: return compare(Op::less_equal, type, std::move(b), std::move(a));
    case Op::logical_and: return in_type(Op::bit_and, Type::boolean, std::move(a), std::move(b));
    case Op::logical_or: return in_type(Op::bit_or, Type::boolean, std::move(a), std::move(b));
    case Op::logical_not:
        return in_type(Op::equal, Type::boolean, std::move(a), make_constant(Type::boolean, 0));
    case Op::minimum:
    case Op::maximum:
    case Op::clamp: return choose_by_value(op, type, std::move(a), std::move(b), std::move(c));
    case Op::where: return choose_where(type, std::move(a), std::move(b), std::move(c));
    case Op::shift_left:
    case Op::shift_right:
        if (type == Type::boolean) // which could not hold the count
            return cast(build(op, Type::i32, cast(std::move(a), type), std::move(b), {}), type);
        b = shift_count(std::move(b), type);
        break;
    default: break;
    }
    Expr result = in_type(op, type, std::move(a), std::move(b), std::move(c));
    if (is_compute_type(type)) return result;
    // Arithmetic in a narrow type can leave its range within the compute type.
    const Shape shape = result->shape;
    return cast(make_alias(std::move(result), Type::i32, shape), type);
}

Expr build_in_float(Op op, Type half, Expr&& a, Expr&& b, Expr&& c) {
    for (Expr* operand : {&a, &b, &c})
        if (*operand && !is_one_of(op, Op::logical_and, Op::logical_or, Op::logical_not))
            *operand = cast(std::move(*operand), half);
    return cast(build(op, Type::f32, std::move(a), std::move(b), std::move(c)),
                result_type(op, half));
}

[[noreturn]] void refuse_type(Op op, Type type) {
    const char* needed = is_complex(type)                     ? "a real"
                         : info(op).domain == Domain::complex ? "a complex"
                         : !is_integer(type)                  ? "an integer"
                                                              : "a floating";
    fail(GPUVEC_INVALID_ARGUMENT, "gpu::", info(op).name, ": cannot compute in ", name_of(type),
         "; it needs ", needed, " type");
}

[[gnu::noinline]] Expr check_and_build(Op op, Type type, Expr&& a, Expr&& b, Expr&& c) {
    if (!b && a->type == type && is_floating(type) && info(op).domain == Domain::floating)
        return make_operation(op, type, std::move(a));
    if (!accepts(op, widened(type))) refuse_type(op, type);
    const std::string_view name = info(op).name;
    if (b) require_same_device(name, a->device, b->device);
    if (c) {
        require_same_device(name, a->device, c->device);
        require_same_device(name, b->device, c->device);
    }
    if (!agree(a, b) || (c && !(agree(a, c) && agree(b, c)))) {
        std::array all{std::move(a), std::move(b), std::move(c)};
        broadcast_together(name, all);
        return check_and_build(op, type, std::move(all[0]), std::move(all[1]), std::move(all[2]));
    }
    if (is_complex(type) && !is_one_of(op, Op::logical_and, Op::logical_or, Op::logical_not))
        return complex_math::applied(op, part_of(type), a, b, c);
    if (is_half(type) && op != Op::where)
        return build_in_float(op, type, std::move(a), std::move(b), std::move(c));
    return build(op, type, std::move(a), std::move(b), std::move(c));
}

} // namespace

Shape common_shape(std::string_view caller, std::span<const Expr> values) {
    Shape common;
    for (const Expr& value : values)
        if (value && value->shape.rank > common.rank) common = value->shape;
    for (const Expr& value : values) {
        if (!value || value->shape.rank == 0 || value->shape == common) continue;
        if (common.rank == 1) refuse_shapes(caller, common, value->shape);
        const Shape own = beside(caller, value->shape, common);
        std::array<std::uint64_t, max_rank> extents{};
        bool grows = false;
        for (int axis = -1; axis >= -own.rank; --axis) {
            const std::int64_t a = common[axis], b = own[axis];
            if (a != b && a != 1 && b != 1) refuse_shapes(caller, common, own);
            extents[own.rank + axis] = static_cast<std::uint64_t>(a == 1 ? b : a);
            grows |= a == 1 && b != 1;
        }
        if (grows) common = Shape::checked(text("gpu::", caller), {extents.data(), own.rank});
    }
    return common;
}

Shape broadcast_together(std::string_view caller, std::span<Expr> values) {
    Shape common = common_shape(caller, values);
    for (Expr& value : values)
        if (value && value->shape.rank > 0 && common.rank > 1)
            value = broadcast(std::move(value), common);
    return common;
}

void require_same_device(std::string_view caller, const Device* a, const Device* b) {
    if (a && b && a != b)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::", caller, ": the operands are on different devices, ",
             a->label(), " and ", b->label(), "; copy one over with .to(device)");
}

Expr apply(Op op, Type type, Expr&& a, Expr&& b, Expr&& c) {
    // Most of a small statement's operations are of this kind, and its time is the host's.
    const bool is_plain = op <= Op::divide && b->type == type && a->type == type &&
                          type >= Type::i32 && type <= Type::f64 &&
                          (a->device == b->device || !a->device || !b->device) && agree(a, b);
    if (is_plain) return make_operation(op, type, std::move(a), std::move(b));
    return check_and_build(op, type, std::move(a), std::move(b), std::move(c));
}

} // namespace gpuvec
