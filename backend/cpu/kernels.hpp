// The loops of the CPU backend: one for each operation and type, over one block of elements.
#pragma once

#include "ir/fault.hpp"
#include "types/reduction.hpp"

namespace gpuvec::cpu {

/// Operations read `a`, `b` and `c`. `extra` is a stride, a constant's bits or a first position.
using Kernel = void (*)(void* out, const void* a, const void* b, const void* c, std::int64_t count,
                        std::int64_t extra);
using KernelsByType = std::array<Kernel, type_limit>;

/// The most elements that a kernel is given.
inline constexpr std::int64_t block_size = 1024;

/// What a gather has for `c`.
struct Table {
    const void* data;
    std::int64_t stride;
    std::uint64_t size;
    Fault* fault;
};

/// What a pitched step has for `c`. A position has its first value for `a`.
struct Pitched {
    std::int64_t width, pitch, stride;
    std::int64_t height, jump; ///< of a plane
};

struct Kernels {
    const char* simd;
    KernelsByType fill, position, load, store, position_rows, load_rows, store_rows;
    KernelsByType random;                                 ///< `c` points to the seed
    std::array<KernelsByType, 2> gather;                  ///< at int32 and at int64
    std::array<KernelsByType, reduction_limit> reduction; ///< into one accumulator
    std::array<KernelsByType, op_limit> operation;
    /// For the floats and the doubles in `out` that libmvec has computed: see ops/exact.hpp.
    std::array<std::array<Kernel, 2>, op_limit> make_exact;
};

// kernels.cpp is compiled once for each of these.
extern const Kernels baseline_kernels;
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

} // namespace gpuvec::cpu
