"""Compares a screenshot of the Qt example with the same water computed here."""

import math
import sys
from pathlib import Path

MARGIN, COLUMNS, ROWS, SOURCES, WAVELENGTH = 20, 800, 450, 7, 34


def colour(x, y):
    angles = [math.tau * source / SOURCES for source in range(SOURCES)]
    distances = [math.dist((x, y), (110 * math.sin(a), -110 * math.cos(a))) for a in angles]
    height = sum(math.cos(math.tau * d / WAVELENGTH) / (1 + d / 220) for d in distances)
    t = (1 + math.tanh(1.3 * height / math.sqrt(SOURCES))) / 2
    return 8 + 247 * t**4, 18 + 222 * t**1.5, 52 + 230 * t - 90 * t**2


_, size, _, pixels = Path(sys.argv[1]).read_bytes().split(b"\n", 3)
width = int(size.split()[0])
for row in range(0, ROWS, 7):
    for column in range(0, COLUMNS, 7):
        start = 3 * ((MARGIN + row) * width + MARGIN + column)
        drawn = tuple(pixels[start : start + 3])
        expected = colour(column - COLUMNS // 2, row - ROWS // 2)
        assert math.dist(drawn, expected) < 2, (column, row, drawn, expected)
