// Converts int16 samples in ordinary memory to decibels, in ordinary memory. Any size works.
#include <gpu/gpu.hpp>

#include <iostream>

int main() {
    const std::vector<std::int16_t> samples{10000, -1000, 100, -10};
    std::vector<float> decibels(samples.size());

    gpu::host_transform(
        decibels, [](auto sample) { return 20 * gpu::log10(gpu::abs(sample / 10000.F)); }, samples);

    for (const float level : decibels) std::cout << level << ' ';
    std::cout << '\n'; // 0 -20 -40 -60
}
