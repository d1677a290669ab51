QT += widgets concurrent
CONFIG += c++20 link_pkgconfig
PKGCONFIG += gpuvec

HEADERS += waves.hpp window.hpp
SOURCES += main.cpp waves.cpp window.cpp
