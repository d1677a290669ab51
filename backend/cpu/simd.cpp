#include "cpu/simd.hpp"

namespace gpuvec::cpu {

std::vector<const Kernels*> supported_kernels() {
    std::vector<const Kernels*> levels{&baseline_kernels};
#ifdef GPUVEC_X86_SIMD
    __builtin_cpu_init(); // a global vector may get here before libgcc's own constructor
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return levels;
    levels.push_back(&avx2_kernels);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        levels.push_back(&avx512_kernels);
#endif
    return levels;
}

} // namespace gpuvec::cpu
