#include "waves.hpp"

#include <QElapsedTimer>
#include <gpu/image.hpp>

#include <cmath>
#include <numbers>

namespace {

using Field = gpu::expr<float>;

constexpr float turn = 2 * std::numbers::pi_v<float>;
constexpr float ring_radius = 110;

Field height_at(const Field& x, const Field& y, int sources, float wavelength) {
    Field height = gpu::full(x.size(), 0.F);
    for (int source = 0; source < sources; ++source) {
        const float angle = turn * static_cast<float>(source) / static_cast<float>(sources);
        const Field distance =
            gpu::hypot(x - ring_radius * std::sin(angle), y + ring_radius * std::cos(angle));
        height += gpu::cos(distance * (turn / wavelength)) / (1 + distance / 220);
    }
    return height / std::sqrt(sources);
}

/// From navy in the troughs, through teal, to pale gold on the crests.
gpu::expr<QRgb> colour_of(const Field& height) {
    const Field t = 0.5F + 0.5F * gpu::tanh(1.3F * height);
    const auto red = gpu::cast<QRgb>(8 + 247 * t * t * t * t);
    const auto green = gpu::cast<QRgb>(18 + 222 * t * gpu::sqrt(t));
    const auto blue = gpu::cast<QRgb>(52 + t * (230 - 90 * t));
    return 0xff000000U | red << 16 | green << 8 | blue;
}

} // namespace

Frame compute_frame(const QVector<float>& x, const QVector<float>& y, int columns,
                    Settings settings) try {
    const QString device = QString::fromStdString(gpu::default_device().name());
    QVector<QRgb> pixels(x.size());
    QElapsedTimer timer;
    timer.start();
    const gpu::vector<float> across = x, down = y;
    const gpu::vector<float> height =
        height_at(across, down, settings.sources, settings.wavelength);
    const auto blurred =
        gpu::gaussian_filter(gpu::reshape(height, x.size() / columns, columns), settings.blur);
    colour_of(gpu::where(across > 0, gpu::flatten(blurred), height)).copy_to(pixels);
    const double milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
    return {pixels, QString("%1 ms on %2").arg(milliseconds, 0, 'f', 1).arg(device)};
} catch (const gpu::error& error) {
    return {{}, error.what()};
}
