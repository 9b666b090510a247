"""A user's program: each of two ranks gets its part of NumPy's spectrum."""

import sys

import dtfft
import numpy as np
import wefft
from mpi4py import MPI

assert wefft.__file__.startswith(sys.prefix), wefft.__file__
assert MPI.COMM_WORLD.size == 2
assert dtfft.PlanC2C([4, 4]).alloc_size == 8

field = np.random.default_rng(1).standard_normal((12, 10, 8))
plan = wefft.Plan(field.shape, "float64", comm=MPI.COMM_WORLD)
mine = field[plan.in_box.slices]
assert 0 < mine.size < field.size
np.testing.assert_allclose(plan.forward(mine), np.fft.rfftn(field)[plan.out_box.slices], atol=1e-12)
