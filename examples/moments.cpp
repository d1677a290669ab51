// The bounding box of a cloud of points, with its centre and covariance, in one pass.
#include <gpu/gpu.hpp>

#include <iostream>

int main() try {
    constexpr std::size_t n = 1 << 20;
    gpu::rng random(1);
    const gpu::vector<double> x = 3 + 4 * random.uniform(n), y = 0.5 * x + random.uniform(n);

    // A value stands for some points: their box, number and means, and the sums of the products of
    // their distances from those means. Two such values make one without cancellation.
    const auto merge = [](const auto& a, const auto& b) {
        const auto& [left_a, right_a, bottom_a, top_a, n_a, x_a, y_a, xx_a, xy_a] = a;
        const auto& [left_b, right_b, bottom_b, top_b, n_b, x_b, y_b, xx_b, xy_b] = b;
        const auto share = n_b / (n_a + n_b), dx = x_b - x_a, dy = y_b - y_a;
        return std::tuple{gpu::minimum(left_a, left_b),
                          gpu::maximum(right_a, right_b),
                          gpu::minimum(bottom_a, bottom_b),
                          gpu::maximum(top_a, top_b),
                          n_a + n_b,
                          x_a + share * dx,
                          y_a + share * dy,
                          xx_a + xx_b + n_a * share * dx * dx,
                          xy_a + xy_b + n_a * share * dx * dy};
    };
    constexpr double far = 1e300;
    const auto [left, right, bottom, top, count, mean_x, mean_y, xx, xy] =
        gpu::reduce(std::forward_as_tuple(x, x, y, y, 1.0, x, y, 0.0, 0.0),
                    std::tuple{far, -far, far, -far, 0, 0, 0, 0, 0}, merge);

    std::cout << "x from " << left << " to " << right << ", y from " << bottom << " to " << top
              << "\ncentre " << mean_x << ", " << mean_y << "\nvariance of x " << xx / count
              << ", slope " << xy / xx << '\n';
} catch (const gpu::error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
