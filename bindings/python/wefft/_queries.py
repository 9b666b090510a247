"""Questions that need neither a plan nor MPI."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._errors import InvalidError, check, printed
from ._problem import (
    KINDS,
    TYPES,
    Axes,
    Box,
    Keywords,
    Problem,
    Shape,
    choice,
    integer,
    integers,
    shape_of,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def split(shape: Shape, grid: Shape, rank: int) -> Box:
    """The box of `rank` when axis d is cut into grid[d] parts; empty for a rank beyond the grid."""
    lengths = shape_of(shape)
    parts = integers("grid", shape_of(grid), len(lengths), bits=32)
    if min(lengths) < 0 or min(parts) < 1:
        raise InvalidError(f"the shape {lengths} cannot be cut by the grid {parts}")
    return Box(*_native.split(lengths, parts, integer("rank", rank, bits=32))[:2])


def next_fast_size(least: int, kind: str = "fft") -> int:
    """The least length from `least` on that is fast for this kind."""
    size = _native.next_fast_size(integer("least", least), 1 + choice("kind", kind, KINDS))
    if size == 0:
        raise InvalidError(f"least is {least}, which is too large")
    return size


def output(
    shape: Shape, type: DTypeLike | None = None, **keywords: Unpack[Keywords]
) -> tuple[Axes, np.dtype[Any]]:
    """The global shape of one field of a problem's output, and its type."""
    status, number, lengths = _native.output(_native.Order(Problem(shape, type, keywords)))
    check(status)
    return lengths, TYPES[number]


def schedule(
    shape: Shape, type: DTypeLike | None = None, *, ranks: int, **keywords: Unpack[Keywords]
) -> str:
    """The steps, messages and memory that a problem would have on so many ranks."""
    order = _native.Order(Problem(shape, type, keywords))
    return printed(_native.schedule(order, integer("ranks", ranks, bits=32)))


def info() -> str:
    """The version, the MPI, the vector set, the GPUs, the transports and the engines."""
    return printed(_native.info())


def option_table() -> str:
    """The options, as a Markdown table."""
    return printed(_native.option_table())
