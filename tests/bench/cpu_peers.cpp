#include "formulas.hpp"
#include "peers.hpp"

#include <parallel/algorithm>
#include <parallel/numeric>

namespace bench {

template <class Formula, class Out, class... In>
void openmp_loop(std::size_t size, Out* out, const In*... in) {
#pragma omp parallel for simd schedule(static)
    for (std::size_t i = 0; i < size; ++i) out[i] = Formula{}(in[i]...);
}

template <class Sum, class T> Sum openmp_sum(std::size_t size, const T* in) {
    Sum total{};
#pragma omp parallel for simd schedule(static) reduction(+ : total)
    for (std::size_t i = 0; i < size; ++i) total += in[i];
    return total;
}

void openmp_cube_stencil(std::size_t side, float* out, const float* in, float k) {
    const std::size_t plane = side * side;
#pragma omp parallel for collapse(2) schedule(static)
    for (std::size_t z = 1; z < side - 1; ++z)
        for (std::size_t y = 1; y < side - 1; ++y) {
            const std::size_t row = z * plane + y * side;
#pragma omp simd
            for (std::size_t i = row + 1; i < row + side - 1; ++i)
                out[i] = in[i] + k * (in[i - plane] + in[i + plane] + in[i - side] + in[i + side] +
                                      in[i - 1] + in[i + 1] - 6 * in[i]);
        }
}

template <class T> void parallel_scan(std::size_t size, T* out, const T* in) {
    __gnu_parallel::partial_sum(in, in + size, out);
}

template <class T> void parallel_sort(std::size_t size, T* keys) {
    __gnu_parallel::sort(keys, keys + size);
}

template void openmp_loop<Add>(std::size_t, float*, const float*, const float*);
template void openmp_loop<Five>(std::size_t, float*, const float*, const float*, const float*,
                                const float*, const float*);
template void openmp_loop<BlackScholes>(std::size_t, float*, const float*, const float*,
                                        const float*);
template float openmp_sum(std::size_t, const float*);
template std::int64_t openmp_sum(std::size_t, const std::int32_t*);
template void parallel_scan(std::size_t, float*, const float*);
template void parallel_scan(std::size_t, std::int32_t*, const std::int32_t*);
template void parallel_sort(std::size_t, float*);
template void parallel_sort(std::size_t, std::int32_t*);

} // namespace bench
