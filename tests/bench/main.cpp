// Usage: bench [gpu|cpu]
#include "report.hpp"

#include <gpu/gpu.hpp>

#include <iostream>

int main(int count, char** arguments) try {
    const std::string_view only = count > 1 ? arguments[1] : "";
    const double start_up = bench::milliseconds([] { gpu::default_device(); });
    std::cout << gpu::info() << "Start-up: " << static_cast<int>(start_up) << " ms" << std::endl;
    if (!gpu::default_device().is_gpu())
        std::cout << "\nGPU benchmarks skipped: no GPU is in use\n";
#ifdef BENCH_CUDA
    else if (only != "cpu") bench::run_gpu_benchmarks();
#endif
    if (only != "gpu") bench::run_cpu_benchmarks();
    return bench::finish() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
