"""Exceptions, and how statuses and the ranks' faults become them."""

from collections.abc import Sequence

from . import _native


class Error(Exception):
    """Any failure of Wefft. A collective call raises it on every rank."""


class InvalidError(Error, ValueError, TypeError):
    """The request is wrong."""


class UnsupportedError(Error):
    """This build or this machine cannot serve the request."""


class NoMemoryError(Error, MemoryError):
    """Memory has run out."""


class BusyError(Error):
    """The plan has a run in flight."""


class ArrayError(InvalidError):
    """A fault in one of this rank's arrays."""

    def __init__(self, role: str, defect: str, detail: str) -> None:
        super().__init__(f"the {role} {defect}: {detail}")


SHAPE, TYPE, UNUSABLE = "has the wrong shape", "has the wrong type", "cannot be used"

INVALID, UNSUPPORTED, NO_MEMORY, BUSY, FAILED = range(1, 6)  # of wefft_status
_BY_STATUS: dict[int, type[Error]] = {
    INVALID: InvalidError,
    UNSUPPORTED: UnsupportedError,
    NO_MEMORY: NoMemoryError,
    BUSY: BusyError,
    FAILED: Error,
}
for _class in _BY_STATUS.values():
    _class.__module__ = "wefft"  # as tracebacks then name it


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def _error(status: int, text: str, cause: BaseException | None) -> Error:
    error = _BY_STATUS[status](text)
    error.__cause__ = cause
    return error


def _cause_in(fault: BaseException | None) -> BaseException | None:
    return fault.__cause__ if isinstance(fault, Error) else fault


def last_error(status: int, cause: BaseException | None = None) -> Error:
    """The failure of this thread's last call."""
    return _error(status, decoded(_native.error_message()), cause)


def check(status: int, cause: BaseException | None = None) -> None:
    if status:
        raise last_error(status, cause)


def printed(outcome: tuple[int, bytes]) -> str:
    check(outcome[0])
    return decoded(outcome[1])


def statement(fault: BaseException) -> tuple[int, str]:
    """The status and the text that the other ranks are told."""
    if isinstance(fault, Error):
        return next(n for n, kind in _BY_STATUS.items() if isinstance(fault, kind)), str(fault)
    text = f"{type(fault).__name__}: {fault}"
    if isinstance(fault, MemoryError):
        return NO_MEMORY, text
    return INVALID if isinstance(fault, TypeError | ValueError) else FAILED, text


def refuse(fault: Exception) -> BaseException | None:
    """Makes the library's next collective call fail on all ranks; its arrays may then be null.

    Returns what this rank's error is to name as its cause.
    """
    status, text = statement(fault)
    _native.refuse(status, text.encode(errors="replace"))
    return _cause_in(fault)


def raise_first(statements: Sequence[tuple[int, str] | None], own: BaseException | None) -> None:
    """Raises the lowest rank's fault, if any. It names the rank unless all ranks have it."""
    for rank, said in enumerate(statements):
        if said:
            is_common = all(each == said for each in statements)
            text = said[1] if is_common else f"rank {rank}: {said[1]}"
            raise _error(said[0], text, _cause_in(own))
