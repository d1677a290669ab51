// A transposed copy through shared memory, so that both sides move whole cache lines.
#include "cuda/common/tile_2d.hpp"
#include "cuda/runtime/jobs.hpp"

namespace gpuvec::cuda {
namespace {

constexpr int transpose_threads = 256;

/// A side of a tile. Any length will do, so that tiles are full however narrow the matrix is.
struct Side {
    static constexpr int shift = 24;

    std::uint32_t length, reciprocal;

    explicit Side(std::int64_t squares)
        : length(static_cast<std::uint32_t>(squares)),
          reciprocal(((1U << shift) - 1) / length + 1) {}

    /// Exact for a square of the tile, since the product of the two is below 2^shift.
    __device__ Division<std::uint32_t> index_of(std::uint32_t square) const {
        const std::uint32_t line = __umulhi(square << (32 - shift), reciprocal);
        return {line, square - line * length};
    }
};

/// A job in squares of `side` by `side` elements, whose rows are one T each. Narrow elements so
/// move a word at a time. The extents count squares, and the pitches T.
template <class T> struct Squares {
    const T* from;
    T* to;
    std::int64_t rows, cols, from_pitch, to_pitch;
    Side height, width; ///< of a tile
    bool goes_down;     ///< from one block to the next
    Divisor<std::uint32_t> tiles_that_way;
    std::uint32_t rotation_mask; ///< one less than the T in a sector, or 0
};

/// The squares in 16 KiB, or 4,096 small elements.
template <class T, int side>
constexpr int tile_size = (16 << 10) / std::max<int>(sizeof(T), 4) / side;

/// Row `row` of the transpose of a square.
template <int side, class T> __device__ T turned(const Items<T, side>& square, int row) {
    if constexpr (side == 1) {
        return square.at[0];
    } else {
        constexpr int bits = 32 / side;
        T word = 0;
#pragma unroll
        for (int col = 0; col < side; ++col)
            word |= (square.at[col] >> bits * row) % (1U << bits) << bits * col;
        return word;
    }
}

template <class T, int side>
__global__ __launch_bounds__(transpose_threads) void transpose(const Squares<T> job) {
    constexpr int turns = tile_size<T, side> / transpose_threads;
    // At least a word for each element, since threads that write parts of one word take turns.
    __shared__ std::conditional_t<sizeof(T) < 4, ops::u32, T> tile[side][turns * transpose_threads];
    // Rows and columns of any length are both spread over the banks.
    const auto banked = [](std::uint32_t square) {
        return square ^ ((square >> 5 ^ square >> 10) & 31);
    };

    const Division<std::uint32_t> index = divide_by(blockIdx.x, job.tiles_that_way);
    const std::int64_t top =
        std::int64_t{job.goes_down ? index.remainder : index.quotient} * job.height.length;
    const std::int64_t left =
        std::int64_t{job.goes_down ? index.quotient : index.remainder} * job.width.length;
    const auto rows =
        static_cast<std::uint32_t>(ops::minimum<std::int64_t>(job.rows - top, job.height.length));
    const auto cols =
        static_cast<std::uint32_t>(ops::minimum<std::int64_t>(job.cols - left, job.width.length));
    const T* from = job.from + top * side * job.from_pitch + left;
    T* to = job.to + left * side * job.to_pitch + top;

    Items<T, side> squares[turns] = {};
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        const auto [row, col] = job.width.index_of(turn * transpose_threads + threadIdx.x);
#pragma unroll
        for (int i = 0; i < side; ++i)
            if (row < rows && col < cols)
                squares[turn].at[i] = from[(row * side + i) * job.from_pitch + col];
    }
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
        for (int i = 0; i < side; ++i)
            tile[i][banked(turn * transpose_threads + threadIdx.x)] =
                turned<side>(squares[turn], i);
    }
    __syncthreads();
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
        const auto [col, along] = job.height.index_of(turn * transpose_threads + threadIdx.x);
#pragma unroll
        for (int i = 0; i < side; ++i) {
            T* line = to + (col * side + i) * job.to_pitch;
            // Rotated, so that the warps' writes begin on sectors however the line is aligned.
            const std::uint32_t early =
                static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(line)) / sizeof(T) &
                job.rotation_mask;
            const std::uint32_t row = along - early + (along < early ? job.height.length : 0);
            if (row < rows && col < cols)
                line[row] = static_cast<T>(tile[i][banked(row * job.width.length + col)]);
        }
    }
}

template <class T, int side> void transpose_squares(const TransposeJob& job, const Queue& queue) {
    constexpr std::int64_t size = tile_size<T, side>;
    constexpr std::int64_t usual = 1 << shift_over(size) / 2;
    constexpr std::int64_t sector = sector_bytes / sizeof(T);
    constexpr std::int64_t few_tiles = 32;
    const std::int64_t rows = job.axes[0].extent / side;
    const std::int64_t cols = job.axes[1].extent / side;
    // The shorter way is shared evenly among its tiles, and is cut only at whole sectors.
    const bool is_flat = rows < cols;
    const std::int64_t extent = std::min(rows, cols);
    // Writes suffer more from short pieces than reads do.
    const bool is_low = is_flat && extent <= 8 * usual;
    const std::int64_t pieces = blocks_for(extent, is_low ? usual * 3 / 2 : usual);
    const std::int64_t shorter =
        pieces == 1 ? extent : blocks_for(extent, pieces * sector) * sector;
    const std::int64_t longer = size / shorter / sector * sector;
    const Side height(is_flat ? shorter : longer);
    const Side width(is_flat ? longer : shorter);
    const std::int64_t down = blocks_for(rows, height.length);
    const std::int64_t across = blocks_for(cols, width.length);
    // Blocks that share sectors should run together, and if only some can, those that write them.
    const bool goes_down = is_flat || across > few_tiles;
    queue.launch(transpose<T, side>, down * across, transpose_threads,
                 Squares<T>{static_cast<const T*>(job.from), static_cast<T*>(job.to), rows, cols,
                            job.axes[0].from / side, job.axes[1].to / side, height, width,
                            goes_down,
                            divisor_of(static_cast<std::uint32_t>(goes_down ? down : across)),
                            down > 1 ? static_cast<std::uint32_t>(sector - 1) : 0});
}

bool is_in_words(const TransposeJob& job) {
    const auto addresses =
        reinterpret_cast<std::intptr_t>(job.from) | reinterpret_cast<std::intptr_t>(job.to);
    return (addresses |
            (job.axes[0].extent | job.axes[1].extent | job.axes[0].from | job.axes[1].to) *
                job.element_bytes) %
               4 ==
           0;
}

} // namespace

void transpose_matrix(const TransposeJob& job, const Queue& queue) {
    with_element(job, [&]<class T>(T) {
        if constexpr (sizeof(T) < 4)
            if (is_in_words(job)) return transpose_squares<ops::u32, 4 / sizeof(T)>(job, queue);
        transpose_squares<T, 1>(job, queue);
    });
}

} // namespace gpuvec::cuda
