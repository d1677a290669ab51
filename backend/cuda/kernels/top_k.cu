// Sharing the search for each row's first few keys among warps. The kernel's code is in
// common/top_k.cuh.
#include "cuda/common/top_k.cuh"
#include "cuda/kernels/operand.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

template <class Rank>
__global__ __launch_bounds__(top_threads,
                             top_blocks) void find_stored_top(const TopSearch<Rank> work) {
    wait_for_dependencies();
    find_top(work, StoredKeys<Rank>{work.in, work.ranks});
}

} // namespace

void find_first_few(const RowSortJob& job, const Queue& queue) {
    // A piece queues most of its first keys, and fewer and fewer after those.
    constexpr std::int64_t shortest_piece = 2048;
    const std::int64_t wanted =
        std::max<std::int64_t>(top_blocks * top_warps * queue.multiprocessors / job.rows, 1);
    const std::int64_t length = blocks_for(job.length, wanted * shortest_piece) * shortest_piece;
    const std::int64_t pieces = blocks_for(job.length, length);
    const std::int64_t shared_rows = pieces > 1 ? job.rows : 0;
    with_ranks(job, [&]<class Rank>(Ranks<Rank> ranks) {
        const Scratch lists(queue,
                            shared_rows * pieces * list_size * std::int64_t{sizeof(Indexed<Rank>)});
        const Scratch arrivals(queue,
                               shared_rows * (pieces + max_joins) * std::int64_t{sizeof(ops::u32)});
        if (pieces > 1) arrivals.fill_with_zeros();
        const Operand keys(job.keys, job.plan, Epilogue::top, ranks.word, nullptr, queue);
        keys.launch(find_stored_top<Rank>, blocks_for(job.rows * pieces, top_warps), top_threads,
                    {nullptr, ranks, job.values, job.indices, job.rows, job.length, length,
                     static_cast<int>(job.kept), static_cast<int>(pieces),
                     lists.data<Indexed<Rank>>(), arrivals.data<ops::u32>()});
    });
}

} // namespace gpuvec::cuda
