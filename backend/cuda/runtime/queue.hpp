// What a job needs of a stream. It includes little, since nvcc is slow to read the standard
// library.
#pragma once

#include "base/rounding.hpp"
#include "ir/fault.hpp"

#include <cuda_runtime_api.h>

namespace gpuvec {
class Buffer;
class Device;
} // namespace gpuvec

namespace gpuvec::cuda {

class Context;
class Interpreters;
struct Limits;
class Pool;
class Specialiser;
struct Vendors;

struct Queue {
    Device& device;
    const Context& context;
    cudaStream_t stream;
    bool is_captured;
    const Limits& limits;
    Pool& pool;
    Interpreters& interpreters;
    Specialiser& specialiser;
    Vendors& vendors;
    Fault* fault;
    int multiprocessors;
    int shared_bytes; ///< the most that a block can have

    /// Throws, as for a launch that failed.
    void check(cudaError_t error) const;

    template <class Kernel, class Argument>
    void launch(Kernel* kernel, std::int64_t blocks, unsigned threads, const Argument& argument,
                std::size_t shared_bytes = 0) const {
        void* arguments = const_cast<Argument*>(&argument);
        check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks),
                               threads, &arguments, shared_bytes, stream));
    }

    /// For a kernel that begins with `wait_for_dependencies`.
    template <class Argument>
    void launch_dependent(const void* kernel, std::int64_t blocks, unsigned threads,
                          const Argument& argument) const {
        launch_dependent(kernel, blocks, threads, static_cast<const void*>(&argument));
    }
    void launch_dependent(const void* kernel, std::int64_t blocks, unsigned threads,
                          const void* argument) const;
};

/// Pooled device memory. It can be let go as soon as the work that uses it is queued.
class Scratch {
public:
    Scratch(const Queue& queue, std::int64_t bytes);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    void fill_with_zeros() const;
    template <class T = void> T* data() const { return static_cast<T*>(data_); }

private:
    const Queue& queue_;
    Buffer* buffer_;
    void* data_;
};

} // namespace gpuvec::cuda
