// Launching the kernels of common/readers.hpp, on memory or on an expression.
#pragma once

#include "cuda/common/program.hpp"
#include "cuda/common/readers.hpp"
#include "cuda/runtime/queue.hpp"

#include <memory>

namespace gpuvec::cuda {

/// The input of one job.
class Operand {
public:
    /// A `plan` takes the place of `in`. Until that has a generated kernel for this `reader` and
    /// `type`, it is computed now: into `room`, or into scratch if that is null.
    Operand(const void* in, const Plan* plan, Epilogue::Kind reader, Type type, void* room,
            const Queue& queue);
    Operand(const Operand&) = delete;
    Operand& operator=(const Operand&) = delete;
    ~Operand();

    /// That kernel as it was built, or its generated twin. It fills in `work.in`.
    template <class Work>
    void launch(void (*kernel)(Work), std::int64_t blocks, unsigned threads, Work work) const {
        static_assert(sizeof work <= sizeof(ReaderEpilogue));
        work.in = in_;
        ReaderEpilogue argument{};
        std::memcpy(&argument, &work, sizeof work);
        launch(reinterpret_cast<const void*>(kernel), blocks, threads, argument);
    }

    /// Null if it is fused.
    const void* elements() const { return in_; }

private:
    struct Computed;

    void launch(const void* kernel, std::int64_t blocks, unsigned threads,
                const ReaderEpilogue& argument) const;

    const Queue& queue_;
    const void* in_;
    std::unique_ptr<Computed> computed_; ///< if there is a plan
};

} // namespace gpuvec::cuda
