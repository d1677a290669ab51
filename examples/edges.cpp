// An edge detector on a noisy colour image. The picture has the image, the same after a median and
// a blur, and the edges of that.
// Usage: edges [PICTURE.ppm]
#include "picture.hpp"

#include <gpu/image.hpp>

#include <iostream>

namespace {

using gpu::along;
using gpu::newaxis;
using gpu::whole;
using Image = gpu::array<std::uint8_t, 3>;

constexpr int side = 256;

/// A sun over a roof, with one pixel in twenty spoilt.
Image scene() {
    const gpu::shape extents{side, side, 3};
    const auto y = gpu::index<float>(extents, 0), x = gpu::index<float>(extents, 1);
    const gpu::vector<float> sky{90, 150, 230}, sun{250, 210, 70}, roof{170, 60, 50};
    const auto clean = gpu::where(
        y > 130 + gpu::abs(x - 100), roof(newaxis, newaxis),
        gpu::where(gpu::hypot(y - 80, x - 170) < 48, sun(newaxis, newaxis), sky(newaxis, newaxis)));
    gpu::rng random(1);
    return gpu::saturate<std::uint8_t>(gpu::where(random.uniform<float>(extents) < 0.05F,
                                                  255 * random.uniform<float>(extents), clean));
}

} // namespace

int main(int count, char** arguments) try {
    const Image image = scene();

    const auto plane = along(0, 1); // each channel by itself
    const gpu::array<float, 3> smooth =
        gpu::gaussian_filter(gpu::median_filter(image, 3, plane), 1, plane);
    const auto slope = gpu::hypot(gpu::sobel(smooth, 0, plane), gpu::sobel(smooth, 1, plane));
    const gpu::matrix<bool> edges = gpu::max(slope, along(2)) > 250;

    std::cout << gpu::count(edges) << " pixels of edges on " << image.device() << '\n';

    const auto lines = gpu::broadcast_to(255 * edges(whole, whole, newaxis), image.shape());
    const Image all = gpu::saturate<std::uint8_t>(gpu::concat(image, smooth, lines, along(1)));
    Picture<Colour> picture(side, 3 * side);
    gpu::cast<Colour>(all(whole, whole, 0) << 16 | all(whole, whole, 1) << 8 | all(whole, whole, 2))
        .copy_to(picture.at(0, 0), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "edges.ppm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
