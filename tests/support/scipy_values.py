#!/usr/bin/env python3
"""Prints tests/suite/scipy.cpp: C++ expressions, each with a digest of what SciPy gives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import ndimage, signal

Case = tuple[str, Any]
Operands = list[tuple[Any, int]]  # the arguments of `noise`, and an axis

HEAD = """// Printed by tests/support/scipy_values.py.
#include "support/digest.hpp"

#include <gpu/image.hpp>

using namespace test;
using namespace gpu;

// clang-format off
"""

RULES: dict[str, dict[str, Any]] = {
    "reflect": {"mode": "reflect"},
    "mirror": {"mode": "mirror"},
    "clamp": {"mode": "nearest"},
    "wrap": {"mode": "grid-wrap"},
    "fill(3)": {"mode": "grid-constant", "cval": 3},
}


def noise(kind: str, seed: int, *shape: int) -> Case:
    """As `noise` in tests/support/noise.hpp. Every type holds its values exactly."""
    name = f"noise<{kind}>({seed}, {', '.join(map(str, shape))})"
    if kind in ("c64", "c128"):
        return name, noise("double", seed, *shape)[1] + 1j * noise("double", seed + 50, *shape)[1]
    mixed = (np.arange(np.prod(shape), dtype=np.uint32) + 7919 * seed) * np.uint32(2654435761)
    byte = ((mixed ^ mixed >> 15) * np.uint32(2246822519) >> 24).reshape(shape).astype(float)
    scaled = {"u8": byte, "u16": byte * 257, "i16": (byte - 128) * 255}
    return name, scaled.get(kind, (byte - 128) / 64)


def convolved(long: bool) -> Iterator[Case]:
    pairs: list[tuple[Any, Any]] = [
        (("double", 1, 40), ("double", 2, 1)),
        (("double", 1, 2049), ("double", 2, 64)),
        (("float", 1, 2047), ("float", 2, 63)),
        (("double", 1, 1100), ("double", 2, 130)),
        (("double", 1, 9000), ("double", 2, 1500)),
        (("double", 1, 5), ("double", 2, 12)),
        (("c128", 1, 700), ("c128", 2, 3000)),
        (("c128", 1, 1200), ("c128", 2, 18)),
        (("c64", 1, 300), ("float", 2, 5)),
        (("float", 1, 300), ("c64", 2, 11)),
        (("i16", 1, 90), ("i16", 2, 700)),
        (("float", 1, 37, 261), ("float", 2, 7, 7)),
        (("u8", 1, 20, 31), ("float", 2, 2, 3)),
        (("double", 1, 70, 90), ("double", 2, 30, 41)),
        (("double", 1, 6, 7, 8), ("double", 2, 2, 3, 4)),
        (("c128", 1, 17, 20, 15), ("double", 2, 7, 8, 9)),
    ]
    for values, weights in pairs:
        (x, a), (taps, b) = noise(*values), noise(*weights)
        if (b.size > 200) != long:
            continue
        for mode in ("full", "same", "valid"):
            if mode != "valid" or a.size >= b.size:
                expected = signal.convolve(a, b, mode, "direct")
                yield f"convolve({x}, {taps}, conv::{mode})", expected
        yield f"correlate({x}, {taps}, conv::same)", signal.correlate(a, b, "same", "direct")
    for shape, count, axis in [((5, 1300, 3), 9, 1), ((40, 512), 17, 0), ((2000, 3), 900, 0)]:
        (x, a), (taps, b) = noise("double", 1, *shape), noise("double", 2, count)
        expected = np.apply_along_axis(np.convolve, axis, a, b)
        if (count > 200) == long:
            yield f"convolve({x}, {taps}, along({axis}))", expected


def filters() -> Iterator[Case]:
    (x, a), (tiny, b) = noise("u8", 1, 19, 257, 3), noise("double", 1, 3, 4)
    (taps, t), (line, v) = noise("double", 2, 4, 5), noise("float", 2, 12)
    for rule, mode in RULES.items():
        end = f"boundary::{rule})"
        yield f"filter({tiny}, {taps}, {end}", ndimage.correlate(b, t, **mode)
        yield f"filter({x}, {line}, along(0), {end}", ndimage.correlate1d(a, v, 0, **mode)
        yield f"gaussian_filter({tiny}, 3, {end}", ndimage.gaussian_filter(b, 3, **mode)
        yield f"sobel({tiny}, 0, {end}", ndimage.sobel(b, 0, **mode)
        yield f"uniform_filter({tiny}, {{40, 2}}, {end}", ndimage.uniform_filter(b, (40, 2), **mode)
        yield (
            f"minimum_filter({tiny} + 4, {{2, 40}}, {end}",
            ndimage.minimum_filter(b + 4, (2, 40), **mode),
        )
        expected = ndimage.median_filter(a, 5, axes=(0, 1), **mode)
        yield f"median_filter({x}, 5, along(0, 1), {end}", expected
    yield f"gaussian_filter({x}, 2, along(0, 1))", ndimage.gaussian_filter(a, 2, axes=(0, 1))
    yield f"gaussian_filter({x}, {{0.3, 9, 0}})", ndimage.gaussian_filter(a, (0.3, 9, 0))
    yield f"sobel({x}, 1)", ndimage.sobel(a, 1)
    each_colour = np.stack([ndimage.sobel(a[..., colour], 1) for colour in range(3)], -1)
    yield f"sobel({x}, 1, along(0, 1))", each_colour
    short, s = noise("double", 1, 16)
    yield f"gaussian_filter({short}, 9)", ndimage.gaussian_filter(s, 9)
    (z, c), (waves, w) = noise("c128", 1, 9, 10), noise("c128", 2, 3, 3)
    yield f"filter({z}, {waves})", ndimage.correlate(c, w)
    yield f"gaussian_filter({z}, 1.5)", ndimage.gaussian_filter(c, 1.5)
    yield f"uniform_filter({z}, 4)", ndimage.uniform_filter(c, 4)
    for kind in ("u16", "float"):
        x, a = noise(kind, 1, 45, 260)
        for size in ((2, 2), (3, 3), (7, 6), (9, 9), (10, 11), (33, 1), (1, 100)):
            for name in ("uniform", "minimum", "maximum", "median"):
                expected = getattr(ndimage, name + "_filter")(a, size)
                yield f"{name}_filter({x}, {{{size[0]}, {size[1]}}})", expected


def rolling() -> Iterator[Case]:
    for kind, shape, axis in [("float", (1500,), 0), ("u8", (2, 300, 3), 1)]:
        x, a = noise(kind, 1, *shape)
        for size in (1, 10, 33, 150, 300):
            windows = np.lib.stride_tricks.sliding_window_view(a, size, axis)
            for name in ("sum", "mean", "min", "max", "median"):
                yield f"rolling_{name}({x}, {size}, {axis})", getattr(np, name)(windows, -1)


def signals() -> Iterator[Case]:
    designs = [signal.butter(8, 0.2, output="sos"), signal.cheby1(11, 1, 0.9, "high", output="sos")]
    for sos in designs:
        rows = ", ".join("{" + ", ".join(map(repr, row)) + "}" for row in sos.tolist())
        operands: Operands = [(("double", 1, 4097), 0), (("c128", 1, 2, 200, 3), 1)]
        for values, axis in operands:
            x, a = noise(*values)
            yield f"sosfilt({{{rows}}}, {x}, {axis})", signal.sosfilt(sos, a, axis)
    operands = [(("double", 1, 500), 0), (("c128", 1, 7, 3), 0), (("i16", 1, 2, 99), 1)]
    for values, axis in operands:
        x, a = noise(*values)
        for up, down in ((3, 1), (1, 4), (160, 147), (4, 6), (2, 2)):
            yield (
                f"resample_poly({x}, {up}, {down}, {axis})",
                signal.resample_poly(a, up, down, axis),
            )
    for size in (1, 2, 9, 64):
        for name in ("hann", "hamming", "blackman"):
            yield f"{name}({size})", getattr(signal.windows, name)(size)
        yield f"blackman({size}, periodic)", signal.windows.blackman(size, False)
        yield f"kaiser({size}, {10 * size})", signal.windows.kaiser(size, 10 * size)
    (x, a), (heights, h) = noise("double", 1, 30, 9), noise("c128", 2, 13)
    yield (
        f"interp({x}, iota<double>(13) / 4 - 1.5, {heights})",
        np.interp(a, np.arange(13) / 4 - 1.5, h),
    )
    yield f"unwrap({x} * 9)", np.unwrap(a * 9)
    yield f"unwrap({x}, 0.5, along(0))", np.unwrap(a, axis=0, period=0.5)


def spectra() -> Iterator[Case]:
    operands: Operands = [(("double", 1, 999), 0), (("c128", 1, 70, 2), 0), (("i16", 1, 2, 99), 1)]
    for values, axis in operands:
        x, a = noise(*values)
        for size, hop in ((32, 8), (15, 4), (16, 21)):
            arguments = f"{x}, hann({size}, periodic), {hop}, along({axis})"
            same = {"nperseg": size, "noverlap": size - hop, "axis": axis}
            same["return_onesided"] = not np.iscomplexobj(a)
            yield f"stft({arguments})", signal.stft(a, **same)[2]
            yield f"welch({arguments})", signal.welch(a, **same)[1]


def images() -> Iterator[Case]:
    (x, a), (colours, c) = noise("double", 1, 9, 14), noise("u8", 1, 2, 9, 14, 3)
    (y, down), (z, across) = noise("double", 2, 200), noise("double", 3, 200)
    matrix = [[0.875, 0.0625, -1.3], [-0.0625, 1.25, 0.7]]
    warp = "{{0.875, 0.0625, -1.3}, {-0.0625, 1.25, 0.7}}"
    for order, how in enumerate(("nearest", "bilinear")):
        for rule, mode in RULES.items():
            end = f"boundary::{rule}, {how})"
            places = [down * 11 + 0.01, across * 13 + 0.01]
            expected = ndimage.map_coordinates(a, places, order=order, **mode)
            yield f"sample({x}, {y} * 11 + 0.01, {z} * 13 + 0.01, {end}", expected
            expected = ndimage.affine_transform(a, matrix, 0, (12, 11), order=order, **mode)
            yield f"warp_affine({x}, {warp}, shape{{12, 11}}, {end}", expected
        zoom = (1, 20 / 9, 5 / 14, 1)
        expected = ndimage.zoom(c, zoom, order=order, mode="nearest", grid_mode=True)
        yield f"resize({colours}, 20, 5, {how})", expected


def main() -> None:
    print(HEAD, end="")
    groups = {
        "short convolutions": convolved(False),
        "filters": filters(),
        "rolling windows": rolling(),
        "recursive filters, resampling and window functions": signals(),
        "sampled images": images(),
        "long convolutions": convolved(True),
        "spectra": spectra(),
    }
    for name, cases in groups.items():
        suite = ' * doctest::test_suite("libraries")' * (name in ("long convolutions", "spectra"))
        print(f'\nTEST_CASE("{name} are as in SciPy"{suite}) {{')
        for source, expected in cases:
            digest = np.vdot(noise("double", 99, expected.size)[1] + 1 / 128, expected)
            numbers = [np.linalg.norm(expected), digest.real, digest.imag]
            shape = ", ".join(map(str, expected.shape))
            print(f"    SAME(({source}), {{{shape}}}, {', '.join(f'{n:.15g}' for n in numbers)});")
        print("}")


if __name__ == "__main__":
    main()
