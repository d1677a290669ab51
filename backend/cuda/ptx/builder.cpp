#include "cuda/ptx/builder.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace gpuvec::cuda::ptx {
namespace {

std::string bits_in_ptx(Type type) {
    return type == Type::boolean ? "pred" : text("b", 8 * size_of(type));
}

std::string guarded_by(const Value& guard) {
    return guard.name.empty() ? "" : text("@", guard, " ");
}

template <class Spell> std::string listed(std::span<const Value> values, const Spell& spell) {
    std::string list;
    for (const Value& value : values) list += text(list.empty() ? "" : ",", spell(value));
    return list;
}

std::string listed(std::span<const Value> values) {
    return listed(values, [](const Value& value) { return value.name; });
}

std::string depot_of(std::uint32_t bytes) {
    return bytes == 0 ? "" : text(".local .align 16 .b8 depot[", bytes, "];\n");
}

std::string filled_in(std::string_view code, const Values& inputs, const Values& outputs,
                      std::span<const std::size_t> arguments) {
    std::string filled;
    for (std::size_t mark = code.find('#'); mark != std::string::npos; mark = code.find('#')) {
        const char role = code[mark + 1];
        std::size_t index = 0;
        const char* end = std::from_chars(&code[mark + 2], &code.back(), index).ptr;
        filled.append(code, 0, mark);
        filled += role == 'a' ? text("in+", arguments[index])
                              : (role == 'i' ? inputs : outputs).at(index).name;
        code.remove_prefix(static_cast<std::size_t>(end - code.data()));
    }
    return filled.append(code);
}

Value arithmetic(std::string_view opcode, const Value& a, const Value& b) {
    return instruction(a.type, text(opcode, ".", name_in_ptx(a.type)), a, b);
}

Value bitwise(std::string_view opcode, const Value& a, const auto&... b) {
    return instruction(a.type, text(opcode, ".", bits_in_ptx(a.type)), a, b...);
}

Value comparison(std::string_view relation, const Value& a, const Value& b) {
    return instruction(Type::boolean, text("setp.", relation, ".", name_in_ptx(a.type)), a, b);
}

void access(std::string_view verb, const Address& address, Type element,
            std::span<const Value> values, const Value& guard) {
    const std::string opcode =
        text(guarded_by(guard), verb, ".", address.space,
             values.size() > 1 ? text(".v", values.size()) : "", ".", name_in_ptx(element));
    const Value memory{element, text("[", address.base, "+", address.offset, "]")};
    const Value registers{element,
                          values.size() > 1 ? text("{", listed(values), "}") : listed(values)};
    const bool loads = verb == "ld";
    emit(opcode, loads ? registers : memory, loads ? memory : registers);
}

} // namespace

Value Kernel::new_register(Type type) {
    const char* file = type == Type::boolean ? "%q" : size_of(type) == 8 ? "%x" : "%w";
    return {type, text(file, registers_++)};
}

const Part& Kernel::use(std::uint32_t key) {
    const auto part = std::ranges::lower_bound(parts_.parts, key, {}, &Part::key);
    if (part == parts_.parts.end() || part->key != key)
        fail(GPUVEC_INTERNAL, "the library has no part ", key);
    definitions_ |= part->definitions;
    return *part;
}

// ptxas keeps a call a call, so a part's text goes wherever it is used. Only a kernel that is long
// already calls its long operations, which bounds the time that compiling it takes.
void Kernel::paste(std::uint32_t key, const Values& inputs, const Values& outputs,
                   std::span<const std::size_t> arguments) {
    constexpr std::size_t long_kernel = 400'000, long_part = 1000;
    const Part& part = use(key);
    if (code_.size() > long_kernel && part.code.size() > long_part && outputs.size() == 1 &&
        arguments.empty())
        return call(part, inputs, outputs[0]);
    local_bytes_ = std::max(local_bytes_, part.local_bytes);
    code_ += filled_in(part.code, inputs, outputs, arguments);
}

void Kernel::splice(std::uint32_t key, Type word, std::size_t argument,
                    const std::function<Values(int, const Values&)>& fill) {
    constexpr int max_values = 32;
    const Values place{new_register(Type::i64), new_register(Type::i64), new_register(Type::u32)};
    const Values values = variables(word, max_values);
    std::string_view code = use(key).code;
    for (std::size_t gap = code.find("#gap "); gap != std::string::npos; gap = code.find("#gap ")) {
        code_ += filled_in(code.substr(0, gap), values, place, {&argument, 1});
        int count = 0;
        const char* end = std::from_chars(&code[gap + 5], &code.back(), count).ptr;
        code.remove_prefix(static_cast<std::size_t>(end - code.data()));
        assign({values.begin(), values.begin() + count}, fill(count, place));
    }
    code_ += filled_in(code, values, place, {&argument, 1});
}

void Kernel::call(const Part& part, const Values& inputs, const Value& output) {
    if (called_.insert(part.key).second) {
        const Values result{{output.type, "%result"}};
        Values operands;
        for (const Value& input : inputs)
            operands.emplace_back(input.type, text("%operand", operands.size()));
        const auto declared = [](const Value& value) {
            return text(".reg .", bits_in_ptx(value.type), " ", value);
        };
        functions_ += text(".func (", declared(result[0]), ") part", part.key, "(",
                           listed(operands, declared), ") {\n", depot_of(part.local_bytes),
                           filled_in(part.code, operands, result, {}), "ret;\n}\n");
    }
    code_ += text("call (", output, "),part", part.key, ",(", listed(inputs), ");\n");
}

std::string Kernel::module(const KernelShape& shape) const {
    std::string head = text(".version ", parts_.version / 10, ".", parts_.version % 10,
                            "\n.target sm_", parts_.architecture, "\n.address_size 64\n");
    for (std::size_t index = 0; index < parts_.definitions.size(); ++index)
        if ((definitions_ >> index & 1) != 0) head += parts_.definitions[index];
    if (shape.has_dynamic_shared) head += ".extern .shared .align 16 .b8 staged[];\n";
    // Given any bound when it links, ptxas takes all the registers that this allows.
    const std::string bounds =
        shape.min_blocks == 0
            ? ""
            : text(".maxntid ", shape.threads, "\n.minnctapersm ", shape.min_blocks, "\n");
    const std::string shared =
        shared_bytes_ == 0 ? "" : text(".shared .align 16 .b8 staged[", shared_bytes_, "];\n");
    return text(head, functions_, ".visible .entry ", shape.name, "(.param .align 16 .b8 in[",
                shape.argument_bytes, "])\n", bounds, "{\n", shared, depot_of(local_bytes_),
                ".reg .pred %q<", registers_, ">;\n.reg .b32 %w<", registers_, ">;\n.reg .b64 %x<",
                registers_, ">;\n", code_, "ret;\n}\n");
}

std::string name_in_ptx(Type type) {
    return text(is_floating(type) ? "f" : is_signed(type) ? "s" : "u", 8 * size_of(type));
}

Values variables(Type type, int count) {
    Values values(static_cast<std::size_t>(count));
    for (Value& value : values) value = Kernel::current().new_register(type);
    return values;
}

Value variable(Type type, const Value& initial) { return bitwise("mov", initial.as(type)); }

void assign(const Value& to, const Value& from) { emit("mov." + bits_in_ptx(to.type), to, from); }

void assign(const Values& to, const Values& from) {
    for (std::size_t index = 0; index < to.size(); ++index) assign(to[index], from[index]);
}

Value argument(Type type, std::size_t offset) {
    return load(type, {{Type::u64, "in"}, static_cast<int>(offset), "param"});
}

Value convert(Type type, const Value& value) {
    const std::string from = name_in_ptx(value.type);
    if (is_floating(type))
        return instruction(type, text("cvt.rn.", name_in_ptx(type), ".", from), value);
    if (size_of(type) == size_of(value.type)) return value.as(type);
    // With the sign of the source on both sides: ptxas 13.0 may extend that of cvt.s64.u32.
    return instruction(type, text("cvt.", from.substr(0, 1), 8 * size_of(type), ".", from), value);
}

Value choose(const Value& condition, const Value& if_true, const Value& if_false) {
    return bitwise("selp", if_true, if_false, condition);
}

Value operator+(const Value& a, const Value& b) { return arithmetic("add", a, b); }
Value operator-(const Value& a, const Value& b) { return arithmetic("sub", a, b); }
Value operator*(const Value& a, const Value& b) {
    // ptxas joins a shift to the next addition, but not a product.
    std::uint64_t factor = 0;
    std::from_chars(b.name.data(), b.name.data() + b.name.size(), factor);
    return std::has_single_bit(factor) ? a << std::countr_zero(factor) : arithmetic("mul.lo", a, b);
}
Value operator/(const Value& a, const Value& b) { return arithmetic("div", a, b); }
Value operator&(const Value& a, const Value& b) { return bitwise("and", a, b); }
Value operator|(const Value& a, const Value& b) { return bitwise("or", a, b); }
Value operator~(const Value& a) { return bitwise("not", a); }
Value operator<<(const Value& a, const Value& b) { return bitwise("shl", a, b); }
Value operator>>(const Value& a, const Value& b) { return arithmetic("shr", a, b); }
Value operator==(const Value& a, const Value& b) { return comparison("eq", a, b); }
Value operator<(const Value& a, const Value& b) { return comparison("lt", a, b); }
Value operator<=(const Value& a, const Value& b) { return comparison("le", a, b); }
Value minimum(const Value& a, const Value& b) { return arithmetic("min", a, b); }
Value maximum(const Value& a, const Value& b) { return arithmetic("max", a, b); }

void shift_down(Values& values, const Value& distance, int limit) {
    for (std::size_t by = static_cast<std::size_t>(limit) / 2; by > 0; by /= 2) {
        const Value stays = (distance & by) == 0;
        for (std::size_t index = 0; index + by < values.size(); ++index)
            values[index] = choose(stays, values[index], values[index + by]);
    }
}

void load(std::span<const Value> to, Type element, const Address& from, const Value& guard) {
    access("ld", from, element, to, guard);
}

void store(const Address& to, Type element, std::span<const Value> from, const Value& guard) {
    access("st", to, element, from, guard);
}

Value load(Type element, const Address& from) {
    const Values value = variables(compute_type_of(element), 1);
    load(value, element, from);
    return value[0];
}

void place(const std::string& label) { Kernel::current().append(label + ":\n"); }

void jump(const std::string& label, const Value& condition) {
    Kernel::current().append(text(guarded_by(condition), "bra ", label, ";\n"));
}

void when(const Value& condition, const Block& then, const Block& otherwise) {
    const std::string skip = Kernel::current().new_label(), end = Kernel::current().new_label();
    jump(skip, {Type::boolean, "!" + condition.name});
    then();
    if (otherwise) jump(end);
    place(skip);
    if (otherwise) otherwise();
    place(end);
}

void loop(const std::function<Value()>& body) {
    const std::string start = Kernel::current().new_label();
    place(start);
    Kernel::current().append(".pragma \"nounroll\";\n");
    jump(start, body());
}

void while_loop(const std::function<Value()>& condition, const Block& body) {
    when(condition(), [&] {
        loop([&] {
            body();
            return condition();
        });
    });
}

void repeat(int turns, const std::function<void(const Value&)>& body) {
    const Value turn = variable(Type::i32, 0);
    if (turns == 1) return body(turn);
    loop([&] {
        body(turn);
        assign(turn, turn + 1);
        return turn < turns;
    });
}

Values paste(std::uint32_t key, const Values& inputs, Type result, int results,
             std::initializer_list<std::size_t> arguments) {
    Values outputs = variables(result, results);
    Kernel::current().paste(key, inputs, outputs, arguments);
    return outputs;
}

} // namespace gpuvec::cuda::ptx
