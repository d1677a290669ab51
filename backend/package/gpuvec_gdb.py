"""Has gdb show the device, shape and elements of gpuvec's arrays. In gdb: source gpuvec_gdb.py

It calls the C interface in the stopped program, so it needs no debug information of the library.
"""

import re
import struct
from collections.abc import Iterator

import gdb

CLASSES = re.compile(
    r"gpu::(vector|axis_vector|view|matrix|matrix_view|array|array_view|expr|scalar)<.*>"
)
OPERAND_ARRAY, OPERAND_EXPR = 2, 3
OPERAND = struct.Struct("=iiQ8x")
LAYOUT = struct.Struct("=QiiQQQQ4Q4q")
AXES = struct.Struct("=8Q")
DEVICE_INFO = struct.Struct("=QiiQQ5Q")
CHUNK = 256


def call(function: str, *arguments: int, result: str = "int") -> int:
    types = ", ".join("unsigned long" for _ in arguments) or "void"
    values = ", ".join(f"{argument}UL" for argument in arguments)
    return int(gdb.parse_and_eval(f"(({result} (*)({types})) {function})({values})"))


def string_at(address: int) -> str:
    return gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string()


def ask(
    function: str, subject: int | bytes, numbers: tuple[int, ...], answer: bytes, *parts: int
) -> bytes:
    """Calls function(subject, numbers..., answer), with the bytes in the program's memory.

    Any further arguments point that far into the answer.
    """
    given = subject if isinstance(subject, bytes) else b""
    memory = call("malloc", len(given) + len(answer), result="unsigned long")
    program = gdb.selected_inferior()
    try:
        program.write_memory(memory, given + answer)
        first = subject if isinstance(subject, int) else memory
        answers = (memory + len(given) + offset for offset in (0, *parts))
        if call(function, first, *numbers, *answers) != 0:
            raise gdb.error(string_at(call("gpuvec_last_error", result="unsigned long")))
        return bytes(program.read_memory(memory + len(given), len(answer)))
    finally:
        call("free", memory)


def blank(record: struct.Struct) -> bytes:
    return struct.pack("=Q", record.size).ljust(record.size, b"\0")


class Printer:
    def __init__(self, value: gdb.Value, name: str, element: gdb.Type) -> None:
        self.element = element
        self.shape: tuple[int, ...] = ()
        self.size = 0
        array, expression = (int(value["handle_"][kind]) for kind in ("array", "expression"))
        kind = OPERAND_ARRAY if array else OPERAND_EXPR
        self.operand = OPERAND.pack(kind, 0, array or expression)
        try:
            self.summary = f"{name} {self.describe() if array or expression else '(empty)'}"
        except gdb.error as error:  # in a core file, or before the variable is made
            self.summary = f"{name} <{error}>"

    def describe(self) -> str:
        room = blank(LAYOUT) + bytes(2 * AXES.size)
        parts = LAYOUT.size, LAYOUT.size + AXES.size
        answer = ask("gpuvec_describe_axes", self.operand, (), room, *parts)
        _, _, rank, self.size, _, device, *_ = LAYOUT.unpack_from(answer)
        self.shape = AXES.unpack_from(answer, LAYOUT.size)[:rank]
        words = ["of", " x ".join(map(str, self.shape))] if rank else []
        if device:
            info = ask("gpuvec_device_describe", device, (), blank(DEVICE_INFO))
            words += ["on", string_at(DEVICE_INFO.unpack(info)[3])]
        return " ".join(words)

    def to_string(self) -> str:
        return self.summary

    def label(self, index: int) -> str:
        places = ""
        for extent in reversed(self.shape or (1,)):
            index, place = divmod(index, extent)
            places = f"[{place}]{places}"
        return places

    def shown(self, data: bytes) -> gdb.Value:
        name = str(self.element.strip_typedefs().unqualified())
        if name.endswith("half_float<5>"):
            data = struct.pack("=f", *struct.unpack("=e", data))
        elif name.endswith("half_float<8>"):
            data = bytes(2) + data
        else:
            return gdb.Value(data, self.element)
        return gdb.Value(data, gdb.lookup_type("float"))

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        """A chunk at a time, since gdb stops at its limit of elements."""
        width = self.element.sizeof
        for first in range(0, self.size, CHUNK):
            count = min(CHUNK, self.size - first)
            data = ask("gpuvec_peek", self.operand, (first, count), bytes(count * width))
            for index in range(count):
                element = data[index * width : (index + 1) * width]
                yield self.label(first + index), self.shown(element)


def printer_for(value: gdb.Value) -> Printer | None:
    known = value.type.strip_typedefs().unqualified()
    if not CLASSES.fullmatch(known.tag or ""):
        return None
    return Printer(value, str(known), known.template_argument(0))


gdb.pretty_printers.append(printer_for)
