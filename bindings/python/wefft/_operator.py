"""Operators: a transform, the user's function of some fields at each point, and the way back."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import NUMPY, Layout, Memory
from ._call import Call
from ._errors import InvalidError, check, refuse
from ._lock import call_back
from ._plan import Plan
from ._problem import SIDES, Axes, Box, Keywords, Problem, Shape, Side, choice, integer
from ._runner import Array

if TYPE_CHECKING:
    from mpi4py.MPI import Comm
    from typing_extensions import Unpack


@dataclass
class Points:
    """Some points of all an operator's fields, which are the leading axis of both arrays."""

    input: NDArray[Any]
    output: NDArray[Any]
    """Zeros, for the function to change or replace."""
    box: Box
    """In global indices."""
    thread: int
    context: Any
    _held: Box

    @property
    def indices(self) -> tuple[NDArray[np.intp], ...]:
        """The global indices along each axis, shaped to broadcast against a field."""
        return np.ix_(*(np.arange(each.start, each.stop) for each in self.box.slices))

    def pick(self, array: NDArray[Any]) -> NDArray[Any]:
        """These points of an array that has this rank's box, or broadcasts against it."""
        starts = (a - b for a, b in zip(self.box.start, self._held.start, strict=True))
        slices = Box(tuple(starts), self.box.count).slices
        axes = zip(array.shape[::-1], slices[::-1], strict=False)
        parts: list[Any] = [slice(None) if count == 1 else part for count, part in axes]
        return array[tuple([*parts, ...][::-1])]


def _compiled_address(function: object) -> int | None:
    """Of an address, a function of ctypes or one of Numba's cfunc; None for anything else."""
    if isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return ctypes.cast(function, ctypes.c_void_p).value or 0
    if callable(function) and not hasattr(function, "address"):
        return None
    address = getattr(function, "address", function)
    if isinstance(address, bool) or not isinstance(address, int | np.integer) or address < 0:
        raise InvalidError(f"function is {function!r}; it must be a callable, or an address")
    return integer("function", address)


def _counts_of(fields: Any) -> tuple[int, int]:
    counts = list(fields) if np.iterable(fields) else [fields] * 2
    if len(counts) != 2:
        raise InvalidError(f"fields is {fields!r}; it must be one count, or those from and to")
    before, after = (integer("fields", count, bits=32) for count in counts)
    if min(before, after) < 1:
        raise InvalidError(f"fields is {fields!r}; a count must be 1 or more")
    return before, after


class Operator(Plan):
    """Collective. A plan for one field that can also apply a function of several, point by point.

    side      "in" for forward(f(backward(x))), and "out" for backward(f(forward(x)))
    fields    how many the function takes, and how many it makes
    function  on the host: a callable that takes Points, or a compiled wefft_pointwise's address
    source    on a GPU: statements in CUDA C++ that see from[f], to[f], index[d] and context

    The rest is as for a Plan, without a batch.
    """

    box: Box
    """Of the arrays that apply takes and gives, on the side opposite to the operator's."""
    fields: tuple[int, int]

    def __init__(
        self,
        shape: Shape,
        type: DTypeLike | None = None,
        *,
        side: Side = "in",
        fields: int | tuple[int, int] = 1,
        function: Callable[[Points], object] | int | object = None,
        source: str | None = None,
        comm: Comm | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        self._given = (side, fields, function, source)
        super().__init__(shape, type, comm=comm, **keywords)
        outer = 1 - self._problem.side
        self.box, self.fields = self._boxes[outer], _counts_of(self._problem.operator_fields)
        self._ends = [Layout.of(self.box, self._types[outer], count) for count in self.fields]

    def _read_problem(self, shape: Shape, type: DTypeLike | None, keywords: Keywords) -> Problem:
        side, fields, function, source = self._given
        problem = super()._read_problem(shape, type, keywords)
        if problem.fields is not None:
            raise InvalidError("an operator takes no batch; give it fields")
        if source is not None and (not isinstance(source, str) or "\0" in source):
            raise InvalidError(f"source is {source!r}; it must be a text")
        problem.side, problem.operator_fields = choice("side", side, SIDES), _counts_of(fields)
        address = 0 if function is None else _compiled_address(function)
        problem.function = _native.VISIT_POINTS if address is None else address
        problem.source = None if source is None else source.encode()
        return problem

    @property
    def _calls_python(self) -> bool:
        return not self._is_cuda and self._problem.function == _native.VISIT_POINTS

    def __repr__(self) -> str:
        counts = f"{self.fields[0]} to {self.fields[1]} fields of {self.in_shape} {self.in_type}"
        return f"<wefft.Operator from {counts}, on rank {self._team.rank} of {self._team.size}>"

    def __getstate__(self) -> tuple[dict[str, Any], str, bool]:
        if not (self._is_cuda or self._calls_python):
            raise InvalidError("an operator with a compiled function cannot be copied or pickled")
        return super().__getstate__()

    def __setstate__(self, state: tuple[dict[str, Any], str, bool]) -> None:
        state[0]["_problem"].function = _native.VISIT_POINTS  # that of this process
        super().__setstate__(state)

    def _field_counts(self, side: int) -> tuple[int | None, ...]:
        return (None,) if side == self._problem.side else (*self.fields, None)

    def empty(self, fields: int | None = None, like: object = None) -> Any:
        """An array of so many fields, or the input's. Collective under buffers=library."""
        count = self.fields[0] if fields is None else _counts_of(fields)[0]
        layout = Layout.of(self.box, self._ends[0].dtype, count)
        return self._empty_as(layout, layout.nbytes, like)

    def _points_visitor(
        self, context: object, raised: list[BaseException]
    ) -> Callable[[tuple[Axes, Axes, Axes, int], int, int, int], None]:
        """The library's memory may go at any time, so no view of it outlives a statement here."""
        function: Any = self._given[2]
        ndim, side = self._problem.ndim, self._problem.side

        def visit(
            axes: tuple[Axes, Axes, Axes, int], source: int, target: int, thread: int
        ) -> None:
            if raised:
                return
            try:
                box = Box(axes[0][:ndim], axes[1][:ndim], axes[2][:ndim], axes[3])
                before, after = (Layout.of(box, self._types[side], n) for n in self.fields)
                given = NUMPY.array(Memory(source, None), before).copy()
                zeros, dense = np.zeros(after.shape, after.dtype), Box(box.start, box.count)
                points = Points(given, zeros, dense, thread, context, self._boxes[side])
                returned = call_back(function, points, self._team.lock, self._resource.lock)
                is_array = isinstance(returned, np.ndarray) and returned.ndim > 0
                if is_array and not np.may_share_memory(returned, points.output):
                    raise TypeError("the function returned an array; it must set points.output")
                NUMPY.array(Memory(target, None), after)[...] = points.output
            except BaseException as error:
                raised.append(error)

        return visit

    def _end_for(self, which: int, has_field_axis: bool) -> Layout:
        """One field needs no axis of its own."""
        if has_field_axis or self.fields[which] > 1:
            return self._ends[which]
        return self._layouts[1 - self._problem.side]

    def _bind_fields(self, array: Any, out: Any, context: object) -> tuple[Call, int, int, int]:
        self._require_idle()
        call, ndim = Call(array, self._is_cuda, self._stream), self._problem.ndim
        leads = [len(getattr(each, "shape", ())) > ndim for each in (array, out)]
        source = call.read(array, self._end_for(0, leads[0]))
        target = self._target(call, out, self._end_for(1, leads[out is not None]))
        if self._calls_python or context is None:
            address = 0
        elif isinstance(context, int):
            address = context
        else:
            address = call.view("context", context).memory.address
        if not 0 <= address < 1 << 64:
            raise InvalidError(f"context is {address}, which is no address")
        call.begin(self._resource)
        return call, source, target, address

    def apply(self, array: Array, out: Array | None = None, context: object = None) -> Array:
        """Collective. The fields are a leading axis, and `out` may begin where the array does.

        A callable gets any `context` as it is. Compiled code gets that address, or an array's.
        """
        with self._team.lock, self._resource.lock:
            plan, source, target, address, cause = self._usable(), 0, 0, 0, None
            try:
                call, source, target, address = self._bind_fields(array, out, context)
            except Exception as error:
                cause = refuse(error)
            raised: list[BaseException] = []
            visit = self._points_visitor(context, raised)
            self._resource.is_calling_back = True
            try:
                address = id(visit) if self._calls_python else address
                check(_native.apply(plan, source, target, address), cause)
            finally:
                self._resource.is_calling_back = False
            if not self._is_cuda:
                self._raise_from_callbacks(raised[0] if raised else None)
            result: Array = call.end(self._resource)
            return result
