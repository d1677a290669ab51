// The ripple tank's picture. Knows nothing of widgets, and may run on any thread.
#pragma once

#include <QRgb>
#include <QString>
#include <QVector>

struct Frame {
    QVector<QRgb> pixels; ///< empty after a failure
    QString status;       ///< the device and the time taken, or what went wrong
};

struct Settings {
    int sources;
    float wavelength, blur; ///< in pixels
};

/// The colour of the water at each point (x, y), with the sources in a ring round the origin.
/// The points are rows of so many `columns`. Where x is positive, the water is blurred.
Frame compute_frame(const QVector<float>& x, const QVector<float>& y, int columns,
                    Settings settings);
