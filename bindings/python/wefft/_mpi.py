"""Communicators from mpi4py, which is never imported here."""

import os
import sys
from typing import Any, NamedTuple

from . import _native
from ._errors import InvalidError, UnsupportedError


class Handle(NamedTuple):
    """A communicator of the package's own."""

    fortran: int


class _Process:
    has_inherited_mpi = False

    @classmethod
    def note_fork(cls) -> None:
        cls.has_inherited_mpi = _native.mpi_is_alive()


os.register_at_fork(after_in_child=_Process.note_fork)


def mpi_is_usable() -> bool:
    """A forked child has a copy of its parent's MPI, which it must leave alone."""
    return _native.mpi_is_alive() and not _Process.has_inherited_mpi


def _first_line(version: str) -> str:
    return " ".join(version.strip("\0").partition("\n")[0].split())


def _require_same_mpi(mpi: Any) -> None:
    """The vendor tells even when the loader has bound both modules to one of the libraries."""
    theirs, ours = _first_line(mpi.Get_library_version()), _first_line(_native.mpi_version())
    is_begun_apart = mpi.Is_initialized() and not mpi.Is_finalized() and not _native.mpi_is_alive()
    if (mpi.get_vendor()[0] == "Open MPI") != _native.IS_OPEN_MPI and theirs == ours:
        ours = "Open MPI" if _native.IS_OPEN_MPI else "another"
    if theirs != ours or is_begun_apart:
        raise UnsupportedError(
            f"mpi4py uses another MPI library ({theirs}) than Wefft was built with ({ours}); "
            "put the mpicc of Wefft's on the PATH, and run "
            "pip install --force-reinstall --no-cache-dir --no-binary mpi4py mpi4py"
        )


def handle_of(comm: Any) -> int:
    """The Fortran handle of a communicator."""
    if isinstance(comm, Handle):
        return comm.fortran
    mpi: Any = sys.modules.get("mpi4py.MPI")
    if not (mpi and isinstance(comm, mpi.Comm)):
        raise InvalidError(f"comm is {comm!r}; it must be an mpi4py communicator, or None")
    _require_same_mpi(mpi)
    if not mpi_is_usable():
        raise InvalidError(
            "a plan with comm is made between MPI_Init and MPI_Finalize, and not after a fork"
        )
    if comm == mpi.COMM_NULL or comm.Is_inter():
        raise InvalidError("the communicator is MPI.COMM_NULL, freed, or an intercommunicator")
    return int(comm.py2f())
