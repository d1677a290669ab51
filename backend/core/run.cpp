#include "core/run.hpp"

#include "core/any_job.hpp"
#include "core/arena.hpp"
#include "core/error.hpp"
#include "core/graph.hpp"
#include "core/log.hpp"
#include "core/rounding.hpp"
#include "core/split.hpp"
#include "core/strips.hpp"

#include <algorithm>

namespace gpuvec {
namespace {

/// The elements from which an event costs little beside the work.
constexpr std::int64_t long_work = std::int64_t{1} << 18;

bool try_run(const Plan& plan, Device& device) {
    if (Graph* graph = Current<Graph>::get()) {
        const bool fits = device.stream().fits(plan);
        if (fits) graph->add(plan, device);
        return fits;
    }
    Stream& stream = device.stream();
    if (is_ordering() && (plan.size >= long_work || has_loop(plan))) mark_before_long_work(stream);
    const char* path = stream.try_run(plan);
    if (!path) return false;
    if (is_tracing()) trace(device.facts().id, ": ", path, ": ", summary(plan));
    device.usage().kernels.fetch_add(1, std::memory_order_relaxed);
    return true;
}

std::int64_t in_whole_units(std::int64_t elements) {
    return blocks_for(elements, strip_sizes.unit) * strip_sizes.unit;
}

/// Temporaries hold one strip of the elements, so their memory does not grow with the vectors.
std::int64_t strip_for(const Plan& whole, const Split& split) {
    const std::int64_t affordable =
        strip_sizes.scratch_bytes / std::max<std::int64_t>(split.scratch_per_element, 1);
    return in_whole_units(std::clamp<std::int64_t>(affordable, 1, whole.size));
}

void run_strips(const Plan& whole, const Split& split, Device& device) {
    const std::int64_t strip = strip_for(whole, split);
    const Ref<Buffer> scratch =
        Buffer::allocate(device, static_cast<std::uint64_t>(strip * split.scratch_per_element));
    trace(device.facts().id, ": splitting ", whole.steps.size(), " steps into ",
          split.pieces.size(), " kernels");
    const auto scratch_address = reinterpret_cast<std::uintptr_t>(scratch->data());

    Plan plan(std::pmr::new_delete_resource());
    for (std::int64_t first = 0; first < whole.size; first += strip) {
        for (const Piece& piece : split.pieces) {
            plan = piece.plan;
            plan.size = std::min(strip, whole.size - first);
            plan.first_position = whole.first_position + first;
            for (std::size_t index = 0; index < plan.steps.size(); ++index) {
                Step& step = plan.steps[index];
                if (piece.in_scratch[index])
                    step.bits = scratch_address + step.bits * static_cast<std::uint64_t>(strip);
                else if (step.touches_memory()) step.bits = step.address(first);
            }
            if (!try_run(plan, device))
                fail(GPUVEC_INTERNAL, "a piece of a split expression does not fit a kernel");
        }
    }
}

/// The pieces write a spare copy of the outputs, which one last kernel stores.
void run_through_spare(const Plan& whole, Split& split, Device& device) {
    const std::int64_t length = in_whole_units(whole.size);
    std::int64_t bytes = 0;
    for (const Step& step : whole.steps)
        if (step.kind == Kind::output) bytes += length * size_of(step.type);
    const Ref<Buffer> spare = Buffer::allocate(device, static_cast<std::uint64_t>(bytes));

    Plan storing(std::pmr::new_delete_resource());
    storing.size = whole.size;
    storing.first_position = whole.first_position;
    const std::byte* place = spare->data();
    for (Piece& piece : split.pieces) {
        for (const std::uint32_t index : piece.outputs) {
            Step& output = piece.plan.steps[index];
            Step diverted = Step::access(Kind::output, output.type, place);
            diverted.arity = 1;
            diverted.operands = output.operands;
            output.operands[0] = static_cast<std::uint32_t>(storing.steps.size());
            storing.steps.insert(storing.steps.end(),
                                 {Step::access(Kind::input, output.type, place), output});
            output = diverted;
            place += length * size_of(output.type);
        }
    }
    run_strips(whole, split, device);
    if (!try_run(storing, device))
        fail(GPUVEC_INTERNAL, "the outputs of a split expression do not fit a kernel");
}

void run_in_pieces(const Plan& whole, Device& device, Contents contents) {
    Split split = split_plan(whole, device.stream());
    const bool writes_once =
        strip_for(whole, split) >= whole.size &&
        std::ranges::all_of(split.pieces.begin(), split.pieces.end() - 1,
                            [](const Piece& piece) { return piece.outputs.empty(); });
    if (writes_once || contents == Contents::disposable) run_strips(whole, split, device);
    else run_through_spare(whole, split, device);
}

} // namespace

void run(const Plan& plan, Device& device, Contents contents) {
    if (plan.size > 0 && !try_run(plan, device)) run_in_pieces(plan, device, contents);
}

void run(const Job& job, Device& device) {
    if (Graph* graph = Current<Graph>::get()) return graph->add(job, device);
    Stream& stream = device.stream();
    if (is_ordering() && (job.size() >= long_work || job.calls_library()))
        mark_before_long_work(stream);
    stream.run(job);
    trace(device.facts().id, ": ", job.name(), ": ", job.size(), " elements");
    device.usage().kernels.fetch_add(1, std::memory_order_relaxed);
}

} // namespace gpuvec
