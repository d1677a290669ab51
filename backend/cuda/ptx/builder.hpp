// Writing a kernel in PTX. While a Kernel lives, the functions below add to it, so code that
// generates reads like the code that it generates. Registers are plenty: ptxas allocates the real
// ones.
#pragma once

#include "base/current.hpp"
#include "base/error.hpp"
#include "cuda/ptx/parts.hpp"
#include "types/type.hpp"

#include <bit>
#include <functional>
#include <set>
#include <vector>

namespace gpuvec::cuda::ptx {

/// A register of a compute type, a predicate (`Type::boolean`) or a number.
struct Value {
    Value() = default;
    Value(Type type, std::string name) : type(type), name(std::move(name)) {}
    Value(std::integral auto number) : name(text(number)) {} // NOLINT(*-explicit-*)

    /// The same register under another type of its size.
    Value as(Type other) const { return {other, name}; }

    Type type = Type::i32;
    std::string name;
};
using Values = std::vector<Value>;

inline std::string_view as_text(const Value& value) { return value.name; }

struct KernelShape {
    std::string_view name;
    std::size_t argument_bytes;
    int threads;
    int min_blocks;                  ///< that must fit a multiprocessor, or 0
    bool has_dynamic_shared = false; ///< each launch gives the size of its shared memory
};

class Kernel {
public:
    explicit Kernel(const PartSet& parts) : parts_(parts) {}

    static Kernel& current() { return *Current<Kernel>::get(); }

    void append(std::string_view code) { code_ += code; }
    Value new_register(Type type);
    std::string new_label() { return text("$B", labels_++); }
    /// The block's shared memory, an array that parts know as `staged`, grows to so many bytes.
    void reserve_shared(int bytes) { shared_bytes_ = std::max(shared_bytes_, bytes); }
    void paste(std::uint32_t key, const Values& inputs, const Values& outputs,
               std::span<const std::size_t> arguments);
    /// Pastes a part that takes one argument and has gaps. For each, `fill(count, place)` adds the
    /// code for so many values of that `word`, given two 64-bit registers and a 32-bit one.
    void splice(std::uint32_t key, Type word, std::size_t argument,
                const std::function<Values(int, const Values&)>& fill);

    /// The text for the driver.
    std::string module(const KernelShape& shape) const;

private:
    const Part& use(std::uint32_t key);
    void call(const Part& part, const Values& inputs, const Value& output);

    const PartSet& parts_;
    std::string code_, functions_;
    std::set<std::uint32_t> called_;
    std::uint64_t definitions_ = 0;
    std::uint32_t local_bytes_ = 0;
    int shared_bytes_ = 0;
    int registers_ = 0, labels_ = 0;
    Current<Kernel> current_{this};
};

// ---- Values

/// "s32", as arithmetic names a type.
std::string name_in_ptx(Type type);

/// One instruction.
template <class... Rest>
void emit(std::string_view opcode, const Value& first, const Rest&... rest) {
    Kernel::current().append(text(opcode, " ", first, text(",", rest)..., ";\n"));
}

/// One instruction whose result is a new register.
template <class... Operands>
Value instruction(Type result, std::string_view opcode, const Operands&... operands) {
    Value value = Kernel::current().new_register(result);
    emit(opcode, value, operands...);
    return value;
}

/// Registers with no value yet.
Values variables(Type type, int count);
/// A new register that begins as `initial`.
Value variable(Type type, const Value& initial);
void assign(const Value& to, const Value& from);
void assign(const Values& to, const Values& from);
/// From that offset in the kernel's argument.
Value argument(Type type, std::size_t offset);
/// Between integers, or from one to a floating type.
Value convert(Type type, const Value& value);
Value choose(const Value& condition, const Value& if_true, const Value& if_false);

// On integers, in the type of the first operand. The bitwise ones take predicates too.
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator~(const Value& a);
Value operator<<(const Value& a, const Value& b);
Value operator>>(const Value& a, const Value& b);
Value operator==(const Value& a, const Value& b);
Value operator<(const Value& a, const Value& b);
Value operator<=(const Value& a, const Value& b);
Value minimum(const Value& a, const Value& b);
Value maximum(const Value& a, const Value& b);

/// The number of that bit, of a 32-bit value that is not 0.
inline Value highest_bit(const Value& bits) { return instruction(Type::u32, "bfind.u32", bits); }
constexpr int log2_of(int power_of_two) {
    return std::countr_zero(static_cast<unsigned>(power_of_two));
}

/// Whether the 32-bit argument at that offset is not 0. In this form it needs no register.
inline Value is_set(std::size_t offset) {
    return instruction(Type::boolean, "setp.ne.s32", argument(Type::i32, offset), 0);
}
inline Value thread_index() { return variable(Type::u32, {Type::u32, "%tid.x"}); }
inline Value shared_memory() { return variable(Type::u32, {Type::u32, "staged"}); }
inline void barrier() { emit("bar.sync", 0); }
inline Value block_index() { return variable(Type::u32, {Type::u32, "%ctaid.x"}); }

/// Moves each value `distance % limit` places down. `limit` is a power of two.
void shift_down(Values& values, const Value& distance, int limit);

// ---- Memory

struct Address {
    Value base;
    int offset = 0;
    std::string_view space = "global"; ///< with any hint for the cache
};

/// One, two or four elements in one access. Those that are narrower than a register are extended.
/// With a `guard`, only the threads for which that holds take part.
void load(std::span<const Value> to, Type element, const Address& from, const Value& guard = {});
void store(const Address& to, Type element, std::span<const Value> from, const Value& guard = {});
Value load(Type element, const Address& from);

// ---- Control

using Block = std::function<void()>;

void place(const std::string& label);
/// With no condition, always.
void jump(const std::string& label, const Value& condition = {});
void when(const Value& condition, const Block& then, const Block& otherwise = {});
/// A loop that is not unrolled. `body` may jump out of it, and returns the condition for going on.
void loop(const std::function<Value()>& body);
void while_loop(const std::function<Value()>& condition, const Block& body);
/// Runs `body(turn)` so many times, with one copy of its code.
void repeat(int turns, const std::function<void(const Value&)>& body);

/// A part's code, with these inputs and the arguments at these offsets. Returns its outputs.
Values paste(std::uint32_t key, const Values& inputs, Type result = Type::u32, int results = 0,
             std::initializer_list<std::size_t> arguments = {});

} // namespace gpuvec::cuda::ptx
