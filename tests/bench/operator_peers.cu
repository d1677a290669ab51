#include "operator_peers.hpp"
#include "peer_scratch.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda_pipeline.h>
#include <thrust/iterator/zip_iterator.h>

namespace bench {
namespace {

using Three = thrust::tuple<Word, Word, Word>;
using thrust::get;

struct OneField {
    __host__ __device__ Word operator()(Word a, Word b) const { return a + b + a * b; }
};

struct Summary {
    __host__ __device__ Three operator()(const Three& a, const Three& b) const {
        return {get<0>(a) + get<0>(b), get<1>(a) > get<1>(b) ? get<1>(a) : get<1>(b),
                get<2>(a) ^ get<2>(b)};
    }
};

struct Triangular {
    __host__ __device__ Three operator()(const Three& a, const Three& b) const {
        return {get<0>(a) + get<0>(b), get<1>(a) + get<1>(b),
                get<2>(a) + get<2>(b) + get<0>(a) * get<1>(b)};
    }
};

struct ByMagnitude {
    __device__ bool operator()(float a, float b) const { return fabsf(a) < fabsf(b); }
};

auto zipped(const auto& three) { return thrust::make_zip_iterator(three[0], three[1], three[2]); }

__device__ float next_state(float y, float x) { return fmaxf(__fadd_rn(__fmul_rn(0.9F, y), x), 0); }

constexpr int warp = 32, depth = 8;

/// A warp takes 32 lines, in squares that arrive in shared memory several ahead.
template <bool are_rows> __global__ void recur_squares(int side, float* y, const float* x) {
    constexpr int pitch = are_rows ? warp + 4 : warp;
    __shared__ __align__(16) float squares[depth][warp][pitch]; // NOLINT(*-avoid-c-arrays)
    const int lane = static_cast<int>(threadIdx.x), count = side / warp;
    const int own_row = lane / 8, own_col = lane % 8 * 4;
    const auto index = [&](int square, int row) {
        const std::size_t line = blockIdx.x * warp, step = square * warp;
        return ((are_rows ? line : step) + row) * side + (are_rows ? step : line) + own_col;
    };
    const auto fetch = [&](int square) {
        for (int row = own_row; row < warp && square < count; row += 4)
            __pipeline_memcpy_async(&squares[square % depth][row][own_col], x + index(square, row),
                                    16);
        __pipeline_commit();
    };
    for (int square = 0; square < depth; ++square) fetch(square);
    float state = 0;
    for (int square = 0; square < count; ++square) {
        auto& own = squares[square % depth];
        __pipeline_wait_prior(depth - 1);
        __syncwarp();
#pragma unroll
        for (int step = 0; step < warp; ++step) {
            float& element = are_rows ? own[lane][step] : own[step][lane];
            element = state = next_state(state, element);
        }
        __syncwarp();
#pragma unroll
        for (int row = 0; row < warp; row += 4)
            *reinterpret_cast<float4*>(y + index(square, row + own_row)) =
                *reinterpret_cast<const float4*>(&own[row + own_row][own_col]);
        __syncwarp();
        fetch(square + depth);
    }
}

template <bool are_rows> Work recur_by_hand(int side, float* y, const float* x) {
    return waited([=] { recur_squares<are_rows><<<side / warp, warp, 0, stream()>>>(side, y, x); });
}

} // namespace

Work cub_reduce_one(int size, Word* total, const Word* x) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Reduce(scratch, bytes, x, total, size, OneField{}, Word{0},
                                         stream());
    });
}

Work cub_scan_one(int size, Word* out, const Word* x) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveScan(scratch, bytes, x, out, OneField{}, size, stream());
    });
}

Work cub_reduce_three(int size, ThreeOut totals, ThreeIn x) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Reduce(scratch, bytes, zipped(x), zipped(totals), size, Summary{},
                                         Three{0, 0, 0}, stream());
    });
}

Work cub_scan_three(int size, ThreeOut out, ThreeIn x) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveScan(scratch, bytes, zipped(x), zipped(out), Triangular{},
                                              size, stream());
    });
}

Work cub_merge_sort(int size, float* keys) {
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys, size, ByMagnitude{},
                                                    stream());
    });
}

Work recur_rows(int side, float* y, const float* x) { return recur_by_hand<true>(side, y, x); }
Work recur_columns(int side, float* y, const float* x) { return recur_by_hand<false>(side, y, x); }

} // namespace bench
