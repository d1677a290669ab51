// The jobs that end a program in an epilogue, so that their input is never stored.
#include "base/error.hpp"
#include "cuda/codegen/specialiser.hpp"
#include "cuda/common/segments.hpp"
#include "cuda/interpreter/assemble.hpp"
#include "cuda/interpreter/epilogues.hpp"
#include "cuda/interpreters.hpp"
#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/thin_sums.hpp"
#include "cuda/runtime/jobs.hpp"
#include "lower/loop_steps.hpp"

#include <functional>

namespace gpuvec::cuda {
namespace {

class Pass {
public:
    Pass(const Plan& plan, const Epilogue& epilogue, const Queue& queue) : queue_(queue) {
        if (queue.specialiser.considers(plan))
            specialised_ = queue.specialiser.prepare(plan, epilogue);
        if (!specialised_ && !assemble(plan, queue.limits, assembly_, epilogue))
            fail(GPUVEC_INTERNAL, "the plan of a job does not fit a kernel");
        if (tiles() > INT32_MAX)
            fail(GPUVEC_LIMIT_EXCEEDED, "one pass over ", plan.size,
                 " elements: that is past a GPU's limit of 2^40; work in pieces");
    }

    std::int64_t tiles() const {
        return specialised_ ? specialised_->call.blocks() : assembly_.tiles();
    }
    std::int64_t tile_size() const {
        return specialised_ ? specialised_->program->skeleton().tile_size() : assembly_.tile_size();
    }

    const Tiling2D& tiling() const {
        return specialised_ ? specialised_->call.tiling() : tiling_of(assembly_.program.code);
    }

    /// Shared memory to ask for, only so that fewer blocks run at once. A program that does little
    /// but load several arrays gets 7% less from memory when it has too many bytes in flight.
    std::size_t throttling_bytes(const Plan& plan) const {
        constexpr std::int64_t max_in_flight = 120 << 10;
        constexpr std::int64_t fewest_blocks = 5;
        if (specialised_) return 0;
        std::int64_t tile_bytes = 0;
        for (const Step& step : plan.steps)
            if (step.streams()) tile_bytes += tile_size() * size_of(step.type);
        if (assembly_.program.header.prefetching_tiles > 0 ||
            tile_bytes <= assembly_.geometry().slot_bytes())
            return 0;
        const std::int64_t blocks = std::max(max_in_flight / tile_bytes, fewest_blocks);
        return static_cast<std::size_t>(queue_.shared_bytes / (blocks + 1));
    }

    template <class Arguments>
    void launch(const Arguments& epilogue, std::size_t min_shared_bytes = 0) {
        if (specialised_) {
            specialised_->call.add(epilogue);
            return queue_.specialiser.launch(*specialised_, queue_.stream);
        }
        assembly_.set_arguments(epilogue);
        queue_.interpreters.launch(assembly_, queue_.stream, min_shared_bytes);
    }

private:
    const Queue& queue_;
    std::optional<Specialiser::Launch> specialised_;
    Assembly assembly_; ///< unless it is specialised
};

/// Has `write(accumulators)` leave `count` partial results of each line, and joins them.
template <class Write>
void through_partials(const ReduceJob& job, std::int64_t lines, std::int64_t count,
                      const Queue& queue, const Write& write) {
    if (count == 1) return write(job.results);
    const Scratch accumulators(queue, count * lines * accumulator_bytes(job.combiner));
    write(accumulators.data());
    reduce(job, Partials{accumulators.data(), lines, count}, queue);
}

void reduce_one_line(const ReduceJob& job, const Lines& line, const Queue& queue) {
    Pass pass(*job.plan, {Epilogue::reduce, job.combiner}, queue);
    through_partials(job, 1, pass.tiles(), queue, [&](void* accumulators) {
        pass.launch(ReduceEpilogue{accumulators, line.first_index},
                    pass.tiles() == 1 ? 0 : pass.throttling_bytes(*job.plan));
    });
}

bool is_thin_sum(const ReduceJob& job, const Lines& lines) {
    const Step& input = job.plan->steps.front();
    if (!has_thin_sums(job.combiner.reduction, job.combiner.type) || job.plan->steps.size() != 2 ||
        input.kind != Kind::input || !input.is_contiguous() ||
        size_of(input.type) != size_of(job.combiner.type))
        return false;
    const std::int64_t side = lines.are_rows() ? lines.length : std::min(lines.length, lines.inner);
    // Past these a 2-D tiling is faster: threads that each read a row of their own crowd the cache.
    const std::int64_t longest_side = lines.are_rows() ? 36 : 512;
    return side <= longest_side && 4 * side < std::int64_t{3} << shift_over(side);
}

void sum_thin(const ReduceJob& job, const Lines& lines, const Queue& queue) {
    const std::int64_t chunks = blocks_for(lines.length, thin_chunk);
    const std::int64_t count = chunks * lines.count();
    through_partials(job, lines.count(), chunks, queue, [&](void* accumulators) {
        queue.launch_dependent(
            thin_sums_kernel(job.combiner), blocks_for(count, thin_threads), thin_threads,
            ThinSums{job.plan->steps.front().bits, accumulators, count,
                     divisor_of(static_cast<ops::u64>(lines.count())), lines.length,
                     lines.are_rows() ? lines.length : 1, lines.inner});
    });
}

/// The interpreter has an epilogue for one value only.
void reduce_one_by_one(const SiblingsJob& job, const Queue& queue) {
    for (std::size_t which = 0; which < job.count; ++which) {
        Plan plan = job.plan->copy();
        plan.is_stand_in = true;
        for (Step& step : plan.steps)
            if (step.kind == Kind::stage && std::exchange(step.bits, 0) != which)
                step.kind = Kind::copy;
        drop_unused_steps(plan);
        ReduceJob own = job.only(which);
        own.plan = &plan;
        reduce(own, job.lines, queue);
    }
}

} // namespace

void reduce(const ReduceJob& job, const Lines& lines, const Queue& queue) {
    if (lines.count() == 1) return reduce_one_line(job, lines, queue);
    if (is_thin_sum(job, lines)) return sum_thin(job, lines, queue);
    Pass pass(*job.plan, {Epilogue::lines, job.combiner, lines.are_rows()}, queue);
    through_partials(job, lines.count(), tiles_over(pass.tiling().line_length, pass.tiling().chunk),
                     queue,
                     [&pass](void* accumulators) { pass.launch(LineEpilogue{accumulators}); });
}

void reduce(const ReduceJob& job, const Partials& partials, const Queue& queue) {
    const std::int64_t per_thread = reductions::group_size;
    // A warp's worth of lines, or more where there are too few chunks for a block's threads.
    const std::uint32_t groups = std::min(shift_over(blocks_for(partials.count, per_thread)),
                                          shift_over(join_threads / warp_threads));
    const std::uint32_t block_lines =
        std::min(shift_over(partials.lines), shift_over(join_threads) - groups);
    const std::int64_t across = tiles_over(partials.lines, block_lines);
    const std::int64_t fewer =
        blocks_for(partials.count, per_thread * (join_threads >> block_lines));
    through_partials(job, partials.lines, fewer, queue, [&](void* joined) {
        queue.launch_dependent(
            join_kernel(job.combiner), fewer * across, join_threads,
            JoinArguments{partials, joined, static_cast<std::uint32_t>(across), block_lines});
    });
}

void run(const SiblingsJob& job, const Queue& queue) {
    const bool is_whole = job.lines.count() == 1;
    const Epilogue epilogue{is_whole ? Epilogue::reduce : Epilogue::lines, job.combiners[0],
                            job.lines.are_rows(),
                            std::span(job.combiners).subspan(1, job.count - 1)};
    auto launch = queue.specialiser.considers(*job.plan)
                      ? queue.specialiser.prepare(*job.plan, epilogue)
                      : std::nullopt;
    if (!launch) return reduce_one_by_one(job, queue);
    const Tiling2D& tiling = launch->call.tiling();
    const std::int64_t count =
        is_whole ? launch->call.blocks() : tiles_over(tiling.line_length, tiling.chunk);
    std::array<std::optional<Scratch>, SiblingsJob::max_siblings> partials;
    for (std::size_t which = 0; which < job.count; ++which) {
        const std::int64_t bytes =
            count * job.lines.count() * accumulator_bytes(job.combiners[which]);
        void* accumulators =
            count == 1 ? job.results[which] : partials[which].emplace(queue, bytes).data();
        if (is_whole) launch->call.add(ReduceEpilogue{accumulators, 0});
        else launch->call.add(LineEpilogue{accumulators});
    }
    queue.specialiser.launch(*launch, queue.stream);
    for (std::size_t which = 0; which < job.count; ++which)
        if (const std::optional<Scratch>& own = partials[which])
            reduce(job.only(which), Partials{own->data(), job.lines.count(), count}, queue);
}

void run(const SelectJob& job, const Queue& queue) {
    Pass pass(job.plan, {Epilogue::select}, queue);
    const Scratch progress(queue, pass.tiles() * std::int64_t{sizeof(Progress)});
    progress.fill_with_zeros();
    SelectEpilogue epilogue{{}, {}, 0, job.capacity, job.count, progress.data<Progress>()};
    for (const Column& column : job.columns) {
        epilogue.columns.at[epilogue.column_count] = reinterpret_cast<std::uintptr_t>(column.data);
        epilogue.column_bytes |= static_cast<std::uint32_t>(size_of(column.type))
                                 << 8 * epilogue.column_count++;
    }
    pass.launch(epilogue);
}

void reduce(const ReduceJob& job, const Segments& segments, const Queue& queue) {
    Pass pass(*job.plan, {Epilogue::segments, job.combiner}, queue);
    const std::int64_t tiles = pass.tiles();
    const Scratch owned(queue, (tiles + 2) * std::int64_t{sizeof(std::int64_t)});
    const Scratch ends(queue, 2 * tiles * accumulator_bytes(job.combiner));
    // Enough to fill in the empty segments at the speed of memory.
    const std::int64_t filling_blocks = std::min<std::int64_t>(
        blocks_for(segments.count, std::int64_t{16} * segment_threads), 2048);
    const SegmentEpilogue epilogue{segments,
                                   owned.data<std::int64_t>(),
                                   ends.data(),
                                   queue.fault,
                                   static_cast<std::uint32_t>(tiles),
                                   static_cast<std::uint16_t>(pass.tile_size()),
                                   static_cast<std::uint16_t>(filling_blocks)};
    queue.launch_dependent(locate_kernel(), blocks_for(tiles + 1, segment_threads), segment_threads,
                           epilogue);
    pass.launch(epilogue);
    queue.launch_dependent(carry_kernel(job.combiner),
                           std::max(blocks_for(tiles, segment_threads), filling_blocks),
                           segment_threads, epilogue);
}

} // namespace gpuvec::cuda
