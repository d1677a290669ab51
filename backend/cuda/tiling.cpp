#include "cuda/tiling.hpp"

#include <algorithm>

namespace gpuvec::cuda {
namespace {

constexpr std::uint64_t cache_line = 128;

bool is_prefetchable(const Step& step) { return step.kind == Kind::input && step.stride == 1; }

} // namespace

void lay_tiles(const Plan& plan, Assembly& assembly) {
    ProgramHeader& header = assembly.program.header;
    const Step& output = plan.steps.back();
    header.size = plan.size;
    header.first_position = plan.first_position;
    header.origin =
        output.stride == 1 ? -static_cast<int>(output.bits % cache_line) / size_of(output.type) : 0;
    header.first_whole_tile = header.origin < 0 ? 1 : 0;
    const auto ended_tiles =
        static_cast<std::uint32_t>((plan.size - header.origin) / assembly.tile_size());
    header.whole_tiles = ended_tiles - std::min(ended_tiles, header.first_whole_tile);

    const int run = assembly.geometry().run();
    const auto is_packed = [&](const Step& step) {
        const bool is_realigned = step.kind == Kind::input && size_of(step.type) == 1 && run == 4;
        const int alignment = is_realigned ? 1 : run * size_of(step.type);
        return !step.streams() ||
               (step.stride == 1 && (step.address(header.origin) & (alignment - 1U)) == 0);
    };
    header.packed_tiles =
        run > 1 && std::ranges::all_of(plan.steps, is_packed) ? header.whole_tiles : 0;
}

void add_prefetches(const Plan& plan, std::int64_t prefetch_bytes, Assembly& assembly) {
    int inputs = 0;
    std::int64_t bytes_per_element = 0;
    for (const Step& step : plan.steps) {
        if (!is_prefetchable(step)) continue;
        ++inputs;
        bytes_per_element += size_of(step.type);
    }
    // A program that mostly loads keeps memory busy by itself, and prefetching only gets in its
    // way.
    const std::int64_t load_weight = bytes_per_element * 4 / assembly.geometry().word_bytes;
    if (inputs == 0 || assembly.length <= load_weight || assembly.length + inputs >= long_capacity)
        return;
    if (plan.size * bytes_per_element <= 2 * prefetch_bytes) return;

    const std::int64_t distance = 1 + prefetch_bytes / (bytes_per_element * assembly.tile_size());
    ProgramHeader& header = assembly.program.header;
    header.prefetching_tiles = static_cast<std::uint32_t>(
        std::max<std::int64_t>(0, plan.size / assembly.tile_size() - distance));
    header.first_instruction = static_cast<std::uint32_t>(inputs);
    Instruction* code = assembly.program.code;
    std::copy_backward(code, code + assembly.length, code + assembly.length + inputs);
    assembly.length += inputs;
    for (const Step& step : plan.steps)
        if (is_prefetchable(step))
            *code++ = {stop_opcode,
                       static_cast<std::uint32_t>(assembly.tile_size() * size_of(step.type)),
                       step.address(distance * assembly.tile_size()) / packet_bytes * packet_bytes};
}

} // namespace gpuvec::cuda
