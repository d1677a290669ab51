// Calling one of CUB's device algorithms.
#pragma once

#include "cuda/queue.hpp"

namespace gpuvec::cuda {

/// `call(scratch, bytes)` is made twice: CUB first says how much scratch it needs.
template <class Call> void call_cub(const Queue& queue, const Call& call) {
    // CUB would take an earlier error of this thread, long since handled, for its own.
    cudaGetLastError();
    std::size_t bytes = 0;
    queue.check(call(nullptr, bytes));
    const Scratch scratch(queue, static_cast<std::int64_t>(bytes) + 1); // null would only ask again
    queue.check(call(scratch.data(), bytes));
}

} // namespace gpuvec::cuda
