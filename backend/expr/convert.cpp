#include "expr/convert.hpp"

#include "base/error.hpp"
#include "expr/constant.hpp"

namespace gpuvec {
namespace {

Expr relabel(Expr value, Type type) {
    const Shape shape = value->shape;
    return make_alias(std::move(value), type, shape);
}

Expr unary(Op op, Expr value) {
    const Type compute_type = compute_type_of(value->type);
    return make_operation(op, compute_type, std::move(value));
}

Expr to_compute_type(Expr value, Type to) {
    const Type from = compute_type_of(value->type);
    if (from == to) return value;
    if (!is_floating(from) && !is_floating(to)) {
        if (size_of(from) == size_of(to)) return value;
        return unary(size_of(to) == 4 ? Op::to_u32 : Op::to_i64, std::move(value));
    }
    // The conversions stand in the order of the compute types.
    return unary(static_cast<Op>(number(Op::to_i32) + number(to) - number(Type::i32)),
                 std::move(value));
}

Expr clamp_integer(Expr value, Type to) {
    const Type from = value->type;
    const Range have = range_of(from);
    const Range want = range_of(to);
    if (have.lowest < want.lowest)
        value = make_operation(Op::maximum, from, std::move(value), constant(from, want.lowest));
    if (have.highest > want.highest)
        value = make_operation(Op::minimum, from, std::move(value), constant(from, want.highest));
    return to_compute_type(std::move(value), compute_type_of(to));
}

Expr cast_complex(const Expr& value, Type to) {
    const Type part = part_of(to);
    if (!is_complex(value->type)) return make_pair(cast(value, part), make_constant(part, 0));
    if (!is_complex(to) && to != Type::boolean)
        fail(GPUVEC_INVALID_ARGUMENT, "converting ", name_of(value->type), " to ", name_of(to),
             ": that would drop the imaginary parts; use gpu::real, gpu::imag or gpu::abs");
    Expr re = cast(component(value, 0), part);
    Expr im = cast(component(value, 1), part);
    return is_complex(to) ? make_pair(std::move(re), std::move(im))
                          : make_operation(Op::bit_or, to, std::move(re), std::move(im));
}

} // namespace

Expr cast_bits(Expr value, Type to) {
    const Type from = value->type;
    if (from == to) return value;
    if (is_complex(from) || is_complex(to)) return cast_complex(value, to);
    if (value->kind == Kind::constant) return cast_constant(*value, to);
    if (is_half(from))
        return cast_bits(unary(from == Type::f16 ? Op::from_f16 : Op::from_bf16, std::move(value)),
                         to);
    if (is_half(to)) {
        if (from != Type::f32) value = unary(Op::to_odd_f32, std::move(value));
        return unary(to == Type::f16 ? Op::to_f16 : Op::to_bf16, std::move(value));
    }
    if (to == Type::boolean)
        return make_operation(Op::not_equal, from, std::move(value), make_constant(from, 0));
    value = to_compute_type(std::move(value), compute_type_of(to));
    if (is_compute_type(to)) return value;
    if (!is_floating(from) && range_of(to).holds(range_of(from))) return value;
    return make_operation(into(to, is_floating(from) ? Op::clamp_i8 : Op::wrap_i8), Type::i32,
                          std::move(value));
}

Expr cast(Expr value, Type to) { return relabel(cast_bits(std::move(value), to), to); }

Expr widened(Expr value) {
    const Type type = widened(value->type);
    return cast(std::move(value), type);
}

Expr saturate(Expr value, Type to) {
    if (!is_integer(to) || is_complex(value->type)) return cast(std::move(value), to);
    value = widened(std::move(value));
    const bool is_narrow = !is_compute_type(to) && to != Type::boolean;
    if (is_floating(value->type)) {
        if (is_narrow) return relabel(unary(into(to, Op::round_to_i8), std::move(value)), to);
        if (compute_type_of(to) != Type::i32) return cast(unary(Op::rint, std::move(value)), to);
        value = unary(Op::round_to_i32, std::move(value));
    }
    if (value->type == Type::i32 && is_narrow)
        return relabel(unary(into(to, Op::clamp_i8), std::move(value)), to);
    return relabel(clamp_integer(std::move(value), to), to);
}

Expr bit_cast(Expr value, Type to) {
    const Type from = value->type;
    if (size_of(from) != size_of(to))
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::bit_cast: ", name_of(from), " and ", name_of(to),
             " differ in size");
    if (from != to && (is_complex(from) || is_complex(to)))
        fail(GPUVEC_INVALID_ARGUMENT,
             "gpu::bit_cast: it takes real types; use it on gpu::real and gpu::imag");
    if (to == Type::boolean && from != to)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::bit_cast: not every byte is a bool; use gpu::cast");
    if (is_compute_type(to)) return relabel(std::move(value), to);
    if (is_half(from)) value = relabel(std::move(value), Type::u16);
    return relabel(cast(std::move(value), is_half(to) ? Type::u16 : to), to);
}

} // namespace gpuvec
