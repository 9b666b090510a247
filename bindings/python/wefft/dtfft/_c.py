"""The calls of dtfft.h, which Wefft's extension module exports, and their errors."""

import ctypes
import importlib.util
import operator
from collections.abc import Iterable
from typing import SupportsIndex

from mpi4py import MPI

from .. import _native
from .._mpi import _require_same_mpi

_require_same_mpi(MPI)

HAS_CUDA = importlib.util.find_spec("cupy") is not None

library = ctypes.CDLL(_native.__file__)
library.dtfft_get_error_string.restype = ctypes.c_char_p
library.dtfft_get_backend_string.restype = ctypes.c_char_p

CommHandle = ctypes.c_int if MPI._sizeof(MPI.Comm) == 4 else ctypes.c_void_p


class dtfft_Exception(RuntimeError):
    """An error of dtfft.h's."""


class UnsupportedMethod(AttributeError):
    """A setting or a method that this build lacks."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not supported by this build")


def call(name: str, *arguments: object) -> None:
    """A Python int passes as C's int; pointers and sizes must be ctypes objects."""
    if code := getattr(library, f"dtfft_{name}")(*arguments):
        raise dtfft_Exception(library.dtfft_get_error_string(code).decode())


def int32(value: SupportsIndex) -> int:
    """ctypes itself would drop the high bits."""
    number = operator.index(value)
    if ctypes.c_int32(number).value != number:
        raise OverflowError(f"{number} does not fit in 32 bits")
    return number


def three(values: Iterable[SupportsIndex]) -> "ctypes.Array[ctypes.c_int32]":
    """One entry for each axis. Missing ones are zero, which C refuses as a size and as a kind."""
    return (ctypes.c_int32 * 3)(*[int32(value) for value in values][:3])
