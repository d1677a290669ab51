// Usage: bench [gpu|host|cpu]
#include "report.hpp"

#include <gpu/gpu.hpp>

#include <iostream>

int main(int count, char** arguments) try {
    const auto wanted = [&](std::string_view part) { return count == 1 || part == arguments[1]; };
    const double start_up = bench::milliseconds([] { gpu::default_device(); });
    std::cout << gpu::info() << "Start-up: " << static_cast<int>(start_up) << " ms" << std::endl;
    if (!gpu::default_device().is_gpu())
        std::cout << "\nGPU benchmarks skipped: no GPU is in use\n";
#ifdef BENCH_CUDA
    const bool has_gpu = gpu::default_device().is_gpu();
    if (has_gpu && wanted("gpu")) bench::run_gpu_benchmarks();
    if (has_gpu && wanted("host")) bench::run_host_memory_benchmarks();
#endif
    if (wanted("cpu")) bench::run_cpu_benchmarks();
    return bench::finish() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
