// Sharing a radix select among blocks. The kernel's code is in common/nth.cuh.
#include "cuda/common/nth.cuh"
#include "cuda/kernels/operand.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

template <class Order>
__global__ __launch_bounds__(nth_threads, nth_blocks) void find_stored_nth(
    const GPUVEC_GRID_CONSTANT NthSearch<Order> work) {
    wait_for_dependencies();
    find_nth(work, InMemory<typename Order::Bits>{work.in});
}

} // namespace

void run(const NthJob& job, const Queue& queue) {
    constexpr std::int64_t shortest_piece = 1 << 15;
    const std::int64_t searches = job.rows * job.count;
    const std::int64_t pieces = std::max(
        std::min(nth_blocks * queue.multiprocessors / searches, job.length / shortest_piece),
        blocks_for(job.length, INT32_MAX));
    const Operand keys(job.keys, job.plan, Epilogue::nth,
                       is_floating(job.type) ? job.type : bits_of(job.type), nullptr, queue);
    with_key_order(job.type, Direction::ascending, [&]<class Order>(Order order) {
        using Bits = typename Order::Bits;
        NthSearch<Order> work{nullptr,          job,          order, static_cast<int>(pieces),
                              8 * sizeof(Bits), shared_spares};
        if (pieces == 1) return keys.launch(find_stored_nth<Order>, searches, nth_threads, work);
        work.capacity = std::max(work.capacity, job.length / 1024);
        const Scratch spares(queue, searches * work.capacity * std::int64_t{sizeof(Bits)});
        const Scratch state(queue,
                            searches * std::int64_t{sizeof(Bracket) + nth_bins * sizeof(ops::u64)});
        state.fill_with_zeros();
        work.spares = spares.data<Bits>();
        work.counts = state.data<ops::u64>();
        work.brackets = reinterpret_cast<Bracket*>(work.counts + searches * nth_bins);
        for (; work.bits > 0; work.bits -= bin_bits)
            keys.launch(find_stored_nth<Order>, searches * pieces, nth_threads, work);
    });
}

} // namespace gpuvec::cuda
