"""The lock by which threads take turns at plans."""

import _thread
import threading
from collections.abc import Callable
from typing import TypeVar

from ._errors import BusyError

T = TypeVar("T")


class _Callback(threading.local):
    held: tuple["Lock", ...] = ()  # by the runs that wait for this thread's callback


_callback = _Callback()


class Lock(_thread.RLock):  # type: ignore[misc]
    """A run holds its locks while the library's threads call back, so those must not wait."""

    def __enter__(self) -> bool:  # type: ignore[override]
        if self.acquire(False):
            return True
        if self in _callback.held:
            raise BusyError("a callback may not use its plan, or one that takes turns with it")
        return self.acquire()


def call_back(function: Callable[[T], object], argument: T, *held: Lock) -> object:
    """Calls the user's function, on any thread, for a run that holds these locks."""
    outer = _callback.held
    _callback.held = outer + held
    try:
        return function(argument)
    finally:
        _callback.held = outer
