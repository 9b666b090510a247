"""SciPy's rules for the arguments of a transform. Programs match its errors, so they are kept."""

import operator
import os
from typing import Any, Literal, NamedTuple

from ._problem import Axes

Family = Literal["complex", "real", "hermitian", "dct", "dst"]

# Scaling a direction as the other one would be is the norm on the right.
OPPOSITE_NORMS = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


class Function(NamedTuple):
    """One of scipy.fft's transforms."""

    family: Family
    is_inverse: bool

    @property
    def takes_half(self) -> bool:
        """Whether the input is half a spectrum, and the result real."""
        return self.family == ("real" if self.is_inverse else "hermitian")

    @property
    def gives_half(self) -> bool:
        return self.family == ("hermitian" if self.is_inverse else "real")

    @property
    def is_r2r(self) -> bool:
        return self.family in ("dct", "dst")

    @property
    def runs_backward(self) -> bool:
        """The plan's direction. An inverse cosine or sine is the forward one of another type."""
        return self.takes_half or (self.is_inverse and self.family == "complex")


class Request(NamedTuple):
    """What a call asks for, but for its array. Only the last of `axes` can be halved."""

    function: Function
    lengths: Axes
    axes: Axes
    norm: str
    overwrites: bool
    threads: int
    type: int
    is_orthogonalized: bool


def integers_of(name: str, values: Any) -> Axes:
    try:
        entries = values if hasattr(values, "__iter__") else (values,)
        return tuple(map(operator.index, entries))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def threads_of(workers: int) -> int:
    cores = os.cpu_count() or 1
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -cores:
        raise ValueError(
            f"workers value out of range; got {workers}, must not be less than {-cores}"
        )
    return min(workers, cores) if workers > 0 else cores + 1 + workers


def norm_of(norm: object) -> str:
    if norm is not None and norm not in OPPOSITE_NORMS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return str(norm or "backward")


def along_one_axis(function: Function, shape: Axes, n: int | None, axis: int) -> tuple[Axes, Axes]:
    """The lengths of the transform, and its axes."""
    if not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis {axis} is out of range for an array of {len(shape)} dimensions")
    length = n if n is not None else 2 * (shape[axis] - 1) if function.takes_half else shape[axis]
    if length < 1:
        word = "Invalid" if n is None and function.takes_half else "invalid"
        raise ValueError(f"{word} number of data points ({length}) specified")
    return (length,), (axis % len(shape),)


def _checked_axes(ndim: int, s: Axes | None, axes: Axes | None) -> Axes:
    if axes is None:
        if s is not None and len(s) > ndim:
            raise ValueError("shape requires more axes than are present")
        return tuple(range(0 if s is None else ndim - len(s), ndim))
    if not all(-ndim <= axis < ndim for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    if len({axis % ndim for axis in axes}) < len(axes):
        raise ValueError("all axes must be unique")
    if s is not None and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return tuple(axis % ndim for axis in axes)


def along_axes(
    function: Function, shape: Axes, s: Axes | None, axes: Axes | None
) -> tuple[Axes, Axes]:
    """The same for a transform in several dimensions."""
    axes = _checked_axes(len(shape), s, axes)
    given = zip(axes, s or (-1,) * len(axes), strict=True)
    lengths = [shape[axis] if length == -1 else length for axis, length in given]
    if any(length < 1 for length in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified")
    if not axes and (function.takes_half or function.gives_half):
        raise ValueError("at least 1 axis must be transformed")
    if s is None and function.takes_half:
        lengths[-1] = max(1, 2 * (lengths[-1] - 1))
    return tuple(lengths), axes
