"""The library's plans and allocations, which outlive their Python objects, and started runs."""

from __future__ import annotations

import atexit
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _exit, _native
from ._errors import Error, check, last_error
from ._lock import Lock
from ._problem import stream_address

if TYPE_CHECKING:
    from ._call import Call


@dataclass
class Flight:
    """A started run. It keeps the arrays alive, even if its plan is dropped.

    It holds no exception that was raised, whose traceback would keep the plan from being dropped.
    """

    call: Call | None = None
    is_over: bool = False
    error: Error | None = None


class Resource:
    """A plan or an allocation."""

    def __init__(
        self, owner: object, address: int, free: Callable[[int], None], lock: Lock
    ) -> None:
        self.owner: weakref.ref[object] | None = weakref.ref(owner)
        self.address, self.free, self.lock = address, free, lock
        self.flight: Flight | None = None
        self.is_calling_back = False
        self.workspace: object = None
        self.stream: object = None  # that the plan is on; CuPy would destroy it once dropped
        self.waits_to_end = False  # it is a plan whose destruction waits for all ranks
        self.vote = 0  # on closing such a plan, until it is cast

    def is_dropped(self) -> bool:
        return self.owner is None or self.owner() is None

    def move_to(self, stream: object) -> None:
        """Orders the plan's later runs, and all later work on `stream`, after its earlier runs."""
        check(_native.set_stream(self.address, stream_address(stream)))
        self.stream = stream

    def begin(self, flight: Flight) -> None:
        self.flight = flight
        _flying.add(self)

    def advance(self, *, waits: bool) -> None:
        flight = self.flight
        if flight and not flight.is_over:
            status, flight.is_over = (
                (_native.wait(self.address), True) if waits else _native.test(self.address)
            )
            flight.error = last_error(status) if status else None
        if flight and flight.is_over:
            _flying.discard(self)

    def release(self) -> None:
        """Does nothing the second time."""
        with self.lock:
            address, self.address = self.address, 0
            self.free(address)
            _flying.discard(self)
            self.flight = self.workspace = self.stream = None


_flying: set[Resource] = set()


def advance_flights() -> None:
    """Does the work that is due in all started runs that no other thread is at."""
    for resource in list(_flying):
        if resource.lock.acquire(blocking=False):
            try:
                resource.advance(waits=False)
            finally:
                resource.lock.release()


@atexit.register
def _leave() -> None:
    """MPI_Finalize completes the started runs, after Python would have freed their arrays."""
    _native.keep_for_ever(list(_flying))
    _exit.limit_failed_exit()
