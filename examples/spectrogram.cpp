// A rising tone under a whistle, and the same after a notch filter. The picture has the spectrogram
// of each.
// Usage: spectrogram [PICTURE.ppm]
#include "picture.hpp"

#include <gpu/signal.hpp>

#include <iostream>
#include <numbers>

namespace {

constexpr double rate = 8000, whistle = 1500, turn = 2 * std::numbers::pi;
constexpr int segment = 512, hop = 128, columns = 376, rows = segment / 2 + 1, gap = 8;

/// The second-order section that removes a band of about `width` Hz.
std::array<double, 6> notch(double hertz, double width) {
    const double gain = 1 / (1 + std::tan(turn * width / rate / 2));
    const double middle = -2 * gain * std::cos(turn * hertz / rate);
    return {gain, middle, gain, 1, middle, 2 * gain - 1};
}

gpu::matrix<double> decibels_of(const gpu::vector<double>& sound) {
    return 20 * gpu::log10(gpu::abs(gpu::stft(sound, gpu::hann(segment, gpu::periodic), hop)));
}

/// From black at -80 dB, through red, to white at 0, with the highest frequency on top.
gpu::expr<Colour, 2> colours_of(const gpu::matrix<double>& decibels) {
    const auto level = 3 * (1 + gpu::flip(decibels, 0) / 80);
    const auto ramp = [&](int from) {
        return gpu::cast<Colour>(255 * gpu::clamp(level - from, 0, 1));
    };
    return ramp(0) << 16 | ramp(1) << 8 | ramp(2);
}

} // namespace

int main(int count, char** arguments) try {
    const auto time = gpu::iota<double>((columns - 1) * hop) / rate;
    const gpu::vector<double> sound = 0.5 * gpu::sin(turn * (200 + 300 * time) * time) +
                                      gpu::sin(turn * whistle * time) +
                                      0.01 * gpu::rng(1).normal<double>(time.size());
    const gpu::vector<double> filtered = gpu::sosfilt({notch(whistle, 100)}, sound);

    const gpu::matrix<double> before = decibels_of(sound), after = decibels_of(filtered);
    const int bin = static_cast<int>(whistle / rate * segment);
    std::cout << "the whistle: " << gpu::median(before.row(bin)) << " dB, then "
              << gpu::median(after.row(bin)) << " dB\n";

    Picture<Colour> picture(rows, 2 * columns + gap, 0xFFFFFF);
    colours_of(before).copy_to(picture.at(0, 0), picture.pitch());
    colours_of(after).copy_to(picture.at(0, columns + gap), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "spectrogram.ppm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
