// Adds two vectors on the GPU, or on the CPU if there is none.
#include <gpu/gpu.hpp>

#include <iostream>

int main() {
    gpu::vector<int> a{1, 2, 3, 4, 5}, b{10, 20, 30, 40, 50};
    gpu::vector c = gpu::add(a, b);
    std::cout << c << '\n';
}
