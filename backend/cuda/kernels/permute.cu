#include "cuda/kernels/permute.hpp"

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

} // namespace

const void* permute_kernel(const Permutation& job) {
    const void* kernel = nullptr;
    with_pieces(job, [&kernel]<class Word, class Piece>(Word, Piece) {
        kernel = reinterpret_cast<const void*>(permute<Word, Piece>);
    });
    return kernel;
}

} // namespace gpuvec::cuda
