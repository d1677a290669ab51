// Scans with gpuvec and with own_cub.cu in turn.
#include <gpu/gpu.hpp>

#include <iostream>

extern unsigned last_of_own_scan(unsigned size);

int main() {
    constexpr unsigned size = 100'000;
    const auto ours = [] {
        return gpu::inclusive_scan<unsigned>(gpu::full(size, 2U)).to_host().back();
    };
    std::cout << ours() << ' ' << last_of_own_scan(size) << ' ' << ours() << '\n';
}
