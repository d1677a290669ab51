// What cuBLAS's batched calls lack: their tables of addresses, and a quick getrs for a few sides.
#include "cuda/common/warp.cuh"
#include "cuda/runtime/jobs.hpp"

#include <cuComplex.h>

namespace gpuvec::cuda {
namespace {

constexpr int listing_threads = 256;

__global__ __launch_bounds__(listing_threads) void list(const AddressTable table) {
    if (const std::int64_t i = std::int64_t{blockIdx.x} * listing_threads + threadIdx.x;
        i < table.count)
        table.out[i] = table.first + i * table.step;
}

template <class T> __device__ T less_product(T x, T a, T b) {
    if constexpr (std::is_same_v<T, float2>) return cuCfmaf({-a.x, -a.y}, b, x);
    else if constexpr (std::is_same_v<T, double2>) return cuCfma({-a.x, -a.y}, b, x);
    else return fma(-a, b, x);
}

template <class T> __device__ T quotient(T a, T b) {
    if constexpr (std::is_same_v<T, float2>) return cuCdivf(a, b);
    else if constexpr (std::is_same_v<T, double2>) return cuCdiv(a, b);
    else return a / b;
}

template <class T> __device__ T conjugated_if(bool does, T z) {
    if constexpr (!std::is_floating_point_v<T>) z.y = does ? -z.y : z.y;
    return z;
}

template <class T> __device__ T from_thread(T own, int thread) {
    if constexpr (std::is_floating_point_v<T>) return __shfl_sync(whole_warp, own, thread);
    else return {from_thread(own.x, thread), from_thread(own.y, thread)};
}

/// Forward substitution, with a thread for each row. `row` has `step` between its columns, and `x`
/// is its side. The warp that owns a panel of columns solves it, and the later warps then follow.
template <class T>
__device__ T substitute(const T* row, int step, int side, bool is_unit, T x, T* solved) {
    constexpr int width = 128 / sizeof(T);
    const auto i = static_cast<int>(threadIdx.x);
    for (int first = 0; first < side; first += width) {
        // All are loaded first, since each step depends on the one before.
        Items<T, width> panel;
        GPUVEC_UNROLL
        for (int j = 0; j < width; ++j)
            panel.at[j] = first + j <= i && i < side ? row[(first + j) * step] : T{};
        if (i / warp_threads == first / warp_threads) {
            GPUVEC_UNROLL
            for (int j = 0; j < width; ++j) {
                if (!is_unit && i == first + j) x = quotient(x, panel.at[j]);
                const T known = from_thread(x, first + j);
                if (i > first + j) x = less_product(x, panel.at[j], known);
            }
            if (first <= i && i < first + width) solved[i] = x;
        }
        __syncthreads();
        if (i / warp_threads > first / warp_threads) {
            GPUVEC_UNROLL
            for (int j = 0; j < width; ++j) x = less_product(x, panel.at[j], solved[first + j]);
        }
    }
    return x;
}

/// A block takes one side. A conjugate system is the plain transpose's, for conjugate sides.
template <class T>
__global__ __launch_bounds__(max_substituted_side) void solve_side(const LuSolveJob job) {
    extern __shared__ double2 shared[]; // NOLINT(*-avoid-c-arrays): for device code
    auto* solved = reinterpret_cast<T*>(shared);
    const int side = job.matrix.rows, i = static_cast<int>(threadIdx.x), back = side - 1 - i;
    const std::int64_t matrix = blockIdx.x / job.matrix.cols;
    const T* lu = static_cast<const T*>(job.lu) + matrix * side * side;
    const int* pivots = static_cast<const int*>(job.pivots) + matrix * side;
    T* b = static_cast<T*>(job.matrix.data) + std::int64_t{blockIdx.x} * side;
    const bool is_plain = job.transposition == Transposition::none;
    const bool conjugates = job.transposition == Transposition::conjugate;

    // Where the swaps brought this row from: they come before a solve, or after a transposed one.
    int origin = is_plain ? i : back;
    for (int k = side - 1; k >= 0; --k)
        if (const int other = pivots[k] - 1; origin == k || origin == other) origin ^= k ^ other;

    const int down = is_plain ? 1 : side, across = is_plain ? side : 1;
    T x = i < side ? conjugated_if(conjugates, b[is_plain ? origin : i]) : T{};
    substitute(lu + i * down, across, side, is_plain, x, solved);
    x = i < side ? solved[back] : T{};
    __syncthreads();
    // From the far corner, the upper triangle is a lower one.
    x = substitute(lu + back * down + (side - 1) * across, -across, side, !is_plain, x, solved);
    if (i < side) b[is_plain ? back : origin] = conjugated_if(conjugates, x);
}

} // namespace

void fill(const AddressTable& table, const Queue& queue) {
    queue.launch(list, blocks_for(table.count, listing_threads), listing_threads, table);
}

void substitute_each(const LuSolveJob& job, const Queue& queue) {
    const InPlaceMatrix& b = job.matrix;
    const auto threads = static_cast<unsigned>(blocks_for(b.rows, warp_threads) * warp_threads);
    queue.launch(b.type == Type::f32   ? solve_side<float>
                 : b.type == Type::f64 ? solve_side<double>
                 : b.type == Type::c64 ? solve_side<float2>
                                       : solve_side<double2>,
                 b.count * b.cols, threads, job, std::size_t{threads} * size_of(b.type));
}

} // namespace gpuvec::cuda
