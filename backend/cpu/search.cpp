// Searching and merging sorted keys.
#include "core/merge_path.hpp"
#include "cpu/jobs.hpp"
#include "cpu/parallel.hpp"

namespace gpuvec::cpu {

void run(const SearchJob& job, const Host& /*host*/) {
    with_key_order(job.type, job.direction, [&job]<class Order>(Order order) {
        const auto* sorted = static_cast<const typename Order::Bits*>(job.sorted);
        const auto* keys = static_cast<const typename Order::Bits*>(job.keys);
        in_parts(parts_for(job.size, 32), job.size, [&](int, std::int64_t begin, std::int64_t end) {
            for (std::int64_t i = begin; i < end; ++i)
                job.places[i] = place_in(order, sorted, job.sorted_size, keys[i], job.after_equals);
        });
    });
}

void run(const MergeJob& job, const Host& /*host*/) {
    with_key_order(job.type, job.direction, [&job]<class Order>(Order order) {
        in_parts(parts_for(job.size, 4), job.size, [&](int, std::int64_t begin, std::int64_t end) {
            merge_range(inputs_of(job, order), begin, end,
                        static_cast<typename Order::Bits*>(job.out));
        });
    });
}

} // namespace gpuvec::cpu
