"""Distributed FFTs and transposes on CPUs and NVIDIA GPUs, over MPI.

A Box is one rank's part of a global array. A Plan transforms such an array, forward or backward,
and a Halo fills its ghost cells. wefft.fft has the functions of scipy.fft, which need no plan,
and wefft.torch makes a plan's runs differentiable.
"""

import importlib
from typing import TYPE_CHECKING

from . import _native, fft
from ._errors import BusyError, Error, InvalidError, NoMemoryError, UnsupportedError
from ._halo import Halo
from ._operator import Operator, Points
from ._plan import Plan, Tile
from ._problem import Box
from ._queries import info, next_fast_size, option_table, output, schedule, split

__version__: str = _native.version()

__all__ = [
    "Box",
    "BusyError",
    "Error",
    "Halo",
    "InvalidError",
    "NoMemoryError",
    "Operator",
    "Plan",
    "Points",
    "Tile",
    "UnsupportedError",
    "fft",
    "info",
    "next_fast_size",
    "option_table",
    "output",
    "schedule",
    "split",
]

if not TYPE_CHECKING:  # to a type checker, this would make every name valid

    def __getattr__(name: str) -> object:
        """PyTorch is optional, and slow to import."""
        if name == "torch":
            return importlib.import_module("wefft.torch")
        advice = f"; use wefft.fft.{name}" if name in fft.__all__ else ""
        raise AttributeError(f"module 'wefft' has no attribute {name!r}{advice}")
