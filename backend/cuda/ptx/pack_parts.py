#!/usr/bin/env python3
"""Writes the tables of parts.hpp as C++. Usage: pack_parts.py OUTPUT PTX_FILE..."""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

LOCAL_ARRAY = r"\.local \.align \d+ \.b8 __local_depot\d+\[(\d+)\];\n"


def statements(ptx: str) -> Iterator[str]:
    """Those of the module's own scope, without comments or spare blanks."""
    lines: list[str] = []
    depth = 0
    for line in re.sub("//.*", "", ptx.replace("//!", "")).splitlines():
        if not line.strip() or re.match(r"\.(version|target|address_size|file)\b|\s*\.loc\b", line):
            continue
        lines.append(" ".join(line.split()).replace(", ", ",") + "\n")
        depth += line.count("{") - line.count("}")
        if depth == 0 and line.rstrip().endswith((";", "}")):
            yield "".join(lines)
            lines.clear()


@cache
def name_of(definition: str) -> str:
    names: list[str] = re.findall(r"(?<![.\w])[A-Za-z_$][\w$]*", re.sub(r"\(.*?\)", "", definition))
    return names[0]


def needed_by(code: str, definitions: list[str]) -> int:
    """A bit for each definition that the code names, or that those do."""
    names = {name for name in map(name_of, definitions) if name in code}
    named = "".join(each for each in definitions if name_of(each) in names)
    return sum(1 << index for index, each in enumerate(definitions) if name_of(each) in named)


def literal(text: str) -> str:
    """In pieces, because Microsoft's compiler takes no long literal."""
    return "\n".join(json.dumps(text[at : at + 8000]) for at in range(0, len(text), 8000)) + "sv"


def part_of(kernel: str, definitions: list[str]) -> tuple[int, str]:
    """The key and the row of a part, which nvcc has compiled as a kernel."""
    code = kernel[kernel.index("{") :]
    key = int(re.findall(r"#key (\d+)", code)[0])
    local_bytes = max(map(int, re.findall(LOCAL_ARRAY, code)), default=0)
    # The parts that fill a gap use the common array, so the part round them keeps its own.
    if "#gap" not in code:
        code = re.sub(r"__local_depot\d+", "depot", re.sub(LOCAL_ARRAY, "", code))
    for pattern, replacement in (
        (r"#key.*\n", ""),
        (r'\.pragma "used_bytes_mask.*\n', ""),  # a hint that older drivers do not know
        (re.escape(name_of(kernel)) + "_param_", "#a"),
        (r"\$L__BB\d+", "$L"),
        (r"\bret;", "bra $end;"),
        (r"(\nbra \$end;)?\n}\n\Z", "\n$end:}\n"),
    ):
        code = re.sub(pattern, replacement, code)
    return key, f"{{{key}, {local_bytes}, {needed_by(code, definitions)}U, {literal(code)}}}"


def tables_of(ptx: str) -> tuple[str, str]:
    """The arrays of one architecture, and its PartSet."""
    architecture = re.findall(r"\.target sm_(\d+)", ptx)[0]
    version = "".join(re.findall(r"\.version (\d+)\.(\d)", ptx)[0])
    module = list(statements(ptx))
    kernels = [each for each in module if ".entry" in each]
    # The generated kernel declares the shared memory itself.
    definitions = [each for each in module if not re.search(r"\.entry|\.extern", each)]
    rows = [row for _, row in sorted(part_of(kernel, definitions) for kernel in kernels)]
    texts = ",\n".join(map(literal, definitions))
    arrays = (
        f"constexpr std::array<std::string_view, {len(definitions)}> "
        f"definitions_{architecture}{{{texts}}};\n"
        f"constexpr std::array<Part, {len(rows)}> parts_{architecture}{{{{{', '.join(rows)}}}}};\n"
    )
    return (
        arrays,
        f"{{{architecture}, {version}, definitions_{architecture}, parts_{architecture}}}",
    )


def main(output: str, *files: str) -> None:
    arrays, sets = zip(*(tables_of(Path(file).read_text("utf-8")) for file in files))
    Path(output).write_text(
        '#include "cuda/ptx/parts.hpp"\n#include <array>\n'
        "namespace gpuvec::cuda::ptx {\nusing namespace std::literals;\n"
        f"{''.join(arrays)}constexpr PartSet sets[]{{{', '.join(sets)}}};\n"
        "std::span<const PartSet> part_sets() { return sets; }\n}\n",
        "utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
