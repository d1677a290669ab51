// Heats one edge of a plate and holds the others at zero, until the temperature settles. A step is
// one kernel over five blocks of the same matrix, and the host waits only once in 200 steps.
// Usage: heat [PICTURE.ppm]
#include "picture.hpp"

#include <gpu/gpu.hpp>

#include <iomanip>
#include <iostream>

namespace {

/// From black through red and yellow to white, in bands of five degrees.
gpu::expr<Colour, 2> glow(const gpu::matrix<float>& degrees) {
    const auto heat = gpu::sqrt(gpu::ceil(degrees / 5) / 20);
    const auto part = [&](int start) {
        return gpu::saturate<Grey>(255 * (3.3 * heat - 0.3 - start));
    };
    return gpu::cast<Colour>(part(0) << 16 | part(1) << 8 | part(2));
}

} // namespace

int main(int count, char** arguments) try {
    constexpr int h = 121, w = 241;
    constexpr float k = 0.24F; // stable up to a quarter

    gpu::matrix<float> u(h, w);
    u.row(0) = 100;
    auto next = u;
    const auto at = [&](int dy, int dx) { return u.block(1 + dy, 1 + dx, h - 2, w - 2); };

    int steps = 0;
    while (steps < 100'000) {
        next.block(1, 1, h - 2, w - 2) =
            at(0, 0) + k * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
        swap(u, next);
        if (++steps % 200 == 0 && gpu::max(gpu::abs(u - next)).get() < 2e-4F) break;
    }

    const float centre = u(h / 2, w / 2);
    std::cout << h << " x " << w << " cells on " << u.device() << '\n'
              << std::fixed << std::setprecision(3) << "centre: " << centre << " degrees after "
              << steps << " steps\n";

    Picture<Colour> picture(h, w);
    glow(u).copy_to(picture.at(0, 0), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "heat.ppm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
