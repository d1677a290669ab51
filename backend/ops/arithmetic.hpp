// Arithmetic, bit and comparison operations. Each is defined for every input.
#pragma once

#include "types.hpp"

namespace gpuvec::ops {

template <class T> GPUVEC_INLINE T add(T a, T b) { return T(wrapping<T>(a) + wrapping<T>(b)); }
template <class T> GPUVEC_INLINE T subtract(T a, T b) { return T(wrapping<T>(a) - wrapping<T>(b)); }
template <class T> GPUVEC_INLINE T multiply(T a, T b) { return T(wrapping<T>(a) * wrapping<T>(b)); }

/// The high half of the product.
GPUVEC_INLINE u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
    return __umul64hi(a, b);
#else
    constexpr u64 half = 0xffffffff;
    const u64 middle = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) +
           (((a & half) * (b >> 32) + (middle & half)) >> 32);
#endif
}

/// Hidden from the compiler, which would otherwise take the least of two low halves by choosing
/// between the whole words. ptxas 12.9 and 13.0 then copy only 16 bits of the result.
GPUVEC_INLINE u32 low_half(u64 whole) {
#ifdef __CUDA_ARCH__
    u32 low;
    asm("cvt.u32.u64 %0, %1;" : "=r"(low) : "l"(whole));
    return low;
#else
    return static_cast<u32>(whole);
#endif
}

template <class T> GPUVEC_INLINE T negate(T a) {
    if constexpr (is_floating<T>) return -a;
    else return subtract(T(0), a);
}

#ifdef __CUDA_ARCH__
// Not with neg: ptxas 13.0 may fold that into a choice between 0 and a constant, and lose the sign
// of the zero.
GPUVEC_INLINE f32 negate(f32 a) {
    asm("mul.rn.f32 %0, %0, 0fBF800000;" : "+f"(a));
    return a;
}
GPUVEC_INLINE f64 negate(f64 a) {
    asm("mul.rn.f64 %0, %0, 0dBFF0000000000000;" : "+d"(a));
    return a;
}
#endif

/// 0 and -1, the divisors that can trap.
template <class T> GPUVEC_INLINE bool can_trap(T divisor) {
    return is_signed<T> ? wrapping<T>(divisor) + 1 <= 1 : divisor == 0;
}

template <class T> GPUVEC_INLINE T divide(T a, T b) {
    if constexpr (is_floating<T>) return a / b;
    else return can_trap(b) ? multiply(a, b) : a / b;
}

template <class T> GPUVEC_INLINE T modulo(T a, T b) { return can_trap(b) ? 0 : a % b; }

GPUVEC_INLINE f32 abs(f32 a) { return ::fabsf(a); }
GPUVEC_INLINE f64 abs(f64 a) { return ::fabs(a); }
template <class T> GPUVEC_INLINE T abs(T a) {
    if constexpr (is_signed<T>) return a < 0 ? negate(a) : a;
    else return a;
}

template <class T> GPUVEC_INLINE bool isnan(T a) { return a != a; }

// A NaN on either side wins; of two equals (0 and -0), the first does.
template <class T> GPUVEC_INLINE T minimum(T a, T b) { return b < a || isnan(b) ? b : a; }
template <class T> GPUVEC_INLINE T maximum(T a, T b) { return a < b || isnan(b) ? b : a; }

#ifdef __FMA__
GPUVEC_INLINE f32 fma(f32 a, f32 b, f32 c) { return ::fmaf(a, b, c); }
GPUVEC_INLINE f64 fma(f64 a, f64 b, f64 c) { return ::fma(a, b, c); }
#else
GPUVEC_INLINE f32 fma(f32 a, f32 b, f32 c) { return GPUVEC_LIBM(fmaf, a, b, c); }
GPUVEC_INLINE f64 fma(f64 a, f64 b, f64 c) { return GPUVEC_LIBM(fma, a, b, c); }
#endif
template <class T> GPUVEC_INLINE T fma(T a, T b, T c) { return add(multiply(a, b), c); }

template <class T> GPUVEC_INLINE T where(u32 condition, T a, T b) { return condition ? a : b; }

template <class T> GPUVEC_INLINE T bit_and(T a, T b) { return a & b; }
template <class T> GPUVEC_INLINE T bit_or(T a, T b) { return a | b; }
template <class T> GPUVEC_INLINE T bit_xor(T a, T b) { return a ^ b; }
template <class T> GPUVEC_INLINE T bit_not(T a) { return ~a; }

// Read as unsigned, a negative count is past the width too.
template <class T> GPUVEC_INLINE T shift_left(T a, T count) {
    return wrapping<T>(count) < 8 * sizeof(T) ? T(wrapping<T>(a) << count) : 0;
}

template <class T> GPUVEC_INLINE T shift_right(T a, T count) {
    constexpr wrapping<T> last_bit = 8 * sizeof(T) - 1;
    if constexpr (is_signed<T>) return a >> minimum(wrapping<T>(count), last_bit);
#ifdef __CUDA_ARCH__
    else if constexpr (sizeof(T) == 4) return __funnelshift_rc(a, 0, count);
#endif
    else return count <= last_bit ? a >> count : 0;
}

template <class T> GPUVEC_INLINE bool equal(T a, T b) { return a == b; }
template <class T> GPUVEC_INLINE bool not_equal(T a, T b) { return a != b; }
template <class T> GPUVEC_INLINE bool less(T a, T b) { return a < b; }
template <class T> GPUVEC_INLINE bool less_equal(T a, T b) { return a <= b; }

} // namespace gpuvec::ops
