#include "cuda/kernels/permute_ragged.hpp"

namespace gpuvec::cuda {
namespace {

/// The next tile is on its way while this one is written.
template <class Word, class Piece>
__global__ __launch_bounds__(permute_threads,
                             1) void permute(const GPUVEC_GRID_CONSTANT Permutation job) {
    __shared__ Word tile[permute_words];
    __shared__ TileStart starts[permute_threads];
    const std::uint32_t tiles = (job.tiles - 1 - blockIdx.x) / gridDim.x + 1;
    if (threadIdx.x < tiles)
        starts[threadIdx.x] = start_of_tile(job, blockIdx.x + threadIdx.x * gridDim.x);
    Permuter<Word, Piece> own(job, threadIdx.x);
    __syncthreads();
    own.read(starts[0].from);
    for (std::uint32_t index = 0; index < tiles; ++index) {
        own.stash(tile);
        if (index + 1 < tiles) own.read(starts[index + 1].from);
        __syncthreads();
        own.write(tile, starts[index].to);
        __syncthreads();
    }
}

__global__
__launch_bounds__(ragged_threads,
                  4) void permute_ragged(const GPUVEC_GRID_CONSTANT RaggedPermutation job) {
    __shared__ std::uint32_t tile[ragged_tile_bytes / 4];
    const RaggedPermuter own(job, blockIdx.x, threadIdx.x);
    own.read(tile);
    __syncthreads();
    own.write(tile);
}

} // namespace

const void* ragged_kernel() { return reinterpret_cast<const void*>(permute_ragged); }

const void* permute_kernel(const Permutation& job) {
    const void* kernel = nullptr;
    with_pieces(job, [&kernel]<class Word, class Piece>(Word, Piece) {
        kernel = reinterpret_cast<const void*>(permute<Word, Piece>);
    });
    return kernel;
}

} // namespace gpuvec::cuda
