// A ripple tank. Usage: ripples [SCREENSHOT.png], which saves the first frame and exits.
#include "window.hpp"

#include <QApplication>

int main(int count, char** arguments) {
    const QApplication application(count, arguments);
    Window window;
    if (const QString file = QApplication::arguments().value(1); !file.isEmpty())
        window.on_frame = [&window, file](bool computed) {
            QApplication::exit(window.grab().save(file) && computed ? 0 : 1);
        };
    window.show();
    return QApplication::exec();
}
