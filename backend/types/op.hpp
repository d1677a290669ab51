// The operations that kernels carry out: the public table, and the steps that others are made of.
#pragma once

#include "types/type.hpp"

#include <gpu/c/ops.h>

namespace gpuvec {

// Rows as in <gpu/c/ops.h>, except that the result is a compute type. These numbers are not in the
// ABI.
#define GPUVEC_INTERNAL_OPS(X)                                    \
    X(TO_I32, to_i32, 110, 1, floating, i32)                      \
    X(TO_U32, to_u32, 111, 1, any, u32)                           \
    X(TO_I64, to_i64, 112, 1, any, i64)                           \
    X(TO_U64, to_u64, 113, 1, floating, u64)                      \
    X(TO_F32, to_f32, 114, 1, any, f32)                           \
    X(TO_F64, to_f64, 115, 1, any, f64)                           \
    X(ROUND_TO_I32, round_to_i32, 116, 1, floating, i32)          \
    X(WRAP_I8, wrap_i8, 117, 1, int32, i32)                       \
    X(WRAP_U8, wrap_u8, 118, 1, int32, i32)                       \
    X(WRAP_I16, wrap_i16, 119, 1, int32, i32)                     \
    X(WRAP_U16, wrap_u16, 120, 1, int32, i32)                     \
    X(CLAMP_I8, clamp_i8, 121, 1, int32, i32)                     \
    X(CLAMP_U8, clamp_u8, 122, 1, int32, i32)                     \
    X(CLAMP_I16, clamp_i16, 123, 1, int32, i32)                   \
    X(CLAMP_U16, clamp_u16, 124, 1, int32, i32)                   \
    X(ROUND_TO_I8, round_to_i8, 125, 1, floating, i32)            \
    X(ROUND_TO_U8, round_to_u8, 126, 1, floating, i32)            \
    X(ROUND_TO_I16, round_to_i16, 127, 1, floating, i32)          \
    X(ROUND_TO_U16, round_to_u16, 128, 1, floating, i32)          \
    X(MULTIPLY_HIGH, multiply_high, 129, 2, uint64, u64)          \
    X(DRAW_U32, draw_u32, 130, 2, uint64, u32)                    \
    X(DRAW_U64, draw_u64, 131, 2, uint64, u64)                    \
    X(DRAW_F32, draw_f32, 132, 2, uint64, f32)                    \
    X(DRAW_F64, draw_f64, 133, 2, uint64, f64)                    \
    X(FROM_F16, from_f16, 134, 1, int32, f32)                     \
    X(FROM_BF16, from_bf16, 135, 1, int32, f32)                   \
    X(TO_F16, to_f16, 136, 1, float32, i32)                       \
    X(TO_BF16, to_bf16, 137, 1, float32, i32)                     \
    X(TO_ODD_F32, to_odd_f32, 138, 1, any, f32)                   \
    X(ADD_PRODUCT, add_product, 139, 3, floating, same)           \
    X(SUBTRACT_PRODUCT, subtract_product, 140, 3, floating, same) \
    X(FINISH_PRODUCTS, finish_products, 141, 3, floating, same)   \
    X(ADD_SQUARES, add_squares, 142, 2, floating, same)           \
    X(POWER_RE, power_re, 143, 3, float64, same)                  \
    X(POWER_IM, power_im, 144, 3, float64, same)

/// Every operation that has a function in backend/ops.
#define GPUVEC_KERNEL_OPS(X)  \
    GPUVEC_ARITHMETIC_OPS(X)  \
    GPUVEC_UNARY_MATH_OPS(X)  \
    GPUVEC_BINARY_MATH_OPS(X) \
    GPUVEC_INTERNAL_OPS(X)

/// The size of a table indexed by `number(Op)`.
inline constexpr std::size_t op_limit = 145;

enum class Op : std::uint8_t {
#define GPUVEC_ROW(NAME, name, number, ...) name = (number),
    GPUVEC_KERNEL_OPS(GPUVEC_ROW) GPUVEC_COMPOSITE_OPS(GPUVEC_ROW) GPUVEC_COMPLEX_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

enum class Domain : std::uint8_t {
    any,
    integer,
    floating,
    complex,
    int32,
    uint64,
    float32,
    float64
};
enum class Result : std::uint8_t { same, mask, i32, u32, i64, u64, f32, f64, part };

struct OpInfo {
    std::string_view name;
    int arity = 0; ///< 0 for a number that names no operation
    Domain domain = Domain::any;
    Result result = Result::same;
    bool is_public = false;
    bool is_composite = false;
    bool takes_complex = false;
};

inline constexpr std::array<OpInfo, op_limit> op_table = [] {
    std::array<OpInfo, op_limit> table{};
#define GPUVEC_ROW(NAME, name, number, arity, domain, result) \
    table[number] = {#name, arity, Domain::domain, Result::result};
    GPUVEC_OPS(GPUVEC_ROW)
    GPUVEC_COMPLEX_OPS(GPUVEC_ROW)
    for (OpInfo& row : table) {
        row.is_public = row.arity > 0;
        row.takes_complex = row.domain == Domain::complex;
    }
    GPUVEC_INTERNAL_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
#define GPUVEC_ROW(NAME, name, number, ...) table[number].is_composite = true;
    GPUVEC_COMPOSITE_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
#define GPUVEC_ROW(NAME) table[GPUVEC_OP_##NAME].takes_complex = true;
    GPUVEC_ALSO_COMPLEX_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
    return table;
}();

constexpr const OpInfo& info(Op op) { return op_table[number(op)]; }

constexpr bool is_one_of(Op op, auto... choices) { return ((op == choices) || ...); }

constexpr bool is_draw(Op op) { return op >= Op::draw_u32 && op <= Op::draw_f64; }
constexpr Op draw_of(Type type) {
    if (is_floating(type)) return type == Type::f32 ? Op::draw_f32 : Op::draw_f64;
    return type == Type::u32 ? Op::draw_u32 : Op::draw_u64;
}

/// The steps of a complex product, which are short unless an operand is huge or not finite.
constexpr bool has_shortcut(Op op) { return op >= Op::add_product && op <= Op::finish_products; }

constexpr bool accepts(Op op, Type type) {
    if (is_complex(type)) return info(op).takes_complex;
    switch (info(op).domain) {
    case Domain::complex: return false;
    case Domain::integer: return !is_floating(type);
    case Domain::floating: return is_floating(type);
    case Domain::int32: return type == Type::i32;
    case Domain::uint64: return type == Type::u64;
    case Domain::float32: return type == Type::f32;
    case Domain::float64: return type == Type::f64;
    default: return true;
    }
}

constexpr Type result_type(Op op, Type type) {
    constexpr std::array fixed{Type::boolean, Type::i32, Type::u32, Type::i64,
                               Type::u64,     Type::f32, Type::f64};
    return info(op).result == Result::same ? type : fixed[number(info(op).result) - 1];
}

/// The compute type whose kernel serves `type`. Types that give the same bits share one.
constexpr Type kernel_type(Op op, Type type) {
    const Type compute_type = compute_type_of(type);
    if (is_floating(compute_type) && op != Op::where) return compute_type;
    const bool ignores_sign = is_one_of(op, Op::add, Op::subtract, Op::multiply, Op::negate,
                                        Op::fma, Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_not,
                                        Op::shift_left, Op::equal, Op::not_equal, Op::to_u32);
    return op == Op::where || ignores_sign ? bits_of(compute_type) : compute_type;
}

/// Whether plans can hold `op` on `compute_type`, so that backends need a kernel for it.
constexpr bool has_kernel(Op op, Type compute_type) {
    if (info(op).arity == 0 || info(op).is_composite || !is_compute_type(compute_type))
        return false;
    return accepts(op, compute_type) && kernel_type(op, compute_type) == compute_type;
}

/// Whether swapping the two operands keeps every bit, NaN payloads aside.
constexpr bool commutes(Op op, Type compute_type) {
    return is_one_of(op, Op::add, Op::multiply, Op::bit_and, Op::bit_or, Op::bit_xor, Op::equal,
                     Op::not_equal, Op::add_squares) ||
           (is_one_of(op, Op::minimum, Op::maximum) && !is_floating(compute_type));
}

/// The operations into the narrow types stand in the order of those types.
constexpr Op into(Type narrow, Op first) {
    return static_cast<Op>(number(first) + number(narrow) - number(Type::i8));
}

} // namespace gpuvec
