// One thread of the interpreter. Each decoded instruction works on a whole register of items, which
// spreads the cost of decoding so thin that memory, not decoding, sets the pace.
#pragma once

#include "cuda/common/floats.hpp"
#include "cuda/common/lines.hpp"
#include "cuda/interpreter/epilogues.hpp"
#include "cuda/interpreter/pairs.hpp"
#include "cuda/interpreter/sources.hpp"

#include <utility>

namespace gpuvec::cuda {

/// How many items of an operation are written out. The rest take turns through that code, since
/// long functions would otherwise flood the instruction cache and the build.
constexpr int unrolled_items(Handler handler, int items) {
    // These two get here only with unusual operands.
    if (items == 16 && handler.type == Type::f32 && is_one_of(handler.op, Op::divide, Op::sqrt))
        return 4;
    if (handler.is_cheap()) return items;
    if (items <= 2) return 1;
    if (is_one_of(handler.op, Op::tgamma, Op::lgamma, Op::fmod, Op::remainder)) return 1;
    if (handler.type != Type::f32)
        return is_floating(handler.type) || size_of(handler.type) == 4 ? 2 : 1;
    return is_one_of(handler.op, Op::exp, Op::exp2, Op::erf, Op::tanh, Op::round) ? items : 4;
}

/// A handler's facts as scalar constants, which is all that device code can read.
template <std::size_t opcode> struct Case {
    static constexpr Handler handler = handlers[opcode < handler_count ? opcode : 0];
    static constexpr Action action = handler.action;
    static constexpr Op op = handler.op;
    static constexpr Type type = handler.type;
    static constexpr Form form = handler.form;
    static constexpr Reduction reduction = handler.reduction;
    static constexpr bool is_epilogue = handler.is_epilogue();
    static constexpr bool has_shortcut = gpuvec::has_shortcut(op);
    static constexpr bool is_long_ternary =
        info(op).arity == 3 && (has_shortcut || !handler.is_cheap());
    template <Variant variant>
    static constexpr bool is_in = opcode < handler_count && holds(variant, handler);
    template <int items> static constexpr int unrolled = unrolled_items(handler, items);
    static constexpr bool is_pair = opcode - handler_count < pair_count;
    static constexpr std::size_t first = pairs[is_pair ? opcode - handler_count : 0].first;
    static constexpr std::size_t second = pairs[is_pair ? opcode - handler_count : 0].second;
};

GPUVEC_INLINE const Instruction* instruction_at(const Instruction* code, std::uint32_t offset) {
    return reinterpret_cast<const Instruction*>(reinterpret_cast<const std::byte*>(code) + offset);
}

// Code that every handler has is written out with these. nvcc's time for unrolling a loop grows
// with the whole kernel.
template <int... item> using ItemList = std::integer_sequence<int, item...>;
template <int count> using First = std::make_integer_sequence<int, count>;

template <Variant variant> class Machine {
    using Word = typename VariantTraits<variant>::Word;
    static constexpr int items = VariantTraits<variant>::items;
    static constexpr int run = VariantTraits<variant>::run;
    using Value = cuda::Value<variant>;
    using Run = Packet<Word, run>;

public:
    /// `slots` is the block's shared memory.
    GPUVEC_METHOD Machine(const ProgramHeader& header, const Instruction* code, std::uint32_t block,
                          std::uint32_t thread, std::byte* slots)
        : header_(header), code_(code), tile_(header, code, block, thread), block_(block),
          thread_(thread), shared_(slots), slots_(reinterpret_cast<Run*>(slots) + thread),
          opcode_(header.first_opcode) {}

    /// False once the program has stopped. `index` is `offset` bytes into the code, and the next
    /// instruction is the one after where that is left.
    // NOLINTNEXTLINE(readability-function-size): one case for each opcode
    GPUVEC_METHOD bool execute(std::uint64_t value, const Instruction* address,
                               std::uint32_t& offset) {
#define GPUVEC_CASE(n)                                                       \
    case (n):                                                                \
        if constexpr (Case<(n)>::template is_in<variant>)                    \
            return handle<Case<(n)>>(value, address, offset);                \
        else if constexpr (Case<(n)>::is_pair && variant == Variant::narrow) \
            return handle_pair<Case<(n)>>(value, address, offset);           \
        break;
#define GPUVEC_CASES_4(n) \
    GPUVEC_CASE(n) GPUVEC_CASE((n) + 1) GPUVEC_CASE((n) + 2) GPUVEC_CASE((n) + 3)
#define GPUVEC_CASES_16(n) \
    GPUVEC_CASES_4(n) GPUVEC_CASES_4((n) + 4) GPUVEC_CASES_4((n) + 8) GPUVEC_CASES_4((n) + 12)
#define GPUVEC_CASES_64(n) \
    GPUVEC_CASES_16(n) GPUVEC_CASES_16((n) + 16) GPUVEC_CASES_16((n) + 32) GPUVEC_CASES_16((n) + 48)
#define GPUVEC_CASES_256(n) \
    GPUVEC_CASES_64(n)      \
    GPUVEC_CASES_64((n) + 64) GPUVEC_CASES_64((n) + 128) GPUVEC_CASES_64((n) + 192)
        static_assert(handler_count + pair_count <= 640, "add more cases to the switch");
        switch (opcode_) {
            GPUVEC_CASES_256(0)
            GPUVEC_CASES_256(256)
            GPUVEC_CASES_64(512)
            GPUVEC_CASES_64(576)
        default: break;
        }
#undef GPUVEC_CASE
#undef GPUVEC_CASES_4
#undef GPUVEC_CASES_16
#undef GPUVEC_CASES_64
#undef GPUVEC_CASES_256
        return unknown_opcode();
    }

private:
    GPUVEC_METHOD Value a() const { return registers_.template read<Form::a>(); }
    GPUVEC_METHOD Value b() const { return registers_.template read<Form::b>(); }

    template <class C>
    GPUVEC_METHOD bool handle(std::uint64_t value, const Instruction* address,
                              std::uint32_t& offset) {
        opcode_ = pinned(address->next_opcode);
        if constexpr (C::action == Action::stop) return end_thread();
        else if constexpr (C::is_epilogue) return epilogue<C>(address + 1), leave_loop();
        else if constexpr (C::action == Action::test) test(address->argument, offset);
        else if constexpr (C::action == Action::repeat) end_round(value, address->argument, offset);
        else if constexpr (C::action == Action::stage)
            Staged<Word>(shared_)
                .after(static_cast<std::uint32_t>(value))
                .write(a(), own_thread(thread_), tile_.is_packed());
        else if constexpr (C::action == Action::load_pair)
            load_pair<Stored<C::type>>(value, pinned(address->argument));
        else if constexpr (C::action == Action::store_pair) store_pair<Stored<C::type>>(value);
        else if constexpr (C::action == Action::stage_2d)
            stage_lines(a(), tiling_of(code_), own_thread(thread_), shared_);
        else if constexpr (C::action == Action::store_rows || C::action == Action::store_2d)
            store_matrix<C>(value, address);
        else if constexpr (C::action == Action::load_rows || C::action == Action::load_2d ||
                           C::action == Action::position_2d)
            load_matrix<C>(value, address);
        else if constexpr (C::action == Action::load)
            tile_.template load<Stored<C::type>, C::form>(registers_, access(value, address));
        else if constexpr (C::action == Action::store)
            tile_.template store<Stored<C::type>>(a(), access(value, address));
        else if constexpr (C::action == Action::save)
            save(registers_.template read<C::form>(), static_cast<std::uint32_t>(value));
        else if constexpr (C::action != Action::data)
            if (!try_at_once<C>(value))
                registers_.template write<C::form>(result<C>(value, address));
        return true;
    }

    /// Writes A itself, since merging its result with the slow path's would cost a copy.
    template <class C> GPUVEC_METHOD bool try_at_once([[maybe_unused]] std::uint64_t value) {
        if constexpr (items == 16 && C::action == Action::operate && C::type == Type::f32 &&
                      (C::op == Op::divide || C::op == Op::sqrt)) {
            Value x = first_operand<C::form>(value);
            if (!(C::op == Op::sqrt ? try_sqrt(x) : try_divide(x, second_operand<C::form>(value))))
                return false;
            registers_.template write<Form::a>(x);
            return true;
        } else if constexpr (C::has_shortcut) {
            return try_shortcut<C::op, Stored<C::type>>(third_operand<C::form>(value));
        } else {
            return false;
        }
    }

    template <Op op, class T> GPUVEC_METHOD bool try_shortcut(const Value& z) {
        Value x = a();
        const Value y = b();
        bool is_allowed = true;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            is_allowed &= allows_shortcut<op>(from_word<T>(x.at[item]), from_word<T>(y.at[item]),
                                              from_word<T>(z.at[item]));
        if (!is_allowed) return false;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            x.at[item] = to_word(shortcut<op>(from_word<T>(x.at[item]), from_word<T>(y.at[item]),
                                              from_word<T>(z.at[item])));
        registers_.template write<Form::a>(x);
        return true;
    }

    template <Form form> GPUVEC_METHOD Value first_operand(std::uint64_t value) const {
        return form == Form::ka ? repeat(static_cast<Word>(value)) : form == Form::ba ? b() : a();
    }

    template <Form form> GPUVEC_METHOD Value second_operand(std::uint64_t value) const {
        return form == Form::ak                       ? repeat(static_cast<Word>(value))
               : form == Form::ba || form == Form::ka ? a()
                                                      : b();
    }

    template <Form form> GPUVEC_METHOD Value third_operand(std::uint64_t value) const {
        if constexpr (form == Form::abs) return restore(static_cast<std::uint32_t>(value));
        else return repeat(static_cast<Word>(value));
    }

    template <class C>
    GPUVEC_METHOD bool handle_pair(std::uint64_t value, const Instruction* address,
                                   std::uint32_t& offset) {
        handle<Case<C::first>>(value, address, offset);
        offset = pinned(offset + std::uint32_t{sizeof(Instruction)});
        address = instruction_at(code_, offset);
        return handle<Case<C::second>>(pinned(address->value), address, offset);
    }

    GPUVEC_METHOD void jump(std::uint32_t target, std::uint32_t& offset) {
        offset = pinned(static_cast<std::uint32_t>((header_.first_instruction + target - 1) *
                                                   sizeof(Instruction)));
        opcode_ = instruction_at(code_, offset)->next_opcode;
    }

    /// A warp leaves together, since threads at different instructions would take turns.
    GPUVEC_METHOD void test(std::uint32_t target, std::uint32_t& offset) {
        const Value condition = a();
        const int room = tile_.room(header_);
        const auto distance = tile_.offsets();
        bool goes_on = false;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            goes_on |= from_word<ops::u32>(condition.at[item]) != 0 && distance(item) < room &&
                       (item > 0 || tile_.first() >= 0);
        if (!any_in_warp(goes_on)) jump(target, offset);
    }

    GPUVEC_METHOD void end_round(std::uint64_t slot_and_cap, std::uint32_t target,
                                 std::uint32_t& offset) {
        const auto slot = static_cast<std::uint32_t>(slot_and_cap);
        const Word round = restore(slot).at[0] + 1;
        save(repeat(round), slot);
        if (round < slot_and_cap >> 32) jump(target, offset);
    }

    template <class C> GPUVEC_METHOD void epilogue(const Instruction* arguments) const {
        const Staged<Word> staged(shared_);
        const ThreadTile thread_tile{own_block(block_), own_thread(thread_), header_.size};
        using F = ReductionTypes<C::reduction, C::type>;
        if constexpr (C::action == Action::select)
            run_epilogue(*reinterpret_cast<const SelectEpilogue*>(arguments), staged, thread_tile);
        else if constexpr (C::action == Action::reduce)
            run_epilogue<F>(*reinterpret_cast<const ReduceEpilogue*>(arguments), staged,
                            thread_tile);
        else if constexpr (C::action == Action::lines)
            run_epilogue<F>(*reinterpret_cast<const LineEpilogue*>(arguments), tiling_of(code_),
                            staged, thread_tile);
        else
            run_epilogue<F>(*reinterpret_cast<const SegmentEpilogue*>(arguments), staged,
                            thread_tile);
    }

    GPUVEC_METHOD Access access(std::uint64_t value, const Instruction* address) const {
        return {value, address, header_.size};
    }

    // A program with pairs has no packed tile, and its origin is 0.

    template <class T>
    GPUVEC_METHOD void load_pair(std::uint64_t address, std::uint32_t slots) const {
        const auto* pairs = global_pointer<const Packet<T, 2>>(address) + tile_.first();
        const int room = tile_.room(header_);
        const auto one = static_cast<T>(Tile<variant>::template past_the_end<T>().at[0]);
        Items<Packet<T, 2>, items / 2> held;
        // Half at a time, which is as many registers as can be spared.
        GPUVEC_NO_UNROLL
        for (int half = 0; half < items; half += items / 2) {
            GPUVEC_UNROLL
            for (int item = 0; item < items / 2; ++item) {
                const std::ptrdiff_t offset = std::ptrdiff_t{half + item} * block_threads;
                held.at[item] = {one, one};
                if ((half + item) * block_threads < room) held.at[item] = pairs[offset];
            }
            GPUVEC_UNROLL
            for (int part = 0; part < 2; ++part) {
                GPUVEC_UNROLL
                for (int item = 0; item < items / 2; item += run) {
                    Run words;
                    GPUVEC_UNROLL
                    for (int i = 0; i < run; ++i) words.at[i] = held.at[item + i].at[part];
                    slot_run((slots >> 8 * part) % 256, half / run + item / run) = words;
                }
            }
        }
    }

    template <class T> GPUVEC_METHOD void store_pair(std::uint64_t address) const {
        auto* pairs = global_pointer<Packet<T, 2>>(address) + tile_.first();
        const int room = tile_.room(header_);
        const Value first = a();
        const Value second = b();
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (item * block_threads < room)
                pairs[std::ptrdiff_t{item} * block_threads] = {static_cast<T>(first.at[item]),
                                                               static_cast<T>(second.at[item])};
    }

    template <class Record>
    GPUVEC_METHOD const Record& record_of(const Instruction* address) const {
        return *reinterpret_cast<const Record*>(
            code_ + pinned(header_.first_instruction + address->argument));
    }

    /// Calls `use(walk)` at most once, and `walk(visit)` calls `visit(item, address)` for each
    /// element. Each way of walking has its own `use`, since merging their results would cost a
    /// copy.
    template <class C, class Use>
    GPUVEC_METHOD void with_walk(std::uint64_t address, const Instruction* i,
                                 const Use& use) const {
        if constexpr (C::action == Action::load_rows || C::action == Action::store_rows) {
            use([&](const auto& visit) {
                for_each_row_item<items>(header_.first_position + tile_.first(),
                                         static_cast<int>(ops::minimum<std::int64_t>(
                                             header_.size - tile_.first(), INT32_MAX)),
                                         address, record_of<Rows>(i), visit);
            });
        } else {
            const Items2D own =
                items_at(tile_.corner(), tiling_of(code_), address, record_of<Steps2D>(i));
            if (C::action == Action::position_2d || own.room == items)
                use([&](const auto& visit) { for_each_item_2d<items, true>(own, visit); });
            else if (own.room > 0)
                use([&](const auto& visit) { for_each_item_2d<items, false>(own, visit); });
        }
    }

    template <class C> GPUVEC_METHOD void load_matrix(std::uint64_t address, const Instruction* i) {
        using T = Stored<C::type>;
        with_walk<C>(address, i, [this](const auto& walk) {
            Value value = Tile<variant>::template past_the_end<T>();
            walk([&value](int item, std::uint64_t element) {
                if constexpr (C::action == Action::position_2d)
                    value.at[item] = to_word(static_cast<T>(static_cast<std::int64_t>(element)));
                else value.at[item] = Tile<variant>::widen(*global_pointer<const T>(element));
            });
            registers_.template write<C::form>(value);
        });
    }

    template <class C>
    GPUVEC_METHOD void store_matrix(std::uint64_t address, const Instruction* i) const {
        using T = Stored<C::type>;
        const Value value = a();
        with_walk<C>(address, i, [&value](const auto& walk) {
            walk([&value](int item, std::uint64_t element) {
                *global_pointer<T>(element) = static_cast<T>(value.at[item]);
            });
        });
    }

    template <class C> GPUVEC_METHOD Value result(std::uint64_t value, const Instruction* address) {
        using T = Stored<C::type>;
        if constexpr (C::action == Action::broadcast)
            return repeat(Tile<variant>::widen(*global_pointer<const T>(value)));
        else if constexpr (C::action == Action::constant) return repeat(static_cast<Word>(value));
        else if constexpr (C::action == Action::position) return positions<T>();
        else if constexpr (C::action == Action::gather)
            return gather<T, ops::i32>(tile_, a(), value, address, header_);
        else if constexpr (C::action == Action::far_gather)
            return gather<T, ops::i64>(tile_, a(), value, address, header_);
        else if constexpr (C::action == Action::random)
            return random<T>(tile_, value,
                             address[-1].value + static_cast<std::uint64_t>(header_.first_position +
                                                                            tile_.first()));
        else if constexpr (C::action == Action::restore)
            return restore(static_cast<std::uint32_t>(value));
        else if constexpr (C::action == Action::copy) return a();
        else if constexpr (C::action == Action::divide)
            return divide<C::op, T>(value, address->argument);
        else if constexpr (C::action == Action::scale_and_add)
            return scale_and_add<T>(from_word<T>(value));
        else if constexpr (C::is_long_ternary && items > 2) return operate_in_turn<C>(value);
        else
            return operate<C>(first_operand<C::form>(value), second_operand<C::form>(value),
                              third_operand<C::form>(value));
    }

    template <int... item> GPUVEC_METHOD static Value repeat(Word word, ItemList<item...> /*all*/) {
        return {{(static_cast<void>(item), word)...}};
    }
    GPUVEC_METHOD static Value repeat(Word word) { return repeat(word, First<items>{}); }

    template <class T> GPUVEC_METHOD Value positions() const {
        const std::int64_t first = header_.first_position + tile_.first();
        const auto offset = tile_.offsets();
        Value value;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            value.at[item] = to_word(static_cast<T>(first + offset(item)));
        return value;
    }

    GPUVEC_METHOD Run& slot_run(std::uint32_t slot, int group) const {
        return (slots_ + std::size_t{slot} * (items / run) *
                             block_threads)[std::ptrdiff_t{group} * block_threads];
    }

    template <int... item>
    GPUVEC_METHOD static Value joined(const Items<Run, items / run>& runs,
                                      ItemList<item...> /*all*/) {
        return {{runs.at[item / run].at[item % run]...}};
    }
    template <int... group>
    GPUVEC_METHOD Value restore(std::uint32_t slot, ItemList<group...> /*all*/) const {
        return joined({{slot_run(slot, group)...}}, First<items>{});
    }
    GPUVEC_METHOD Value restore(std::uint32_t slot) const {
        return restore(pinned(slot), First<items / run>{});
    }

    GPUVEC_METHOD void save(const Value& value, std::uint32_t slot) const {
        slot = pinned(slot);
        GPUVEC_UNROLL
        for (int group = 0; group < items / run; ++group) {
            Run words;
            GPUVEC_UNROLL
            for (int i = 0; i < run; ++i) words.at[i] = value.at[group * run + i];
            slot_run(slot, group) = words;
        }
    }

    template <int by, int... item>
    GPUVEC_METHOD static Value rotate(const Value& before, ItemList<item...> /*all*/) {
        return {{before.at[(item + by) % items]...}};
    }

    template <class C, int... item>
    GPUVEC_METHOD static void operate_on(Value& x, const Value& y, const Value& z,
                                         ItemList<item...> /*some*/) {
        using T = Stored<C::type>;
        ((x.at[item] =
              to_word(compute<C::op, C::type>(from_word<FirstOperand<C::op, C::type>>(x.at[item]),
                                              from_word<T>(y.at[item]), from_word<T>(z.at[item])))),
         ...);
    }

    template <class C> GPUVEC_METHOD Value operate(Value x, Value y, Value z) {
        constexpr int width = C::template unrolled<items>;
        if constexpr (width == items) {
            operate_on<C>(x, y, z, First<items>{});
        } else {
            GPUVEC_NO_UNROLL
            for (int turn = 0; turn < items / width; ++turn) {
                operate_on<C>(x, y, z, First<width>{});
                x = rotate<width>(x, First<items>{});
                if constexpr (arity<C::op> > 1) y = rotate<width>(y, First<items>{});
                if constexpr (arity<C::op> > 2) z = rotate<width>(z, First<items>{});
            }
        }
        // A full turn leaves B as it was. Saying so spares a second copy of it meanwhile.
        if constexpr (width < items && C::form == Form::ab) registers_.template write<Form::b>(y);
        return x;
    }

    /// The same one item at a time. Indexing the operands keeps them in memory meanwhile, so that
    /// the function's own need of registers spills none of the loop's state.
    template <class C> GPUVEC_METHOD Value operate_in_turn(std::uint64_t value) {
        using T = Stored<C::type>;
        Value x = a();
        const Value y = b();
        const std::uint32_t slot = pinned(static_cast<std::uint32_t>(value));
        GPUVEC_NO_UNROLL
        for (int item = 0; item < items; ++item) {
            const Word z = C::form == Form::abs ? slot_run(slot, item / run).at[item % run]
                                                : static_cast<Word>(value);
            x.at[item] = to_word(compute<C::op, C::type>(
                from_word<T>(x.at[item]), from_word<T>(y.at[item]), from_word<T>(z)));
        }
        registers_.template write<Form::b>(y);
        return x;
    }

    template <class T> GPUVEC_METHOD Value scale_and_add(T factor) const {
        Value x = a();
        const Value y = b();
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            x.at[item] = to_word(ops::add(ops::multiply(from_word<T>(x.at[item]), factor),
                                          from_word<T>(y.at[item])));
        return x;
    }

    /// By a divisor of 2 or more, through the reciprocal that the assembler worked out.
    template <Op op, class T>
    GPUVEC_METHOD Value divide(std::uint64_t constants, std::uint32_t shift) const {
        const auto multiplier = static_cast<T>(constants);
        const auto divisor = static_cast<T>(constants >> 32);
        Value value = a();
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item) {
            const auto x = static_cast<T>(value.at[item]);
            const T quotient = quotient_by(x, multiplier, shift);
            value.at[item] = to_word(op == Op::divide ? quotient : x - quotient * divisor);
        }
        return value;
    }

    const ProgramHeader& header_;
    const Instruction* code_;
    Tile<variant> tile_;
    std::uint32_t block_, thread_;
    std::byte* shared_;
    Run* slots_;
    std::uint32_t opcode_;
    Registers<Word, items> registers_;
};

/// Starts the inputs of a later tile on their way, so that its block finds them in the cache. This
/// keeps memory busy however few bytes a tile holds, and costs no registers or shared memory.
GPUVEC_INLINE void prefetch_ahead(const ProgramHeader& header, const Instruction* inputs,
                                  std::uint32_t block, std::uint32_t thread) {
    constexpr std::uint32_t warp = 32;
    if (thread >= warp || block >= header.prefetching_tiles) return;
    GPUVEC_NO_UNROLL
    for (std::uint32_t input = 0; input < header.first_instruction; ++input)
        prefetch(inputs[input].value + std::uint64_t{block} * inputs[input].argument,
                 inputs[input].argument, thread, warp);
}

/// The whole work of one thread.
template <Variant variant>
GPUVEC_INLINE void interpret(const ProgramHeader& header, const Instruction* code,
                             std::uint32_t block, std::uint32_t thread, std::byte* slots) {
    if constexpr (VariantTraits<variant>::items > 1) prefetch_ahead(header, code, block, thread);
    Machine<variant> machine(header, code, block, thread, slots);
    // An offset, because nvcc 13.0 never finishes compiling a pointer that walks the arguments.
    for (std::uint32_t offset = header.first_instruction * sizeof(Instruction);;
         offset += sizeof(Instruction)) {
        const Instruction* address = instruction_at(code, offset);
        if (!machine.execute(pinned(address->value), address, offset)) return;
    }
}

} // namespace gpuvec::cuda
