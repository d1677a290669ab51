// The interpreter's instruction set, shared by the assembler and the kernels.
//
// A thread holds 64 bytes of lanes in each of two registers, A and B. Operations leave their result
// in A. Values that must wait go to slots in shared memory, because registers cannot be indexed.
#pragma once

#include "core/op.hpp"

namespace gpuvec::cuda {

inline constexpr int block_threads = 128;
inline constexpr int register_bytes = 64;
inline constexpr int packet_bytes = 16; ///< the widest access that one thread can make
inline constexpr int slot_bytes = block_threads * register_bytes;

enum class Action : std::uint8_t {
    stop,
    stride,    ///< does nothing: `value` is the stride of the next instruction
    load,      ///< from `value`; strided if `argument` is not 0
    broadcast, ///< the one element at `value`
    constant,  ///< `value`
    position,
    restore, ///< from the slot at byte `argument`
    save,    ///< to the slot at byte `argument`
    copy,    ///< A to B
    store,   ///< A to `value`; strided if `argument` is not 0
    operate,
    divide, ///< by a constant, as `op` says: `value` holds a multiplier and the divisor, `argument` a shift
};

/// Where the operands are, in order: K is `value`, and S the slot at byte `argument`.
/// For a move, the register that it writes or reads.
enum class Form : std::uint8_t { a, b, ab, ba, ak, ka, abs, abk };
inline constexpr std::size_t form_limit = number(Form::abk) + 1;

/// One case of the interpreter's switch. Its place in `handlers` is its opcode.
struct Handler {
    Action action{};
    Op op{};
    Type type{};
    Form form{};

    /// Whether it needs 64-bit lanes, of which a thread holds half as many.
    constexpr bool is_wide() const {
        return size_of(type) == 8 || (action == Action::operate && size_of(result_type(op, type)) == 8);
    }

    /// Whether it is one of the long functions that only the larger kernels hold.
    constexpr bool is_math() const {
        return action == Action::operate && info(op).is_public && info(op).domain == Domain::floating &&
               info(op).result == Result::same &&
               !is_one_of(op, Op::floor, Op::ceil, Op::trunc, Op::rint, Op::sqrt, Op::copysign, Op::fmin, Op::fmax);
    }

    /// Whether it is so short that moving its operands about would cost more than running it.
    constexpr bool is_cheap() const {
        return !is_math() && (is_floating(type) || !is_one_of(op, Op::divide, Op::modulo));
    }
};

template <class Add> constexpr void for_each_move(Add add) {
    for (const Action action : {Action::stop, Action::stride}) add({action, {}, Type::u32, Form::a});
    for (const Form target : {Form::a, Form::b}) {
        for (const Type type : {Type::i8, Type::u8, Type::i16, Type::u16, Type::u32, Type::u64}) {
            add({Action::load, {}, type, target});
            add({Action::broadcast, {}, type, target});
        }
        for (const Type lane : {Type::u32, Type::u64, Type::f32, Type::f64}) add({Action::position, {}, lane, target});
        for (const Action action : {Action::constant, Action::restore, Action::save}) add({action, {}, Type::u32, target});
    }
    add({Action::copy, {}, Type::u32, Form::b});
    for (const Type type : {Type::u8, Type::u16, Type::u32, Type::u64}) add({Action::store, {}, type, Form::a});
}

template <class Add> constexpr void for_each_form(Op op, Type lane, Add add) {
    const auto with = [&](Form form) { add({Action::operate, op, lane, form}); };
    if (info(op).arity == 1) return with(Form::a);
    if (info(op).arity == 3) return with(Form::abs), with(Form::abk);
    with(Form::ab);
    if (is_one_of(op, Op::divide, Op::modulo) && !is_floating(lane) && size_of(lane) == 4) add({Action::divide, op, lane, Form::ak});
    if (!Handler{Action::operate, op, lane}.is_cheap()) return;
    with(Form::ak);
    if (!commutes(op, lane)) with(Form::ba), with(Form::ka);
}

template <class Add> constexpr void for_each_handler(Add add) {
    for_each_move(add);
    for (std::size_t op = 0; op < op_limit; ++op)
        for (const Type lane : {Type::i32, Type::u32, Type::f32, Type::i64, Type::u64, Type::f64})
            if (has_kernel(static_cast<Op>(op), lane)) for_each_form(static_cast<Op>(op), lane, add);
}

inline constexpr std::size_t handler_count = [] {
    std::size_t count = 0;
    for_each_handler([&count](Handler) { ++count; });
    return count;
}();

inline constexpr auto handlers = [] {
    std::array<Handler, handler_count> list{};
    std::size_t count = 0;
    for_each_handler([&](Handler handler) { list[count++] = handler; });
    return list;
}();

struct alignas(16) Instruction {
    std::uint32_t opcode;
    std::uint32_t argument;
    std::uint64_t value;
};

struct ProgramHeader {
    std::int64_t size;
    std::int64_t first_position;
    /// Tiles begin this many elements early, which puts their edges on the output's cache lines.
    std::int32_t lead;
    /// Whether every array is contiguous and, at those edges, aligned for the widest accesses.
    std::int32_t packed;
    /// The code begins with this many inputs to prefetch: `value` with `argument` bytes an element.
    std::int32_t prefetches;
    std::uint32_t prefetch_distance; ///< in tiles
};

/// Passed by value, so that it is read through the constant cache and needs no upload.
template <int capacity> struct Program {
    ProgramHeader header;
    Instruction code[capacity]; // NOLINT(*-avoid-c-arrays): device code cannot call std::array
};

/// A launch costs more the larger its arguments are, so short programs have kernels of their own.
inline constexpr int short_capacity = 37;
inline constexpr int long_capacity = 253;

} // namespace gpuvec::cuda
