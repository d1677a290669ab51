// Plots the spectra of two interleaved channels of 16-bit samples, averaged over windowed frames.
// The samples go to the device as they are, and one call transforms all the frames of a channel.
// Usage: spectrum [PICTURE.ppm]
#include "picture.hpp"

#include <gpu/fft.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <random>

namespace {

constexpr int channels = 2, frames = 32, n = 1536, bins = n / 2 + 1;
constexpr double sample_rate = 48'000;
constexpr float volts_per_step = 2.0F / 32'768;
constexpr double two_pi = 2 * std::numbers::pi;

/// Stands in for a converter: a distorted tone on an offset, and two tones in more noise.
std::vector<std::int16_t> record() {
    std::mt19937 engine(1);
    std::normal_distribution<double> noise;
    std::vector<std::int16_t> samples;
    const auto add = [&](double volts) {
        samples.push_back(static_cast<std::int16_t>(std::lround(volts / volts_per_step)));
    };
    for (int i = 0; i < frames * n; ++i) {
        const auto tone = [&](double hertz) { return std::sin(two_pi * hertz * i / sample_rate); };
        add(0.25 + 0.5 * tone(2'500) + 0.01 * tone(7'500) + 0.002 * tone(12'500) +
            0.0002 * noise(engine));
        add(0.1 * tone(10'000) + 0.03 * tone(19'010) + 0.003 * noise(engine));
    }
    return samples;
}

/// The amplitude in each bin, in dB above one volt. The first and the last read 6 dB high.
gpu::vector<float> spectrum(const gpu::vector<std::int16_t>& raw, int channel) {
    const gpu::vector<float> window = 0.5 - 0.5 * gpu::cos(two_pi / n * gpu::iota<float>(n));
    const auto gain = gpu::sum(window);
    const auto volts =
        gpu::reshape(raw.slice(channel, frames * n, channels), frames, n) * volts_per_step;
    const auto centred = volts - gpu::mean(volts, gpu::per_row);
    const auto power = gpu::abs2(gpu::rfft(centred * gpu::as_row(window), gpu::per_row));
    return 10 * gpu::log10(gpu::mean(power, gpu::per_column) * (4 / (gain * gain)) + 1e-20);
}

// The plot has a column for each bin, and runs down from 0 to -120 dB.
constexpr int rows_per_db = 2, height = 120 * rows_per_db + 1;

/// With lines every 20 dB and 2 kHz.
gpu::matrix<Colour> graph_paper() {
    const auto y = gpu::row_index(height, bins), x = gpu::col_index(height, bins);
    return gpu::where(y % (20 * rows_per_db) == 0 || x % (n / 24) == 0, Colour{0xDDDDDD},
                      Colour{0xFFFFFF});
}

/// Each column joins its level to that of the one before.
void draw(gpu::matrix<Colour>& plot, const gpu::vector<float>& db, Colour ink) {
    const auto here = gpu::as_row(-rows_per_db * db);
    const auto before = gpu::shift(here, 0, 1, gpu::boundary::clamp);
    const auto y = gpu::row_index<float>(height, bins);
    plot = gpu::where(y > gpu::minimum(here, before) - 1 && y < gpu::maximum(here, before) + 1, ink,
                      plot);
}

} // namespace

int main(int count, char** arguments) try {
    const gpu::vector<std::int16_t> raw = record();
    std::cout << frames << " frames of " << n << " samples on " << raw.device() << '\n'
              << std::fixed << std::setprecision(2);

    gpu::matrix<Colour> plot = graph_paper();
    for (int channel = 0; channel < channels; ++channel) {
        const gpu::vector<float> db = spectrum(raw, channel);
        const std::int64_t peak = gpu::argmax(db.slice(1, n / 2)).get() + 1;
        std::cout << "channel " << channel << ": peak of " << db[peak] << " dB in bin " << peak
                  << ", noise at " << gpu::sorted(db)[bins / 2] << " dB\n";
        draw(plot, db, channel == 0 ? 0x1F5FBF : 0xE06C00);
    }

    Picture<Colour> picture(height, bins);
    plot.copy_to(picture.at(0, 0), picture.pitch());
    picture.save(count > 1 ? arguments[1] : "spectrum.ppm");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
