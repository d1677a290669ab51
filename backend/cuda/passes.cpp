// The jobs that end an interpreted program in a sink, so that their input is never stored.
#include "core/error.hpp"
#include "cuda/assemble.hpp"
#include "cuda/jobs.hpp"
#include "cuda/kernels.hpp"
#include "cuda/segments.hpp"

namespace gpuvec::cuda {
namespace {

class Pass {
public:
    Pass(const Plan& plan, Handler sink, const Queue& queue) : queue_(queue) {
        if (!assemble(plan, queue.limits, assembly_, sink))
            fail(GPUVEC_INTERNAL, "the plan of a job does not fit a kernel");
        if (tiles() > INT32_MAX)
            fail(GPUVEC_LIMIT_EXCEEDED, "selecting from or segmenting ", plan.size,
                 " elements: that is past a GPU's limit of 2^40; work in pieces");
    }

    std::int64_t tiles() const { return assembly_.tiles(); }
    std::int64_t tile_size() const { return assembly_.tile_size(); }

    template <class Sink> void launch(const Sink& sink) {
        assembly_.set_arguments(sink);
        const void* kernel =
            assembly_.variant == Variant::lean     ? interpreter_kernel<Variant::lean>()
            : assembly_.variant == Variant::narrow ? interpreter_kernel<Variant::narrow>()
                                                   : interpreter_kernel<Variant::wide>();
        queue_.launch(kernel, tiles(), block_threads, assembly_.program, assembly_.shared_bytes());
    }

private:
    const Queue& queue_;
    Assembly assembly_;
};

} // namespace

void run(const ReduceJob& job, const Queue& queue) {
    Pass pass(job.plan, {Action::reduce, {}, job.lane, Form::a, job.fold}, queue);
    if (pass.tiles() == 1) return pass.launch(ReduceSink{job.result, job.first_index});
    const Scratch states(queue, pass.tiles() * state_bytes(job.fold, job.lane));
    pass.launch(ReduceSink{states.data(), job.first_index});
    run(MergeJob{job.fold, job.lane, states.data(), pass.tiles(), job.result}, queue);
}

void run(const MergeJob& job, const Queue& queue) {
    const std::int64_t blocks = blocks_for(job.size, merged_states);
    const void* kernel = merge_kernel(job.fold, job.lane);
    if (blocks == 1)
        return queue.launch(kernel, 1, merge_threads,
                            MergeArguments{job.states, job.size, job.result});
    const Scratch fewer(queue, blocks * state_bytes(job.fold, job.lane));
    queue.launch(kernel, blocks, merge_threads, MergeArguments{job.states, job.size, fewer.data()});
    run(MergeJob{job.fold, job.lane, fewer.data(), blocks, job.result}, queue);
}

void run(const SelectJob& job, const Queue& queue) {
    Pass pass(job.plan, {Action::select, {}, Type::u32}, queue);
    const Scratch progress(queue, pass.tiles() * std::int64_t{sizeof(ops::u64)});
    progress.fill_with_zeros();
    SelectSink sink{{}, {}, 0, job.capacity, job.count, progress.data<ops::u64>(), 0, 0, 0};
    for (const Column& column : job.columns) {
        sink.columns.at[sink.column_count] = reinterpret_cast<std::uintptr_t>(column.data);
        sink.column_bytes |= static_cast<std::uint32_t>(size_of(column.type))
                             << 8 * sink.column_count++;
    }
    const auto knob = [](const char* n, int d) { return getenv(n) ? atoi(getenv(n)) : d; };
    sink.k_sleep = knob("K_SLEEP", 0);
    sink.k_first = knob("K_FIRST", 0);
    sink.k_depth = knob("K_DEPTH", 4);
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
    queue.launch(locate_kernel(), blocks_for(tiles + 1, segment_threads), segment_threads, sink);
    pass.launch(sink);
    queue.launch(join_kernel(job.fold, job.lane), blocks_for(tiles, segment_threads),
                 segment_threads, sink);
}

} // namespace gpuvec::cuda
