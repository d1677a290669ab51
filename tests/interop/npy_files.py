"""What NumPy writes goes through gpuvec, and NumPy reads it again. Usage: npy_files.py NPY_COPY"""

import io
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

TYPES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [
    (),
    (0,),
    (7,),
    (0, 3),
    (3, 0),
    (1, 5),
    (4, 6),
    (2, 3, 4),
    (2, 0, 3),
    (2, 1, 3) * 2 + (2, 2),
]


def written(array, version=None):
    file = io.BytesIO()
    numpy.lib.format.write_array(file, array, version)
    return file.getvalue()


def copied(folder, files):
    """The messages, and the path of each copy."""
    pairs = [(folder / f"{index} é.npy", folder / f"{index}.copy") for index in range(len(files))]
    for (path, _), content in zip(pairs, files, strict=True):
        path.write_bytes(content)
    output = subprocess.check_output([sys.argv[1], *itertools.chain(*pairs)], text=True)
    return output.splitlines(), [copy for _, copy in pairs]


def check_arrays(folder):
    random = numpy.random.default_rng(1)
    cases = list(itertools.product(TYPES, SHAPES, "<>", "CF", [(1, 0), (2, 0), (3, 0)]))
    cases.append(("c8", (2100, 1001), ">", "F", (1, 0)))  # more than one chunk
    files, expected = [], []
    for code, shape, byte_order, order, version in cases:
        size = int(numpy.prod(shape)) * int(code[1:])
        bits = random.integers(0, 2 if code == "b1" else 256, size, numpy.uint8)
        array = bits.view(code).reshape(shape)
        stored = array if byte_order == "<" else array.byteswap().view(">" + code)
        files.append(written(stored.copy(order=order), version))
        expected.append(array)
    messages, copies = copied(folder, files)
    assert not messages, messages
    for case, copy, array in zip(cases, copies, expected, strict=True):
        back = numpy.load(copy)
        assert (back.dtype, back.shape) == (array.dtype, array.shape), case
        assert back.tobytes() == array.tobytes(), case


def check_refusals(folder):
    archive = io.BytesIO()
    numpy.savez(archive, x=[1])
    refused = {
        "Python objects": written(numpy.array([{}, 1], object)),
        "records": written(numpy.zeros(2, [("größe ∑", "f4"), ("y", "i4")]), (3, 0)),
        "'<U3'": written(numpy.array(["one"])),
        "'<M8[D]'": written(numpy.array(["2020-01-01"], "datetime64[D]")),
        "rank of 9": written(numpy.zeros((1,) * 9)),
        "claims 80 bytes of elements, and it has 79": written(numpy.zeros(10))[:-1],
        ".npz archive": archive.getvalue(),
    }
    messages, _ = copied(folder, list(refused.values()))
    for cause, message in zip(refused, messages, strict=True):
        assert cause in message, message


with tempfile.TemporaryDirectory() as scratch:
    check_arrays(Path(scratch))
    check_refusals(Path(scratch))
