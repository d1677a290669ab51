# The Qt program, by both build systems, drawn offscreen.
record "it installs" install_at "$build" "$scratch/for-qt" || return
use_prefix "$scratch/for-qt"

draws() {
    works env QT_QPA_PLATFORM=offscreen timeout 60 "$1" screenshot.ppm &&
        works python3 "$here/check_ripples.py" screenshot.ppm
}
by_qmake() { mkdir qmake && works qmake6 -o qmake/Makefile "$examples/qt/ripples.pro" && works make -C qmake -j "$(nproc)" && draws qmake/ripples; }
by_meson() { built qt "$examples/qt" && draws qt/ripples; }

record "qmake" by_qmake
record "Meson" by_meson
record "our headers after Qt's macros" works g++ -std=c++20 -fPIC -fsyntax-only -Ifor-qt/include \
    -I"$(qmake6 -query QT_INSTALL_HEADERS)" -include QtCore/QObject "$examples/add.cpp"
