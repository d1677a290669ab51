// Throws balls at all angles, as a vector of structs, and finds the one that lands furthest.
#include <gpu/gpu.hpp>

#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

namespace {

struct Ball {
    double x, y, vx, vy;
    int degrees;
};

} // namespace

int main() try {
    constexpr double speed = 20, gravity = 9.81, dt = 0.001;
    std::vector<Ball> thrown;
    for (int degrees = 1; degrees < 90; ++degrees) {
        const double angle = degrees * std::numbers::pi / 180;
        thrown.push_back({0, 0, speed * std::cos(angle), speed * std::sin(angle), degrees});
    }

    gpu::vector<Ball> flying = thrown, landed;
    while (!flying.empty()) {
        auto [x, y, vx, vy, degrees] = flying.fields();
        for (int step = 0; step < 100; ++step) {
            const auto time = gpu::where(y < 0, 0.0, dt);
            gpu::tie(x, y, vy) = std::tuple{x + vx * time, y + (vy - gravity * time / 2) * time,
                                            vy - gravity * time};
        }
        landed = gpu::concat(landed, gpu::select(y < 0, flying));
        flying = gpu::select(y >= 0, flying);
    }

    gpu::sort(landed, [](const auto& a, const auto& b) { return a[&Ball::x] > b[&Ball::x]; });
    const Ball best = landed[0];
    std::cout << landed.size() << " landed, the furthest at " << best.x << " m from "
              << best.degrees << " degrees\n";
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
