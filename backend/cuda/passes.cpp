// The jobs that end a program in a sink, so that their input is never stored.
#include "core/error.hpp"
#include "cuda/assemble.hpp"
#include "cuda/jobs.hpp"
#include "cuda/kernels.hpp"
#include "cuda/segments.hpp"
#include "cuda/sinks.hpp"
#include "cuda/specialised/specialiser.hpp"
#include "cuda/thin_sums.hpp"

#include <functional>

namespace gpuvec::cuda {
namespace {

bool is_for_specialising(const Plan& plan, Handler sink, bool folds_rows) {
    if (sink.action != Action::lines) return sink.action != Action::select;
    const std::int64_t length = folds_rows ? plan.row_length : plan.size / plan.row_length;
    // The interpreter sums a stored matrix's pairs of floats 12% faster.
    return length > 2 || plan.steps.size() > 2 || size_of(sink.type) > 4;
}

class Pass {
public:
    Pass(const Plan& plan, Handler sink, const Queue& queue, bool folds_rows = true)
        : queue_(queue) {
        if (is_for_specialising(plan, sink, folds_rows) && queue.specialiser.considers(plan))
            specialised_ = queue.specialiser.prepare(plan, sink, folds_rows);
        if (!specialised_ && !assemble(plan, queue.limits, assembly_, sink, folds_rows))
            fail(GPUVEC_INTERNAL, "the plan of a job does not fit a kernel");
        if (tiles() > INT32_MAX)
            fail(GPUVEC_LIMIT_EXCEEDED, "one pass over ", plan.size,
                 " elements: that is past a GPU's limit of 2^40; work in pieces");
    }

    std::int64_t tiles() const {
        return specialised_ ? specialised_->call.blocks() : assembly_.tiles();
    }
    std::int64_t tile_size() const {
        return specialised_ ? specialised_->program->frame().tile_size() : assembly_.tile_size();
    }

    const Grid& grid() const {
        return specialised_ ? specialised_->call.grid() : grid_of(assembly_.program.code);
    }

    /// Shared memory to ask for, only so that fewer blocks run at once. A program that does little
    /// but load several arrays gets 7% less from memory when it has too many bytes in flight.
    std::size_t throttling_bytes(const Plan& plan) const {
        constexpr std::int64_t most_in_flight = 120 << 10;
        constexpr std::int64_t fewest_blocks = 5;
        if (specialised_) return 0;
        std::int64_t tile_bytes = 0;
        for (const Step& step : plan.steps)
            if (step.streams()) tile_bytes += tile_size() * size_of(step.type);
        if (assembly_.program.header.prefetching_tiles > 0 ||
            tile_bytes <= assembly_.geometry().slot_bytes())
            return 0;
        const std::int64_t blocks = std::max(most_in_flight / tile_bytes, fewest_blocks);
        return static_cast<std::size_t>(queue_.shared_bytes / (blocks + 1));
    }

    template <class Sink> void launch(const Sink& sink, std::size_t least_shared_bytes = 0) {
        if (specialised_) {
            specialised_->call.add(sink);
            return queue_.specialiser.launch(*specialised_, queue_.stream);
        }
        assembly_.set_arguments(sink);
        const void* kernel =
            assembly_.variant == Variant::lean     ? interpreter_kernel<Variant::lean>()
            : assembly_.variant == Variant::narrow ? interpreter_kernel<Variant::narrow>()
                                                   : interpreter_kernel<Variant::wide>();
        queue_.launch(kernel, tiles(), block_threads, assembly_.program,
                      std::max(assembly_.shared_bytes(), least_shared_bytes));
    }

private:
    const Queue& queue_;
    std::optional<Specialiser::Launch> specialised_;
    Assembly assembly_; ///< unless it is specialised
};

std::int64_t lines_of(const LineJob& job) {
    return job.per_row ? job.plan.size / job.plan.row_length : job.plan.row_length;
}

/// Has `fold(states)` write `count` chunks of each line, and joins them into the job's results.
void fold_in_chunks(const LineJob& job, const Queue& queue, std::int64_t count,
                    const std::function<void(void*)>& fold) {
    if (count == 1) return fold(job.results);
    const std::int64_t lines = lines_of(job);
    const Scratch states(queue, count * lines * state_bytes(job.fold, job.lane));
    fold(states.data());
    const std::int64_t per_thread = folds::group_size;
    // A warp's worth of lines, or more where there are too few chunks for a block's threads.
    const std::uint32_t groups = std::min(shift_over(blocks_for(count, per_thread)),
                                          shift_over(chunk_threads / warp_threads));
    const std::uint32_t block_lines =
        std::min(shift_over(lines), shift_over(chunk_threads) - groups);
    const std::int64_t across = tiles_over(lines, block_lines);
    const std::int64_t fewer = blocks_for(count, per_thread * (chunk_threads >> block_lines));
    fold_in_chunks(job, queue, fewer, [&](void* joined) {
        queue.launch_early(chunk_kernel(job.fold, job.lane), fewer * across, chunk_threads,
                           ChunkArguments{{states.data(), lines, count},
                                          joined,
                                          static_cast<std::uint32_t>(across),
                                          block_lines});
    });
}

bool is_thin_sum(const LineJob& job) {
    const Step& input = job.plan.steps.front();
    if (!has_thin_sums(job.fold, job.lane) || job.plan.steps.size() != 2 ||
        input.kind != Kind::input || !input.is_contiguous() ||
        size_of(input.type) != size_of(job.lane))
        return false;
    const std::int64_t cols = job.plan.row_length;
    const std::int64_t side = job.per_row ? cols : std::min(cols, job.plan.size / cols);
    // Past these a grid is faster: threads that each read a row of their own crowd the cache.
    const std::int64_t longest_side = job.per_row ? 36 : 512;
    return side <= longest_side && 4 * side < std::int64_t{3} << shift_over(side);
}

void sum_thin(const LineJob& job, const Queue& queue) {
    const std::int64_t cols = job.plan.row_length;
    const std::int64_t lines = lines_of(job);
    const std::int64_t length = job.plan.size / lines;
    const std::int64_t chunks = blocks_for(length, thin_chunk);
    fold_in_chunks(job, queue, chunks, [&](void* states) {
        queue.launch_early(thin_sums_kernel(job.fold, job.lane),
                           blocks_for(chunks * lines, thin_threads), thin_threads,
                           ThinSums{job.plan.steps.front().bits, states, chunks * lines,
                                    divisor_of(static_cast<ops::u64>(lines)), length,
                                    job.per_row ? cols : 1, job.per_row ? 1 : cols});
    });
}

} // namespace

void run(const LineJob& job, const Queue& queue) {
    if (is_thin_sum(job)) return sum_thin(job, queue);
    Pass pass(job.plan, {Action::lines, {}, job.lane, Form::a, job.fold}, queue, job.per_row);
    const std::int64_t chunks = tiles_over(pass.grid().line_length, pass.grid().chunk);
    fold_in_chunks(job, queue, chunks, [&pass](void* states) { pass.launch(LineSink{states}); });
}

void run(const ReduceJob& job, const Queue& queue) {
    Pass pass(job.plan, {Action::reduce, {}, job.lane, Form::a, job.fold}, queue);
    if (pass.tiles() == 1) return pass.launch(ReduceSink{job.result, job.first_index});
    const Scratch states(queue, pass.tiles() * state_bytes(job.fold, job.lane));
    pass.launch(ReduceSink{states.data(), job.first_index}, pass.throttling_bytes(job.plan));
    run(CombineJob{job.fold, job.lane, states.data(), pass.tiles(), job.result}, queue);
}

void run(const CombineJob& job, const Queue& queue) {
    const std::int64_t blocks = blocks_for(job.size, combined_states);
    const void* kernel = combine_kernel(job.fold, job.lane);
    if (blocks == 1)
        return queue.launch_early(kernel, 1, combine_threads,
                                  CombineArguments{job.states, job.size, job.result});
    const Scratch fewer(queue, blocks * state_bytes(job.fold, job.lane));
    queue.launch_early(kernel, blocks, combine_threads,
                       CombineArguments{job.states, job.size, fewer.data()});
    run(CombineJob{job.fold, job.lane, fewer.data(), blocks, job.result}, queue);
}

void run(const SelectJob& job, const Queue& queue) {
    Pass pass(job.plan, {Action::select, {}, Type::u32}, queue);
    const Scratch progress(queue, pass.tiles() * std::int64_t{sizeof(Progress)});
    progress.fill_with_zeros();
    SelectSink sink{{}, {}, 0, job.capacity, job.count, progress.data<Progress>()};
    for (const Column& column : job.columns) {
        sink.columns.at[sink.column_count] = reinterpret_cast<std::uintptr_t>(column.data);
        sink.column_bytes |= static_cast<std::uint32_t>(size_of(column.type))
                             << 8 * sink.column_count++;
    }
    pass.launch(sink);
}

void run(const SegmentJob& job, const Queue& queue) {
    Pass pass(job.plan, {Action::segments, {}, job.lane, Form::a, job.fold}, queue);
    const std::int64_t tiles = pass.tiles();
    const Scratch owned(queue, (tiles + 1) * std::int64_t{sizeof(std::int64_t)});
    const Scratch ends(queue, 2 * tiles * state_bytes(job.fold, job.lane));
    const SegmentSink sink{job.segments,
                           owned.data<std::int64_t>(),
                           ends.data(),
                           queue.fault,
                           static_cast<std::uint32_t>(tiles),
                           static_cast<std::uint32_t>(pass.tile_size())};
    queue.launch_early(locate_kernel(), blocks_for(tiles + 1, segment_threads), segment_threads,
                       sink);
    pass.launch(sink);
    queue.launch_early(join_kernel(job.fold, job.lane), blocks_for(tiles, segment_threads),
                       segment_threads, sink);
}

} // namespace gpuvec::cuda
