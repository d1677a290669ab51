#include "window.hpp"

#include <QFormLayout>
#include <QtConcurrentRun>

#include <utility>

namespace {

constexpr int columns = 800;
constexpr int rows = 450;

constexpr const char* style_sheet = R"(
    QWidget { background: #0b1424; color: #dce7f2; font-size: 14px; }
    QLabel#status { color: #7f95ad; }
    QSlider::groove:horizontal { height: 4px; border-radius: 2px; background: #24364f; }
    QSlider::sub-page:horizontal { border-radius: 2px; background: #2fb5b0; }
    QSlider::handle:horizontal { width: 16px; margin: -6px 0; border-radius: 8px; background: #ffeec0; }
)";

QSlider* add_slider(QFormLayout* form, const QString& name, int least, int most, int value) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setRange(least, most);
    slider->setValue(value);
    slider->setMinimumHeight(20);
    form->addRow(name, slider);
    return slider;
}

} // namespace

Window::Window() {
    for (int row = -rows / 2; row < rows / 2; ++row) {
        for (int column = -columns / 2; column < columns / 2; ++column) {
            x_.append(static_cast<float>(column));
            y_.append(static_cast<float>(row));
        }
    }

    setWindowTitle("Ripples");
    setStyleSheet(style_sheet);
    picture_->setFixedSize(columns, rows);
    status_->setObjectName("status");
    status_->setWordWrap(true);
    auto* form = new QFormLayout(this);
    form->setSizeConstraint(QLayout::SetFixedSize);
    form->setContentsMargins(20, 20, 20, 16);
    form->setSpacing(14);
    form->addRow(picture_);
    sources_ = add_slider(form, "Sources", 1, 12, 7);
    wavelength_ = add_slider(form, "Wavelength", 10, 90, 34);
    blur_ = add_slider(form, "Blur, on the right", 0, 20, 8);
    form->addRow(status_);

    for (const QSlider* slider : {sources_, wavelength_, blur_})
        connect(slider, &QSlider::valueChanged, this, &Window::request_frame);
    connect(&worker_, &QFutureWatcherBase::finished, this, &Window::show_frame);
    request_frame();
}

void Window::request_frame() {
    is_stale_ = std::exchange(is_busy_, true);
    if (is_stale_) return;
    const Settings settings{sources_->value(), static_cast<float>(wavelength_->value()),
                            static_cast<float>(blur_->value())};
    worker_.setFuture(QtConcurrent::run(compute_frame, x_, y_, columns, settings));
}

void Window::show_frame() {
    const Frame frame = worker_.result();
    if (!frame.pixels.isEmpty()) {
        const auto* bytes = reinterpret_cast<const uchar*>(frame.pixels.constData());
        picture_->setPixmap(
            QPixmap::fromImage(QImage(bytes, columns, rows, QImage::Format_RGB32).copy()));
    }
    status_->setText(frame.status);
    if (on_frame) on_frame(!frame.pixels.isEmpty());
    is_busy_ = false;
    if (is_stale_) request_frame();
}
