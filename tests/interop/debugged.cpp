// A program for gdb to stop, and show the variables of.
#include <gpu/gpu.hpp>

#include <csignal>
#include <iostream>

int main() {
    const gpu::vector<float> vector{1, 2.5, 4};
    const gpu::matrix<int> matrix{{1, 2}, {3, 4}};
    const gpu::array<int, 5> five = gpu::reshape(matrix, gpu::shape{2, 1, 1, 1, 2});
    const auto column = matrix.col(1);
    const auto lazy = vector * 2;
    const gpu::scalar<float> total = gpu::sum(vector);
    const gpu::vector<int> none;
    const gpu::vector<int> many = gpu::iota<int>(1000);
    const auto halves = gpu::cast<gpu::half>(vector.slice(1, 1));
    const auto brains = gpu::cast<gpu::bfloat16>(-vector.slice(1, 1));
    const gpu::vector<float> wrong = gpu::gather(vector, many);
    if (std::raise(SIGTRAP) != 0) return 1;
    try {
        gpu::synchronize();
    } catch (const gpu::error& error) {
        std::cout << "still thrown: " << error.what() << '\n';
    }
}
