"""The arguments of saving and loading: paths, and how many fields an array or a file has."""

import os
from collections.abc import Sequence

from . import _native
from ._errors import InvalidError

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def encoded(path: Path) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise InvalidError(f"the path {path!r} has a null character")
    return name


def shape_in_file(name: bytes) -> tuple[int, ...]:
    """Empty for a file that cannot be read, whose fault the load then reports on all ranks."""
    return _native.file_shape(name)


def fields_among(allowed: Sequence[int | None], shape: Sequence[int], ndim: int) -> int | None:
    """The count that suits the shape, or else the first, which then refuses the shape."""
    found = shape[0] if len(shape) > ndim else None
    fields = found if found in allowed else allowed[0]
    if fields == 0:
        raise InvalidError("a plan with batch 0 has nothing to save or load")
    return fields
