"""Draws the saved output of bench and python_peers.py as an SVG chart.

Usage: chart.py OUTPUT.txt... > chart.svg
"""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

FORMULAS = ["add", "five", "poly8", "Black-Scholes"]
PEERS = ["hand-fused", "CUB", "Thrust", "CuPy", "torch.compile"]
MODES = ["specialised", "interpreted"]
PROGRAM_TARGET = 1.15

WIDTH, MARGIN, LABELS, ROW = 880, 20, 150, 18
# The chart has its own background, since an image cannot know the colour of the page.
STYLE = """
text { font: 12px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.page { fill: #ffffff; stroke: #d1d9e0 }
.title { font-size: 14px; font-weight: 600 }
.head { font-weight: 600 }
.note { fill: #59636e }
.rule { stroke: #59636e; stroke-dasharray: 3 3 }
.specialised, .gpuvec { fill: #0969da }
.interpreted { fill: #80b9f5 }
.peer { fill: #9aa4af }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117; stroke: #3d444d }
  .note { fill: #9198a1 }
  .rule { stroke: #9198a1 }
  .specialised, .gpuvec { fill: #4493f8 }
  .interpreted { fill: #27548f }
  .peer { fill: #59636e }
}
"""

# "  name, contender   figure   the rest", as report.cpp prints it.
ROW_PATTERN = re.compile(r"  (\S.*), ([^,]+?) +(-?\d+\.\d{3}) +(.*)")
RATIO_PATTERN = re.compile(r"(\d+\.\d{3})x")

Table = dict[tuple[str, str], float]


@dataclass
class Results:
    """Each table is by a formula or program, and a contender."""

    steady: Table = field(default_factory=dict)
    first: Table = field(default_factory=dict)
    programs: Table = field(default_factory=dict)
    applications: Table = field(default_factory=dict)


def parse(lines: list[str]) -> Results:
    results = Results()
    heading = ""
    for line in lines:
        if not line.startswith(" "):
            heading = line
        elif match := ROW_PATTERN.fullmatch(line):
            name, contender, figure, rest = match.groups()
            if contender == "built-in kernel":
                contender = "specialised"
            ratio = RATIO_PATTERN.search(rest)
            if heading.startswith("Program:") and ratio and contender in MODES:
                table, value = results.programs, float(ratio[1])
            elif heading.startswith("Applications:") and ratio:
                table, value = results.applications, float(ratio[1])
            elif name in FORMULAS and contender in ["gpuvec", *MODES, *PEERS]:
                table = results.first if "later calls" in rest else results.steady
                value = float(figure)
            else:
                continue
            if "WRONG RESULT" in rest:
                raise ValueError(f"{name}, {contender} gave a wrong result")
            table[name, contender] = value
    return results


class Chart:
    """Grows downwards."""

    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.y = MARGIN

    def text(self, x: float, words: str, style: str = "", anchor: str = "start") -> None:
        self.shapes.append(
            f'<text x="{x:.1f}" y="{self.y + 13}" class="{style}" text-anchor="{anchor}">'
            f"{escape(words)}</text>"
        )

    def bar(self, x: float, length: float, contender: str) -> None:
        style = "peer" if contender in PEERS else contender if contender in MODES else "gpuvec"
        self.shapes.append(
            f'<rect x="{x:.1f}" y="{self.y + 3}" width="{max(length, 2):.1f}" height="12" rx="2" '
            f'class="{style}"/>'
        )

    def title(self, words: str, note: str) -> None:
        self.text(MARGIN, words, "title")
        self.text(WIDTH - MARGIN, note, "note", "end")
        self.y += ROW + 8

    def grid(
        self,
        table: Table,
        columns: list[str],
        rows: list[str],
        share: Callable[[float], float],
        caption: Callable[[float], str],
    ) -> None:
        """`share` gives a value's bar as a part of the longest possible."""
        step = (WIDTH - 2 * MARGIN - LABELS) / len(columns)
        lefts = [MARGIN + LABELS + i * step for i in range(len(columns))]
        for left, column in zip(lefts, columns):
            self.text(left, column, "head")
        self.y += ROW + 2
        for row in rows:
            if not any((column, row) in table for column in columns):
                continue
            self.text(MARGIN, f"gpuvec, {row}" if row in MODES else row)
            for left, column in zip(lefts, columns):
                if (value := table.get((column, row))) is not None:
                    length = (step - 62) * share(value)
                    self.bar(left, length, row)
                    self.text(left + length + 6, caption(value))
            self.y += ROW
        self.y += ROW

    def svg(self) -> str:
        height = self.y + MARGIN - ROW
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
                + f'viewBox="0 0 {WIDTH} {height}" role="img">',
                "<title>The time that gpuvec takes, beside its peers</title>",
                f"<style>{STYLE}</style>",
                f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6" '
                + 'class="page"/>',
                *self.shapes,
                "</svg>",
            ]
        )


def times(ratio: float) -> str:
    return f"{ratio:.2f}\N{MULTIPLICATION SIGN}"


def duration(ms: float) -> str:
    if ms < 0.01:
        return "<0.01 ms"
    if ms >= 1000:
        return f"{ms / 1000:.1f} s"
    return f"{ms:.2f} ms" if ms < 10 else f"{ms:.0f} ms"


def draw_steady(chart: Chart, steady: Table) -> None:
    for formula in FORMULAS:
        if (formula, "hand-fused") not in steady:
            raise ValueError(f"no hand-fused time for {formula}: run `bench gpu`")
    ratios = {key: ms / steady[key[0], "hand-fused"] for key, ms in steady.items()}
    longest = max(ratios.values())
    chart.title(
        "Formulas on 2\u00b2\u2078 floats", "time over a hand-fused kernel's; shorter is faster"
    )
    chart.grid(ratios, FORMULAS, MODES + PEERS, lambda ratio: ratio / longest, times)


def draw_first(chart: Chart, first: Table) -> None:
    def decades(ms: float) -> float:
        return math.log10(max(ms, 0.01) / 0.01)

    longest = max(1, *map(decades, first.values()))
    chart.title("The first call, with empty caches", "time beyond a later call's; logarithmic")
    chart.grid(first, FORMULAS, ["gpuvec", *PEERS], lambda ms: decades(ms) / longest, duration)


def draw_programs(chart: Chart, programs: Table) -> None:
    chart.title(
        "Whole programs", f"time over hand-written CUDA's; dashed at {times(PROGRAM_TARGET)}"
    )
    names = list(dict.fromkeys(name for name, _ in programs))
    labels, longest = LABELS + 50, 4.0
    step = (WIDTH - 2 * MARGIN - labels) / len(MODES)
    unit = (step - 90) / longest
    top = chart.y
    for column, mode in enumerate(MODES):
        left = MARGIN + labels + column * step
        chart.y = top
        chart.text(left, f"gpuvec, {mode}", "head")
        chart.y += ROW + 2
        rule, start = left + unit * PROGRAM_TARGET, chart.y
        for name in names:
            if column == 0:
                chart.text(MARGIN, name)
            if (ratio := programs.get((name, mode))) is not None:
                # One slow program must not flatten the rest, so its bar is cut short.
                chart.bar(left, unit * min(ratio, longest), mode)
                cut = " (cut)" if ratio > longest else ""
                chart.text(max(left + unit * min(ratio, longest), rule) + 5, times(ratio) + cut)
            chart.y += ROW
        chart.shapes.append(f'<path d="M{rule:.1f} {start}V{chart.y}" class="rule"/>')
    chart.y += ROW


def draw_applications(chart: Chart, applications: Table) -> None:
    chart.title("Applications", "gpuvec's time over each peer's; shorter is faster")
    names = list(dict.fromkeys(name for name, _ in applications))
    peers = list(dict.fromkeys(peer for _, peer in applications))
    by_peer = {(peer, name): ratio for (name, peer), ratio in applications.items()}
    longest = max(by_peer.values())
    chart.grid(by_peer, peers, names, lambda ratio: ratio / longest, times)


def draw(results: Results) -> str:
    chart = Chart()
    if results.steady:
        draw_steady(chart, results.steady)
    if results.first:
        draw_first(chart, results.first)
    if results.programs:
        draw_programs(chart, results.programs)
    if results.applications:
        draw_applications(chart, results.applications)
    if not chart.shapes:
        raise ValueError("the files hold no rows to draw")
    return chart.svg()


def main(paths: list[str]) -> None:
    if not paths:
        sys.exit(__doc__)
    try:
        lines = [line for path in paths for line in Path(path).read_text("utf-8").splitlines()]
        svg = draw(parse(lines))
    except (OSError, ValueError) as error:
        sys.exit(f"chart.py: {error}")
    print(svg.encode("ascii", "xmlcharrefreplace").decode())


if __name__ == "__main__":
    main(sys.argv[1:])
