"""Times Python's calls on the random draws that wefft_compare lists.

wefft_compare --seed 1 --until listed | python bench/python_draws.py scipy [--lines]
wefft_compare --seed 1 --until listed --sizes 22-27 | python bench/python_draws.py cupy|torch
"""

import argparse
import importlib
import math
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import wefft
from numpy.typing import NDArray
from wefft import _native

TYPES = {"c128": "complex128", "c64": "complex64", "f64": "float64", "f32": "float32"}
LONGEST_SHORT_LINE = 128
TURNS = 5


class Draw(NamedTuple):
    shape: tuple[int, ...]
    type: str
    in_place: bool
    axes: tuple[int, ...] | None = None

    def __str__(self) -> str:
        along = f" along {self.axes[0]}" if self.axes else ""
        return f"{'x'.join(map(str, self.shape))} {self.type}{' in place' * self.in_place}{along}"


def read_draws(lines: Iterable[str]) -> Iterator[Draw]:
    for line in lines:
        if found := re.match(r"\d+: ([\dx]+) (\w+)( in place)?", line):
            yield Draw(tuple(map(int, found[1].split("x"))), found[2], bool(found[3]))


def as_short_lines(draw: Draw) -> Draw:
    """About as many elements, in lines along any of two or three axes. Lengths are log-uniform."""
    chance = random.Random(str(draw))
    length = round(2 * (LONGEST_SHORT_LINE / 2) ** chance.random())
    lines = math.prod(draw.shape) // length
    first = round(lines ** chance.random())
    shape = chance.choice([[lines], [first, lines // first]])
    shape.insert(axis := chance.randint(0, len(shape)), length)
    return draw._replace(shape=tuple(shape), axes=(axis,))


def field_of(draw: Draw) -> NDArray[Any]:
    dtype = np.dtype(TYPES[draw.type])
    count = math.prod(draw.shape) * (2 if dtype.kind == "c" else 1)
    parts = np.random.default_rng(0).random(count, np.finfo(dtype).dtype) - 0.5
    return parts.view(dtype).reshape(draw.shape)


def seconds_of(call: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def require_close(draw: Draw, error: float, size: float) -> None:
    if not error < 100 * np.finfo(TYPES[draw.type]).eps * size:
        raise RuntimeError(f"{draw}: the results differ by {error / size:.1e}")


def summarize(title: str, ratios: dict[str, float], *, is_high_bad: bool) -> None:
    print(f"{title}: geometric mean {statistics.geometric_mean(ratios.values()):.2f}; the worst:")
    for name in sorted(ratios, key=ratios.__getitem__, reverse=is_high_bad)[:3]:
        print(f"  {ratios[name]:5.2f}  {name}")


def race_scipy(draw: Draw, budget: float) -> tuple[list[float], list[float]]:
    """The seconds of the first forward call and of a later round trip: SciPy's, then Wefft's."""
    fft, x = importlib.import_module("scipy.fft"), field_of(draw)
    lengths = [draw.shape[axis] for axis in draw.axes] if draw.axes else draw.shape
    forward, backward = (fft.fftn, fft.ifftn) if x.dtype.kind == "c" else (fft.rfftn, fft.irfftn)
    backends: list[Callable[[], AbstractContextManager[None]]] = [
        partial(fft.set_backend, each) for each in ("scipy", wefft.fft)
    ]

    def round_trip() -> None:
        spectrum = forward(x, axes=draw.axes, overwrite_x=draw.in_place)
        backward(spectrum, lengths, draw.axes, overwrite_x=draw.in_place)

    firsts, spectra = [], []
    wefft.fft.clear_cache()
    for backend in backends:
        with backend():
            given, start = x.copy(), time.perf_counter()
            spectra.append(forward(given, axes=draw.axes, overwrite_x=draw.in_place))
            firsts.append(time.perf_counter() - start)
    require_close(draw, np.abs(spectra[0] - spectra[1]).max(), np.abs(spectra[0]).max())
    repeats = max(1, int(budget / TURNS / 2 / seconds_of(round_trip)))
    turns: list[list[float]] = [[], []]
    for _ in range(TURNS):
        for backend, times in zip(backends, turns, strict=True):
            with backend():
                times.append(seconds_of(round_trip, repeats))
    return firsts, [min(times) for times in turns]


def against_scipy(draws: Iterable[Draw], budget: float) -> None:
    speeds, late = {}, []
    print(f"{'':44}Round trip, microseconds      First call, ms")
    print(f"{'':44}   SciPy    Wefft  speed     SciPy    Wefft")
    for draw in draws:
        firsts, (theirs, ours) = race_scipy(draw, budget)
        speeds[str(draw)] = theirs / ours
        times = f"{1e6 * theirs:8.1f} {1e6 * ours:8.1f} {theirs / ours:6.2f}"
        print(f"{draw!s:44}{times}  {1e3 * firsts[0]:8.2f} {1e3 * firsts[1]:8.2f}", flush=True)
        if firsts[1] > max(firsts[0] + 2e-3, 2 * firsts[0]):
            late.append(str(draw))
    summarize("Speed over SciPy", speeds, is_high_bad=False)
    print(f"First calls later than SciPy's by 2 ms and a factor of 2: {'; '.join(late) or 'none'}")


def race_c(draw: Draw, library: Any, budget: float) -> list[float]:
    """The seconds of a round trip in a loop: by the bare extension, then by a Plan."""
    plan = wefft.Plan(draw.shape, TYPES[draw.type], platform="cuda", in_place=draw.in_place)
    x = plan.empty_in(library)
    x[...] = 1
    y = plan.forward(x)
    points = math.prod(draw.shape)
    require_close(draw, abs(complex(y.reshape(-1)[0]) - points), points)
    plan.backward(y, x)
    source, target = (a.data_ptr() if hasattr(a, "data_ptr") else a.data.ptr for a in (x, y))
    ways: list[Callable[[], object]] = [
        lambda: (
            _native.run(plan._plan, False, source, target),
            _native.run(plan._plan, True, target, source),
        ),
        lambda: (plan.forward(x, y), plan.backward(y, x)),
    ]

    def timed(way: Callable[[], object], repeats: int) -> float:
        plan.synchronize()
        return seconds_of(way, repeats) + seconds_of(plan.synchronize) / repeats

    repeats = max(3, int(budget / TURNS / 2 / timed(ways[1], 3)))
    turns = [[timed(way, repeats) for way in ways] for _ in range(TURNS)]
    return [min(times) for times in zip(*turns, strict=True)]


def against_c(draws: Iterable[Draw], library: str, budget: float) -> None:
    ratios = {}
    print(f"{'Round trip, microseconds':44}{'C':>9}{library:>9}")
    for draw in draws:
        bare, python = race_c(draw, importlib.import_module(library), budget)
        ratios[str(draw)] = python / bare
        print(f"{draw!s:44}{1e6 * bare:9.1f}{1e6 * python:9.1f}{python / bare:7.3f}", flush=True)
    summarize("Time over C's", ratios, is_high_bad=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times Python's calls on the draws on stdin.")
    parser.add_argument("library", choices=["scipy", "cupy", "torch"])
    parser.add_argument("--lines", action="store_true", help="make each a batch of short lines")
    parser.add_argument("--budget", type=float, default=50, help="milliseconds for each draw")
    arguments = parser.parse_args()
    draws = [as_short_lines(each) if arguments.lines else each for each in read_draws(sys.stdin)]
    if not draws:
        parser.error("the standard input lists no draws")
    if arguments.library == "scipy":
        against_scipy(draws, arguments.budget / 1e3)
    else:
        against_c(draws, arguments.library, arguments.budget / 1e3)


if __name__ == "__main__":
    main()
