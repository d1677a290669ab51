#include "expr/sources.hpp"

#include "base/error.hpp"
#include "expr/apply.hpp"
#include "expr/constant.hpp"
#include "expr/convert.hpp"
#include "expr/rearrange.hpp"

#include <cmath>

namespace gpuvec {
namespace {

void require_scalar(std::string_view caller, const Node& value) {
    if (value.shape.rank != 0)
        fail(GPUVEC_INVALID_ARGUMENT, caller, ": expected a scalar, got ", value.shape,
             " elements");
}

Expr floating_linspace(double first, double last, std::int64_t size) {
    constexpr Type f64 = Type::f64;
    if (std::isfinite(first) && std::isfinite(last) && !std::isfinite(last - first))
        return apply(Op::multiply, f64, floating_linspace(first / 2, last / 2, size),
                     constant(f64, 2.0));
    const double step = (last - first) / static_cast<double>(size - 1);
    Expr at_end =
        apply(Op::equal, Type::i64, make_position(Type::i64, size), constant(Type::i64, size - 1));
    return apply(Op::where, f64, std::move(at_end), constant(f64, last),
                 iota(f64, size, constant(f64, first), constant(f64, step)));
}

/// floor(first + (last - first) * i / gaps), exactly, with the step as a quotient and a remainder.
Expr integer_linspace(const Node& first, const Node& last, std::int64_t size) {
    constexpr Type u64 = Type::u64;
    const std::uint64_t from = integer_bits(first);
    const std::uint64_t to = integer_bits(last);
    const bool falls = is_signed(first.type)
                           ? static_cast<std::int64_t>(to) < static_cast<std::int64_t>(from)
                           : to < from;
    const auto gaps = static_cast<std::uint64_t>(size - 1);
    const std::uint64_t span = falls ? from - to : to - from;
    const std::uint64_t remainder = span % gaps;
    if (remainder >= UINT64_MAX / gaps)
        fail(GPUVEC_LIMIT_EXCEEDED, "gpu::linspace: ", size, " integers over a span of ", span,
             " do not fit 64-bit arithmetic; use a floating type");
    Expr whole = iota(u64, size, make_constant(u64, 0), make_constant(u64, span / gaps));
    Expr parts =
        iota(u64, size, make_constant(u64, falls ? gaps - 1 : 0), make_constant(u64, remainder));
    Expr offset = apply(Op::add, u64, std::move(whole),
                        apply(Op::divide, u64, std::move(parts), make_constant(u64, gaps)));
    return apply(falls ? Op::subtract : Op::add, u64, make_constant(u64, from), std::move(offset));
}

} // namespace

Expr full(Type type, const Shape& shape, Expr value) {
    require_scalar("gpu::full", *value);
    return make_alias(cast_bits(std::move(value), type), type, shape);
}

Expr iota(Type type, std::int64_t size, Expr start, Expr step) {
    if (is_complex(type))
        return apply(Op::add, type,
                     apply(Op::multiply, type,
                           iota(part_of(type), size, constant(part_of(type), 0.0),
                                constant(part_of(type), 1.0)),
                           full(type, {}, std::move(step))),
                     full(type, {}, std::move(start)));
    require_scalar("gpu::iota", *start);
    require_scalar("gpu::iota", *step);
    // In float, a late position would be rounded on its way to 16 bits.
    const Type compute_type = is_half(type) ? Type::f64 : compute_type_of(type);
    Expr offset =
        apply(Op::multiply, compute_type, make_position(compute_type, size), std::move(step));
    return cast(apply(Op::add, compute_type, std::move(offset), std::move(start)), type);
}

Expr linspace(Type type, const Node& first, const Node& last, std::int64_t size) {
    if (is_complex(type))
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::linspace: it needs a real type; see gpu::make_complex");
    if (first.kind != Kind::constant || last.kind != Kind::constant)
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::linspace: the ends must be host scalars");
    Expr from = cast_constant(first, type);
    const Expr to = cast_constant(last, type);
    if (size <= 1) return full(type, Shape::vector(size), std::move(from));
    if (is_integer(type)) return cast(integer_linspace(*from, *to, size), type);
    return cast(floating_linspace(floating_value(*from), floating_value(*to), size), type);
}

Expr coordinates(Type type, const Shape& shape, int axis) {
    Layout layout{shape, 0, PerAxis::on(axis, 1)};
    layout.shape.along = Axis::none;
    return cast(offsets_in(layout, index_type_for(shape.size)), type);
}

} // namespace gpuvec
