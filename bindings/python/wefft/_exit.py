"""Ends an MPI job in which this rank has failed.

MPI_Finalize tells the ranks that are in a call of Wefft's, but then waits for all others, which may
be waiting for this one in a call of their own. So a rank that has failed gives it a deadline.

Python tells no handler its exit status. But it reads SystemExit.code, from no frame, once nothing
has caught that exception. So in an MPI job that attribute is watched; it behaves as before.
"""

import functools
import os
import sys
from typing import Any, NoReturn

from . import _native
from ._mpi import mpi_is_usable

GRACE_SECONDS = 5

_CODE = vars(SystemExit)["code"]


class _Exit:
    status = 0


def _status_of(code: object) -> int:
    """The exit status that Python makes of SystemExit's code."""
    if code is None:
        return 0
    return code & 0xFF if isinstance(code, int) else 1


def _read_code(error: SystemExit) -> object:
    code = _CODE.__get__(error)
    if sys._getframe().f_back is None:
        _Exit.status = _status_of(code)
    return code


_WATCHED_CODE = property(_read_code, _CODE.__set__, _CODE.__delete__, _CODE.__doc__)


def _wrap_exit() -> None:
    """Before Python 3.12, sys.exit makes no SystemExit object unless something catches it."""
    python_exit = sys.exit

    @functools.wraps(python_exit)
    def exit_with_an_object(status: Any = None, /) -> NoReturn:
        try:
            python_exit(status)
        except SystemExit:
            raise

    sys.exit = exit_with_an_object


def _is_watching() -> bool:
    return vars(SystemExit)["code"] is _WATCHED_CODE


def _is_a_peer() -> bool:
    return mpi_is_usable() and _native.world_size() > 1


def watch() -> None:
    """Does nothing outside an MPI job. Before MPI starts, its launcher's variables show one."""
    is_in_job = _is_a_peer() or "PMI_RANK" in os.environ or "PMIX_RANK" in os.environ
    if is_in_job and not _is_watching():
        _native.set_type_attribute(SystemExit, "code", _WATCHED_CODE)
        if sys.version_info < (3, 12):
            _wrap_exit()


def limit_failed_exit() -> None:
    """For a handler at exit."""
    if _is_watching():
        _native.set_type_attribute(SystemExit, "code", _CODE)  # or it would keep the package alive
    traceback = getattr(sys, "last_traceback", None)
    is_uncaught = traceback is not None and traceback.tb_frame.f_back is None
    is_interactive = hasattr(sys, "ps1") or sys.flags.inspect
    status = _Exit.status or int(is_uncaught and not is_interactive)
    if status and _is_a_peer():
        _native.limit_exit(GRACE_SECONDS, status)


watch()
