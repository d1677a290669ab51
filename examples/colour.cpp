// A colour image is an array of height x width x 3. The picture has one with a blue cast, the same
// in balance, its edges, and a mosaic of it.
// Usage: colour [PICTURE.ppm]
#include "picture.hpp"

#include <gpu/gpu.hpp>

#include <iostream>

namespace {

using gpu::along;
using gpu::newaxis;
using gpu::whole;
using Image = gpu::array<std::uint8_t, 3>;

constexpr int side = 192, cell = 12;

/// Three coloured discs that overlap, in blue light.
Image discs() {
    const gpu::shape extents{side, side, 3};
    const auto turn = 2.0944F * gpu::index<float>(extents, 2);
    const auto distance = gpu::hypot(gpu::index<float>(extents, 0) - 100 + 34 * gpu::cos(turn),
                                     gpu::index<float>(extents, 1) - 96 + 34 * gpu::sin(turn));
    const gpu::vector<float> light{0.5F, 0.7F, 1};
    return gpu::saturate<std::uint8_t>((50 + 130 * gpu::clamp(56 - distance, 0, 1)) *
                                       light(newaxis, newaxis));
}

} // namespace

int main(int count, char** arguments) try {
    const Image image = discs();

    // Each channel is scaled to the mean of them all.
    const auto means = gpu::mean(image, along(0, 1), gpu::keepdims);
    const Image balanced = gpu::saturate<std::uint8_t>(image * (gpu::mean(means) / means));

    const auto slope = [&](int axis) {
        return gpu::shift(balanced, 1, along(axis), gpu::boundary::reflect) -
               gpu::shift(balanced, -1, along(axis), gpu::boundary::reflect);
    };
    const auto edges = gpu::saturate<std::uint8_t>(2 * gpu::hypot(slope(0), slope(1)));

    const gpu::shape cells{side / cell, cell, side / cell, cell, 3};
    const auto flat = gpu::mean(gpu::reshape(balanced, cells), along(1, 3), gpu::keepdims);
    const auto mosaic =
        gpu::reshape(gpu::broadcast_to(gpu::saturate<std::uint8_t>(flat), cells), image.shape());

    std::cout << image.shape() << " bytes on " << image.device() << '\n'
              << "means: " << gpu::flatten(means) << ", then " << gpu::mean(balanced, along(0, 1))
              << '\n';

    const Image all = gpu::concat(image, balanced, edges, mosaic, along(1));
    Picture<Colour> picture(side, 4 * side);
    gpu::cast<Colour>(all(whole, whole, 0) << 16 | all(whole, whole, 1) << 8 | all(whole, whole, 2))
        .copy_to(picture.at(0, 0), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "colour.ppm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
