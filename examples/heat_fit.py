"""Finds the initial field of a heat equation from a later one, by gradient descent.

mpiexec -n 2 python examples/heat_fit.py

The unit square has insulating walls along axis 0, and is periodic along axis 1.
"""

import math
import sys
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
import wefft
import wefft.torch
from mpi4py import MPI

COMM = MPI.COMM_WORLD
POINTS, TIME, STEPS = 96, 1e-3, 150

plan = wefft.Plan((POINTS, POINTS), kinds=("dct2", "fft"), comm=COMM)
kx, ky = plan.wavenumbers(1.0, like=torch)
decay = torch.exp(-TIME * (kx**2 + ky**2))


def diffuse(field: Any) -> Any:
    return wefft.torch.backward(plan, decay * wefft.torch.forward(plan, field))


def two_hot_spots() -> Any:
    """This rank's part, at the cells' centres."""
    centres = (torch.arange(POINTS, dtype=torch.float64) + 0.5) / POINTS
    x, y = torch.meshgrid(*(centres[part] for part in plan.in_box.slices), indexing="ij")
    spots = [(0.4, 0.42), (0.55, 0.6)]
    return sum(torch.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * 0.06**2)) for a, b in spots)


def distance(field: Any, reference: Any) -> float:
    """Relative, and over all ranks."""
    squares = (
        COMM.allreduce(each.square().sum().item()) for each in (field - reference, reference)
    )
    return math.sqrt(next(squares) / next(squares))


def main() -> int:
    truth = two_hot_spots()
    observed = diffuse(truth)
    guess = observed.clone().requires_grad_()
    descent = torch.optim.SGD([guess], lr=1.0, momentum=0.9)
    for step in range(STEPS + 1):
        descent.zero_grad()
        later = diffuse(guess)
        # Each rank differentiates its own part of the loss, and gets the gradient of their sum.
        (0.5 * (later - observed).square().sum()).backward()
        if step % 50 == 0:
            misfit, error = distance(later, observed), distance(guess, truth)
            if COMM.rank == 0:
                print(f"step {step:3}: misfit {misfit:.1e}, error of the initial field {error:.1e}")
        descent.step()
    return 0 if error < 2e-3 else 1


if __name__ == "__main__":
    sys.exit(main())
