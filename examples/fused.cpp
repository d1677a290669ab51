// Runs a five-input expression over large vectors as one kernel, and reports its speed.
#include <gpu/gpu.hpp>

#include <chrono>
#include <iomanip>
#include <iostream>

int main() try {
    const gpu::device device = gpu::default_device();
    const std::size_t n = std::size_t{1} << (device.is_gpu() ? 26 : 24);
    const auto ramp = gpu::linspace<float>(0, 1, n);
    const gpu::vector<float> a = ramp, b = ramp + 1, c = gpu::sin(ramp), d = gpu::sqrt(ramp),
                             e = 2 * ramp;
    gpu::vector<float> y(n);

    constexpr int rounds = 20;
    gpu::synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) y = a * b + c * d - e;
    gpu::synchronize();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    const double seconds = elapsed.count() / rounds;
    const double bytes = 6.0 * sizeof(float) * static_cast<double>(n);
    std::cout << "a * b + c * d - e = " << std::setprecision(3) << y << '\n'
              << std::fixed << std::setprecision(2) << n << " floats on " << device << ": "
              << seconds * 1e3 << " ms, " << std::setprecision(0) << bytes / seconds / 1e9
              << " GB/s\n";
    if (!device.is_gpu()) std::cout << '\n' << gpu::info();
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
