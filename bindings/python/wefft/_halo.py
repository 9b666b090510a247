"""Ghost cells."""

from __future__ import annotations

from collections.abc import Iterable
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arrays import Layout
from ._problem import SIDES, Box, Keywords, Problem, Shape, Side, choice, integers, per_axis
from ._runner import Array, Runner

if TYPE_CHECKING:
    from mpi4py.MPI import Comm
    from typing_extensions import Unpack


class Halo(Runner):
    """Collective. Ghost cells around the boxes on one side of a problem, corners included.

    `width` and `periodic` are one value, or one for each axis. The rest is as for a Plan.
    """

    box: Box
    """This rank's box with its ghost cells, so that its start may be negative."""
    interior: Box
    """The box without them, with the ghosted strides, as a Plan takes it."""
    inner: tuple[EllipsisType | slice, ...]
    """Picks the interior from a ghosted array."""
    type: np.dtype[Any]

    def __init__(
        self,
        shape: Shape,
        type: DTypeLike | None = None,
        *,
        width: Shape,
        periodic: bool | Iterable[bool] = False,
        side: Side = "in",
        comm: Comm | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        def read() -> Problem:
            problem = Problem(shape, type, keywords)
            problem.width = integers("width", width, problem.ndim)
            flags = per_axis("periodic", periodic, problem.ndim)
            problem.periodic = tuple(int(bool(flag)) for flag in flags)
            problem.side = choice("side", side, SIDES)
            return problem

        super().__init__(comm, keywords.get("stream"), read)
        self.box, self.type = self._boxes[0], self._types[self._problem.side]
        self.interior = Box(*_native.interior(self._plan, self._problem.ndim))
        margins = zip(self.interior.start, self.box.start, strict=True)
        self.inner = (..., *Box(tuple(a - b for a, b in margins), self.interior.count).slices)
        layout = Layout.of(self.box, self.type, self._problem.fields)
        self._layouts = (layout, layout)

    def empty(self, like: object = None) -> Any:
        """A ghosted array, of the kind of `like`. Collective under buffers=library."""
        return self._empty(0, like)

    def forward(self, array: Array) -> Array:
        """Collective. Fills the array's ghost cells, and returns it."""
        self._run(False, array, array)
        return array

    def backward(self, array: Array) -> Array:
        """Collective. Adds the ghost cells to the cells that they mirror, and returns the array."""
        self._run(True, array, array)
        return array

    def start(self, direction: Literal["forward", "backward"], array: object) -> None:
        """Collective, but waits for no rank. The array belongs to the run until it has ended."""
        self._start(direction, array, array)
