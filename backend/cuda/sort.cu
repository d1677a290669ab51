// The shapes of the sort's kernels, as measured on an H100.
#include "cuda/sort.cuh"

namespace gpuvec::cuda {
namespace {

template <class Bits, bool with_columns> struct Tuning {
    static constexpr bool carries = with_columns;
    static constexpr bool prefetches = true;
    static constexpr int threads = 384;
    static constexpr int items = carries || sizeof(Bits) == 8 ? 16 : 20;
    static constexpr int blocks = 2; ///< that a multiprocessor must have the registers for
    static constexpr int depth = 2;  ///< earlier tiles that a thread looks back at in one trip
    static constexpr auto match = cub::WARP_MATCH_ANY;
};

} // namespace

void run(const SortJob& job, const Queue& queue) {
    with_key_order(job.columns[0].type, job.direction, [&]<class Order>(Order order) {
        using Bits = typename Order::Bits;
        if (job.columns.size() > 1) sort_with<Tuning<Bits, true>>(job, order, queue);
        else sort_with<Tuning<Bits, false>>(job, order, queue);
    });
}

} // namespace gpuvec::cuda
