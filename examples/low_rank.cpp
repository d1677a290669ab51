// Compresses an image by keeping only its largest singular values, and shows it at three ranks
// beside the original.
// Usage: low_rank [PICTURE.pgm]
#include "picture.hpp"

#include <gpu/linalg.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>

namespace {

constexpr int h = 240, w = 200, gap = 8;

/// A ringed planet. Its curves and slopes need many ranks, where upright edges would need few.
gpu::matrix<Grey> planet() {
    const auto x = (gpu::col_index<double>(h, w) - w / 2) / 52;
    const auto y = (gpu::row_index<double>(h, w) - h / 2) / 52;
    const auto along = 0.8 * x - 0.6 * y, across = 0.6 * x + 0.8 * y;
    const auto depth = gpu::sqrt(gpu::maximum(1 - x * x - y * y, 0));
    const auto light = gpu::maximum(0.7 * depth - 0.5 * x - 0.5 * y, 0);
    const auto globe = 25 + light * (205 + 20 * gpu::sin(14 * (across - 0.3 * depth)));
    const auto radius = gpu::hypot(along, across / 0.3);
    const auto on_ring = radius > 1.37 && radius < 2.13 && (across > 0 || depth == 0);
    return gpu::saturate<Grey>(gpu::where(on_ring, 165 + 45 * gpu::cos(17 * radius),
                                          gpu::where(depth > 0, globe, 60 + 12 * y)));
}

} // namespace

int main(int count, char** arguments) try {
    const gpu::matrix<Grey> image = planet();
    std::cout << h << " x " << w << " pixels on " << image.device() << '\n'
              << std::fixed << std::setprecision(3);

    const auto [u, s, vh] = gpu::svd(gpu::cast<float>(image));

    Picture<Grey> picture(h, 4 * w + 3 * gap, 255);
    int left = 0;
    for (const int rank : {3, 10, 30}) {
        const gpu::matrix<float> kept = gpu::matmul(
            u.block(0, 0, h, rank) * gpu::as_row(s.slice(0, rank)), vh.block(0, 0, rank, w));
        std::cout << "rank " << rank << ": RMS error of "
                  << gpu::sqrt(gpu::mean(gpu::abs2(kept - image))).get() << " levels, from "
                  << std::lround(100.0 * rank * (h + w) / (h * w)) << "% as many numbers\n";
        gpu::saturate<Grey>(kept).copy_to(picture.at(0, left), picture.pitch());
        left += w + gap;
    }
    image.copy_to(picture.at(0, left), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "low_rank.pgm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
