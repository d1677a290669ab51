"""gpuvec on the arrays of NumPy, PyTorch, CuPy or any other DLPack 1.x library, without a copy.

x = Array.of(torch.arange(4.0, device="cuda"))
torch.from_dlpack(x * x + x)
"""

from __future__ import annotations

import ctypes as c
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# The numbers of <gpu/c/gpuvec.h>. DLPack has the same ones for these two devices.
CPU, CUDA = 1, 2
READ, WRITE = 1, 2
ADD, MULTIPLY = 1, 3
ARRAY, EXPR = 2, 3
ANY = -1

# A capsule keeps the address of its name.
UNUSED, USED = b"dltensor_versioned", b"used_dltensor_versioned"

gpuvec = c.CDLL("libgpuvec.so.1")
gpuvec.gpuvec_last_error.restype = c.c_char_p
python = c.PyDLL(None)
python.PyCapsule_GetPointer.restype = c.c_void_p
python.PyCapsule_New.restype = c.py_object


class Tensor(c.Structure):
    """The beginning of DLManagedTensorVersioned."""

    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", c.CFUNCTYPE(None, c.c_void_p)),
        ("flags", c.c_uint64),
    )


class Operand(c.Structure):
    _fields_ = (("kind", c.c_int32), ("type", c.c_int32), ("handles", c.c_void_p * 2))


class Layout(c.Structure):
    _fields_ = (
        ("struct_size", c.c_uint64),
        ("type", c.c_int32),
        ("rank", c.c_int32),
        ("rest", c.c_uint64 * 12),
    )


class StreamInfo(c.Structure):
    _fields_ = (
        ("struct_size", c.c_uint64),
        ("device", c.c_void_p),
        ("native", c.c_void_p),
        ("id", c.c_uint64),
    )


def call(name: str, *arguments: object) -> None:
    if gpuvec["gpuvec_" + name](*arguments) != 0:
        raise BufferError(gpuvec.gpuvec_last_error().decode())


def make(name: str, *arguments: object) -> c.c_void_p:
    """Calls a function whose last parameter gets a handle."""
    handle = c.c_void_p()
    call(name, *arguments, c.byref(handle))
    return handle


@contextmanager
def stream_on(device: tuple[int, int], native: int | None = None) -> Iterator[c.c_void_p | None]:
    """That cudaStream_t, or else gpuvec's own stream. Only a GPU has one."""
    if device[0] != CUDA:
        yield None
        return
    gpu = make("device_find", *device)
    if native is None:
        stream = make("stream_current", gpu)
    else:
        stream = make("stream_adopt", gpu, c.c_void_p(native))
    try:
        yield stream
    finally:
        call("stream_release", stream)


def native_of(stream: c.c_void_p) -> int:
    info = StreamInfo(c.sizeof(StreamInfo))
    call("stream_describe", stream, c.byref(info))
    return int(info.native)


@c.CFUNCTYPE(None, c.c_void_p)  # type: ignore[untyped-decorator]
def delete_unless_used(capsule: int) -> None:
    if python.PyCapsule_IsValid(c.c_void_p(capsule), UNUSED):
        tensor = python.PyCapsule_GetPointer(c.c_void_p(capsule), UNUSED)
        Tensor.from_address(tensor).deleter(tensor)


# Capsules may outlive this module.
for kept in UNUSED, USED, delete_unless_used:
    python.Py_IncRef(c.py_object(kept))


class Array:
    def __init__(self, handle: c.c_void_p, device: tuple[int, int], access: int) -> None:
        self.handle, self.device, self.access = handle, device, access
        weakref.finalize(self, gpuvec.gpuvec_array_destroy, handle)

    @staticmethod
    def of(source: Any, writable: bool = False) -> Array:
        """Shares the elements of `source`, which makes gpuvec's stream wait for them."""
        kind, index = source.__dlpack_device__()
        device, access = (int(kind), int(index)), WRITE if writable else READ
        with stream_on(device) as stream:
            native = native_of(stream) if stream else None
            capsule = c.py_object(source.__dlpack__(stream=native, max_version=(1, 0)))
            tensor = c.c_void_p(python.PyCapsule_GetPointer(capsule, UNUSED))
            python.PyCapsule_SetName(capsule, USED)
            return Array(
                make("array_from_dlpack", tensor, ANY, ANY, access, stream), device, access
            )

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device if self.device[0] == CUDA else (CPU, 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The consumer's `stream` waits for the elements. None is CUDA's default, and -1 none."""
        if max_version is None or max_version[0] < 1:
            raise BufferError("the consumer must support DLPack 1.x")
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this only shares elements where they are")
        with stream_on(self.device, None if stream == -1 else stream or 0) as consumer:
            tensor = make("array_to_dlpack", self.handle, self.access, consumer)
        return python.PyCapsule_New(tensor, UNUSED, delete_unless_used)

    def operand(self) -> Operand:
        return Operand(ARRAY, 0, (self.handle, None))

    def assign(self, other: Array) -> None:
        call("assign", self.handle, c.byref(other.operand()), 0)

    def apply(self, op: int, other: Array) -> Array:
        """In this array's element type."""
        layout = Layout(c.sizeof(Layout))
        call("describe_axes", c.byref(self.operand()), c.byref(layout), None, None)
        lazy = make("apply", op, layout.type, (Operand * 2)(self.operand(), other.operand()), 2)
        try:
            value = c.byref(Operand(EXPR, 0, (lazy, None)))
            return Array(make("array_from", None, layout.type, value), self.device, WRITE)
        finally:
            call("expr_release", lazy)

    def __add__(self, other: Array) -> Array:
        return self.apply(ADD, other)

    def __mul__(self, other: Array) -> Array:
        return self.apply(MULTIPLY, other)
