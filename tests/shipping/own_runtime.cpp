// An application with a CUDA runtime of its own beside gpuvec's. Where there is a GPU, it also
// resets the device after gpu::shutdown(), and hands gpuvec memory that it has pinned itself.
#include <cuda_runtime_api.h>
#include <gpu/gpu.hpp>

#include <algorithm>
#include <span>

namespace {

constexpr std::size_t size = 1 << 21;

bool doubles(std::span<int> host) {
    std::ranges::fill(host, 21);
    (gpu::vector<int>(host) * 2).copy_to(host);
    return std::ranges::count(host, 42) == size;
}

} // namespace

int main() {
    std::vector<int> ordinary(size);
    int version = 0;
    if (cudaRuntimeGetVersion(&version) != cudaSuccess || !doubles(ordinary)) return 1;
    if (!gpu::default_device().is_gpu()) return 0;

    gpu::shutdown();
    void* pinned = nullptr;
    if (cudaDeviceReset() != cudaSuccess || !doubles(ordinary)) return 2;
    gpu::shutdown();
    if (cudaMallocHost(&pinned, size * sizeof(int)) != cudaSuccess) return 3;
    const bool is_direct = doubles({static_cast<int*>(pinned), size}) &&
                           gpu::default_device().usage().pinned_bytes == 0;
    return is_direct ? 0 : 4;
}
