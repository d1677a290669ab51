// The GPU's version of each job. Each only queues its work, and the context must be current.
#pragma once

#include "core/buffer.hpp"
#include "core/jobs.hpp"
#include "cuda/assemble.hpp"
#include "cuda/status.hpp"

namespace gpuvec::cuda {

constexpr std::int64_t blocks_for(std::int64_t size, std::int64_t per_block) {
    return (size + per_block - 1) / per_block;
}

/// What a job needs of a stream.
struct Queue {
    Device& device;
    cudaStream_t stream;
    const Limits& limits;
    int multiprocessors;

    /// Can be let go as soon as the work that uses it is queued.
    Ref<Buffer> scratch(std::int64_t bytes) const {
        return Buffer::allocate(device, static_cast<std::uint64_t>(bytes));
    }

    Ref<Buffer> zeroed_scratch(std::int64_t bytes) const {
        Ref<Buffer> buffer = scratch(bytes);
        check(cudaMemsetAsync(buffer->data(), 0, buffer->bytes(), stream), launching, device);
        return buffer;
    }

    template <class Kernel, class Argument>
    void launch(Kernel* kernel, std::int64_t blocks, unsigned threads, const Argument& argument,
                std::size_t shared_bytes = 0) const {
        void* arguments = const_cast<Argument*>(&argument);
        check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks),
                               threads, &arguments, shared_bytes, stream),
              launching, device);
    }
};

// In passes.cpp: these run on the interpreter.
void run(const ReduceJob& job, const Queue& queue);
void run(const MergeJob& job, const Queue& queue);
void run(const SelectJob& job, const Queue& queue);
void run(const SegmentJob& job, const Queue& queue);

// In the files that nvcc compiles.
void run(const ScanJob& job, const Queue& queue);
void run(const SortJob& job, const Queue& queue);
void run(const SearchJob& job, const Queue& queue);
void run(const ScatterJob& job, const Queue& queue);
void run(const CountJob& job, const Queue& queue);

} // namespace gpuvec::cuda
