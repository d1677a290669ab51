// Estimates pi from random points in a square. The points are drawn as they are counted, so no
// array holds them, however many there are.
#include <gpu/gpu.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

int main() try {
    const gpu::device device = gpu::default_device();
    const std::size_t n = std::size_t{1} << (device.is_gpu() ? 33 : 23);

    gpu::rng random(2024);
    const auto x = random.uniform<float>(n), y = random.uniform<float>(n);
    const std::int64_t hits = gpu::count(x * x + y * y <= 1).get();

    const double share = static_cast<double>(hits) / static_cast<double>(n);
    const double pi = 4 * share;
    const double standard_error = 4 * std::sqrt(share * (1 - share) / static_cast<double>(n));
    std::cout << n << " points on " << device << '\n'
              << std::fixed << std::setprecision(6) << "pi = " << pi << " +- " << standard_error
              << '\n';
    return std::abs(pi - std::numbers::pi) < 5 * standard_error ? 0 : 1;
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
