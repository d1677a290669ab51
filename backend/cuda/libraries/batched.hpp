// What the batched calls of cuBLAS and cuSOLVER share.
#pragma once

#include "cuda/runtime/jobs.hpp"

#include <algorithm>

namespace gpuvec::cuda {

/// Calls `work(first, count)` for each piece of a batch. Some routines put the batch on an axis of
/// their grid that ends at 65,535.
template <class Work>
void in_pieces(std::int64_t count, const Work& work, std::int64_t most = 1 << 15) {
    for (std::int64_t first = 0; first < count; first += most)
        work(first, static_cast<int>(std::min(most, count - first)));
}

/// A table on the device, with a part of `elements` elements for each matrix of a batch.
class Addresses {
public:
    Addresses(const Queue& queue, const InPlaceMatrix& batch, const void* first,
              std::int64_t elements)
        : table_(queue, batch.count * std::int64_t{sizeof(void*)}) {
        fill({from(0), static_cast<const std::byte*>(first), elements * size_of(batch.type),
              batch.count},
             queue);
    }
    Addresses(const Queue& queue, const InPlaceMatrix& batch)
        : Addresses(queue, batch, batch.data, batch.area()) {}

    const std::byte** from(std::int64_t first) const {
        return table_.data<const std::byte*>() + first;
    }

private:
    Scratch table_;
};

// cuBLAS has these for many small matrices, and cuSOLVER for one at a time.
void run_batched(const LuJob& job, const Queue& queue);
void run_batched(const LuSolveJob& job, const Queue& queue);
void run_batched(const QrJob& job, const Queue& queue);

} // namespace gpuvec::cuda
