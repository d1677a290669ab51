// Stand-ins for the kernels of the algorithms. Those that nvcc alone can compile are the CPU's.
#include "cpu/jobs.hpp"
#include "cpu/simd.hpp"
#include "cuda/common/segments.hpp"
#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/locate.hpp"
#include "cuda/kernels/operand.hpp"
#include "cuda/kernels/permute_ragged.hpp"
#include "cuda/kernels/thin_sums.hpp"
#include "cuda/runtime/jobs.hpp"
#include "simulated/gpu.hpp"

namespace gpuvec::cuda {
namespace {

template <class Argument, void (*body)(const Argument&, unsigned blocks)> const void* kernel_of() {
    static const auto* const kernel =
        new simulated::Kernel{[](const void* argument, unsigned blocks, unsigned /*shared_bytes*/) {
            return [copy = *static_cast<const Argument*>(argument), blocks] { body(copy, blocks); };
        }};
    return kernel;
}

template <class Accumulator> void join_partials(const JoinArguments& job, unsigned blocks) {
    std::vector<Accumulator> accumulators(join_threads >> job.block_lines);
    const std::int64_t groups = std::ssize(accumulators);
    for (std::int64_t result = 0; result < blocks / job.blocks_across; ++result) {
        for (std::int64_t line = 0; line < job.partials.lines; ++line) {
            for (std::int64_t group = 0; group < groups; ++group)
                accumulators[group] =
                    join_group<Accumulator>(job.partials, line, result * groups + group);
            static_cast<Accumulator*>(job.fewer)[result * job.partials.lines + line] =
                reductions::of_accumulators(accumulators.data(), groups);
        }
    }
}

template <class F> void sum_thin(const ThinSums& job, unsigned blocks) {
    for (std::int64_t index = 0; index < std::int64_t{blocks} * thin_threads; ++index)
        sum_thin_chunk<F>(job, index);
}

template <void (*step)(const SegmentEpilogue&, std::uint32_t)>
void each_thread(const SegmentEpilogue& epilogue, unsigned blocks) {
    for (std::uint32_t thread = 0; thread < blocks * segment_threads; ++thread)
        step(epilogue, thread);
}

template <class Word, class Piece> void permute(const Permutation& job, unsigned /*blocks*/) {
    std::vector<Permuter<Word, Piece>> threads;
    for (std::uint32_t thread = 0; thread < permute_threads; ++thread)
        threads.emplace_back(job, thread);
    std::vector<Word> shared(permute_words);
    for (std::uint32_t tile = 0; tile < job.tiles; ++tile) {
        const TileStart start = start_of_tile(job, tile);
        for (auto& thread : threads) thread.read(start.from);
        for (const auto& thread : threads) thread.stash(shared.data());
        for (const auto& thread : threads) thread.write(shared.data(), start.to);
    }
}

void permute_ragged(const RaggedPermutation& job, unsigned blocks) {
    std::vector<std::uint32_t> shared(ragged_tile_bytes / 4);
    for (std::uint32_t tile = 0; tile < blocks; ++tile) {
        for (std::uint32_t thread = 0; thread < ragged_threads; ++thread)
            RaggedPermuter(job, tile, thread).read(shared.data());
        for (std::uint32_t thread = 0; thread < ragged_threads; ++thread)
            RaggedPermuter(job, tile, thread).write(shared.data());
    }
}

using Work = std::function<void()>;
void call(const Work& work, unsigned /*blocks*/) { work(); }

cpu::Host host_of(const Queue& queue) { return {cpu::best_kernels(), queue.fault}; }

void queue_work(const Queue& queue, const Work& work) {
    queue.launch(kernel_of<Work, call>(), 1, 1, work);
}

void queue_job(const auto& job, const Queue& queue) {
    queue_work(queue, [job, host = host_of(queue)] { cpu::run(job, host); });
}

template <class Reader>
void queue_reader(Reader job, const void* Reader::* in, const Queue& queue) {
    const Plan* plan = std::exchange(job.plan, nullptr);
    Plan stand_in(std::pmr::new_delete_resource()); // generated kernels cannot run here
    if (plan) (stand_in = *plan).is_stand_in = true;
    const Operand input(job.*in, plan ? &stand_in : nullptr, Epilogue::top,
                        plan ? plan->steps.back().type : Type{}, nullptr, queue);
    job.*in = input.elements();
    queue_job(job, queue);
}

} // namespace

const void* join_kernel(Combiner combiner) {
    const void* kernel = nullptr;
    with_reduction<reduces>(combiner, [&kernel]<class F>(F) {
        kernel = kernel_of<JoinArguments, join_partials<typename F::Accumulator>>();
    });
    return kernel;
}

const void* thin_sums_kernel(Combiner combiner) {
    const void* kernel = nullptr;
    with_reduction<has_thin_sums>(
        combiner, [&kernel]<class F>(F) { kernel = kernel_of<ThinSums, sum_thin<F>>(); });
    return kernel;
}

const void* locate_kernel() { return kernel_of<SegmentEpilogue, each_thread<locate_tile>>(); }

const void* carry_kernel(Combiner combiner) {
    const void* kernel = nullptr;
    with_reduction<reduces_segments>(combiner, [&kernel]<class F>(F) {
        kernel = kernel_of<SegmentEpilogue, each_thread<join_pieces<typename F::Accumulator>>>();
    });
    return kernel;
}

const void* permute_kernel(const Permutation& job) {
    const void* kernel = nullptr;
    with_pieces(job, [&kernel]<class Word, class Piece>(Word, Piece) {
        kernel = kernel_of<Permutation, permute<Word, Piece>>();
    });
    return kernel;
}

const void* ragged_kernel() { return kernel_of<RaggedPermutation, permute_ragged>(); }

void transpose_matrix(const TransposeJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const ScanJob& job, const Queue& queue) { queue_reader(job, &ScanJob::in, queue); }
void run(const RowSortJob& job, const Queue& queue) { queue_reader(job, &RowSortJob::keys, queue); }
void run(const NthJob& job, const Queue& queue) { queue_reader(job, &NthJob::keys, queue); }
// Only NVIDIA's libraries lead to these two.
void fill(const AddressTable& /*table*/, const Queue& /*queue*/) { std::abort(); }
void substitute_each(const LuSolveJob& /*job*/, const Queue& /*queue*/) { std::abort(); }
void run(const SearchJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const MergeJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const SetJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const ScatterJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const LeaderJob& job, const Queue& queue) { queue_job(job, queue); }
void run(const CountJob& job, const Queue& queue) { queue_job(job, queue); }

void reduce(const ReduceJob& job, const Labels& /*labels*/, const Queue& queue) {
    queue_job(job, queue);
}

void reduce(const ReduceJob& job, const KeyRuns& runs, const Queue& queue) {
    queue_work(queue, [job, runs, host = host_of(queue)] {
        cpu::run(job, host);
        with_run_types(runs, job.combiner.type, [&]<class Key>(Key, auto...) {
            for (std::int64_t window = 0; window < job.size / run_window; ++window)
                if (job.combiner.type == Type::f32 && seems_one_run<Key>(runs, window))
                    *runs.count = KeyRuns::too_long;
        });
    });
}

void run(const SortJob& job, const Queue& queue) {
    queue_work(queue, [job, columns = std::vector(job.columns.begin(), job.columns.end()),
                       host = host_of(queue)] {
        cpu::run(SortJob{columns, job.direction, job.size}, host);
    });
}

} // namespace gpuvec::cuda
