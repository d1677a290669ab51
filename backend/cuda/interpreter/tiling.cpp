#include "cuda/interpreter/tiling.hpp"

#include <algorithm>
#include <vector>

namespace gpuvec::cuda {
namespace {

/// The first of a pair stands for both.
bool is_prefetchable(const Step& step) {
    return step.kind == Kind::input && !step.is_pitched() &&
           (step.stride == 1 ||
            (step.stride == 2 && step.bits % (std::uint64_t{2} * size_of(step.type)) == 0));
}

} // namespace

void lay_tiles(const Plan& plan, Assembly& assembly) {
    ProgramHeader& header = assembly.program.header;
    header.size = plan.size;
    header.first_position = plan.first_position;
    header.origin = origin_of(plan);

    const int run = assembly.geometry().run();
    bool is_packed = run > 1;
    bool realigns = false;
    for (const Step& step : plan.steps) {
        if (!is_packed || !step.streams()) continue;
        const bool is_aligned =
            (step.address(header.origin) & (run * size_of(step.type) - 1U)) == 0;
        const bool can_realign = step.kind == Kind::input && size_of(step.type) == 1 &&
                                 assembly.geometry().realigns_bytes();
        is_packed = step.is_contiguous() && (is_aligned || can_realign);
        realigns |= !is_aligned;
    }

    // Realigning reads a little past both ends of a tile, which must still be inside the array.
    const int margin = is_packed && realigns ? run : 0;
    header.first_whole_tile = header.origin < margin ? 1 : 0;
    const auto ended_tiles =
        static_cast<std::uint32_t>((plan.size - margin - header.origin) / assembly.tile_size());
    header.whole_tiles = ended_tiles - std::min(ended_tiles, header.first_whole_tile);
    header.packed_tiles = is_packed ? header.whole_tiles : 0;
}

void lay_tiles_2d(const Plan& plan, const Tiler2D& tiler, Assembly& assembly) {
    const Tiling2D tiling = tiler.tiling_for(assembly.geometry());
    assembly.tiles_2d = tiler.tiles_of(tiling);
    std::memcpy(assembly.program.code + tiling_index, &tiling, sizeof tiling);

    for (int index = assembly.first_record; index < assembly.length;
         index += sizeof(Steps2D) / sizeof(Instruction)) {
        Steps2D steps{};
        std::memcpy(&steps, assembly.program.code + index, sizeof steps);
        steps = with_item_step(steps, tiling);
        std::memcpy(assembly.program.code + index, &steps, sizeof steps);
    }
    ProgramHeader& header = assembly.program.header;
    header.size = plan.size;
    header.first_position = plan.first_position;
    header.is_2d = 1;
}

void keep_cache_for_reloads(const Plan& plan, const Limits& limits, Assembly& assembly) {
    std::int64_t bytes_per_element = 0;
    for (const Step& step : plan.steps)
        bytes_per_element += step.streams() ? size_of(step.type) : 0;
    if (assembly.variant == Variant::lean ||
        plan.size * bytes_per_element <= 2 * limits.cache_bytes)
        return;

    Instruction* code = assembly.program.code;
    std::vector<Instruction*> last_accesses;
    bool reloads = false;
    for (int index = assembly.code_length() - 1; index >= 0; --index) {
        const Action action = handlers[assembly.opcode_at(index)].action;
        if ((action != Action::load && action != Action::store) ||
            AccessMode(code[index].argument) != AccessMode::plain)
            continue;
        if (std::ranges::count(last_accesses, code[index].value, &Instruction::value) == 0)
            last_accesses.push_back(code + index);
        else reloads = true;
    }
    if (reloads)
        for (Instruction* access : last_accesses) access->argument = number(AccessMode::passing);
}

void add_prefetches(const Plan& plan, int work, const Limits& limits, Assembly& assembly) {
    int inputs = 0;
    std::int64_t bytes_per_element = 0;
    for (const Step& step : plan.steps) {
        if (!is_prefetchable(step)) continue;
        ++inputs;
        bytes_per_element += step.stride * size_of(step.type);
    }
    // A program that mostly loads keeps memory busy by itself; prefetching only slows it.
    const std::int64_t load_weight = bytes_per_element * 4 / assembly.geometry().word_bytes;
    if (inputs == 0 || work <= load_weight || assembly.length + inputs >= long_capacity) return;
    if (plan.size * bytes_per_element <= 2 * limits.prefetch_bytes()) return;

    const std::int64_t distance = limits.tiles_ahead(bytes_per_element * assembly.tile_size());
    ProgramHeader& header = assembly.program.header;
    header.prefetching_tiles = static_cast<std::uint32_t>(
        std::max<std::int64_t>(0, plan.size / assembly.tile_size() - distance));
    header.first_instruction = static_cast<std::uint32_t>(inputs);
    Instruction* code = assembly.program.code;
    std::copy_backward(code, code + assembly.length, code + assembly.length + inputs);
    assembly.length += inputs;
    assembly.first_record += inputs;
    for (const Step& step : plan.steps)
        if (is_prefetchable(step))
            *code++ = {
                stop_opcode,
                static_cast<std::uint32_t>(assembly.tile_size() * step.stride * size_of(step.type)),
                step.address(distance * assembly.tile_size()) / packet_bytes * packet_bytes};
}

} // namespace gpuvec::cuda
