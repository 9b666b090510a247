"""Arrays over a plan's memory, and the addresses of the program's arrays."""

import ctypes
import importlib
import math
import operator
import warnings
from typing import Any

import numpy as np

from ._c import call, library


def address_of(array: object) -> ctypes.c_void_p:
    """As in C, nothing else about an array is checked."""
    for name in ("__cuda_array_interface__", "__array_interface__"):
        if interface := getattr(array, name, None):
            return ctypes.c_void_p(interface["data"][0])
    raise RuntimeError(f"a {type(array).__name__} has no array interface")


class Allocation:
    """The base of arrays. It keeps its plan alive, and frees its memory when it is collected."""

    def __init__(self, plan: Any, size: int) -> None:
        self.plan, self.size, self.address = plan, size, ctypes.c_void_p()
        self._free = library.dtfft_mem_free  # the module's names may go first, at exit
        clipped = ctypes.c_size_t(min(max(size, 0), 2**63))
        call("mem_alloc", plan._handle(), clipped, ctypes.byref(self.address))

    def __del__(self) -> None:
        if self.address:
            self._free(self.plan._plan, self.address)

    @property
    def __array_interface__(self) -> dict[str, object]:
        data = (self.address.value, False)
        return {"version": 3, "shape": (self.size,), "typestr": "|u1", "data": data}

    def view(self, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any, on_gpu: bool) -> Any:
        if not on_gpu:
            return np.ndarray(shape, dtype, np.asarray(self), order=order)
        cupy = importlib.import_module("cupy")
        memory = cupy.cuda.UnownedMemory(self.address.value, self.size, self)
        return cupy.ndarray(shape, dtype, cupy.cuda.MemoryPointer(memory, 0), order=order)


def shape_within(size: int, shape: Any) -> tuple[int, ...]:
    given = size if shape is None else shape
    lengths = tuple(map(operator.index, given if np.iterable(given) else [given]))
    if math.prod(lengths) > size:
        raise ValueError(f"the shape {lengths} has more than the {size} elements of its memory")
    return lengths


def borrowed_stream(address: int) -> Any:
    """dtFFT's programs ask for this class, which newer CuPys warn of."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return importlib.import_module("cupy").cuda.ExternalStream(address)
