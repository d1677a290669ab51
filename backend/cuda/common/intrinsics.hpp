// The few things that kernels need from the hardware. Each also compiles for the host, where tests
// run the kernels' own code one thread at a time.
#pragma once

#include <cmath>

#include "cuda/common/block.hpp"
#include "ops/arithmetic.hpp"

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#if defined(__CUDACC_DEBUG__)
#define GPUVEC_METHOD __device__
#define GPUVEC_UNROLL
#define GPUVEC_NO_UNROLL
#elif defined(__CUDACC__)
#define GPUVEC_METHOD __device__ __forceinline__
#define GPUVEC_UNROLL _Pragma("unroll")
#define GPUVEC_NO_UNROLL _Pragma("unroll 1")
#else
#define GPUVEC_METHOD
#define GPUVEC_UNROLL
#define GPUVEC_NO_UNROLL
#endif

// Only CUDA 12 builds for these GPUs. Without the annotation a kernel may copy its argument.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPUVEC_BEFORE_VOLTA
#define GPUVEC_GRID_CONSTANT
#else
#define GPUVEC_GRID_CONSTANT __grid_constant__
#endif

namespace gpuvec::cuda {

/// Ties a value to this point in the code: it is loaded no later, and nothing is derived from it
/// any earlier, where it would occupy registers all through the interpreter's loop.
template <class T> GPUVEC_INLINE T pinned(T value) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) asm volatile("" : "+r"(value));
    else asm volatile("" : "+l"(value));
#endif
    return value;
}

/// The numbers of the calling block and thread, which the caller knows. A GPU reads them afresh, so
/// that they occupy no registers until then.
GPUVEC_INLINE std::uint32_t own_block(std::uint32_t known) {
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(known));
#endif
    return known;
}
GPUVEC_INLINE std::uint32_t own_thread(std::uint32_t known) {
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(known));
#endif
    return known;
}

/// On the host, returns false for the caller to act on. A GPU thread ends here, so its loop has no
/// exit to test for.
GPUVEC_INLINE bool end_thread() {
#ifdef __CUDA_ARCH__
    asm volatile("exit;");
    return true;
#else
    return false;
#endif
}

/// The same, but the compiler knows, and so keeps the code before it out of the loop.
GPUVEC_INLINE bool leave_loop() {
    end_thread();
#ifdef __CUDA_ARCH__
    __builtin_unreachable();
#endif
    return false;
}

/// The assembler emits only opcodes that the chosen kernel holds.
GPUVEC_INLINE bool unknown_opcode() {
#ifdef __CUDA_ARCH__
    __builtin_unreachable();
#else
    std::abort();
#endif
}

/// Elements that one instruction moves.
template <class T, int count> struct alignas(sizeof(T) * count) Packet {
    T at[count]; // NOLINT(*-avoid-c-arrays): device code cannot call std::array
};

template <class T> GPUVEC_INLINE T* global_pointer(std::uint64_t address) {
#ifdef __CUDA_ARCH__
    return static_cast<T*>(__cvta_global_to_generic(address));
#else
    return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
#endif
}

template <class To, class From> GPUVEC_INLINE To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> using Bits = std::conditional_t<sizeof(T) == 4, ops::u32, ops::u64>;

/// A 32-bit value lies in the low half of a 64-bit word.
template <class T, class Word> GPUVEC_INLINE T from_word(Word word) {
    if constexpr (sizeof(T) < sizeof(Word)) return same_bits<T>(ops::low_half(word));
    else return same_bits<T>(static_cast<Bits<T>>(word));
}
template <class T> GPUVEC_INLINE Bits<T> to_word(T value) { return same_bits<Bits<T>>(value); }

/// The high half of the product.
template <class T> GPUVEC_INLINE T multiply_high(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (ops::is_signed<T>) return __mulhi(a, b);
    else return __umulhi(a, b);
#else
    using Wide = std::conditional_t<ops::is_signed<T>, ops::i64, ops::u64>;
    return static_cast<T>(static_cast<Wide>(a) * b >> 32);
#endif
}

/// Of 32-bit integers, by the Reciprocal of the divisor.
template <class T>
GPUVEC_INLINE T quotient_by(T x, T multiplier, std::uint32_t shift, std::uint32_t first_shift = 1) {
    const T high = multiply_high(x, multiplier);
    if constexpr (ops::is_signed<T>) return ops::add(ops::add(high, x) >> shift, T(x < 0));
    else return (high + ((x - high) >> first_shift)) >> shift;
}

/// Whether it holds for any thread of the warp, all of which ask. On the host each goes its own
/// way.
GPUVEC_INLINE bool any_in_warp(bool condition) {
#ifdef __CUDA_ARCH__
    return __any_sync(~0U, condition) != 0;
#else
    return condition;
#endif
}

/// Byte `shift + index` of the eight in `low` and `high`, extended by the sign of T.
template <class T>
GPUVEC_INLINE ops::u32 widened_byte(ops::u32 low, ops::u32 high, ops::u32 shift, int index) {
#ifdef __CUDA_ARCH__
    // Each digit of the selector picks a byte: 4 gives zero, and adding 8 spreads its sign.
    const ops::u32 selector = ops::is_signed<T> ? 0x8880 + 0x1111 * index : 0x4440 + index;
    ops::u32 widened;
    asm("prmt.b32 %0, %1, 0, %2;"
        : "=r"(widened)
        : "r"(__funnelshift_r(low, high, 8 * shift)), "r"(selector));
    return widened;
#else
    return static_cast<ops::u32>(static_cast<T>(
        (ops::u64{high} << 32 | low) >> 8 * (shift + index))); // NOLINT(*-signed-char-misuse)
#endif
}

/// These two are for the widest packets, and tell the cache to drop their bytes first.
template <class P> GPUVEC_INLINE P load_passing(const P* from) {
#ifdef __CUDA_ARCH__
    return same_bits<P>(__ldcs(reinterpret_cast<const uint4*>(from)));
#else
    return *from;
#endif
}
template <class P> GPUVEC_INLINE void store_passing(P* to, const P& packet) {
#ifdef __CUDA_ARCH__
    __stcs(reinterpret_cast<uint4*>(to), same_bits<uint4>(packet));
#else
    *to = packet;
#endif
}

/// A kernel with a programmatic dependent launch calls this before it touches memory. It waits for
/// the kernel in front, and lets the one behind start.
GPUVEC_INLINE void wait_for_dependencies() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

GPUVEC_INLINE void prefetch_line([[maybe_unused]] std::uint64_t address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Asks for `bytes` from `address` to be brought into the second-level cache. Both are multiples of
/// 16, and all `threads` call it.
GPUVEC_INLINE void prefetch([[maybe_unused]] std::uint64_t address,
                            [[maybe_unused]] std::uint32_t bytes,
                            [[maybe_unused]] std::uint32_t thread,
                            [[maybe_unused]] std::uint32_t threads) {
#if __CUDA_ARCH__ >= 900
    if (thread == 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
#else
    for (std::uint32_t offset = 128 * thread; offset < bytes; offset += 128 * threads)
        prefetch_line(address + offset);
#endif
}

} // namespace gpuvec::cuda
