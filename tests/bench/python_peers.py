"""Times the benchmark's formulas in CuPy and torch.compile, in the rows that chart.py reads.

Usage: python_peers.py [cupy|torch]
"""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

SIZE = 1 << 28
ROUNDS = 21
CACHES = ["CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUDA_CACHE_PATH"]

Function = Callable[..., Any]


@dataclass
class Library:
    name: str
    fuse: Callable[[Function], Function]
    random: Callable[[], Any]
    wait: Callable[[], None]
    math: Any
    erf: Function


def load_cupy() -> Library:
    cupy = importlib.import_module("cupy")
    return Library(
        name="CuPy",
        fuse=cupy.fuse,
        random=lambda: cupy.random.rand(SIZE, dtype="float32"),
        wait=cupy.cuda.Device().synchronize,
        math=cupy,
        erf=importlib.import_module("cupyx.scipy.special").erf,
    )


def load_torch() -> Library:
    torch = importlib.import_module("torch")
    return Library(
        name="torch.compile",
        fuse=torch.compile,
        random=lambda: torch.rand(SIZE, device="cuda"),
        wait=torch.cuda.synchronize,
        math=torch,
        erf=torch.erf,
    )


LOADERS = {"cupy": load_cupy, "torch": load_torch}


def formulas(library: Library) -> dict[str, Function]:
    """Those of formulas.hpp."""
    erf, exp, log, sqrt = library.erf, library.math.exp, library.math.log, library.math.sqrt

    def add(a: Any, b: Any) -> Any:
        return a + b

    def five(a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
        return a * b + c * d - e

    def poly8(x: Any) -> Any:
        value = 0.9 * x + 0.8
        for coefficient in (0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1):
            value = value * x + coefficient
        return value

    def normal(x: Any) -> Any:
        return 0.5 * (1 + erf(x * 0.70710678))

    def black_scholes(spot: Any, strike: Any, years: Any) -> Any:
        spread = 0.3 * sqrt(years)
        d1 = (log(spot / strike) + 0.065 * years) / spread
        return spot * normal(d1) - strike * exp(-0.02 * years) * normal(d1 - spread)

    return {"add": add, "five": five, "poly8": poly8, "Black-Scholes": black_scholes}


def milliseconds(library: Library, function: Function, inputs: list[Any]) -> float:
    library.wait()
    start = time.perf_counter()
    function(*inputs)
    library.wait()
    return (time.perf_counter() - start) * 1e3


def measure(library: Library) -> bool:
    """Prints two rows for each formula. False if a fused result differs from the plain one."""
    # Freeing each random array leaves the pool a block for the results.
    arrays = [library.random() + 0.5 for _ in range(5)]
    all_right = True
    print(f"\n{library.name} {library.math.__version__}, 2^28 floats")
    for name, formula in formulas(library).items():
        inputs = arrays[: formula.__code__.co_argcount]
        fused = library.fuse(formula)
        first = milliseconds(library, fused, inputs)
        steady = statistics.median(milliseconds(library, fused, inputs) for _ in range(ROUNDS))
        found, expected = fused(*inputs)[-4096:], formula(*(x[-4096:] for x in inputs))
        is_right = float((abs(found - expected) / (1 + abs(expected))).max()) < 1e-5
        all_right &= is_right
        label, verdict = f"{name}, {library.name}", "" if is_right else "  WRONG RESULT"
        print(f"  {label:46} {steady:8.3f} ms{verdict}")
        print(f"  {label:46} {first - steady:8.3f} ms more than later calls", flush=True)
    return all_right


def measure_stencil(library: Library) -> None:
    """That of ranks.cpp, with as many launches to a wait."""
    turns, inside = 8, slice(1, -1)

    def step(out: Any, u: Any) -> None:
        near = u[2:, inside, inside] + u[:-2, inside, inside] + u[inside, 2:, inside]
        near = near + u[inside, :-2, inside] + u[inside, inside, 2:] + u[inside, inside, :-2]
        centre = u[inside, inside, inside]
        out[inside, inside, inside] = centre + 0.125 * (near - 6 * centre)

    fused = library.fuse(step)

    def in_turns(*arrays: Any) -> None:
        for _ in range(turns):
            fused(*arrays)

    cubes = [cube.clone() for cube in library.random().reshape(2, 512, 512, 512)]
    times = [milliseconds(library, in_turns, cubes) / turns for _ in range(ROUNDS)]
    print(f"  {'seven points on 512^3, ' + library.name:46} {statistics.median(times):8.3f} ms")


def run_alone(name: str) -> bool:
    """In its own process with empty caches, so that no library warms or stops another."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        caches = {cache: os.path.join(folder, cache) for cache in CACHES}
        command = [sys.executable, __file__, "--child", name]
        return subprocess.run(command, env=os.environ | caches, check=False).returncode == 0


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--child"]:
        library = LOADERS[arguments[1]]()
        is_right = measure(library)
        if arguments[1] == "torch":
            measure_stencil(library)
        return 0 if is_right else 1
    if not set(arguments) <= set(LOADERS):
        print(__doc__, file=sys.stderr)
        return 2
    outcomes = [run_alone(name) for name in arguments or LOADERS]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
