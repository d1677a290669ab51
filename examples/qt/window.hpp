// A picture and three sliders. Frames are computed on a worker thread, so the sliders never stick.
#pragma once

#include "waves.hpp"

#include <QFutureWatcher>
#include <QLabel>
#include <QSlider>

#include <functional>

class Window : public QWidget {
public:
    Window();

    /// Called after each frame is shown, with whether it could be computed.
    std::function<void(bool)> on_frame;

private:
    void request_frame();
    void show_frame();

    QVector<float> x_, y_;
    QLabel* picture_ = new QLabel;
    QLabel* status_ = new QLabel("Starting...");
    QSlider* sources_;
    QSlider* wavelength_;
    QSlider* blur_;
    QFutureWatcher<Frame> worker_;
    bool is_busy_ = false;
    bool is_stale_ = false;
};
