"""Times the Python package: against mpi4py-fft, and for what it adds to a C call.

mpiexec --bind-to core -n 2 python bench/python_speed.py race [--size 256]
mpiexec --bind-to core -n 2 python bench/python_speed.py overhead
"""

import argparse
import importlib
import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import wefft
from mpi4py import MPI
from numpy.typing import NDArray
from wefft import _native

COMM = MPI.COMM_WORLD


class Contender(NamedTuple):
    """Its arrays are its own, so that nothing is copied while it is timed."""

    name: str
    field: NDArray[Any]
    spectrum: NDArray[Any]
    slices: tuple[tuple[slice, ...], tuple[slice, ...]]
    forward: Callable[[], object]
    backward: Callable[[], object]


def say(text: str) -> None:
    if COMM.rank == 0:
        print(text, flush=True)


def with_wefft(whole: NDArray[Any]) -> Contender:
    plan = wefft.Plan(whole.shape, whole.dtype, norm="none", comm=COMM)
    x, y = plan.empty_in(), plan.empty_out()
    slices = (plan.in_box.slices, plan.out_box.slices)
    return Contender(
        "wefft", x, y, slices, partial(plan.forward, x, y), partial(plan.backward, y, x)
    )


def with_mpi4py_fft(whole: NDArray[Any], collapse: bool, effort: str) -> Contender:
    """On slabs, with measured plans, and without the pass that scales the result."""
    fft = importlib.import_module("mpi4py_fft").PFFT(
        COMM, whole.shape, dtype=whole.dtype, grid=(-1,), collapse=collapse, planner_effort=effort
    )
    return Contender(
        f"mpi4py-fft, collapse={collapse}",
        fft.forward.input_array,
        fft.forward.output_array,
        (fft.local_slice(False), fft.local_slice(True)),
        partial(fft.forward, normalize=False),
        partial(fft.backward, normalize=False),
    )


def verify(contender: Contender, whole: NDArray[Any], spectrum: NDArray[Any]) -> None:
    def compare(actual: NDArray[Any], expected: NDArray[Any]) -> None:
        error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
        if not all(COMM.allgather(error < 1e-13)):
            raise RuntimeError(f"{contender.name} is wrong, here by {error:.1e}")

    contender.field[...] = whole[contender.slices[0]]
    contender.forward()
    compare(contender.spectrum, spectrum[contender.slices[1]])
    contender.backward()
    compare(contender.field, whole[contender.slices[0]] * whole.size)


def round_trip(contender: Contender, whole: NDArray[Any]) -> float:
    """The slowest rank's seconds."""
    contender.field[...] = whole[contender.slices[0]]
    COMM.Barrier()
    start = time.perf_counter()
    contender.forward()
    contender.backward()
    return float(COMM.allreduce(time.perf_counter() - start, MPI.MAX))


def race(size: int, is_complex: bool, rounds: int, effort: str) -> None:
    random = np.random.default_rng(0)
    whole: NDArray[Any] = random.standard_normal((size,) * 3)
    if is_complex:
        whole = whole + 1j * random.standard_normal(whole.shape)
    spectrum = np.fft.fftn(whole) if is_complex else np.fft.rfftn(whole)
    contenders = [with_wefft(whole), *(with_mpi4py_fft(whole, c, effort) for c in (False, True))]
    for contender in contenders:
        verify(contender, whole, spectrum)
    turns = [[round_trip(contender, whole) for contender in contenders] for _ in range(rounds)]
    say(f"{size}^3 {whole.dtype} on {COMM.size} ranks, forward and backward, {rounds} rounds:")
    for index, contender in enumerate(contenders):
        milliseconds = 1e3 * statistics.median(turn[index] for turn in turns)
        low, middle, high = statistics.quantiles(turn[index] / turn[0] for turn in turns)
        ratio = f"{middle:.2f} times Wefft's (quartiles {low:.2f} to {high:.2f})" if index else ""
        say(f"  {contender.name:28}{milliseconds:8.1f} ms  {ratio}")


def overhead(rounds: int) -> None:
    """The C call is timed through the bare extension, which passes integers along."""
    shape, calls = (4, 4, 4), 2000
    plan, halo = wefft.Plan(shape, comm=COMM), wefft.Halo(shape, width=1, comm=COMM)
    x, y, u = np.zeros(plan.in_box.count), plan.empty_out(), np.zeros(halo.box.count)
    k = np.ones(plan.out_box.count)
    at_x, at_y, at_u, at_k = (array.ctypes.data for array in (x, y, u, k))
    forward = partial(_native.run, plan._plan, False, at_x, at_y)
    pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "forward(x, out=y)": (partial(plan.forward, x, out=y), forward),
        "forward(x)": (partial(plan.forward, x), forward),
        "convolve(x, k, out=x)": (
            partial(plan.convolve, x, k, out=x),
            partial(_native.multiply, plan._plan, False, at_x, at_k, 0, (), at_x),
        ),
        "halo.forward(u)": (
            partial(halo.forward, u),
            partial(_native.run, halo._plan, False, at_u, at_u),
        ),
    }
    say(f"Microseconds a call, at 4^3 on {COMM.size} ranks, {rounds} rounds:")
    for name, pair in pairs.items():
        turns = [
            [timeit.timeit(f, number=calls) * 1e6 / calls for f in pair] for _ in range(rounds)
        ]
        low, middle, high = statistics.quantiles(python - c for python, c in turns)
        bare = statistics.median(c for _, c in turns)
        say(f"  {name:24}C {bare:5.2f}, Python adds {middle:.2f} ({low:.2f} to {high:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times Wefft's Python package.")
    parser.add_argument("part", choices=["race", "overhead"])
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--effort", default="FFTW_MEASURE", help="of mpi4py-fft's planner")
    arguments = parser.parse_args()
    if arguments.part == "overhead":
        overhead(arguments.rounds)
        return
    for is_complex in (False, True):
        race(arguments.size, is_complex, arguments.rounds, arguments.effort)


if __name__ == "__main__":
    main()
