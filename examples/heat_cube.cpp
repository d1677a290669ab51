// A cube whose faces are held at zero cools from two hot spots. A step is one kernel over seven
// parts of the same array. The picture has five slices through the cube, side by side.
// Usage: heat_cube [PICTURE.pgm]
#include "picture.hpp"

#include <gpu/gpu.hpp>

#include <iomanip>
#include <iostream>

int main(int count, char** arguments) try {
    using gpu::range;
    constexpr int side = 49, steps = 120, zoom = 3;
    constexpr float k = 0.125F; // stable up to a sixth

    gpu::array<float, 3> u(gpu::shape{side, side, side});
    u(range(10, 22), range(8, 20), range(8, 28)) = 100;
    u(range(28, 38), range(26, 42), range(30, 40)) = 100;
    auto next = u;

    const range in(1, -1), up(2, {}), down({}, -2);
    for (int step = 0; step < steps; ++step) {
        const auto around = u(up, in, in) + u(down, in, in) + u(in, up, in) + u(in, down, in) +
                            u(in, in, up) + u(in, in, down);
        next(in, in, in) = u(in, in, in) + k * (around - 6 * u(in, in, in));
        swap(u, next);
    }
    std::cout << u.shape() << " cells on " << u.device() << '\n'
              << std::fixed << std::setprecision(4) << "centre: " << u(24, 24, 24)
              << " degrees after " << steps << " steps\n";

    const auto slices = gpu::saturate<Grey>(255 * gpu::sqrt(u(range(8, -8, 8)) / gpu::max(u)));
    const auto large = gpu::repeat(gpu::repeat(slices, zoom, 1), zoom, 2);
    Picture<Grey> picture(zoom * side, 5 * zoom * side);
    gpu::reshape(gpu::permute(large, {1, 0, 2}), zoom * side, 5 * zoom * side)
        .copy_to(picture.at(0, 0), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "heat_cube.pgm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
