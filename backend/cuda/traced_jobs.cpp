// The jobs with a user's function, which run only as generated kernels.
#include "base/error.hpp"
#include "cuda/codegen/specialiser.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

Specialiser::Launch launch_of(const Plan& plan, const TracedShape& shape, const Queue& queue) {
    std::optional<Specialiser::Launch> launch =
        queue.specialiser.prepare(plan, {.kind = Epilogue::traced, .traced_shape = &shape});
    if (!launch)
        fail(GPUVEC_LAUNCH_FAILED, "the kernel of your own operator could not be loaded again");
    return std::move(*launch);
}

void launch_with(Specialiser::Launch launch, const auto& work, std::int64_t blocks,
                 const Queue& queue) {
    if (blocks > INT32_MAX)
        fail(GPUVEC_LIMIT_EXCEEDED, "your own operator on ", blocks,
             " tiles: that is past a GPU's limit of 2^31; work in pieces");
    launch.call.add(work);
    launch.call.set_blocks(blocks);
    queue.specialiser.launch(launch, queue.stream);
}

void run_lines(const Plan& plan, const TracedShape& shape, const Lines& lines, const Queue& queue) {
    const std::int64_t strips = blocks_for(lines.count(), shape.lines);
    const std::int64_t chunks = shape.has_chunks ? blocks_for(lines.length, shape.steps) : 1;
    const std::int64_t levels =
        blocks_for(std::bit_width(static_cast<std::uint64_t>(chunks - 1)), level_bits);
    const std::int64_t upper_entries = (chunks >> level_bits) + 1;
    Specialiser::Launch launch = launch_of(plan, shape, queue);
    std::optional<Scratch> progress;
    if (shape.has_chunks)
        progress
            .emplace(queue,
                     lines.count() * (chunks + levels * upper_entries) * entry_bytes(shape.words))
            .fill_with_zeros();
    const auto narrow = [](std::int64_t count) { return static_cast<std::uint32_t>(count); };
    launch_with(std::move(launch),
                LineWork{lines.count(), lines.length, lines.inner,
                         progress ? progress->data() : nullptr, narrow(strips), narrow(chunks),
                         narrow(levels), narrow(upper_entries)},
                strips * chunks, queue);
}

/// The passes go between the outputs and a spare copy, so that the last reaches the outputs.
void run_merges(Plan plan, const TracedShape& shape, const Queue& queue) {
    std::vector<Step*> inputs, outputs;
    for (Step& step : plan.steps) {
        if (step.kind == Kind::stage && std::ssize(inputs) < shape.staged[TracedJob::operand])
            inputs.push_back(&plan.steps[step.operands[0]]);
        if (step.kind == Kind::output) outputs.push_back(&step);
    }
    const std::int64_t tiles = blocks_for(plan.size, shape.steps);
    const std::int64_t room = tiles == 1 ? 0 : tiles * shape.steps;
    const Scratch spare(queue, room * 4 * shape.words), splits(queue, (2 * tiles + 1) * 8);
    splits.fill_with_zeros();
    std::vector<std::uint64_t> others;
    others.reserve(outputs.size());
    for (auto next = reinterpret_cast<std::uintptr_t>(spare.data()); const Step* output : outputs)
        others.push_back(std::exchange(next, next + room * size_of(output->type)));
    const auto change_sides = [&] {
        for (std::size_t field = 0; field < others.size(); ++field)
            std::swap(outputs[field]->bits, others[field]);
    };
    if (std::bit_width(static_cast<std::uint64_t>(tiles - 1)) % 2 == 1) change_sides();

    MergeWork work{splits.data<std::int64_t>() + 1,
                   splits.data<std::uint32_t>(),
                   static_cast<std::uint32_t>(tiles),
                   0,
                   0,
                   0};
    launch_with(launch_of(plan, shape, queue), work, tiles, queue);
    for (work.run_tiles = 1; work.run_tiles < tiles; work.run_tiles *= 2) {
        for (std::size_t field = 0; field < inputs.size(); ++field)
            inputs[field]->bits = outputs[field]->bits;
        change_sides();
        const Specialiser::Launch launch = launch_of(plan, shape, queue);
        work.finds_splits = 1;
        launch_with(launch, work, blocks_for(2 * tiles, traced_threads), queue);
        work.finds_splits = 0;
        launch_with(launch, work, tiles, queue);
    }
}

} // namespace

void run(const TracedJob& job, const Queue& queue) {
    const TracedShape shape = TracedShape::of(job);
    if (job.form == TracedJob::Form::sort) run_merges(joined_plan(job), shape, queue);
    else run_lines(joined_plan(job), shape, job.lines, queue);
}

} // namespace gpuvec::cuda
