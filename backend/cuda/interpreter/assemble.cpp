#include "cuda/interpreter/assemble.hpp"

#include "cuda/interpreter/emit.hpp"
#include "cuda/interpreter/pairs.hpp"
#include "cuda/interpreter/tiling.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

/// Spares most instructions a search, which a small statement would feel.
constexpr auto begins_a_pair = [] {
    std::array<bool, handler_count> begins{};
    for (const Pair& pair : pairs) begins[pair.first] = true;
    return begins;
}();

/// Before any prefetches are put in front of the instructions.
void join_pairs(Assembly& assembly) {
    if (assembly.variant != Variant::narrow) return;
    const Instruction* code = assembly.program.code;
    for (int index = 0; index + 1 < assembly.code_length(); ++index) {
        const Pair pair{assembly.opcode_at(index), code[index].next_opcode};
        if (!begins_a_pair[pair.first]) continue;
        const std::ptrdiff_t found = std::ranges::find(pairs, pair) - pairs.begin();
        if (found == std::ssize(pairs)) continue;
        const auto opcode = static_cast<std::uint16_t>(handler_count + found);
        assembly.set_opcode(index, opcode);
        ++index;
    }
}

} // namespace

bool assemble(const Plan& plan, const Limits& limits, Assembly& assembly,
              const Epilogue& epilogue) {
    const Handler last{static_cast<Action>(number(Action::select) + epilogue.kind),
                       {},
                       epilogue.combiner.type,
                       Form::a,
                       epilogue.combiner.reduction};
    if (has_loop(plan)) {
        const int capacity = looping_capacity_for(limits.argument_bytes);
        const bool fits = plan.steps.back().kind != Kind::stage && plan.plane_size == 0 &&
                          add_code(plan, limits, {.capacity = capacity}, last, assembly);
        if (fits) lay_tiles(plan, assembly);
        return fits;
    }
    const bool needs_2d = plan.row_length != 0 || plan.plane_size != 0;
    const bool wants_2d = needs_2d || plan.size > limits.small_size;
    if (const auto tiling = wants_2d ? Tiler2D::of(plan, epilogue.reduces_rows) : std::nullopt;
        tiling && add_code(plan, limits, {.tiling = &*tiling}, last, assembly)) {
        lay_tiles_2d(plan, *tiling, assembly);
        join_pairs(assembly);
        return true;
    }
    if (needs_2d) return false;
    // More slots than this would leave too few blocks on a multiprocessor.
    constexpr int max_slots_for_pairs = 8;
    const bool has_pairs = plan.size > limits.small_size && plan.steps.size() < long_capacity &&
                           std::ranges::count(plan.steps, 2, &Step::stride) >= 2 &&
                           add_code(plan, limits, {.has_pairs = true}, last, assembly) &&
                           assembly.slots <= max_slots_for_pairs;
    if (!has_pairs && !add_code(plan, limits, {}, last, assembly)) return false;
    if (plan.size <= limits.small_size && assembly.stages == 0 && assembly.length < medium_capacity)
        assembly.variant =
            assembly.length < short_capacity ? Variant::one_item_short : Variant::one_item;
    lay_tiles(plan, assembly);
    if (plan.size > limits.small_size) keep_cache_for_reloads(plan, limits, assembly);
    join_pairs(assembly);
    // A reduction weighs as much as a store. The other epilogues take longer, and count their
    // arguments.
    const int work = assembly.length - (last.action == Action::reduce ? epilogue_room + 1 : 0);
    if (plan.size > limits.small_size) add_prefetches(plan, work, limits, assembly);
    return true;
}

bool reassemble(const Plan& plan, std::span<const Step> earlier, Assembly& assembly) {
    const auto matches = [&](const Step& now, const Step& before) {
        if (!now.has_structure_of(before)) return false;
        if (now.kind == Kind::loop) return now.bits == before.bits;
        // A constant integer divisor is built into its instruction, as a reciprocal.
        if (!is_one_of(now.op, Op::divide, Op::modulo) || is_floating(now.type)) return true;
        const Step& divisor = plan.steps[now.operands[1]];
        return divisor.kind != Kind::constant || divisor.bits == earlier[now.operands[1]].bits;
    };
    if (!std::ranges::equal(plan.steps, earlier, matches)) return false;
    for (int index = 0; index < assembly.length; ++index)
        if (const std::uint32_t source = assembly.sources[index]; source != no_step)
            assembly.program.code[index].value = source == Assembly::from_fault
                                                     ? reinterpret_cast<std::uintptr_t>(plan.fault)
                                                     : plan.steps[source].bits;
    lay_tiles(plan, assembly);
    return true;
}

} // namespace gpuvec::cuda
