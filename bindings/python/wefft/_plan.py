"""Transforms and transposes."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import NUMPY, Layout, Memory, kind_of, library_of
from ._call import Call
from ._errors import InvalidError, check, raise_first, refuse, statement
from ._lock import call_back
from ._mpi import Handle
from ._problem import (
    PLATFORMS,
    SIDES,
    TYPES,
    Axes,
    Box,
    Keywords,
    Problem,
    Shape,
    Side,
    axis_number,
    choice,
    integer,
    integers,
    per_axis,
)
from ._runner import Array, Runner

if TYPE_CHECKING:
    from mpi4py.MPI import Comm
    from typing_extensions import Unpack


@dataclass
class Tile:
    """Part of the spectrum, for a callback to read and change while it runs."""

    data: NDArray[Any]
    """A copy, which goes back when the callback returns. A batch's fields are its leading axis."""
    box: Box
    """In the output's global indices."""
    first_field: int
    thread: int


class Plan(Runner):
    """Collective. A transform or transpose of a global array, whose values are scipy.fft's.

    shape, dtype      of the input; float64 (the default), float32, complex128 or complex64
    comm              an mpi4py communicator; None is this process alone, without MPI
    axes              to transform, by default all; real input halves the last Fourier one
    kinds             "fft", "rfft", "none", "dct1" to "dst4", "dht": one, or one for each of those
    points, modes     the input holds only so many points, and the output so many modes
    batch             so many fields, along a leading axis of the arrays
    in_box, out_box   this rank's Box; by default the library chooses
    norm              "backward", "forward", "ortho" or "none"
    platform, stream  "host" or "cuda", and a CUDA stream
    in_place          the result takes the input's memory
    threads           of each rank on the host, or "auto"
    options           key=value words, or a dict
    retune            time the candidates even where wisdom has an answer, and keep their ranking
    """

    in_box: Box
    out_box: Box
    in_shape: Axes
    """Of one field of the global input."""
    out_shape: Axes
    in_type: np.dtype[Any]
    out_type: np.dtype[Any]
    ranking: str
    """Under retune, and on rank 0: the table of the candidates."""

    def __init__(
        self,
        shape: Shape,
        type: DTypeLike | None = None,
        *,
        comm: Comm | None = None,
        retune: bool = False,
        **keywords: Unpack[Keywords],
    ) -> None:
        read = partial(self._read_problem, shape, type, keywords)
        super().__init__(comm, keywords.get("stream"), read, bool(retune))
        self.in_box, self.out_box = self._boxes
        self.in_shape, self.out_shape = self._shapes
        self.in_type, self.out_type = self._types
        self.ranking = self._ranking
        self._real = np.empty(0, self.in_type).real.dtype
        fields = self._problem.fields
        self._layouts = (
            Layout.of(self.in_box, self.in_type, fields),
            Layout.of(self.out_box, self.out_type, fields),
        )
        self._factor_layouts = [
            [Layout.of(box, each, None) for each in dict.fromkeys([self._real, dtype])]
            for box, dtype in zip(self._boxes, self._types, strict=True)
        ]

    def _read_problem(self, shape: Shape, type: DTypeLike | None, keywords: Keywords) -> Problem:
        return Problem(shape, type, keywords)

    def __repr__(self) -> str:
        ends = f"{self.in_shape} {self.in_type} to {self.out_shape} {self.out_type}"
        return f"<wefft.Plan {ends}, on rank {self._team.rank} of {self._team.size}>"

    def empty_in(self, like: object = None) -> Any:
        """An input array, of the kind of an array or module. Collective under buffers=library."""
        return self._empty(0, like)

    def empty_out(self, like: object = None) -> Any:
        """The same for the output."""
        return self._empty(1, like)

    # ---- Runs ----

    def forward(self, array: Array, out: Array | None = None) -> Array:
        """Collective. This rank's part of the transform, in `out` or in a new array."""
        result: Array = self._run(False, array, out)
        return result

    def backward(self, array: Array, out: Array | None = None) -> Array:
        """Collective. The inverse."""
        result: Array = self._run(True, array, out)
        return result

    def start(
        self, direction: Literal["forward", "backward"], array: object, out: object = None
    ) -> None:
        """Collective, but waits for no rank. The arrays belong to the run until it has ended."""
        self._start(direction, array, out)

    def _multiply(self, modulates: bool, array: Array, factor: object, out: object) -> Array:
        with self._team.lock, self._resource.lock:
            plan, layout = self._usable(), self._layouts[modulates]
            source, by, number, target, cause = 0, 0, 0, 0, None
            steps: Axes = ()
            try:
                self._require_idle()
                call = Call(array, self._is_cuda, self._stream)
                source, target = call.read(array, layout), self._target(call, out, layout)
                by, dtype, steps = call.read_factor(factor, self._factor_layouts[not modulates])
                number = TYPES.index(dtype)
                call.begin(self._resource)
            except Exception as error:
                cause = refuse(error)
            if self._has_fields:
                check(_native.multiply(plan, modulates, source, by, number, steps, target), cause)
            else:
                check(self._agree(plan), cause)
            result: Array = call.end(self._resource)
            return result

    def convolve(self, array: Array, factor: object, out: Array | None = None) -> Array:
        """Collective. backward(factor * forward(array)); `out` may be the array."""
        return self._multiply(False, array, factor, out)

    def modulate(self, array: Array, factor: object, out: Array | None = None) -> Array:
        """Collective. forward(factor * backward(array)); `out` may be the array."""
        return self._multiply(True, array, factor, out)

    def _visitor(
        self, callback: Callable[[Tile], object], raised: list[BaseException]
    ) -> Callable[[tuple[Axes, Axes, Axes, int], int, int, int, int], None]:
        """The library's memory may go at any time, so no view of it outlives a statement here."""
        ndim, has_batch = self._problem.ndim, self._problem.fields is not None

        def visit(
            axes: tuple[Axes, Axes, Axes, int], first: int, fields: int, address: int, thread: int
        ) -> None:
            if raised:
                return
            try:
                box = Box(axes[0][:ndim], axes[1][:ndim], axes[2][:ndim], axes[3])
                layout = Layout.of(box, self.out_type, fields if has_batch else None)
                data = NUMPY.array(Memory(address, None), layout).copy("K")
                steps = tuple(stride // data.itemsize for stride in data.strides)
                box = Box(box.start, box.count, steps[-ndim:], steps[0] if has_batch else 0)
                view = data.view()  # whose shape the callback may change
                tile = Tile(view, box, first, thread)
                call_back(callback, tile, self._team.lock, self._resource.lock)
                changed = data if tile.data is view else tile.data
                NUMPY.array(Memory(address, None), layout)[...] = changed
            except BaseException as error:
                raised.append(error)

        return visit

    def _raise_from_callbacks(self, own: BaseException | None) -> None:
        """Collective, right after the run. An exit or an interrupt stays one on its own rank."""
        statements = self._team.exchange(None if own is None else statement(own))
        if own is not None and not isinstance(own, Exception):
            raise own
        raise_first(statements, own)

    def convolve_with(
        self,
        array: Array,
        callback: Callable[[Tile], object],
        axis: int | None = None,
        out: Array | None = None,
    ) -> Array:
        """Collective, on the host. Like convolve, but the callback changes the spectrum in place.

        It sees each element once, in tiles that are whole along `axis`.
        """
        with self._team.lock, self._resource.lock:
            plan, layout = self._usable(), self._layouts[0]
            source, whole, target, cause = 0, -1, 0, None
            try:
                self._require_idle()
                if not callable(callback):
                    raise InvalidError(f"the callback is {callback!r}, which cannot be called")
                whole = -1 if axis is None else axis_number("axis", axis, self._problem.ndim)
                call = Call(array, self._is_cuda, self._stream)
                source, target = call.read(array, layout), self._target(call, out, layout)
            except Exception as error:
                cause = refuse(error)
            raised: list[BaseException] = []
            visit = self._visitor(callback, raised)
            self._resource.is_calling_back = True
            try:
                if self._has_fields:
                    check(_native.convolve_with(plan, source, whole, visit, target), cause)
                else:
                    check(self._agree(plan), cause)
            finally:
                self._resource.is_calling_back = False
            self._raise_from_callbacks(raised[0] if raised else None)
            result: Array = call.end(self._resource)
            return result

    # ---- Questions ----

    def box_of(self, side: Side, rank: int) -> Box:
        """Any rank's box, as a dense one."""
        where = choice("side", side, SIDES), self._problem.ndim, integer("rank", rank, bits=32)
        return Box(*_native.box_of(self._open(), *where)[:2])

    def owner(self, side: Side, index: Shape) -> int | None:
        """The rank that holds a global index; None if it lies outside the array."""
        where = choice("side", side, SIDES), integers("index", index, self._problem.ndim)
        rank = _native.owner(self._open(), *where)
        return None if rank < 0 else rank

    def _along(self, axis: int, query: Callable[..., int], *arguments: float) -> NDArray[Any]:
        """Values for this rank's output along an axis, shaped to broadcast."""
        values = np.empty([n if d == axis else 1 for d, n in enumerate(self.out_box.count)])
        check(query(self._open(), axis, *arguments, _native.address_of(values, True, 1)))
        return values.astype(self._real)

    def wavenumbers(
        self,
        lengths: float | Iterable[float] = 2 * math.pi,
        like: object = None,
        *,
        odd: bool = False,
    ) -> tuple[Any, ...]:
        """An array for each axis, in the plan's precision, that broadcasts against the output.

        A length is an axis's period or, under a cosine or sine kind, the distance between walls.
        `odd` gives those for odd derivatives, which are zero at each unpaired (Nyquist) mode.
        """
        kind = kind_of(like, self._is_cuda)
        query = _native.odd_wavenumbers if odd else _native.wavenumbers
        axes = enumerate(per_axis("lengths", lengths, self._problem.ndim))
        return tuple(kind.from_host(self._along(d, query, float(n))) for d, n in axes)

    def _weights(self) -> NDArray[Any]:
        axes = [self._along(axis, _native.weights) for axis in range(self._problem.ndim)]
        ones = np.ones([1] * len(axes), self._real)
        return next((along for along in axes if (along != 1).any()), ones)

    def weights(self, like: object = None) -> Any:
        """How often each entry of the output counts in the whole spectrum. It broadcasts too."""
        return kind_of(like, self._is_cuda).from_host(self._weights())

    # ---- The whole array on one rank ----

    def _transpose(self, side: int, root: int) -> Plan:
        """Collective. From a side's boxes to one box, on the root, that holds everything."""
        team, shape, zeros = self._team, self._shapes[side], (0,) * self._problem.ndim
        plan, cause = self._usable(), None
        try:
            if not 0 <= integer("root", root) < team.size:
                raise InvalidError(f"root is {root}, but there are {team.size} ranks")
        except InvalidError as error:
            cause = refuse(error)
        with self._resource.lock:
            check(self._agree(plan), cause)
        return Plan(
            shape,
            self._types[side],
            comm=None if team.comm is None else cast("Comm", Handle(team.comm)),
            kinds="none",
            batch=self._problem.fields,
            in_box=Box(self._boxes[side].start, self._boxes[side].count),
            out_box=Box(zeros, shape if team.rank == root else zeros),
            platform=PLATFORMS[self._problem.platform],
            stream=self._stream,
        )

    def _gather(self, side: int, array: Array, root: int) -> Array | None:
        with self._team.lock, self._transpose(side, root) as transpose:
            whole = transpose.forward(array)
        return whole if self._team.rank == root else None

    def _scatter(self, side: int, whole: object, root: int, like: object) -> Any:
        with self._team.lock, self._transpose(side, root) as transpose:
            library = self._team.exchange(library_of(whole))[root]
            fault = mine = None
            try:
                if like is None and library:
                    like = importlib.import_module(library)
                if self._team.rank != root:
                    whole = transpose.empty_out(like)
                elif isinstance(whole, np.ndarray) and self._is_cuda:
                    whole = kind_of(like, True).from_host(whole)
                mine = None if self._has_library_buffers else self._empty(side, like)
            except Exception as error:
                fault = error
            if self._has_library_buffers:  # this one is collective
                mine = self._empty(side, like)
            return transpose._run(True, whole, mine, fault)

    def gather_in(self, array: Array, root: int = 0) -> Array | None:
        """Collective. The whole input on the root, from each rank's part; None elsewhere."""
        return self._gather(0, array, root)

    def gather_out(self, array: Array, root: int = 0) -> Array | None:
        """Collective. The same for the output."""
        return self._gather(1, array, root)

    def scatter_in(self, whole: object, root: int = 0, like: object = None) -> Any:
        """Collective. This rank's part of the root's whole input; other ranks may pass None."""
        return self._scatter(0, whole, root, like)

    def scatter_out(self, whole: object, root: int = 0, like: object = None) -> Any:
        """Collective. The same for the output."""
        return self._scatter(1, whole, root, like)
