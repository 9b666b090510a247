"""Layouts, and the kinds of array: NumPy's, CuPy's, PyTorch's and whatever else speaks DLPack."""

import functools
import importlib
import math
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import InvalidError
from ._problem import Axes, Box

BYTE = np.dtype(np.uint8)
ALIGNMENT = 64  # a cache line, which NumPy's own arrays straddle
SMALL_BYTES = 1 << 16  # up to here, aligning an array takes longer than it saves

_HOST_DEVICES, _CUDA_DEVICES = (1, 3), (2, 13)  # of DLPack; pinned and managed memory second
_TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}


def dense_strides(shape: Axes, itemsize: int) -> Axes:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class Layout:
    """The array that a plan takes for a box. Strides count bytes."""

    def __init__(self, dtype: np.dtype[Any], shape: Axes, steps: Axes = ()) -> None:
        self.dtype, self.shape = dtype, shape
        self.is_empty = 0 in shape
        self.alignment = dtype.itemsize // (2 if dtype.kind == "c" else 1)
        dense = dense_strides(shape, dtype.itemsize)
        self.strides = tuple(step * dtype.itemsize for step in steps)
        if self.is_empty or not steps or self.has_strides(dense):
            self.strides = dense
        self.is_dense = self.strides == dense
        self.steps = tuple(stride // dtype.itemsize for stride in self.strides)
        last = sum((count - 1) * stride for count, stride in zip(shape, self.strides, strict=True))
        self.nbytes = 0 if self.is_empty else last + dtype.itemsize

    @staticmethod
    def of(box: Box, dtype: np.dtype[Any], fields: int | None) -> "Layout":
        if fields is not None:
            return Layout(dtype, (fields, *box.count), (box.field_stride, *box.stride))
        return Layout(dtype, box.count, box.stride)

    def has_strides(self, strides: Axes) -> bool:
        axes = zip(self.shape, self.strides, strides, strict=True)
        return all(count == 1 or mine == theirs for count, mine, theirs in axes)

    def address_of(self, array: Any, is_written: bool) -> int:
        """The quick way, for a NumPy array that is just right; zero for anything else."""
        if (
            type(array) is np.ndarray
            and array.dtype == self.dtype
            and array.shape == self.shape
            and array.strides == self.strides
        ):
            return _native.address_of(array, is_written, self.alignment)
        return 0


class Memory:
    """Bytes at an address, and whatever keeps them alive."""

    def __init__(self, address: int, owner: object) -> None:
        self.address, self.owner = address, owner


class Window:
    """Shows memory to an array library, whose arrays then keep the memory alive."""

    def __init__(
        self, memory: Memory, dtype: np.dtype[Any], shape: Axes, strides: Axes, protocol: str
    ) -> None:
        self.memory = memory
        self.__dict__[protocol] = {
            "version": 3,
            "data": (memory.address, False),
            "typestr": dtype.str,
            "shape": shape,
            "strides": strides,
        }


class View(NamedTuple):
    """What an array says of itself. The type is a name, since it may be none of NumPy's."""

    memory: Memory
    type_name: str
    shape: Axes
    strides: Axes
    is_writable: bool
    is_native: bool = True  # its bytes hold its values as they are

    def fits(self, layout: Layout) -> bool:
        return self.shape == layout.shape and (
            layout.is_empty
            or (
                self.is_native
                and self.memory.address % layout.alignment == 0
                and layout.has_strides(self.strides)
            )
        )


def _export(array: Any, stream: int | None) -> View:
    """The producer orders its pending work before `stream`, where DLPack spells the null one 1."""
    keywords = {} if stream is None else {"stream": stream or 1}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **keywords)
    except TypeError:  # how DLPack has a producer say that it is older than version 1
        capsule = array.__dlpack__(**keywords)
    address, code, bits, shape, steps, is_writable = _native.read_capsule(capsule)
    strides = tuple(step * bits // 8 for step in steps) or dense_strides(shape, bits // 8)
    name = f"{_TYPE_CODES.get(code, 'unknown')}{bits}"
    return View(Memory(address, (array, capsule)), name, shape, strides, is_writable)


def view_of(array: Any, stream: int | None) -> View:
    """A stream of None stands for the host."""
    if isinstance(array, np.ndarray):
        if stream is not None:
            raise InvalidError("it is a NumPy array, but the plan's platform is 'cuda'")
        address, is_read_only = array.__array_interface__["data"]
        memory, dtype = Memory(address, array), array.dtype
        return View(
            memory, dtype.name, array.shape, array.strides, not is_read_only, dtype.isnative
        )
    if not hasattr(array, "__dlpack__"):
        raise InvalidError(f"it is a {type(array).__name__}, and no array of NumPy's or DLPack's")
    device = int(array.__dlpack_device__()[0])
    if device not in (_HOST_DEVICES if stream is None else _CUDA_DEVICES):
        place = "on the host" if device in _HOST_DEVICES else "on a GPU"
        platform = "host" if stream is None else "cuda"
        raise InvalidError(f"it is {place}, but the plan's platform is '{platform}'")
    if library_of(array) == "torch" and (array.is_conj() or array.is_neg()):
        # DLPack knows nothing of a sign that PyTorch has yet to apply.
        return _export(array.resolve_conj().resolve_neg(), stream)._replace(is_writable=False)
    return _export(array, stream)


class Kind:
    """An array library. On the host all work is done with NumPy, and only results are converted."""

    protocol = "__array_interface__"

    def __init__(self, convert: Callable[[Any], Any] | None = None) -> None:
        self._convert = convert

    def _new(self, shape: Axes, dtype: np.dtype[Any]) -> Any:
        return np.empty(shape, dtype)

    def _address(self, array: Any) -> int:
        return _native.address_of(array, False, 1)

    def _wrap(self, window: Window) -> Any:
        return np.asarray(window)

    def address_of(self, array: Any, layout: Layout) -> int:
        """The quick way, for a GPU array of this kind that is just right; otherwise zero."""
        return 0

    def current_stream(self) -> object:
        """None if that cannot be known."""
        return None

    def assignable(self, array: Any, view: View) -> Any:
        """The array in a form that can be copied to and from those made here."""
        if isinstance(array, np.ndarray):
            return array
        if 0 in view.shape:  # its address may be null, which NumPy before 2.4 refuses
            return np.empty(view.shape, view.type_name)
        return self.over(view.memory, np.dtype(view.type_name), view.shape, view.strides)

    def result(self, array: Any) -> Any:
        """Gives an array that was made here to the user."""
        return self._convert(array) if self._convert else array

    def from_host(self, array: Any) -> Any:
        return self.result(array)

    def memory(self, nbytes: int) -> Memory:
        flat = self._new((nbytes + ALIGNMENT,), BYTE)
        address = self._address(flat)
        return Memory(address + -address % ALIGNMENT, flat)

    def over(self, memory: Memory, dtype: np.dtype[Any], shape: Axes, strides: Axes) -> Any:
        return self._wrap(Window(memory, dtype, shape, strides, self.protocol))

    def array(self, memory: Memory, layout: Layout) -> Any:
        return self.over(memory, layout.dtype, layout.shape, layout.strides)

    def empty(self, layout: Layout) -> Any:
        if layout.is_dense and layout.nbytes <= SMALL_BYTES:
            return np.empty(layout.shape, layout.dtype)
        flat = np.empty(layout.nbytes + ALIGNMENT, BYTE)
        offset = -self._address(flat) % ALIGNMENT
        return np.ndarray(layout.shape, layout.dtype, flat, offset, layout.strides)


class GpuKind(Kind):
    """A library of which only DLPack is known, so that no array can be made for it."""

    protocol = "__cuda_array_interface__"
    _LIMIT = (
        "only CuPy's and PyTorch's arrays can be made or copied on a GPU; "
        "others need out=, and the strides of their box"
    )

    def __init__(self, library: Any = None) -> None:
        super().__init__()
        self.library = library

    def _new(self, shape: Axes, dtype: np.dtype[Any]) -> Any:
        raise InvalidError(self._LIMIT)

    def _wrap(self, window: Window) -> Any:
        raise InvalidError(self._LIMIT)

    def assignable(self, array: Any, view: View) -> Any:
        return array

    def empty(self, layout: Layout) -> Any:
        if layout.is_dense:
            return self._new(layout.shape, layout.dtype)
        return self.array(self.memory(layout.nbytes), layout)

    def from_host(self, array: Any) -> Any:
        raise InvalidError(self._LIMIT)


class CupyKind(GpuKind):
    def _new(self, shape: Axes, dtype: np.dtype[Any]) -> Any:
        return self.library.empty(shape, dtype)

    def _address(self, array: Any) -> int:
        return int(array.data.ptr)

    def _wrap(self, window: Window) -> Any:
        return self.library.asarray(window)

    def address_of(self, array: Any, layout: Layout) -> int:
        is_right = (
            type(array) is self.library.ndarray
            and array.dtype == layout.dtype
            and array.shape == layout.shape
            and array.strides == layout.strides
        )
        return array.data.ptr if is_right and array.data.ptr % layout.alignment == 0 else 0

    def current_stream(self) -> object:
        return self.library.cuda.get_current_stream()

    def from_host(self, array: Any) -> Any:
        return self.library.asarray(array)


@functools.cache
def _torch_type(dtype: np.dtype[Any]) -> object:
    """NumPy takes microseconds to name a type."""
    return getattr(sys.modules["torch"], dtype.name)


class TorchKind(GpuKind):
    def _new(self, shape: Axes, dtype: np.dtype[Any]) -> Any:
        return self.library.empty(shape, dtype=_torch_type(dtype), device="cuda")

    def address_of(self, array: Any, layout: Layout) -> int:
        is_right = (
            type(array) is self.library.Tensor
            and array.is_cuda
            and array.dtype is _torch_type(layout.dtype)
            and array.shape == layout.shape
            and array.stride() == layout.steps
            and not (array.requires_grad or array.is_conj() or array.is_neg())
        )
        return array.data_ptr() if is_right else 0

    def _address(self, array: Any) -> int:
        return int(array.data_ptr())

    def _wrap(self, window: Window) -> Any:
        return self.library.as_tensor(window, device="cuda")

    def current_stream(self) -> object:
        return self.library.cuda.current_stream()

    def from_host(self, array: Any) -> Any:
        return self.library.as_tensor(array, device="cuda")


NUMPY = Kind()
_GPU_KINDS = {"cupy": CupyKind, "torch": TorchKind}


@functools.lru_cache
def _library_of_type(array_type: type) -> str:
    names = (each.__module__.partition(".")[0] for each in array_type.__mro__)
    return next((name for name in names if name in _GPU_KINDS), "")


def library_of(like: object) -> str:
    """A module's name. For an array it is "cupy", "torch", or else empty."""
    array_type: type = type(like)
    return like.__name__ if isinstance(like, ModuleType) else _library_of_type(array_type)


def kind_of(like: Any, is_cuda: bool) -> Kind:
    """Of an array or a module. For None it is NumPy on the host, and on a GPU the one in use."""
    if not is_cuda and (like is None or like is np or isinstance(like, np.ndarray)):
        return NUMPY
    if like is None:
        name = "torch" if "torch" in sys.modules and "cupy" not in sys.modules else "cupy"
        like = importlib.import_module(name)
    name = library_of(like)
    if is_cuda:
        return _GPU_KINDS.get(name, GpuKind)(sys.modules.get(name))
    if name == "torch":
        return Kind(sys.modules[name].from_numpy)
    if hasattr(like, "__array_namespace__"):
        like = like.__array_namespace__()
    return Kind(getattr(like, "from_dlpack", None))
