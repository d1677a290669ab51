#include "cuda/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int threads = 256;

template <class Order> struct Search {
    SearchJob job;
    Order order;
};

template <class Order> __global__ __launch_bounds__(threads) void search(const Search<Order> work) {
    using Bits = typename Order::Bits;
    const SearchJob& job = work.job;
    const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
    if (i < job.size)
        job.places[i] = place_in(work.order, static_cast<const Bits*>(job.sorted), job.sorted_size,
                                 static_cast<const Bits*>(job.keys)[i], job.after_equals);
}

} // namespace

void run(const SearchJob& job, const Queue& queue) {
    with_key_order(job.type, job.direction, [&]<class Order>(Order order) {
        queue.launch(search<Order>, blocks_for(job.size, threads), threads,
                     Search<Order>{job, order});
    });
}

} // namespace gpuvec::cuda
