// A transposed copy through shared memory, so that both sides move whole cache lines.
#include "cuda/grid.hpp"
#include "cuda/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int transpose_threads = 256;

/// As a shift: 16 KiB, or 4,096 small elements.
template <class T>
constexpr std::uint32_t tile_shift = sizeof(T) <= 4   ? 12
                                     : sizeof(T) == 8 ? 11
                                                      : 10;

struct TiledCopy {
    TransposeJob job;
    Divisor<std::uint32_t> tiles_across;
    std::uint32_t tile_rows, tile_cols; ///< as shifts
};

/// Calls `visit(turn, line, place, offset)` for the thread's share of a tile of lines, each of
/// 2^`length` places. Neighbouring threads take neighbouring places.
template <int turns, class Visit>
__device__ void for_each_place(std::uint32_t length, std::int64_t lines, std::int64_t places,
                               std::int64_t pitch, const Visit& visit) {
    const auto line_room = static_cast<std::uint32_t>(ops::minimum<std::int64_t>(lines, INT32_MAX));
    const auto place_room =
        static_cast<std::uint32_t>(ops::minimum<std::int64_t>(places, INT32_MAX));
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        const std::uint32_t element = turn * transpose_threads + threadIdx.x;
        const std::uint32_t line = element >> length;
        const std::uint32_t place = element - (line << length);
        if (line < line_room && place < place_room) visit(turn, line, place, line * pitch + place);
    }
}

template <class T>
__global__ __launch_bounds__(transpose_threads) void transpose(const TiledCopy work) {
    constexpr int size = 1 << tile_shift<T>;
    constexpr int turns = size / transpose_threads;
    // A word for each element, since threads that write parts of one word take turns.
    using Word = std::conditional_t<sizeof(T) < 4, ops::u32, T>;
    __shared__ Word tile[size];
    // Rows and columns of any length are both spread over the banks.
    const auto banked = [](std::uint32_t element) {
        return element ^ ((element >> 5 ^ element >> 10) & 31);
    };

    const TransposeJob& job = work.job;
    const Division<std::uint32_t> place = divide_by(blockIdx.x, work.tiles_across);
    const std::int64_t top = std::int64_t{place.quotient} << work.tile_rows;
    const std::int64_t left = std::int64_t{place.remainder} << work.tile_cols;
    const T* from = static_cast<const T*>(job.from) + top * job.from_pitch + left;
    T* to = static_cast<T*>(job.to) + left * job.to_pitch + top;

    T values[turns] = {};
    for_each_place<turns>(work.tile_cols, job.rows - top, job.cols - left, job.from_pitch,
                          [&](int turn, std::uint32_t, std::uint32_t, std::int64_t offset) {
                              values[turn] = from[offset];
                          });
#pragma unroll
    for (int turn = 0; turn < turns; ++turn)
        tile[banked(turn * transpose_threads + threadIdx.x)] = values[turn];
    __syncthreads();
    for_each_place<turns>(work.tile_rows, job.cols - left, job.rows - top, job.to_pitch,
                          [&](int, std::uint32_t col, std::uint32_t row, std::int64_t offset) {
                              to[offset] =
                                  static_cast<T>(tile[banked((row << work.tile_cols) + col)]);
                          });
}

} // namespace

void run(const TransposeJob& job, const Queue& queue) {
    with_element(job, [&]<class T>(T) {
        constexpr std::uint32_t tile = tile_shift<T>;
        // Square, unless the matrix is too narrow or too flat to fill that.
        const std::uint32_t tile_cols = std::min(
            std::max(tile / 2, tile - std::min(shift_over(job.rows), tile)), shift_over(job.cols));
        const std::int64_t across = tiles_over(job.cols, tile_cols);
        queue.launch(transpose<T>, across * tiles_over(job.rows, tile - tile_cols),
                     transpose_threads,
                     TiledCopy{job, divisor_of(static_cast<std::uint32_t>(across)),
                               tile - tile_cols, tile_cols});
    });
}

} // namespace gpuvec::cuda
