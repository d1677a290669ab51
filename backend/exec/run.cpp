#include "exec/run.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/rounding.hpp"
#include "exec/chunks.hpp"
#include "lower/split.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

std::int64_t in_whole_units(std::int64_t elements) {
    return blocks_for(elements, chunk_sizes.unit) * chunk_sizes.unit;
}

View allocate_bytes(const Command& command, std::int64_t bytes) {
    return View::allocate(command.device(), Type::u8, Shape::vector(bytes));
}

/// For each element.
std::int64_t output_bytes(const Plan& plan) {
    std::int64_t bytes = 0;
    for (const Step& step : plan.steps)
        if (step.kind == Kind::output) bytes += size_of(step.type);
    return bytes;
}

/// Temporaries hold one chunk of the elements. They get a small share of the result's memory, and
/// more where fewer elements would leave a GPU idle, or cost little beside their launches.
std::int64_t chunk_for(const Plan& whole, const Split& split) {
    constexpr std::int64_t busy_elements = 1 << 19, fewest_elements = 1 << 15, share = 16;
    const std::int64_t result = whole.size * output_bytes(whole);
    const std::int64_t each = std::max<std::int64_t>(split.scratch_per_element, 1);
    const std::int64_t wanted =
        std::max({result / share / each, std::min(result / each, busy_elements), fewest_elements});
    return in_whole_units(std::clamp<std::int64_t>(
        std::min(wanted, chunk_sizes.scratch_bytes / each), 1, whole.size));
}

/// Returns the temporaries, which `command` lists from then on.
View run_chunks(const Plan& whole, const Split& split, Command& command) {
    const std::int64_t chunk = chunk_for(whole, split);
    View scratch = allocate_bytes(command, chunk * split.scratch_per_element);
    trace(command.device().facts().id, ": splitting ", whole.steps.size(), " steps into ",
          split.sub_kernels.size(), " kernels");
    const auto scratch_address = reinterpret_cast<std::uintptr_t>(command.write(scratch));
    if (split.stands_in) command.record_whole(whole);

    Plan plan(std::pmr::new_delete_resource());
    for (std::int64_t first = 0; first < whole.size; first += chunk) {
        for (const SubKernel& sub_kernel : split.sub_kernels) {
            plan = sub_kernel.plan;
            plan.size = std::min(chunk, whole.size - first);
            plan.first_position = whole.first_position + first;
            plan.fault = whole.fault;
            plan.is_stand_in = split.stands_in;
            for (std::size_t index = 0; index < plan.steps.size(); ++index) {
                Step& step = plan.steps[index];
                if (sub_kernel.in_scratch[index])
                    step.bits = scratch_address + step.bits * static_cast<std::uint64_t>(chunk);
                else if (step.touches_memory()) step.bits = step.address(first);
            }
            if (!command.try_run(plan))
                fail(GPUVEC_INTERNAL, "a sub-kernel of a split expression is too long");
        }
    }
    return scratch;
}

/// The sub-kernels write a spare copy of the outputs, which one last kernel stores.
void run_through_spare(const Plan& whole, Split& split, Command& command) {
    const std::int64_t length = in_whole_units(whole.size);
    const View spare = allocate_bytes(command, length * output_bytes(whole));

    Plan storing(std::pmr::new_delete_resource());
    storing.size = whole.size;
    storing.is_stand_in = split.stands_in;
    storing.first_position = whole.first_position;
    const std::byte* address = command.write(spare);
    for (SubKernel& sub_kernel : split.sub_kernels) {
        for (const std::uint32_t index : sub_kernel.outputs) {
            Step& output = sub_kernel.plan.steps[index];
            Step diverted = Step::access(Kind::output, output.type, address);
            diverted.arity = 1;
            diverted.operands = output.operands;
            output.operands[0] = static_cast<std::uint32_t>(storing.steps.size());
            storing.steps.insert(storing.steps.end(),
                                 {Step::access(Kind::input, output.type, address), output});
            output = diverted;
            address += length * size_of(output.type);
        }
    }
    const View scratch = run_chunks(whole, split, command);
    if (!command.try_run(storing))
        fail(GPUVEC_INTERNAL, "the outputs of a split expression do not fit a kernel");
}

void run_split(const Plan& whole, Command& command, Contents contents) {
    Split split = split_plan(whole, command.device().stream());
    const bool writes_once =
        chunk_for(whole, split) >= whole.size &&
        std::ranges::all_of(split.sub_kernels.begin(), split.sub_kernels.end() - 1,
                            [](const SubKernel& sub_kernel) { return sub_kernel.outputs.empty(); });
    if (writes_once || contents == Contents::disposable) run_chunks(whole, split, command);
    else run_through_spare(whole, split, command);
}

} // namespace

void run(const Plan& plan, Command& command, Contents contents) {
    if (plan.size > 0 && !command.try_run(plan)) run_split(plan, command, contents);
}

} // namespace gpuvec
