"""A Gaussian random field with a given spectrum, whose bits are the same on any number of ranks.

mpiexec -n 4 python examples/random_field.py [--points 128] [--seed 1] [--plot spectrum.svg]
"""

import argparse
import importlib
import sys
from typing import Any

import numpy as np
import wefft
from mpi4py import MPI
from numpy.typing import NDArray

COMM = MPI.COMM_WORLD
Array = NDArray[Any]


def power(k: Array) -> Array:
    """It rises as k², peaks near k = 4, and then falls as k^(-11/3)."""
    result: Array = k**2 / (1 + k**2 / 32) ** (17 / 6)
    return result


def white_noise(plan: wefft.Plan, seed: int) -> Array:
    """Each plane has a generator of its own, so a value does not depend on who holds it."""
    noise: Array = plan.empty_in()
    for i, plane in enumerate(noise, plan.in_box.start[0]):
        whole = np.random.default_rng([seed, i]).standard_normal(plan.in_shape[1:])
        plane[...] = whole[plan.in_box.slices[1:]]
    return noise


def checksum(field: Array) -> int:
    """Of the bits. Unlike a sum of floats, it does not depend on the order."""
    return int(COMM.allreduce(int(field.view(np.uint64).sum())) % 2**64)


def shell_sums(plan: wefft.Plan, k: Array, values: Array | float) -> Array:
    """Over the whole spectrum, for each whole k from 1 to just below the Nyquist wavenumber."""
    count, weighted = plan.in_shape[0] // 2, np.broadcast_to(values * plan.weights(), k.shape)
    sums = np.bincount(np.rint(k).astype(int).ravel(), weighted.ravel(), minlength=count)
    total: Array = COMM.allreduce(sums[1:count])
    return total


def plot(path: str, measured: Array, expected: Array) -> None:
    figure = importlib.import_module("matplotlib.figure").Figure((6, 3.6), layout="constrained")
    axes, k = figure.subplots(), np.arange(1, len(measured) + 1)
    axes.loglog(k, expected, label="given")
    axes.loglog(k, measured, ".", label="measured")
    axes.set(xlabel="wavenumber k", ylabel="mean power of a mode")
    axes.legend()
    figure.savefig(path)


def main() -> int:
    parser = argparse.ArgumentParser(description="Makes a Gaussian random field on a cube.")
    parser.add_argument("--points", type=int, default=128, help="along each axis; 4 or more")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", metavar="FILE", help="for the spectrum; it needs Matplotlib")
    arguments = parser.parse_args()
    if arguments.points < 4 or arguments.seed < 0:
        parser.error("there must be 4 points or more, and the seed may not be negative")

    plan = wefft.Plan((arguments.points,) * 3, norm="ortho", comm=COMM)
    k = np.sqrt(sum(each**2 for each in plan.wavenumbers()))
    field = plan.convolve(white_noise(plan, arguments.seed), np.sqrt(power(k)))

    modes = shell_sums(plan, k, 1.0)
    measured = shell_sums(plan, k, abs(plan.forward(field)) ** 2) / modes
    expected = shell_sums(plan, k, power(k)) / modes
    worst = np.max(abs(measured / expected - 1) / np.sqrt(2 / modes))
    bits = checksum(field)
    if COMM.rank == 0:
        print(f"checksum {bits:016x}")
        print(f"the worst of {len(modes)} shells is {worst:.1f} standard deviations off")
        if arguments.plot:
            plot(arguments.plot, measured, expected)
    return 0 if worst < 5 else 1


if __name__ == "__main__":
    sys.exit(main())
