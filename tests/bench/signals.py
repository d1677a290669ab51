"""Runs `bench signals`, and then the same filters in cupyx.scipy and PyTorch.

Usage: signals.py BENCH

Where BENCH has no GPU the peer is SciPy.
"""

import sys
from collections.abc import Callable
from typing import Any

from applications import Peer, Program, compare

SOS = [
    [0.25, 0.5, 0.25, 1, -1, 0.25],
    [0.25, 0.5, 0.25, 1, -1.125, 0.375],
    [1, -2, 1, 1, -1.25, 0.5],
    [1, 2, 1, 1, -1.5, 0.875],
]


def convolution(peer: Peer, shape: tuple[int, ...], window: tuple[int, ...]) -> Program | None:
    x, taps = peer.noise("float32", 1, *shape), peer.noise("float32", 2, *window)
    is_long = window[0] > 100
    if peer.is_torch:
        if is_long:  # it has only direct sums
            return None
        correlate = getattr(peer.xp.nn.functional, f"conv{len(shape)}d")
        flipped = taps.flip(list(range(len(shape))))
        return lambda: correlate(x[None, None], flipped[None, None], padding="same")
    signal, ndimage = peer.scipy("signal"), peer.scipy("ndimage")
    convolve = signal.convolve if len(shape) == 1 else signal.convolve2d
    ways: list[Program] = [lambda: convolve(x, taps, "same")]
    if is_long:
        ways.append(lambda: signal.oaconvolve(x, taps, "same"))
    else:
        ways.append(lambda: ndimage.convolve(x, taps, mode="constant"))
    return min(ways, key=lambda way: min(peer.milliseconds(way) for _ in range(2)))


def filters(peer: Peer) -> dict[str, Program]:
    xp, signal, ndimage = peer.xp, peer.scipy("signal"), peer.scipy("ndimage")
    rows, cols = peer.size(4320, 1080), peer.size(7680, 1920)
    colours = peer.cast(256 * peer.noise("float32", 1, rows, cols, 3), "uint8")
    grey = peer.cast(256 * peer.noise("float32", 1, rows, cols), "uint8")
    turn = xp.asarray([[0.875, 0.0625], [-0.0625, 0.875]])
    sos, x = xp.asarray(SOS, "float32"), peer.noise("float32", 1, peer.size(1 << 26, 1 << 23))
    part = x[: x.size // 4]
    floats: dict[str, Any] = {"output": "float32"}
    programs: dict[str, Program] = {
        "gaussian": lambda: ndimage.gaussian_filter(colours, (2, 2, 0), **floats),
        "median": lambda: ndimage.median_filter(grey, 5),
        "maximum": lambda: ndimage.maximum_filter(grey, 15),
        "sobel": lambda: ndimage.sobel(grey, 0, **floats),
        "warp": lambda: ndimage.affine_transform(grey, turn, order=1, mode="nearest", **floats),
        "sosfilt_one": lambda: signal.sosfilt(sos, x),
        "sosfilt_many": lambda: signal.sosfilt(sos, x.reshape(4096, -1)),
        "rolling_mean": lambda: ndimage.uniform_filter1d(part, 1001)[500:-500],
        "resample": lambda: signal.resample_poly(part, 160, 147),
    }
    # CuPy sorts each window, which at this size takes minutes.
    if not peer.on_gpu:
        programs["rolling_median"] = lambda: ndimage.median_filter(part, 1001)[500:-500]
    return programs


def program_of(name: str, peer: Peer) -> Program | None:
    convolutions: dict[str, Callable[[], Program | None]] = {
        "convolve_63": lambda: convolution(peer, (1 << 24,), (63,)),
        "convolve_4001": lambda: convolution(peer, (1 << 24,), (4001,)),
        "convolve_7x7": lambda: convolution(peer, (4096, 4096), (7, 7)),
    }
    if name in convolutions:
        return convolutions[name]()
    return None if peer.is_torch else filters(peer).get(name)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(compare(sys.argv[1], "signals", ["CuPy", "PyTorch"], ["NumPy"], program_of))
