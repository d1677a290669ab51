// A plan is what backends run: the steps of one pass over the elements, in order, as plain data.
#pragma once

#include "types/op.hpp"

#include <cstddef>
#include <cstring>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

namespace gpuvec {

struct Fault;

enum class Kind : std::uint8_t {
    constant,  ///< the same `bits` at every position
    position,  ///< each element's own index or, if pitched, its offset, in a compute type
    parameter, ///< the argument of a user's function whose number is in `op`
    input,     ///< elements from memory, widened to their compute type
    operation, ///< `op` on earlier steps
    gather,    ///< the element at its first operand, if that is below the second, a constant
    random,    ///< draws for the seed in `bits`, at each position plus its operand, a constant
    stage,     ///< hands its one operand to the plan's job, as its value number `bits`
    reduce,    ///< the accumulator of its operand over each row, by the reduction in `op`
    field,     ///< of its operand, an accumulator: the word that begins `op` bytes in
    output,    ///< its one operand, cut to `type` and written to memory
    copy,      ///< its operand as it is now, whatever later steps write
    // A loop is its variables, a start, the body, the updates, an end, and copies of the variables.
    variable,    ///< begins as its operand
    loop,        ///< the start of `bits` rounds, at least one. Its value counts them from 0
    test,        ///< the loop may end here for elements whose operand is 0, and must if all are
    update,      ///< its first operand goes to the second, a variable. The third is the start
    repeat,      ///< the end of the loop that starts at its first operand. A second is the test
    counter,     ///< expression nodes only: the round of a loop, whose cap is in `bits`
    after,       ///< expression nodes only: a link that does no more than put its operands in order
    result,      ///< expression nodes only: after the last link of a loop, one of its variables
    alias,       ///< expression nodes only: the operand's bits under another type or shape
    placeholder, ///< expression nodes only: host elements, whose address comes with the plan
    offsets,     ///< expression nodes only: of each element in a layout that is not even
    pair,        ///< expression nodes only: a complex number, from its two parts
    component,   ///< expression nodes only: part number `bits` of a complex input or placeholder
};

/// The compute type of the value that a step yields.
constexpr Type yielded_type(Kind kind, Op op, Type type) {
    return compute_type_of(kind == Kind::operation ? result_type(op, type) : type);
}

/// The `op` of a gather whose indices cannot be outside its table, and so need no report.
inline constexpr Op known_inside = Op::clamp;

inline constexpr std::uint32_t no_step = UINT32_MAX;

struct Step {
    Kind kind = Kind::constant;
    Op op{};
    Type type{}; ///< inputs, gathers and outputs: the element's; otherwise the compute type
    std::uint8_t arity = 0;
    std::array<std::uint32_t, 3> operands{};
    std::uint64_t bits = 0;  ///< a constant's value, or the address of element 0
    std::int64_t stride = 0; ///< in elements; 0 reads one element for all
    /// If it is not 0, the step is *pitched*: it has rows of this many elements, `pitch` apart, and
    /// `bits` is the address for position 0, wherever the plan begins.
    std::int64_t width = 0;
    std::int64_t pitch = 0;
    std::int64_t jump = 0; ///< further, from the last row of one of the plan's planes to the next

    /// An input, gather or output of elements of `type`, or of one `component` of complex ones.
    static Step access(Kind kind, Type type, const void* elements, std::int64_t stride = 1,
                       int component = 0) {
        const Type part = part_of(type);
        return {.kind = kind,
                .type = kind == Kind::output ? bits_of(part) : loaded_as(part),
                .bits = reinterpret_cast<std::uintptr_t>(elements) +
                        static_cast<std::uint64_t>(component * size_of(part)),
                .stride = is_complex(type) ? 2 * stride : stride};
    }

    bool operator==(const Step&) const = default;

    /// Whether they are equal but for their `bits`.
    bool has_structure_of(const Step& other) const {
        return std::memcmp(this, &other, offsetof(Step, bits)) == 0 && stride == other.stride &&
               width == other.width && pitch == other.pitch && jump == other.jump;
    }

    std::span<const std::uint32_t> reads() const { return {operands.data(), arity}; }
    bool is_computed() const {
        return kind == Kind::operation || kind == Kind::gather || kind == Kind::random ||
               kind == Kind::copy;
    }
    /// Whether it stores one value for each row, which is the same for all its elements.
    bool stores_per_row() const { return kind == Kind::output && stride == 0 && is_pitched(); }
    bool controls_loop() const { return kind >= Kind::variable; }
    /// Whether it needs no other step, and so can be repeated wherever it is read.
    bool is_source() const { return arity == 0 && kind != Kind::loop; }
    /// Whether its address moves with the position.
    bool touches_memory() const { return kind == Kind::input || kind == Kind::output; }
    /// Whether each position has an element of its own in memory.
    bool streams() const { return touches_memory() && (stride != 0 || is_pitched()); }
    bool is_pitched() const { return width != 0; }
    bool is_contiguous() const { return stride == 1 && !is_pitched(); }

    Type compute_type() const { return yielded_type(kind, op, type); }

    /// Its `bits` in a plan that begins `element` places later.
    std::uint64_t address(std::int64_t element) const {
        return is_pitched() ? bits
                            : bits + static_cast<std::uint64_t>(element * stride * size_of(type));
    }
};

static_assert(std::has_unique_object_representations_v<Step>);

/// Checked, not empty, and free of unsafe overlap by the time a backend sees it: an output is
/// apart from every input, or matches one exactly that no later step reads. The plan of a job has
/// stages in place of outputs.
struct Plan {
    explicit Plan(std::pmr::memory_resource* memory) : steps(memory) {}

    std::pmr::vector<Step> steps;
    std::int64_t size = 0;
    std::int64_t first_position = 0; ///< what Kind::position gives for element 0
    /// For a reduction of several lines, which takes the elements as whole rows.
    std::int64_t row_length = 0;
    /// The elements of a plane, if a step jumps or a position is pitched. A backend may refuse it.
    std::int64_t plane_size = 0;
    Fault* fault = nullptr; ///< where its gathers note a bad index
    /// It runs only for want of another plan's specialised kernel, so it gets none of its own.
    bool is_stand_in = false;
    /// It has steps of Kind::reduce, so a backend must hold whole rows. It may refuse the plan.
    bool holds_rows = false;

    /// On the heap. A plain copy would use the application's default memory resource.
    Plan copy() const {
        Plan other(std::pmr::new_delete_resource());
        other = *this;
        return other;
    }
    bool has_several_planes() const { return plane_size != 0 && plane_size != size; }
};

/// Contiguous elements in ordinary host memory, and the steps that touch them.
struct HostArray {
    std::uint64_t address;
    std::int64_t element_bytes;
    std::vector<std::uint32_t> steps;
};

/// The last of the arrays is the output, and no step outside them writes.
struct HostJob {
    const Plan& plan;
    std::span<const HostArray> arrays;
};

bool has_loop(const Plan& plan);

/// For each step, the last step that reads it, or itself if none does. What a loop reads from
/// before its start is in use until its end.
std::pmr::vector<std::uint32_t> last_uses(const Plan& plan, std::pmr::memory_resource* memory);

/// "1024 elements, 3 inputs: multiply add"
std::string summary(const Plan& plan);

} // namespace gpuvec
