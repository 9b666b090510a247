"""Plans, and the requests of their started operations."""

from __future__ import annotations

import ctypes
import operator
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

import numpy as np
from mpi4py import MPI

from .. import _native
from .._mpi import mpi_is_usable
from .._resource import Resource
from .._team import Team
from ._c import HAS_CUDA, CommHandle, UnsupportedMethod, call, library, three
from ._config import Config, put_in_force
from ._enums import (
    Backend,
    Effort,
    Execute,
    Executor,
    Layout,
    Platform,
    Precision,
    R2RKind,
    Reshape,
    Transpose,
    value_of,
)
from ._memory import Allocation, address_of, borrowed_stream, shape_within
from ._pencil import Pencil, PencilStruct

Answer = TypeVar("Answer")

# The buffers of each plan's started operations, by the plan's address and then by request. They
# must outlast its run, which the plan's destruction or MPI_Finalize may have to complete.
_in_flight: dict[int, dict[int, tuple[object, ...]]] = {}
_native.keep_for_ever(_in_flight)


def _free(address: int) -> None:
    if address:
        library.dtfft_destroy(ctypes.byref(ctypes.c_void_p(address)))
        del _in_flight[address]


class Request:
    """A started transpose or reshape."""

    def __init__(self, handle: int, kind: object) -> None:
        self._handle, self._kind = int(handle), str(kind)

    @property
    def handle(self) -> int:
        return self._handle

    @property
    def kind(self) -> str:
        return self._kind

    def __int__(self) -> int:
        return self._handle

    def __repr__(self) -> str:
        return f"Request(kind={self._kind!r}, handle={self._handle:#x})"


class _Query(Generic[Answer]):
    """A read-only attribute, which calls dtfft_get_ and its name."""

    def __init__(self, kind: type[Answer]) -> None:
        self._kind: Any = kind
        c_types: dict[type, Any] = {int: ctypes.c_size_t, bool: ctypes.c_bool}
        self._c_type = c_types.get(kind, ctypes.c_int)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, plan: Plan | None, owner: type) -> Answer:
        answer: Any = self if plan is None else self._kind(plan._ask(self._name, self._c_type))
        return answer  # type: ignore[no-any-return]

    def __set__(self, plan: Plan, value: object) -> None:
        raise AttributeError(f"{self._name} cannot be assigned")


class Plan:
    """The base of the three kinds of plan. Creating, running and destroying are collective.

    Of a buffer only the address is used. It needs room for alloc_size elements, whatever its shape.
    """

    _transform = ""
    _plan: ctypes.c_void_p | None = None

    def __init__(
        self,
        dims_or_pencil: Pencil | Iterable[int],
        comm: MPI.Comm | int = MPI.COMM_WORLD,
        precision: Precision = Precision.DOUBLE,
        effort: Effort = Effort.ESTIMATE,
        executor: Executor = Executor.NONE,
        config: Config | None = None,
    ) -> None:
        if not self._transform:
            raise TypeError("Plan is abstract; make a PlanC2C, a PlanR2C or a PlanR2R")
        self._create(dims_or_pencil, (), comm, precision, effort, executor, config)

    # ---- Life ----

    def _create(
        self,
        extent: Pencil | Iterable[int],
        kinds: tuple[object, ...],
        comm: MPI.Comm | int,
        precision: Precision,
        effort: Effort,
        executor: Executor,
        config: Config | None,
    ) -> None:
        name = f"create_plan_{self._transform}"
        arguments: list[object]
        if isinstance(extent, Pencil):
            name, arguments = f"{name}_pencil", [ctypes.byref(extent._struct)]
        else:
            dims = list(extent)
            arguments = [min(len(dims), 127), three(dims)]
        ranks = comm if isinstance(comm, MPI.Comm) else MPI.Comm.fromhandle(operator.index(comm))
        arguments += [*kinds, CommHandle(MPI._handleof(ranks)), value_of(precision, Precision)]
        arguments += [value_of(effort, Effort), value_of(executor, Executor)]
        stream = put_in_force(config)
        handle = ctypes.c_void_p()
        call(name, *arguments, ctypes.byref(handle))
        address = handle.value or 0
        self._started = _in_flight[address] = {}
        self._allocations: weakref.WeakSet[Allocation] = weakref.WeakSet()
        # Ranks collect garbage at different moments, so the team frees what all have dropped.
        team = self._team = Team.of(ranks.py2f())
        with team.lock:
            self._resource = team.make(
                lambda: (0, address), None, lambda _: Resource(self, address, _free, team.plan_lock)
            )
        self._resource.stream = stream
        self._plan = handle

    def _handle(self) -> ctypes.c_void_p:
        if self._plan is None:
            raise AttributeError("the plan has been destroyed")
        return self._plan

    @property
    def _destroyed(self) -> bool:
        return self._plan is None

    def destroy(self) -> None:
        """Does nothing while an array from get_ndarray lives, and nothing the second time."""
        if self._plan is not None and not self._allocations:
            self._plan = self._resource.owner = None
            self._resource.release()

    def __del__(self) -> None:
        with suppress(Exception):  # the package itself may be gone, at exit
            if self._plan and self._team.size == 1 and mpi_is_usable():
                self.destroy()

    def __reduce__(self) -> Any:
        raise TypeError("a plan cannot be copied or pickled")

    # ---- Running ----

    def _run(self, name: str, type_: int, buffers: tuple[object, ...], *rest: object) -> None:
        handle = self._handle()
        source, target, aux = buffers
        aux = None if aux is None else address_of(aux)
        call(name, handle, address_of(source), address_of(target), type_, aux, *rest)

    def _start(self, name: str, kind: object, type_: int, *buffers: object) -> Request:
        handle = ctypes.c_void_p()
        self._run(name, type_, buffers, ctypes.byref(handle))
        request = Request(handle.value or 0, kind)
        self._started[request.handle] = buffers
        return request

    def _end(self, name: str, request: Request | int) -> None:
        call(name, self._handle(), ctypes.c_void_p(int(request)))
        del self._started[int(request)]

    def execute(
        self, input: object, output: object, execute_type: Execute, aux: object = None
    ) -> None:
        self._run("execute", value_of(execute_type, Execute), (input, output, aux))

    def transpose(
        self, input: object, output: object, transpose_type: Transpose, aux: object = None
    ) -> None:
        self._run("transpose", value_of(transpose_type, Transpose), (input, output, aux))

    def reshape(
        self, input: object, output: object, reshape_type: Reshape, aux: object = None
    ) -> None:
        self._run("reshape", value_of(reshape_type, Reshape), (input, output, aux))

    def transpose_start(
        self, input: object, output: object, transpose_type: Transpose, aux: object = None
    ) -> Request:
        value = value_of(transpose_type, Transpose)
        return self._start("transpose_start", transpose_type, value, input, output, aux)

    def reshape_start(
        self, input: object, output: object, reshape_type: Reshape, aux: object = None
    ) -> Request:
        value = value_of(reshape_type, Reshape)
        return self._start("reshape_start", reshape_type, value, input, output, aux)

    def transpose_end(self, request: Request | int) -> None:
        self._end("transpose_end", request)

    def reshape_end(self, request: Request | int) -> None:
        self._end("reshape_end", request)

    # ---- Memory ----

    def get_ndarray(
        self,
        size: int,
        shape: int | Iterable[int] | None = None,
        dtype: Any = None,
        order: str = "C",
    ) -> Any:
        """An array at the start of `size` uninitialised elements: NumPy's, or on a GPU CuPy's."""
        element = np.dtype(self.dtype if dtype is None else dtype)
        lengths = shape_within(operator.index(size), shape)
        if element.hasobject:
            raise TypeError("uninitialised memory cannot hold Python objects")
        allocation = Allocation(self, operator.index(size) * element.itemsize)
        self._allocations.add(allocation)
        on_gpu = self._ask("platform", ctypes.c_int) == Platform.CUDA.value
        return allocation.view(lengths, element, order, on_gpu)

    # ---- Queries ----

    def _ask(self, name: str, c_type: Any) -> Any:
        answer = c_type()
        call(f"get_{name}", self._handle(), ctypes.byref(answer))
        return answer.value

    def _axes(self, name: str) -> list[int]:
        ndims, values = ctypes.c_int8(), ctypes.POINTER(ctypes.c_int32)()
        call(f"get_{name}", self._handle(), ctypes.byref(ndims), ctypes.byref(values))
        return values[: ndims.value]

    alloc_size = _Query(int)
    alloc_bytes = _Query(int)
    element_size = _Query(int)
    aux_size = _Query(int)
    aux_bytes = _Query(int)
    aux_size_transpose = _Query(int)
    aux_bytes_transpose = _Query(int)
    aux_size_reshape = _Query(int)
    aux_bytes_reshape = _Query(int)
    z_slab_enabled = _Query(bool)
    y_slab_enabled = _Query(bool)
    executor = _Query(Executor)
    precision = _Query(Precision)
    backend = _Query(Backend)
    reshape_backend = _Query(Backend)

    @property
    def platform(self) -> Platform:
        if not HAS_CUDA:
            raise UnsupportedMethod("platform")
        return Platform(self._ask("platform", ctypes.c_int))

    @property
    def stream(self) -> Any:
        """A CuPy stream, which does not own its handle."""
        if not HAS_CUDA:
            raise UnsupportedMethod("stream")
        return borrowed_stream(self._ask("stream", ctypes.c_void_p))

    @property
    def dims(self) -> list[int]:
        return self._axes("dims")

    @property
    def grid_dims(self) -> list[int]:
        return self._axes("grid_dims")

    @property
    def local_sizes(self) -> tuple[list[int], list[int], list[int], list[int], int]:
        """in_starts, in_counts, out_starts, out_counts and alloc_size."""
        axes, size = [three([]) for _ in range(4)], ctypes.c_size_t()
        call("get_local_sizes", self._handle(), *axes, ctypes.byref(size))
        ndims = len(self.dims)
        in_starts, in_counts, out_starts, out_counts = (values[:ndims] for values in axes)
        return in_starts, in_counts, out_starts, out_counts, size.value

    @property
    def dtype(self) -> type[np.generic]:
        """Of the elements that sizes count, which are complex only in a PlanC2C."""
        is_single = self.precision is Precision.SINGLE
        if self._transform == "c2c":
            return np.complex64 if is_single else np.complex128
        return np.float32 if is_single else np.float64

    def get_pencil(self, layout: Layout) -> Pencil:
        pencil = PencilStruct()
        call("get_pencil", self._handle(), value_of(layout, Layout), ctypes.byref(pencil))
        return Pencil.from_pencil(pencil)

    def report(self) -> None:
        """Rank 0 of the world prints the plan."""
        print(end="", flush=True)
        call("report", self._handle())

    def report_compression(self) -> None:
        raise UnsupportedMethod("report_compression")


class PlanC2C(Plan):
    """Complex to complex."""

    _transform = "c2c"


class PlanR2C(Plan):
    """Real to complex, with x halved."""

    _transform = "r2c"


class PlanR2R(Plan):
    """Real to real, with a cosine or sine kind for each axis if it has an executor."""

    _transform = "r2r"

    def __init__(
        self,
        dims_or_pencil: Pencil | Iterable[int],
        kinds: Sequence[R2RKind] | None = None,
        comm: MPI.Comm | int = MPI.COMM_WORLD,
        precision: Precision = Precision.DOUBLE,
        effort: Effort = Effort.ESTIMATE,
        executor: Executor = Executor.NONE,
        config: Config | None = None,
    ) -> None:
        values = [] if kinds is None else [value_of(kind, R2RKind) for kind in kinds]
        in_c = three(values) if values else None
        self._create(dims_or_pencil, (in_c,), comm, precision, effort, executor, config)
