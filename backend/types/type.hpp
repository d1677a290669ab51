// Element types, and the six *compute types* that kernels work in: integers and floats of 32 and 64
// bits.
#pragma once

#include "ops/types.hpp"

#include <gpu/c/types.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace gpuvec {

enum class Type : std::uint8_t {
    boolean = GPUVEC_BOOL,
    i8 = GPUVEC_I8,
    u8 = GPUVEC_U8,
    i16 = GPUVEC_I16,
    u16 = GPUVEC_U16,
    i32 = GPUVEC_I32,
    u32 = GPUVEC_U32,
    i64 = GPUVEC_I64,
    u64 = GPUVEC_U64,
    f32 = GPUVEC_F32,
    f64 = GPUVEC_F64,
    c64 = GPUVEC_C64,
    c128 = GPUVEC_C128,
    f16 = GPUVEC_F16,
    bf16 = GPUVEC_BF16,
};

/// The size of a table indexed by `number(Type)`, of the types that kernels know.
inline constexpr std::size_t type_limit = GPUVEC_F64 + 1;

template <class Enum> constexpr std::size_t number(Enum value) {
    return static_cast<std::size_t>(value);
}

struct TypeInfo {
    std::string_view name;
    int size;
    bool is_signed;
};

inline constexpr std::array<TypeInfo, GPUVEC_BF16 + 1> type_table{{
    {"", 0, false},
    {"bool", 1, false},
    {"int8", 1, true},
    {"uint8", 1, false},
    {"int16", 2, true},
    {"uint16", 2, false},
    {"int32", 4, true},
    {"uint32", 4, false},
    {"int64", 8, true},
    {"uint64", 8, false},
    {"float", 4, true},
    {"double", 8, true},
    {"complex<float>", 8, true},
    {"complex<double>", 16, true},
    // Kernels see only their bits, which are not extended.
    {"half", 2, false},
    {"bfloat16", 2, false},
}};

/// The C++ type that an element is kept in.
template <Type type>
using Stored = std::tuple_element_t<
    number(type) - 1,
    std::tuple<std::uint8_t, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, ops::i32,
               ops::u32, ops::i64, ops::u64, ops::f32, ops::f64>>;

constexpr std::string_view name_of(Type type) { return type_table[number(type)].name; }
constexpr int size_of(Type type) { return type_table[number(type)].size; }
constexpr bool is_signed(Type type) { return type_table[number(type)].is_signed; }
constexpr bool is_floating(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_integer(Type type) { return type < Type::f32; }
constexpr bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }
/// These are neither floating nor integer: they can be moved, but must be widened to be computed.
constexpr bool is_half(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr Type widened(Type type) { return is_half(type) ? Type::f32 : type; }

/// The type of a complex number's parts. A real type is its own.
constexpr Type part_of(Type type) {
    return type == Type::c64 ? Type::f32 : type == Type::c128 ? Type::f64 : type;
}
constexpr Type complex_of(Type type) {
    return widened(part_of(type)) == Type::f32 ? Type::c64 : Type::c128;
}

/// Double, or complex double for a complex type.
constexpr Type double_of(Type type) { return is_complex(type) ? Type::c128 : Type::f64; }
/// Float if both are float or narrower floating types, and otherwise double.
constexpr Type floating_for(Type a, Type b) {
    return widened(a) == Type::f32 && widened(b) == Type::f32 ? Type::f32 : Type::f64;
}

/// Narrow integers and bool are computed as int32, extended by their own sign.
constexpr Type compute_type_of(Type type) { return size_of(type) < 4 ? Type::i32 : type; }
constexpr bool is_compute_type(Type type) { return size_of(type) >= 4; }

/// The unsigned integer of the same size: all that matters when bits are only moved.
constexpr Type bits_of(Type type) {
    switch (size_of(type)) {
    case 1: return Type::u8;
    case 2: return Type::u16;
    case 4: return Type::u32;
    default: return Type::u64;
    }
}

/// Calls `visit` with a zero of the unsigned integer of the same size.
template <class Visit> void with_bits_of(Type type, const Visit& visit) {
    switch (size_of(type)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(ops::u32{});
    default: return visit(ops::u64{});
    }
}

/// The types that loading tells apart: by size, and by sign where that extends.
constexpr Type loaded_as(Type type) {
    return !is_compute_type(type) && is_signed(type) ? type : bits_of(type);
}

/// The integers from `lowest` to `highest`.
struct Range {
    std::int64_t lowest;
    std::uint64_t highest;

    constexpr bool holds(Range other) const {
        return lowest <= other.lowest && other.highest <= highest;
    }
};

constexpr Range range_of(Type integer) {
    if (integer == Type::boolean) return {0, 1};
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * size_of(integer));
    return is_signed(integer) ? Range{static_cast<std::int64_t>(~(all >> 1)), all >> 1}
                              : Range{0, all};
}

} // namespace gpuvec
