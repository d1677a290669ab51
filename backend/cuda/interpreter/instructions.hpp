// The interpreter's instruction set, shared by the assembler and the kernels.
//
// A thread holds its items in each of two registers, A and B. Operations leave their result
// in A. Values that must wait go to slots in shared memory, because registers cannot be indexed.
#pragma once

#include "cuda/common/program.hpp"
#include "cuda/common/tile_2d.hpp"

#include <algorithm>
#include <type_traits>

namespace gpuvec::cuda {

enum class Action : std::uint8_t {
    stop,
    data,      ///< does nothing: a later instruction reads its `value`
    load,      ///< from `value`, in the AccessMode that `argument` names
    broadcast, ///< the one element at `value`
    constant,  ///< `value`
    position,
    restore,    ///< from slot number `value`
    save,       ///< to slot number `value`
    copy,       ///< A to B
    store,      ///< A to `value`, likewise
    gather,     ///< from `value` at the int32 in A, after data: the Fault, the size and the stride
    far_gather, ///< the same at an int64
    random,     ///< for the seed in `value`, after data: what to add to the positions
    stage,      ///< A to slot number `value`, in the order of the elements
    // Two neighbours in memory for each item, such as the parts of a complex number.
    load_pair,  ///< from `value` to the slots in the two low bytes of `argument`
    store_pair, ///< A and B to `value`
    // These five have a record of their array, `argument` places after the first instruction.
    load_rows, ///< pitched, in a program whose tiles are spans
    store_rows,
    load_2d,
    store_2d,
    position_2d, ///< plus `value`
    stage_2d,    ///< A to the first slot, line after line
    // These two may go on with the instruction whose index is in `argument`.
    test,   ///< if A is 0 throughout
    repeat, ///< adds 1 to the slot in the low half of `value`, and does if that is below the high
    // In the order of Epilogue::Kind. One ends a program that stages, and its arguments follow it.
    select,
    reduce,
    lines,
    segments,
    operate,
    scale_and_add, ///< A * K + B, rounded twice: the commonest pair of operations, for one decoding
    divide, ///< by a constant, as `op` says: `value` holds a multiplier and the divisor, `argument`
            ///< a shift
};

/// Of a load or a store.
enum class AccessMode : std::uint8_t {
    plain,
    strided, ///< after data: the stride
    passing, ///< the cache should drop these bytes before others
};

/// Where the operands are, in order: K is `value`, and S the slot of that number.
/// For a move, the register that it writes or reads.
enum class Form : std::uint8_t { a, b, ab, ba, ak, ka, abs, abk };
inline constexpr std::size_t form_limit = number(Form::abk) + 1;

/// One case of the interpreter's switch. Its index in `handlers` is its opcode.
struct Handler {
    Action action{};
    Op op{};
    Type type{};
    Form form{};
    Reduction reduction{};

    bool operator==(const Handler&) const = default;

    constexpr bool is_epilogue() const {
        return action >= Action::select && action <= Action::segments;
    }

    constexpr bool needs_tiles() const {
        return is_epilogue() || action == Action::stage || action == Action::load_pair ||
               action == Action::store_pair ||
               (action >= Action::load_2d && action <= Action::stage_2d);
    }

    /// Whether it needs 64-bit items, of which a thread holds half as many.
    constexpr bool is_wide() const {
        return size_of(type) == 8 || action == Action::far_gather ||
               (action == Action::operate && size_of(result_type(op, type)) == 8);
    }

    constexpr bool is_math() const { return cuda::is_math(op); }
    constexpr bool is_cheap() const { return cuda::is_cheap(op, type); }
};

template <class Add> constexpr void for_each_move(Add add) {
    for (const Action action : {Action::stop, Action::data}) add({action, {}, Type::u32, Form::a});
    for (const Form target : {Form::a, Form::b}) {
        for (const Type type : {Type::i8, Type::u8, Type::i16, Type::u16, Type::u32, Type::u64}) {
            for (const Action action :
                 {Action::load, Action::broadcast, Action::load_rows, Action::load_2d})
                add({action, {}, type, target});
        }
        for (const Type compute_type : {Type::u32, Type::u64, Type::f32, Type::f64})
            for (const Action action : {Action::position, Action::position_2d})
                add({action, {}, compute_type, target});
        for (const Action action : {Action::constant, Action::restore, Action::save})
            add({action, {}, Type::u32, target});
    }
    add({Action::copy, {}, Type::u32, Form::b});
    for (const Action action : {Action::load_pair, Action::store_pair})
        for (const Type part : {Type::u32, Type::u64}) add({action, {}, part, Form::a});
    for (const Type type : {Type::u8, Type::u16, Type::u32, Type::u64})
        for (const Action action : {Action::store, Action::store_rows, Action::store_2d})
            add({action, {}, type, Form::a});
}

template <class Add> constexpr void for_each_algorithm_step(Add add) {
    for (const Action action : {Action::gather, Action::far_gather})
        for (const Type type : {Type::i8, Type::u8, Type::i16, Type::u16, Type::u32, Type::u64})
            add({action, {}, type, Form::a});
    for (const Type compute_type : {Type::u32, Type::u64, Type::f32, Type::f64})
        add({Action::random, {}, compute_type, Form::a});
    for (const Action action :
         {Action::stage, Action::stage_2d, Action::select, Action::test, Action::repeat})
        add({action, {}, Type::u32, Form::a});
    for (std::size_t index = 0; index < reduction_limit; ++index) {
        const auto reduction = static_cast<Reduction>(index);
        for (const Type compute_type :
             {Type::i32, Type::u32, Type::f32, Type::i64, Type::u64, Type::f64}) {
            for (const Action action : {Action::reduce, Action::lines})
                if (reduces(reduction, compute_type))
                    add({action, {}, compute_type, Form::a, reduction});
            if (reduces_segments(reduction, compute_type))
                add({Action::segments, {}, compute_type, Form::a, reduction});
        }
    }
}

template <class Add> constexpr void for_each_form(Op op, Type compute_type, Add add) {
    const auto with = [&](Form form) { add({Action::operate, op, compute_type, form}); };
    if (info(op).arity == 1) return with(Form::a);
    if (info(op).arity == 3) return with(Form::abs), with(Form::abk);
    with(Form::ab);
    if (is_draw(op)) with(Form::ak);
    if (is_one_of(op, Op::divide, Op::modulo) && !is_floating(compute_type) &&
        size_of(compute_type) == 4)
        add({Action::divide, op, compute_type, Form::ak});
    if (!Handler{Action::operate, op, compute_type}.is_cheap()) return;
    with(Form::ak);
    if (!commutes(op, compute_type)) with(Form::ba), with(Form::ka);
}

template <class Add> constexpr void for_each_handler(Add add) {
    for_each_move(add);
    for_each_algorithm_step(add);
    for (const Type compute_type : {Type::u32, Type::f32, Type::u64, Type::f64})
        add({Action::scale_and_add, {}, compute_type, Form::abk});
    for (std::size_t op = 0; op < op_limit; ++op)
        for (const Type compute_type :
             {Type::i32, Type::u32, Type::f32, Type::i64, Type::u64, Type::f64})
            if (has_kernel(static_cast<Op>(op), compute_type))
                for_each_form(static_cast<Op>(op), compute_type, add);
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

inline constexpr std::uint32_t stop_opcode = 0;
static_assert(handlers[stop_opcode].action == Action::stop);

struct alignas(16) Instruction {
    /// That of the instruction after this one, so that fetching it overlaps this one's work.
    std::uint32_t next_opcode;
    std::uint32_t argument;
    std::uint64_t value;
};

/// What a thread would otherwise work out for itself is worked out once, on the host.
struct ProgramHeader {
    std::int64_t size;
    std::int64_t first_position;
    /// Zero or a little less, which puts the edges of the tiles on the output's cache lines.
    std::int64_t origin;
    std::uint32_t first_whole_tile;
    std::uint32_t whole_tiles;
    /// As many, if every array is contiguous and aligned for the widest accesses; otherwise 0.
    std::uint32_t packed_tiles;
    /// The blocks before this one prefetch. The code begins with their inputs: for each, the
    /// address for block 0 in `value` and the bytes of a tile in `argument`.
    std::uint32_t prefetching_tiles;
    std::uint32_t first_instruction;
    std::uint16_t first_opcode;
    std::uint16_t is_2d;
};

/// Passed by value, so that it is read through the constant cache and needs no upload.
template <int capacity> struct Program {
    ProgramHeader header;
    Instruction code[capacity]; // NOLINT(*-avoid-c-arrays): device code cannot call std::array
};

// Arguments of 256 bytes, 1 KiB and 4 KiB, which add 0, 0.35 and 1.1 us to a launch. The last entry
// is for the stop, which is fetched like any instruction.
inline constexpr int short_capacity = 13;
inline constexpr int medium_capacity = 61;
inline constexpr int long_capacity = 253;
/// A loop cannot be cut into pieces, so it has all that a kernel can take.
constexpr int looping_capacity_for(std::size_t argument_bytes) {
    return argument_bytes > few_argument_bytes ? 2040 : long_capacity;
}
inline constexpr int looping_capacity = looping_capacity_for(max_argument_bytes);

/// The end of a long program holds its Tiling2D, if it has one.
inline constexpr int tiling_room = 8;
inline constexpr int tiling_index = long_capacity - tiling_room;

static_assert(sizeof(Tiling2D) <= tiling_room * sizeof(Instruction));

GPUVEC_INLINE const Tiling2D& tiling_of(const Instruction* code) {
    return *reinterpret_cast<const Tiling2D*>(code + tiling_index);
}

/// The instructions' worth of arguments that follow an epilogue.
inline constexpr int epilogue_room = 6;

/// The interpreter's kernels. Large arrays want throughput, and so many items a thread. Small ones
/// want latency: one item, and few bytes of arguments to launch.
/// The first three each hold all the handlers of those before them. With the fewest, `lean` has
/// room for the most threads, which programs on bytes need to keep up with memory.
/// Only `looping` can jump, and with two items it has room for many slots.
enum class Variant : std::uint8_t { lean, narrow, wide, one_item, one_item_short, looping };
inline constexpr std::size_t variant_limit = number(Variant::looping) + 1;

/// The first variant that holds a handler.
constexpr Variant first_with(Handler handler) {
    if (handler.action == Action::test || handler.action == Action::repeat) return Variant::looping;
    if (handler.is_wide()) return Variant::wide;
    for (const Action action : {Action::gather, Action::random, Action::reduce, Action::lines,
                                Action::segments, Action::load_rows, Action::store_rows,
                                Action::stage_2d, Action::load_pair, Action::store_pair})
        if (handler.action == action) return Variant::narrow;
    const bool needs_registers =
        handler.action == Action::operate &&
        (!handler.is_cheap() || handler.form == Form::abs || has_shortcut(handler.op) ||
         is_one_of(handler.op, Op::divide, Op::sqrt, Op::add_squares));
    return needs_registers ? Variant::narrow : Variant::lean;
}

/// Epilogues and 2-D tilings work on whole tiles, which the later variants do not have.
constexpr bool holds(Variant variant, Handler handler) {
    return first_with(handler) <= variant && (!handler.needs_tiles() || variant <= Variant::wide);
}

constexpr Geometry geometry_of(Variant variant) {
    if (variant <= Variant::wide) return Geometry::of_large_arrays(variant == Variant::wide);
    return {8, variant == Variant::looping ? 2 : 1};
}

constexpr int capacity_of(Variant variant) {
    constexpr std::array capacities{long_capacity,   long_capacity,  long_capacity,
                                    medium_capacity, short_capacity, looping_capacity};
    return capacities[number(variant)];
}

/// A variant's geometry as types and scalar constants, which is all that device code can read.
template <Variant variant> struct VariantTraits {
    static constexpr Geometry geometry = geometry_of(variant);
    using Word = std::conditional_t<geometry.word_bytes == 4, ops::u32, ops::u64>;
    static constexpr int capacity = capacity_of(variant);
    using Arguments = Program<capacity>;
    static constexpr int items = geometry.items;
    static constexpr int run = geometry.run();
    static constexpr bool realigns_bytes = geometry.realigns_bytes();
    static constexpr int tile_size = geometry.tile_size();
};

/// Its address, for cudaLaunchKernel. It takes the variant's VariantTraits::Arguments.
template <Variant variant> const void* interpreter_kernel();

} // namespace gpuvec::cuda
