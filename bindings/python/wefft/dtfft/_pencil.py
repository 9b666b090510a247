"""One rank's block of an array."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

from ._c import dtfft_Exception, three


class PencilStruct(ctypes.Structure):
    """dtfft_pencil_t. Its `dim` is zero unless a plan has filled it in."""

    _fields_ = (
        ("dim", ctypes.c_uint8),
        ("ndims", ctypes.c_uint8),
        ("starts", ctypes.c_int32 * 3),
        ("counts", ctypes.c_int32 * 3),
        ("size", ctypes.c_size_t),
    )


class Pencil:
    """Starts and counts, fastest axis first. One that no plan has given tells only its ndims."""

    def __init__(
        self,
        starts: Sequence[int] | None = None,
        counts: Sequence[int] | None = None,
        pencil: PencilStruct | None = None,
    ) -> None:
        if pencil is None:
            if starts is None or counts is None:
                raise ValueError("a pencil needs both starts and counts")
            if len(starts) not in (2, 3) or len(counts) != len(starts):
                raise dtfft_Exception("a pencil has 2 or 3 starts, and as many counts")
            pencil = PencilStruct(0, len(starts), three(starts), three(counts))
        self._struct = pencil

    @classmethod
    def from_pencil(cls, pencil: PencilStruct) -> Pencil:
        return cls(pencil=pencil)

    def _from_plan(self) -> PencilStruct:
        if not self._struct.dim:
            raise dtfft_Exception("the pencil does not come from a plan")
        return self._struct

    @property
    def ndims(self) -> int:
        return int(self._struct.ndims)

    @property
    def dim(self) -> int:
        """The contiguous axis, from 1."""
        return int(self._from_plan().dim)

    @property
    def size(self) -> int:
        return int(self._from_plan().size)

    @property
    def starts(self) -> list[int]:
        return list(self._from_plan().starts[: self.ndims])

    @property
    def counts(self) -> list[int]:
        return list(self._from_plan().counts[: self.ndims])

    def __repr__(self) -> str:
        block, ndims = self._struct, self.ndims
        return f"Pencil(starts={block.starts[:ndims]}, counts={block.counts[:ndims]})"
