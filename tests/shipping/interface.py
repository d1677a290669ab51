#!/usr/bin/env python3
"""Prints the C interface as the compiler sees it: a line for each function, field and number.

interface.txt is this output. A released line never changes; a new declaration adds one.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator


def own_lines(compiler: str, include: str) -> Iterator[str]:
    """The preprocessed headers with their macros, less the system's and the release's number."""
    command = [compiler, "-E", "-dD", "-x", "c", f"-I{include}", "-"]
    source = "#include <gpu/c/gpuvec.h>\n"
    output = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True)
    is_ours = False
    for line in output.stdout.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_ours = "gpu/c/" in marker[1] and not marker[1].endswith("version.h")
        elif is_ours:
            yield line


def statements(text: str) -> Iterator[str]:
    """Splits at the semicolons that are outside braces."""
    statement = ""
    for part in text.split(";")[:-1]:
        statement += part
        if statement.count("{") > statement.count("}"):
            statement += ";"
        else:
            yield " ".join(statement.split())
            statement = ""


def describe(statement: str) -> Iterator[str]:
    if enum := re.fullmatch(r"enum \{(.*)\}", statement):
        for enumerator in filter(str.strip, enum[1].split(",")):
            name, _, number = enumerator.partition("=")
            if not number:
                raise SystemExit(f"{name.strip()} needs a number of its own, or it could move")
            yield f"{name.strip()} = {number.strip(' ()')}"
    elif struct := re.fullmatch(r"typedef struct (\w+) \{(.*)\} \1", statement):
        for place, field in enumerate(statements(struct[2])):
            yield f"{struct[1]} field {place}: {field}"
    else:
        yield re.sub(r"__attribute__\(\((visibility\(\"default\"\)|dllimport)\)\) ", "", statement)


def interface(compiler: str, include: str) -> list[str]:
    macros: dict[str, str] = {}
    code: list[str] = []
    for line in own_lines(compiler, include):
        if macro := re.match(r"#define (\w+)(\(.*?\))? (.+)", line):
            # The tables' rows are here as enumerators, and GPUVEC_API depends on the system.
            value = "" if macro[2] or macro[1] == "GPUVEC_API" else f" {macro[3].strip()}"
            macros[macro[1]] = f"#define {macro[1]}{macro[2] or value}"
        elif line.startswith("#undef"):
            macros.pop(line.split()[1], None)
        elif not line.startswith("#define"):
            code.append(line)
    declared = (line for statement in statements(" ".join(code)) for line in describe(statement))
    return sorted([*macros.values(), *declared])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("include", help="the folder that holds gpu/")
    options = parser.parse_args()
    print("\n".join(interface(options.compiler, options.include)))
