#!/usr/bin/env python3
"""Checks every #include of include/ and backend/ against the folders' table in the architecture."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Table = dict[Path, set[Path]]
TABLE = "docs/maintainers/architecture.md"
SOURCES = {".h", ".hpp", ".cuh", ".c", ".cpp", ".cu"}
# Where headers of CUDA, the system or another library may be included.
MEETS_OTHERS = (
    "include/gpu/interop",
    "backend/cuda",
    "backend/platform",
)


def read_table() -> Table:
    """Each folder of the first column, with all that it builds on. Those must be earlier rows."""
    table: Table = {}
    for line in (ROOT / TABLE).read_text(encoding="utf-8").splitlines():
        if line.startswith(("| `include/", "| `backend/")):
            folder, *_, uses = (re.findall("`(.+?)`", cell) for cell in line[1:-1].split("|"))
            table[Path(folder[0])] = {Path(folder[0])}.union(*(table[Path(use)] for use in uses))
    return table


def folder_of(file: Path, table: Table) -> Path | None:
    return next((folder for folder in file.parents if folder in table), None)


def find(name: str, includer: Path) -> Path | None:
    """The project's own file of that name, if there is one."""
    for start in (includer.parent, "include", "backend"):
        if (found := (ROOT / start / name).resolve()).is_file() and found.is_relative_to(ROOT):
            return found.relative_to(ROOT)
    return None


def may_use_outsider(name: str, includer: Path) -> bool:
    if includer.is_relative_to("backend/ops"):
        return False
    if includer.is_relative_to("include/gpu/c"):
        return name in ("stddef.h", "stdint.h")
    is_standard = re.fullmatch("[a-z_]+", name) is not None
    return is_standard or any(includer.is_relative_to(place) for place in MEETS_OTHERS)


def violations(file: Path, table: Table) -> Iterator[str]:
    folder = folder_of(file, table)
    if folder is None:
        yield f"{file}: its folder has no row"
        return
    for number, line in enumerate((ROOT / file).read_text(encoding="utf-8").splitlines(), 1):
        if not (include := re.match(r'\s*#\s*include\s*[<"]?([^\s>"]+)', line)):
            continue
        if used := find(include[1], file):
            is_allowed = folder_of(used, table) in table[folder]
        else:
            is_allowed = may_use_outsider(include[1], file)
        if not is_allowed:
            yield f"{file}:{number}: {folder} may not use {used or include[1]}"


def main() -> int:
    table = read_table()
    files = sorted(
        file.relative_to(ROOT)
        for top in ("include", "backend")
        for file in (ROOT / top).rglob("*")
        if file.suffix in SOURCES
    )
    found = [violation for file in files for violation in violations(file, table)]
    print(*found, f"{len(files)} files, {len(found)} against the table in {TABLE}", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
