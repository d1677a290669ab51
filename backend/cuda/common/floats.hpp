// Division and square roots of all of a thread's items at once, correctly rounded.
//
// The compiler's own code asks of each item whether it needs the slow path, and those branches keep
// the items from overlapping. These ask once, and return false, having done nothing, if any does.
#pragma once

#include "cuda/common/intrinsics.hpp"

namespace gpuvec::cuda {

/// Newton's step on the reciprocal, and Markstein's on the quotient.
template <int items>
GPUVEC_INLINE bool try_divide([[maybe_unused]] Items<ops::u32, items>& x,
                              [[maybe_unused]] const Items<ops::u32, items>& y) {
#ifdef __CUDA_ARCH__
    // Nothing below can underflow or overflow if the dividends' exponents are from -63 to 64, and
    // the divisors' from -31 to 32.
    ops::u32 dividends = ~0U;
    ops::u32 divisors = 0;
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) {
        dividends &= x.at[item] + (64U << 23);
        divisors |= y.at[item] - (96U << 23);
    }
    if ((dividends & 128U << 23) == 0 || (divisors & 192U << 23) != 0) {
        // It is right for +0 too, which masks and sparse data are full of.
        dividends = ~0U;
        GPUVEC_UNROLL
        for (int item = 0; item < items; ++item)
            if (const ops::u32 bits = pinned(x.at[item]); bits != 0)
                dividends &= bits + (64U << 23);
        if ((dividends & 128U << 23) == 0 || (divisors & 192U << 23) != 0) return false;
    }
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) {
        const auto a = from_word<float>(x.at[item]);
        const auto b = from_word<float>(y.at[item]);
        float inverse = 0;
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
        inverse = ops::fma(inverse, ops::fma(-b, inverse, 1.0F), inverse);
        const float quotient = a * inverse;
        x.at[item] = to_word(ops::fma(inverse, ops::fma(-b, quotient, a), quotient));
    }
    return true;
#else
    return false;
#endif
}

template <int items> GPUVEC_INLINE bool try_sqrt([[maybe_unused]] Items<ops::u32, items>& x) {
#ifdef __CUDA_ARCH__
    // From 2^-101 to the largest float.
    constexpr ops::u32 min = 26U << 23;
    ops::u32 farthest = 0;
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) farthest = ops::maximum(farthest, x.at[item] - min);
    if (farthest >= (255U << 23) - min) return false;
    GPUVEC_UNROLL
    for (int item = 0; item < items; ++item) {
        const auto a = from_word<float>(x.at[item]);
        float inverse = 0;
        asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(a));
        const float root = a * inverse;
        x.at[item] = to_word(ops::fma(ops::fma(-root, root, a), inverse * 0.5F, root));
    }
    return true;
#else
    return false;
#endif
}

} // namespace gpuvec::cuda
