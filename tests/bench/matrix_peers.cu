#include "formulas.hpp"
#include "matrix_peers.hpp"
#include "peer_kernels.cuh"

namespace bench {
namespace {

constexpr int marched_rows = 8;

__device__ float heat(float centre, float up, float down, float left, float right, float k) {
    return centre + k * (up + down + left + right - 4 * centre);
}

__global__ void simple(int side, float* __restrict__ out, const float* __restrict__ in, float k) {
    const int x = 1 + thread_x();
    const int y = 1 + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= side - 1 || y >= side - 1) return;
    const int i = y * side + x;
    out[i] = heat(in[i], in[i - side], in[i + side], in[i - 1], in[i + 1], k);
}

/// No branch comes between the loads, so they can be in flight together: the last band overlaps the
/// one before, and the first and last columns get a `k` of zero.
__global__ void marching(int side, float* __restrict__ out, const float* __restrict__ in, float k) {
    const int x = 4 * thread_x();
    if (x >= side) return;
    const int top = min(1 + static_cast<int>(blockIdx.y) * marched_rows, side - 1 - marched_rows);
    const float k_first = x == 0 ? 0 : k, k_last = x + 4 == side ? 0 : k;
    const auto four = [&](int i) { return *reinterpret_cast<const float4*>(in + i); };
    float4 up = four((top - 1) * side + x), row = four(top * side + x);
#pragma unroll
    for (int step = 0; step < marched_rows; ++step) {
        const int i = (top + step) * side + x;
        const float4 down = four(i + side);
        *reinterpret_cast<float4*>(out + i) = {heat(row.x, up.x, down.x, in[i - 1], row.y, k_first),
                                               heat(row.y, up.y, down.y, row.x, row.z, k),
                                               heat(row.z, up.z, down.z, row.y, row.w, k),
                                               heat(row.w, up.w, down.w, row.z, in[i + 4], k_last)};
        up = row;
        row = down;
    }
}

__global__ void simple_cube(int side, float* __restrict__ out, const float* __restrict__ in,
                            float k) {
    const int x = thread_x();
    const int y = 1 + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x == 0 || x >= side - 1 || y >= side - 1) return;
    const int plane = side * side, i = (1 + static_cast<int>(blockIdx.z)) * plane + y * side + x;
    out[i] = in[i] + k * (in[i - plane] + in[i + plane] + in[i - side] + in[i + side] + in[i - 1] +
                          in[i + 1] - 6 * in[i]);
}

/// As `marching`.
__global__ void marching_cube(int side, float* __restrict__ out, const float* __restrict__ in,
                              float k) {
    const int x = 4 * thread_x();
    const int y = 1 + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= side || y >= side - 1) return;
    const int plane = side * side;
    const int first = min(1 + static_cast<int>(blockIdx.z) * marched_rows, side - 1 - marched_rows);
    const float k_first = x == 0 ? 0 : k, k_last = x + 4 == side ? 0 : k;
    const auto four = [&](int i) { return *reinterpret_cast<const float4*>(in + i); };
    const auto cell = [](float centre, float around, float by) {
        return centre + by * (around - 6 * centre);
    };
    int i = first * plane + y * side + x;
    float4 back = four(i - plane), row = four(i);
#pragma unroll
    for (int step = 0; step < marched_rows; ++step, i += plane) {
        const float4 front = four(i + plane), up = four(i - side), down = four(i + side);
        *reinterpret_cast<float4*>(out + i) = {
            cell(row.x, back.x + front.x + up.x + down.x + in[i - 1] + row.y, k_first),
            cell(row.y, back.y + front.y + up.y + down.y + row.x + row.z, k),
            cell(row.z, back.z + front.z + up.z + down.z + row.y + row.w, k),
            cell(row.w, back.w + front.w + up.w + down.w + row.z + in[i + 4], k_last)};
        back = row;
        row = front;
    }
}

__global__ void multiply(int pairs, float4* __restrict__ out, const float4* __restrict__ z,
                         const float4* __restrict__ w) {
    const int i = thread_x();
    if (i >= pairs) return;
    const float4 a = z[i], b = w[i];
    out[i] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x, a.z * b.z - a.w * b.w,
              a.z * b.w + a.w * b.z};
}

__global__ void scale(int size, float* out, const float* in, float factor) {
    const int first = 4 * thread_x();
    if (first + 4 <= size) {
        const float4 a = *reinterpret_cast<const float4*>(in + first);
        *reinterpret_cast<float4*>(out + first) = {a.x * factor, a.y * factor, a.z * factor,
                                                   a.w * factor};
    } else {
        for (int i = first; i < size; ++i) out[i] = in[i] * factor;
    }
}

/// A block for each row.
__global__ void price_rows(int fours, float* __restrict__ out, const float4* __restrict__ spot,
                           const float4* __restrict__ strike, const float4* __restrict__ years) {
    const BlackScholes price;
    const unsigned first = blockIdx.x * fours;
    float sum = 0;
    for (unsigned i = first + threadIdx.x; i < first + fours; i += threads) {
        const float4 s = spot[i], k = strike[i], t = years[i];
        sum += (price(s.x, k.x, t.x) + price(s.y, k.y, t.y)) +
               (price(s.z, k.z, t.z) + price(s.w, k.w, t.w));
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

} // namespace

void device_copy(void* to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
}

void simple_stencil(int side, float* out, const float* in, float k) {
    constexpr int width = 64, height = threads / width;
    const dim3 grid(blocks(side - 2, width), blocks(side - 2, height));
    simple<<<grid, dim3(width, height), 0, stream()>>>(side, out, in, k);
}

void marching_stencil(int side, float* out, const float* in, float k) {
    const dim3 grid(blocks(side, 4 * threads), blocks(side - 2, marched_rows));
    marching<<<grid, threads, 0, stream()>>>(side, out, in, k);
}

void simple_cube_stencil(int side, float* out, const float* in, float k) {
    constexpr int width = 64, height = threads / width;
    const dim3 grid(blocks(side, width), blocks(side - 2, height), side - 2);
    simple_cube<<<grid, dim3(width, height), 0, stream()>>>(side, out, in, k);
}

void marching_cube_stencil(int side, float* out, const float* in, float k) {
    constexpr int width = 32, height = threads / width;
    const dim3 grid(blocks(side, 4 * width), blocks(side - 2, height),
                    blocks(side - 2, marched_rows));
    marching_cube<<<grid, dim3(width, height), 0, stream()>>>(side, out, in, k);
}

void complex_product(int size, void* out, const void* z, const void* w) {
    multiply<<<blocks(size, 2 * threads), threads, 0, stream()>>>(
        size / 2, static_cast<float4*>(out), static_cast<const float4*>(z),
        static_cast<const float4*>(w));
}

void price_row_sums(int rows, int cols, float* out, const float* spot, const float* strike,
                    const float* years) {
    const auto fours = [](const float* data) { return reinterpret_cast<const float4*>(data); };
    price_rows<<<rows, threads, 0, stream()>>>(cols / 4, out, fours(spot), fours(strike),
                                               fours(years));
}

void scaled_copy(int size, void* out, const void* in, float factor) {
    scale<<<blocks(size, 4 * threads), threads, 0, stream()>>>(
        size, static_cast<float*>(out), static_cast<const float*>(in), factor);
}

} // namespace bench
