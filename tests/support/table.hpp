// Matrices on the host, for expected values.
#pragma once

#include "check.hpp"

#include <complex>
#include <functional>

template <class T> struct doctest::StringMaker<std::complex<T>> {
    static doctest::String convert(const std::complex<T>& value) {
        return test::printed(value).c_str();
    }
};

namespace test {

struct Extents {
    std::size_t rows, cols;
};

/// {f(0, 0), f(0, 1), ...}
template <class T> std::vector<T> cells(Extents shape, auto f) {
    return table<T>(shape.rows * shape.cols, [&](std::size_t i) {
        return f(static_cast<i64>(i / shape.cols), static_cast<i64>(i % shape.cols));
    });
}

template <class T> gpu::matrix<T> matrix_of(Extents shape, auto f) {
    return {cells<T>(shape, f), shape.rows, shape.cols};
}

/// From 0 to 100, with no pattern along a row or a column.
inline int scrambled(i64 i, i64 j) {
    return static_cast<int>((i * 7919 + j * 104729 + i * j * 31) % 101);
}

/// Between them they take every shape of tile, whole and cut short, and the small kernels too.
inline std::vector<Extents> awkward_shapes() {
    std::vector<Extents> shapes{{1, 1}, {1, 7}, {7, 1}, {3, 5}};
    const std::size_t size = large_size();
    for (const std::size_t short_side : {1, 2, 3, 7, 16, 33}) {
        shapes.push_back({size / short_side + 1, short_side});
        shapes.push_back({short_side, size / short_side + 1});
    }
    shapes.push_back({size / 136 * 4, 36});  // whole words of bytes
    shapes.push_back({130, size / 130 + 2}); // several tiles the short way
    for (const std::size_t cols : {128, 130, 300}) shapes.push_back({size / cols + 2, cols});
    return shapes;
}

} // namespace test

/// `value` has that shape, and `formula` of i and j in each place.
#define CHECK_CELLS(value, shape, formula)                                                      \
    do {                                                                                        \
        const auto& checked = value;                                                            \
        using Cell = typename std::remove_cvref_t<decltype(checked)>::value_type;               \
        CHECK(checked.rows() == (shape).rows);                                                  \
        CHECK(checked.cols() == (shape).cols);                                                  \
        CHECK(checked.to_host() ==                                                              \
              test::cells<Cell>(shape, [&]([[maybe_unused]] test::i64 i,                        \
                                           [[maybe_unused]] test::i64 j) { return formula; })); \
    } while (false)
