// The whole of an application that has gpuvec as a Meson subproject.
#include <gpu/gpu.hpp>

#include <iostream>

int main() {
    const gpu::vector<int> a{1, 2}, b{3, 4};
    std::cout << a + b << " on " << a.device() << '\n';
}
