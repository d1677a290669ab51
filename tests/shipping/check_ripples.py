"""Compares a screenshot of the Qt example with the same water computed here."""

import functools
import math
import sys
from pathlib import Path

MARGIN, COLUMNS, ROWS, SOURCES, WAVELENGTH, BLUR = 20, 800, 450, 7, 34, 8


@functools.cache
def height(x, y):
    angles = [math.tau * source / SOURCES for source in range(SOURCES)]
    distances = [math.dist((x, y), (110 * math.sin(a), -110 * math.cos(a))) for a in angles]
    return sum(math.cos(math.tau * d / WAVELENGTH) / (1 + d / 220) for d in distances)


def blurred(x, y):
    weights = {i: math.exp(-((i / BLUR) ** 2) / 2) for i in range(-4 * BLUR, 4 * BLUR + 1)}
    total = sum(weights[i] * weights[j] * height(x + i, y + j) for i in weights for j in weights)
    return total / sum(weights.values()) ** 2


def colour(x, y):
    t = (1 + math.tanh(1.3 * (blurred if x > 0 else height)(x, y) / math.sqrt(SOURCES))) / 2
    return 8 + 247 * t**4, 18 + 222 * t**1.5, 52 + 230 * t - 90 * t**2


_, size, _, pixels = Path(sys.argv[1]).read_bytes().split(b"\n", 3)
width = int(size.split()[0])
left = [(row, column) for row in range(0, ROWS, 7) for column in range(0, COLUMNS // 2, 7)]
right = [(row, column) for row in range(40, 400, 70) for column in range(410, 760, 70)]
for row, column in left + right:
    start = 3 * ((MARGIN + row) * width + MARGIN + column)
    drawn = tuple(pixels[start : start + 3])
    expected = colour(column - COLUMNS // 2, row - ROWS // 2)
    assert math.dist(drawn, expected) < 2, (column, row, drawn, expected)
