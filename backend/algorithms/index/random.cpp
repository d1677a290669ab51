#include "algorithms/index/random.hpp"

#include "algorithms/operands.hpp"
#include "algorithms/whole.hpp"

#include <bit>

namespace gpuvec {
namespace {

/// As `make_random`, which shares work between neighbours but needs constants.
Term drawn(const Draw& draw, Type type) {
    if (!draw.offset) return make_random(type, draw.shape, draw.seed, draw.position);
    Term positions = Term(draw.offset) + constant(Type::u64, draw.position);
    if (draw.shape.rank > 0)
        positions = positions +
                    make_alias(make_position(Type::u64, draw.shape.size), Type::u64, draw.shape);
    return make_operation(draw_of(type), Type::u64, std::move(positions),
                          draw.other_seed ? Expr(draw.other_seed) : constant(Type::u64, draw.seed));
}

void require_floating_draw(std::string_view name, Type type) {
    if (!is_floating(type))
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::rng::", name, ": it draws floats and doubles, not ",
             name_of(type));
}

/// Below `span`, where 0 stands for 2^64. Each chance is within 2^-64 of 1 / span.
Expr random_below(const Draw& draw, std::uint64_t span) {
    if (span == 0) return drawn(draw, Type::u64);
    if (std::has_single_bit(span) && span <= std::uint64_t{1} << 32)
        return drawn(draw, Type::u32) >> (32 - std::countr_zero(span));
    return drawn(draw, Type::u64).with(Op::multiply_high, constant(Type::u64, span));
}

} // namespace

void Draw::move_by(const Expr& positions) {
    offset = offset ? Term(offset) + positions : Term(positions);
}

Expr uniform(const Draw& draw, Type type) {
    require_floating_draw("uniform", type);
    // Only the bits that the type holds exactly, since rounding could reach 1.
    const int digits = type == Type::f32 ? 24 : 53;
    Expr bits = drawn(draw, bits_of(type)) >> (8 * size_of(type) - digits);
    return apply(Op::multiply, type, std::move(bits), constant(type, std::ldexp(1.0, -digits)));
}

Expr normal(const Draw& draw, Type type) {
    require_floating_draw("normal", type);
    return drawn(draw, type);
}

Expr integers(const Draw& draw, Type type, const Node& low, const Node& high) {
    const auto refuse = [](const auto&... parts) {
        fail(GPUVEC_INVALID_ARGUMENT, "gpu::rng::integers: ", parts...);
    };
    if (!is_integer(type)) refuse("it draws integers, not ", name_of(type));
    for (const Node* end : {&low, &high})
        if (end->kind != Kind::constant || !is_integer(end->type))
            refuse("the ends must be host integers");
    const Whole first = Whole::of(low);
    const Whole last = Whole::of(high);
    if (first >= last) refuse("the range is empty: low must be below high");
    if (first < Whole::lowest(type) || last.previous() > Whole::highest(type))
        refuse(name_of(type), " cannot hold the range");
    Expr offset = random_below(draw, last.bits - first.bits);
    const Type compute_type = compute_type_of(type);
    return cast(apply(Op::add, compute_type, std::move(offset), constant(compute_type, first.bits)),
                type);
}

} // namespace gpuvec
