// The interpreter's kernels on one GPU.
#pragma once

#include "cuda/interpreter/assembly.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/status.hpp"

namespace gpuvec::cuda {

/// The context must be current.
class Interpreters {
public:
    /// Machine code is loaded at once, which spares the first expression the wait.
    Interpreters(const Context& context, const Limits& limits)
        : context_(context), limits_(limits) {
        for (std::size_t variant = 0; limits.has_machine_code && variant < variant_limit; ++variant)
            load(static_cast<Variant>(variant));
    }

    void launch(const Assembly& assembly, CUstream stream, std::size_t min_shared_bytes = 0) {
        const std::atomic<CUfunction>& kernel = kernels_[number(assembly.variant)];
        if (!kernel.load()) load(assembly.variant);
        // A short program is the beginning of a long one, and the kernel takes as much as it
        // declares.
        context_.launch(kernel, assembly.tiles(), block_threads,
                        std::max(assembly.shared_bytes(), min_shared_bytes), stream,
                        &assembly.program);
    }

private:
    void load(Variant variant) {
        using enum Variant;
        constexpr std::array addresses{
            interpreter_kernel<lean>,           interpreter_kernel<narrow>,
            interpreter_kernel<wide>,           interpreter_kernel<one_item>,
            interpreter_kernel<one_item_short>, interpreter_kernel<looping>};
        const void* kernel = addresses.at(number(variant))();
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   slots_of(variant, limits_) * geometry_of(variant).slot_bytes()),
              loading, context_.device());
        kernels_[number(variant)] = context_.load(kernel);
    }

    const Context& context_;
    const Limits& limits_;
    std::array<std::atomic<CUfunction>, variant_limit> kernels_{};
};

} // namespace gpuvec::cuda
