"""What plans and halos have in common: their life, their memory and their runs."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from . import _native
from ._arrays import BYTE, Kind, Layout, Memory, kind_of
from ._call import Call
from ._errors import (
    UNUSABLE,
    ArrayError,
    BusyError,
    InvalidError,
    check,
    decoded,
    last_error,
    printed,
    refuse,
)
from ._files import Path, encoded, fields_among, shape_in_file
from ._local import LocalTeam
from ._mpi import handle_of
from ._problem import DIRECTIONS, TYPES, Axes, Box, Problem, choice, integer, stream_address
from ._resource import Flight, Resource
from ._team import Team

if TYPE_CHECKING:
    from typing_extensions import Self

Array = TypeVar("Array")

# With this all ranks refuse a start without fields, which so does no work and waits for no rank.
# Its error has just this text if they all did; otherwise the library puts a rank before it.
_NO_FAULT_HERE = "another rank has given start a wrong argument"


def _option(plan: int, key: str) -> str:
    words = decoded(_native.options(plan)).split()
    return next(word.partition("=")[2] for word in words if word.startswith(f"{key}="))


class Runner:
    """A wefft_plan. Where both are needed, the team's lock is taken before the plan's.

    A rank that finds a fault in its arguments still makes the library's call, and refuses it.
    """

    _layouts: tuple[Layout, Layout]

    def __init__(
        self, comm: object, stream: object, read: Callable[[], Problem], retune: bool = False
    ) -> None:
        self._create(None if comm is None else handle_of(comm), stream, read, retune)
        problem = self._problem
        self._is_cuda = problem.platform == 1
        self._is_in_place = problem.in_place or bool(problem.width)
        self._has_library_buffers = _option(self._plan, "buffers") == "library"
        _, output_type, output_shape = _native.output(_native.Order(problem))
        points = tuple(p or n for p, n in zip(problem.points, problem.shape, strict=True))
        self._shapes: tuple[Axes, Axes] = (points, output_shape)
        self._types: tuple[np.dtype[Any], ...] = (TYPES[problem.type], TYPES[output_type])
        self._boxes = [Box(*_native.box(self._plan, side, problem.ndim)) for side in (0, 1)]

    # ---- Life ----

    # What _create sets that belongs to one plan of the library's, and so not to a copy.
    _UNCOPIED = ("_team", "_resource", "_plan", "_stream", "_result", "_cause", "_roomy")

    def _create(
        self, comm: int | None, stream: object, read: Callable[[], Problem], retune: bool = False
    ) -> None:
        order = fault = None
        try:
            self._problem = read()
            self._has_fields = self._problem.fields != 0
            order = _native.Order(self._problem)
        except Exception as error:
            fault = error

        def create() -> tuple[int, int]:
            status, address, ranking = _native.create(comm, order, retune)
            self._ranking = decoded(ranking)
            return status, address

        def wrap(address: int) -> Resource:
            plan = Resource(self, address, _native.destroy, team.plan_lock)
            has_window = "rma" in _option(address, "transport").split("+")
            plan.waits_to_end = has_window or self._problem.platform == 1
            return plan

        self._team = team = LocalTeam() if comm is None else Team.of(comm)
        with team.lock:
            self._resource = team.make(
                create, fault, wrap, has_fields=not fault and self._has_fields
            )
        self._plan = self._resource.address  # zero once closed
        self._stream = self._resource.stream = stream
        self._result: Any = None  # of a run that test() has ended
        self._cause: BaseException | None = None  # of this rank's refusal of the started run
        self._roomy: weakref.WeakValueDictionary[int, Memory] = weakref.WeakValueDictionary()

    def _open(self) -> int:
        if not self._plan:
            raise InvalidError("the plan is closed")
        return self._plan

    def _usable(self) -> int:
        """The plan, if this rank can so much as refuse a call of it."""
        if self._resource.is_calling_back:
            raise BusyError("a callback may not run or close its plan")
        return self._plan or self._open()

    def _require_idle(self) -> None:
        if self._resource.flight:
            raise BusyError("the plan has a run in flight; end it with wait()")

    def _close(self, *, waits: bool) -> None:
        with self._team.lock, self._resource.lock:
            if self._plan:
                self._usable()
                self._plan, self._resource.owner = 0, None
                self._team.close(self._resource, waits=waits)

    def close(self) -> None:
        """Collective. Frees the plan."""
        self._close(waits=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, at: TracebackType | None
    ) -> None:
        """An exception may be this rank's alone, so it then waits for no other."""
        self._close(waits=kind is None)

    def __getstate__(self) -> tuple[dict[str, Any], str, bool]:
        if self._team.comm is not None:
            raise InvalidError(
                "a plan with comm cannot be copied or pickled; make another from its options"
            )
        kept = {name: value for name, value in vars(self).items() if name not in self._UNCOPIED}
        return kept, self.options, self._resource.workspace is not None

    def __setstate__(self, state: tuple[dict[str, Any], str, bool]) -> None:
        """The options hold what tuning chose, so nothing is timed again."""
        kept, options, has_workspace = state
        self._create(None, None, lambda: kept["_problem"].copy_with(options))
        vars(self).update(kept)
        if has_workspace and _option(self._plan, "workspace") == "given":
            self.set_workspace(self.allocate(self.workspace_bytes))

    # ---- Questions ----

    @property
    def options(self) -> str:
        """Options that make the same plan again."""
        return decoded(_native.options(self._open()))

    @property
    def workspace_bytes(self) -> int:
        """This rank's working memory. Under workspace=given, it is the size to supply."""
        with self._resource.lock:
            return _native.workspace_bytes(self._open())

    @property
    def setup_time(self) -> tuple[float, float]:
        """The seconds that planning took on this rank, and the part of them spent on paging."""
        return _native.setup_time(self._open())

    def report(self) -> str:
        """This rank's memory and steps, with the times of each direction's last run."""
        with self._resource.lock:
            return printed(_native.report(self._open()))

    @property
    def stream(self) -> object:
        """The CUDA stream of later runs. With None, each takes its input's current stream."""
        return self._stream

    @stream.setter
    def stream(self, stream: object) -> None:
        if stream is not None:
            stream_address(stream)
        self._stream = stream

    def synchronize(self) -> None:
        """Waits until the GPU has done this rank's part of the earlier runs."""
        with self._resource.lock:
            self._require_idle()
            check(_native.synchronize(self._usable()))

    # ---- Memory ----

    def _allocate(self, size: Callable[[], int], like: object) -> tuple[Kind, Memory]:
        """Collective. The kind of `like`, and the library's memory; `size` may raise a fault."""
        nbytes, fault, memory = 0, None, Memory(0, None)
        try:
            nbytes, kind = size(), kind_of(like, self._is_cuda)
        except Exception as error:
            fault = error

        def wrap(address: int) -> Resource:
            memory.address = address
            return Resource(memory, address, _native.free, self._team.lock)

        with self._team.lock, self._resource.lock:
            plan = self._usable()
            self._team.make(lambda: _native.allocate(plan, nbytes), fault, wrap)
        return kind, memory

    def allocate(self, nbytes: int, like: object = None) -> Any:
        """Collective. An array of bytes that suits the plan's transports, as for a workspace."""

        def size() -> int:
            if integer("nbytes", nbytes) < 0:
                raise InvalidError(f"nbytes is {nbytes}; it may not be negative")
            return int(nbytes)

        kind, memory = self._allocate(size, like)
        return kind.result(kind.array(memory, Layout(BYTE, (int(nbytes),))))

    def _empty(self, side: int, like: object) -> Any:
        layout = self._layouts[side]
        nbytes = max(each.nbytes for each in self._layouts) if self._is_in_place else layout.nbytes
        return self._empty_as(layout, nbytes, like)

    def _empty_as(self, layout: Layout, nbytes: int, like: object) -> Any:
        if self._has_library_buffers:
            kind, memory = self._allocate(lambda: nbytes, like)
        else:
            kind = kind_of(like, self._is_cuda)
            if not self._is_in_place:
                return kind.result(kind.empty(layout))
            memory = kind.memory(nbytes)
        self._roomy[memory.address] = memory
        return kind.result(kind.array(memory, layout))

    def set_workspace(self, array: object) -> None:
        """Collective, under workspace=given. The plan keeps the array, which is contiguous."""
        with self._team.lock, self._resource.lock:
            plan, address, nbytes, cause = self._usable(), 0, 0, None
            try:
                call = Call(array, self._is_cuda, self._stream)
                view = call.view("workspace", array)
                layout = Layout(np.dtype(view.type_name), view.shape)
                if not (view.is_writable and layout.has_strides(view.strides)):
                    raise ArrayError("workspace", UNUSABLE, "it must be contiguous and writable")
                self._require_idle()
                call.begin(self._resource)
                address, nbytes = view.memory.address, layout.nbytes
            except Exception as error:
                cause = refuse(error)
            check(_native.set_workspace(plan, address, nbytes), cause)
            self._resource.workspace, self._resource.lock = view.memory, self._team.workspace_lock

    def share_workspace(self, other: Runner) -> None:
        """Collective, under workspace=given. The two plans then take turns."""
        with self._team.lock, self._resource.lock:
            plan, theirs, cause = self._usable(), 0, None
            try:
                if not isinstance(other, Runner):
                    raise InvalidError(f"the other plan is {other!r}, which is no plan")
                self._require_idle()
                theirs = other._open()
            except Exception as error:
                cause = refuse(error)
            check(_native.share_workspace(plan, theirs), cause)
            self._resource.workspace = other._resource.workspace or ()
            for each in (self, other):
                each._resource.lock = each._team.workspace_lock

    # ---- Files ----

    def _field_counts(self, side: int) -> tuple[int | None, ...]:
        """That this side's arrays may have, the usual one first. None: no such axis."""
        return (self._problem.fields,)

    def _use_file(self, saves: bool, side: int, path: Path, array: Any) -> Any:
        counts = self._field_counts(side)
        if array is None and not saves and len(counts) == 1:
            array = self._empty(side, None)
        with self._resource.lock:
            plan, name, fields, address, cause = self._usable(), b"", None, 0, None
            try:
                self._require_idle()
                name, call = encoded(path), Call(array, self._is_cuda, self._stream)
                is_new = array is None and not saves
                shape = shape_in_file(name) if is_new else call.view("array", array).shape
                fields = fields_among(counts, shape, self._problem.ndim)
                layout = Layout.of(self._boxes[side], self._layouts[side].dtype, fields)
                address = call.read(array, layout) if saves else self._target(call, array, layout)
                if call.copy_back:  # a halo's ghost cells must come back as they were
                    call.copy_back[1][...] = call.copy_back[0]
                call.begin(self._resource)
            except Exception as error:
                cause = refuse(error)
            check(_native.use_file(plan, saves, side, fields or 0, address, name), cause)
            return None if saves else call.end(self._resource)

    def save_in(self, path: Path, array: object) -> None:
        """Collective. Writes all ranks' input arrays as one .npy file, whole or not at all."""
        self._use_file(True, 0, path, array)

    def save_out(self, path: Path, array: object) -> None:
        """Collective. The same for an array of the output side."""
        self._use_file(True, 1, path, array)

    def load_in(self, path: Path, out: object = None) -> Any:
        """Collective. This rank's part of a .npy file with the input's shape and type."""
        return self._use_file(False, 0, path, out)

    def load_out(self, path: Path, out: object = None) -> Any:
        """Collective. The same for the output side."""
        return self._use_file(False, 1, path, out)

    # ---- Runs ----

    def _target(self, call: Call, out: object, layout: Layout) -> int:
        if out is None and self._has_library_buffers:
            advice = "under buffers=library, give out= an array that the plan has made"
            raise ArrayError("output", UNUSABLE, advice)
        return call.write(out, layout)

    def _bind(self, backward: bool, array: object, out: object) -> tuple[Call, int, int]:
        self._require_idle()
        call = Call(array, self._is_cuda, self._stream)
        before, after = self._layouts[backward], self._layouts[not backward]
        if self._is_in_place:
            source = target = call.overwrite(array, before, out, after, self._roomy)
        else:
            source, target = call.read(array, before), self._target(call, out, after)
        call.begin(self._resource)
        return call, source, target

    def _agree(self, plan: int) -> int:
        """A collective call of the library's that does nothing. It is a run without fields."""
        status, address = _native.allocate(plan, 0)
        _native.free(address)
        return status

    def _run(
        self, backward: bool, array: object, out: object, fault: Exception | None = None
    ) -> Any:
        with self._resource.lock:
            plan, source, target, cause = self._usable(), 0, 0, None
            try:
                if fault:
                    raise fault
                call, source, target = self._bind(backward, array, out)
            except Exception as error:
                cause = refuse(error)
            has_fields = self._has_fields
            status = (
                _native.run(plan, backward, source, target) if has_fields else self._agree(plan)
            )
            if status:
                raise last_error(status, cause)
            return call.end(self._resource)

    def _start(self, direction: Literal["forward", "backward"], array: object, out: object) -> None:
        with self._resource.lock:
            plan, backward, source, target = self._usable(), False, 0, 0
            flight, cause = Flight(), None
            try:
                backward = bool(choice("direction", direction, DIRECTIONS))
                flight.call, source, target = self._bind(backward, array, out)
                if not self._has_fields:
                    refuse(InvalidError(_NO_FAULT_HERE))
            except Exception as error:
                cause = refuse(error)
            check(_native.start(plan, backward, source, target))
            self._resource.begin(flight)
            self._result, self._cause = None, cause

    def _end(self, *, waits: bool) -> bool:
        plan, flight = self._open(), self._resource.flight
        if flight is None:
            check(_native.test(plan)[0])  # for the other plans' runs
            return True
        self._resource.advance(waits=waits)
        if not flight.is_over:
            return False
        cause, self._cause, self._resource.flight = self._cause, None, None
        if flight.error and str(flight.error) != _NO_FAULT_HERE:
            raise flight.error from cause
        self._result = flight.call.end(self._resource) if flight.call else None
        return True

    def test(self) -> bool:
        """Advances all started runs. If this plan's is over, ends it and returns True."""
        with self._resource.lock:
            return self._end(waits=False)

    def wait(self) -> Any:
        """Ends the started run, unless test() has, and returns its result."""
        with self._resource.lock:
            self._end(waits=True)
            result, self._result = self._result, None
            return result
