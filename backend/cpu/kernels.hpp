// The loops of the CPU backend: one for each operation and type, over one block of elements.
#pragma once

#include "core/op.hpp"

namespace gpuvec::cpu {

/// Operations read `a`, `b` and `c`. `extra` is a stride, a constant's bits or a first position.
using Kernel = void (*)(void* out, const void* a, const void* b, const void* c, std::int64_t count,
                        std::int64_t extra);
using KernelsByType = std::array<Kernel, type_limit>;

struct Kernels {
    const char* simd;
    KernelsByType fill, position, load, store;
    std::array<KernelsByType, op_limit> operation;
};

// kernels.cpp is compiled once for each of these.
extern const Kernels baseline_kernels;
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

} // namespace gpuvec::cpu
