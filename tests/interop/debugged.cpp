// A program for gdb to stop, and show the variables of.
#include <gpu/gpu.hpp>

#include <csignal>

int main() {
    const gpu::vector<float> vector{1, 2.5, 4};
    const gpu::matrix<int> matrix{{1, 2}, {3, 4}};
    const auto column = matrix.col(1);
    const auto lazy = vector * 2;
    const gpu::scalar<float> total = gpu::sum(vector);
    const gpu::vector<int> none;
    const gpu::vector<int> many = gpu::iota<int>(1000);
    return std::raise(SIGTRAP);
}
