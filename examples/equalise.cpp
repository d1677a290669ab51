// Brings out the detail in a foggy 8-bit image by equalising its histogram, and shows it before and
// after. Between the upload and the download the host never waits.
// Usage: equalise [PICTURE.pgm]
#include "picture.hpp"

#include <gpu/gpu.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>

namespace {

constexpr int h = 240, w = 360, gap = 8;

/// Stands in for a camera: the sun over six ranges of hills, in few levels of grey.
Grey foggy_hills(double y, double x) {
    double level = 150 - 12 * y + 30 / (1 + std::pow(std::hypot(x - 1.1, y - 0.17) / 0.07, 2));
    for (int range = 0; range < 6; ++range) {
        double ridge = 0.32 + 0.11 * range;
        for (int wave = 1; wave < 40; wave *= 2)
            ridge += 0.045 / wave * std::sin(wave * (4.3 + 0.6 * range) * x + 2.4 * range + wave);
        if (y > ridge) level = 137 - 4.5 * range + 45 * (y - ridge);
    }
    return static_cast<Grey>(level);
}

void equalise(gpu::matrix<Grey>& image) {
    const auto [low, high] = gpu::minmax(image);
    image = gpu::saturate<Grey>((image - low) * 255.0F / gpu::maximum(high - low, 1));

    // Each level becomes the share of the pixels that are no brighter, the darkest aside.
    const auto pixels = std::ssize(image);
    const auto cdf = gpu::inclusive_scan(gpu::bincount(image, 256));
    const auto darkest = gpu::min(gpu::where(cdf > 0, cdf, pixels));
    const gpu::vector<Grey> table =
        gpu::saturate<Grey>((cdf - darkest) * 255.0 / gpu::maximum(pixels - darkest, 1));
    image = gpu::gather(table, image);
}

} // namespace

int main(int count, char** arguments) try {
    Picture<Grey> picture(h, 2 * w + gap, 255);
    for (int y = 0; y < h; ++y)
        for (int x = 0; x < w; ++x) *picture.at(y, x) = foggy_hills(1.0 * y / h, 1.0 * x / h);

    gpu::matrix<Grey> image(picture.at(0, 0), h, w, picture.pitch());
    const auto before = gpu::stddev(image);
    equalise(image);
    const auto after = gpu::stddev(image);
    image.copy_to(picture.at(0, w + gap), picture.pitch());

    std::cout << h << " x " << w << " pixels on " << image.device() << '\n'
              << std::fixed << std::setprecision(2) << "standard deviation: " << before.get()
              << " before, " << after.get() << " after\n";
    picture.save(count > 1 ? arguments[1] : "equalise.pgm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
