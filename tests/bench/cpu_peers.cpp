#include "formulas.hpp"
#include "peers.hpp"

namespace bench {

template <class Formula, class Out, class... In>
void openmp_loop(std::size_t size, Out* out, const In*... in) {
#pragma omp parallel for simd schedule(static)
    for (std::size_t i = 0; i < size; ++i) out[i] = Formula{}(in[i]...);
}

template void openmp_loop<Add>(std::size_t, float*, const float*, const float*);
template void openmp_loop<Five>(std::size_t, float*, const float*, const float*, const float*,
                                const float*, const float*);

} // namespace bench
