"""Ends an MPI job in which this rank has failed.

MPI_Finalize tells the ranks that are in a call of Wefft's, but then waits for all others, which may
be waiting for this one in a call of their own. So a rank that has failed gives it a deadline.
"""

import functools
import sys
import threading
from typing import Any, NoReturn

from . import _native
from ._mpi import mpi_is_usable

GRACE_SECONDS = 5

_python_exit = sys.exit


def _status_of(code: object) -> int:
    """The exit status that Python makes of sys.exit's argument."""
    if code is None:
        return 0
    return code & 0xFF if isinstance(code, int) else 1


class _Exit(SystemExit):
    """Python tells no handler its exit status, but reads `code` once nothing has caught this."""

    status = 0

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if name == "code" and sys._getframe().f_back is None:
            _Exit.status = _status_of(value)
        return value


_Exit.__name__ = SystemExit.__name__  # in messages


@functools.wraps(_python_exit)
def _exit(status: Any = None, /) -> NoReturn:
    if _status_of(status) and threading.current_thread() is threading.main_thread() and is_a_peer():
        raise _Exit(status)
    _python_exit(status)


sys.exit = _exit


def is_a_peer() -> bool:
    return mpi_is_usable() and _native.world_size() > 1


def exit_status() -> int:
    """For a handler at exit: the status of sys.exit, or 1 after an uncaught exception."""
    traceback = getattr(sys, "last_traceback", None)
    is_uncaught = traceback is not None and traceback.tb_frame.f_back is None
    is_interactive = hasattr(sys, "ps1") or sys.flags.inspect
    return _Exit.status or int(is_uncaught and not is_interactive)
