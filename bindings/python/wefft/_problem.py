"""Boxes and problems, from Python's values to those of wefft.h."""

import copy
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from ._errors import InvalidError

Axes = tuple[int, ...]
Shape = SupportsIndex | Iterable[SupportsIndex]
Side = Literal["in", "out"]

MAX_DIMS = 8
# In the order of wefft.h's enumerations.
TYPES: list[np.dtype[Any]] = [np.dtype(name) for name in ("f8", "f4", "c16", "c8")]
KINDS = ["fft", "none", "rfft", *(f"d{wave}t{n}" for wave in "cs" for n in range(1, 5)), "dht"]
NORMS = ["backward", "none", "forward", "ortho"]
PLATFORMS = ["host", "cuda"]
SIDES = ["in", "out"]
DIRECTIONS = ["forward", "backward"]


@dataclass(frozen=True)
class Box:
    """One rank's part of a global array. Strides count elements; without any, it is dense."""

    start: Axes
    count: Axes
    stride: Axes = ()
    field_stride: int = 0

    @property
    def slices(self) -> tuple[slice, ...]:
        """Picks this box from one field of the global array."""
        return tuple(slice(s, s + c) for s, c in zip(self.start, self.count, strict=True))


class Keywords(TypedDict, total=False):
    """The fields of wefft_problem after the shape and the type, and NumPy's words for some."""

    dtype: DTypeLike | None
    axes: Shape | None
    threads: int | Literal["auto"] | None
    kinds: str | Sequence[str] | None
    kind: str | Sequence[str] | None
    points: Shape | None
    modes: Shape | None
    batch: int | None
    in_box: Box | None
    out_box: Box | None
    norm: str | None
    platform: str
    stream: object
    in_place: bool
    options: str | Mapping[str, object] | None


def choice(name: str, value: object, names: Sequence[str]) -> int:
    if isinstance(value, str) and value.lower() in names:
        return names.index(value.lower())
    raise InvalidError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, names))}")


def integer(name: str, value: Any, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InvalidError(f"{name} is {value!r}; it must be an integer") from None
    if abs(number) >> (bits - 1):
        raise InvalidError(f"{name} is {number}, which is too large")
    return number


def per_axis(name: str, values: Any, ndim: int) -> list[Any]:
    """A single value serves every axis."""
    if isinstance(values, str) or not np.iterable(values):
        return [values] * ndim
    entries = list(values)
    if len(entries) != ndim:
        raise InvalidError(f"{name} has {len(entries)} entries, but there are {ndim} axes")
    return entries


def integers(name: str, values: Any, ndim: int, bits: int = 64) -> Axes:
    entries = enumerate(per_axis(name, values, ndim))
    return tuple(integer(f"{name}[{axis}]", value, bits) for axis, value in entries)


def _lengths(name: str, values: Any, ndim: int) -> Axes:
    return integers(name, [0 if n is None else n for n in per_axis(name, values, ndim)], ndim)


def shape_of(shape: Any) -> Axes:
    lengths = list(shape) if np.iterable(shape) else [shape]
    if not 1 <= len(lengths) <= MAX_DIMS:
        raise InvalidError(f"the shape has {len(lengths)} axes; it must have 1 to {MAX_DIMS}")
    return integers("shape", lengths, len(lengths))


def _type_of(given: Any) -> int:
    """PyTorch's types print as torch.float32. To NumPy, None is float64."""
    try:
        name = str(given).removeprefix("torch.")
        dtype = np.dtype(name if name != str(given) else given)
        return TYPES.index(dtype.newbyteorder("="))
    except (TypeError, ValueError):
        names = ", ".join(dtype.name for dtype in TYPES)
        raise InvalidError(f"type is {given!r}; it must be one of {names}") from None


def _either(names: tuple[str, str], first: Any, second: Any) -> Any:
    if first is not None and second is not None:
        raise InvalidError(f"{' and '.join(names)} are two names of one keyword; give only one")
    return second if first is None else first


def axis_number(name: str, axis: object, ndim: int) -> int:
    """A negative axis counts from the end."""
    number = integer(name, axis)
    if not -ndim <= number < ndim:
        raise InvalidError(f"there is no axis {number}; the plan has {ndim}")
    return number % ndim


def _kinds_along(axes: Any, kinds: Any, ndim: int, is_real: bool) -> list[str]:
    """Every axis's kind, from those of `axes`. As in rfftn, the last Fourier one is halved."""
    entries = axes if np.iterable(axes) else [axes]
    numbers = [axis_number(f"axes[{i}]", axis, ndim) for i, axis in enumerate(entries)]
    if len(set(numbers)) < len(numbers):
        raise InvalidError(f"axes is {axes!r}, which names an axis twice")
    given = per_axis("kinds", "fft" if kinds is None else kinds, len(numbers))
    names = [KINDS[choice(f"kinds[{i}]", name, KINDS)] for i, name in enumerate(given)]
    if is_real and "fft" in names and "rfft" not in names:
        names[-1 - names[::-1].index("fft")] = "rfft"
    return [names[numbers.index(axis)] if axis in numbers else "none" for axis in range(ndim)]


def _checked_box(name: str, box: object, ndim: int) -> Box | None:
    if box is None:
        return None
    if not isinstance(box, Box):
        raise InvalidError(f"{name} is {box!r}; it must be a wefft.Box")
    return Box(
        integers(f"{name}.start", box.start, ndim),
        integers(f"{name}.count", box.count, ndim),
        integers(f"{name}.stride", box.stride, ndim) if len(box.stride) else (),
        integer(f"{name}.field_stride", box.field_stride),
    )


def stream_address(stream: Any) -> int:
    """Of an address, or of a stream of CuPy, PyTorch or the __cuda_stream__ protocol."""
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    address = integer("stream", stream)
    if address < 0:
        raise InvalidError(f"stream is {address}, which is no stream's address")
    return address


def _word(key: str, value: object) -> str:
    if isinstance(value, bool):
        value = "on" if value else "off"
    elif isinstance(value, tuple | list):
        value = ("+" if key.lower() == "transport" else "x").join(map(str, value))
    text = os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)
    return key + "='" + text.replace("'", "''") + "'"


def _options_text(options: object) -> bytes:
    if isinstance(options, Mapping):
        options = " ".join(_word(key, each) for key, each in options.items() if each is not None)
    if options is None:
        return b""
    if not isinstance(options, str) or "\0" in options:
        raise InvalidError(f"options is {options!r}; it must be key=value words, or a dict")
    return os.fsencode(options)


class Problem:
    """A wefft_problem, with any wefft_halo or wefft_operator, as _native.Order reads them."""

    def __init__(self, shape: Shape, type: DTypeLike | None, keywords: Keywords) -> None:
        for key in keywords:
            if key not in Keywords.__annotations__:
                fields = ", ".join(["shape", "type", *Keywords.__annotations__])
                raise InvalidError(f"there is no keyword {key!r}; a problem has {fields}")
        self.shape = shape_of(shape)
        self.ndim = ndim = len(self.shape)
        self.type = _type_of(_either(("type", "dtype"), type, keywords.get("dtype")))
        kinds = _either(("kind", "kinds"), keywords.get("kind"), keywords.get("kinds"))
        if (axes := keywords.get("axes")) is not None:
            kinds = _kinds_along(axes, kinds, ndim, TYPES[self.type].kind == "f")
        names = [] if kinds is None else per_axis("kinds", kinds, ndim)
        self.kind = [1 + choice(f"kinds[{d}]", name, KINDS) for d, name in enumerate(names)]
        self.points = _lengths("points", keywords.get("points"), ndim)
        self.modes = _lengths("modes", keywords.get("modes"), ndim)
        batch = keywords.get("batch")
        self.fields = None if batch is None else integer("batch", batch)  # the leading axis
        self.batch = self.fields or 0  # to the library, a plan without fields has one
        self.in_box = _checked_box("in_box", keywords.get("in_box"), ndim)
        self.out_box = _checked_box("out_box", keywords.get("out_box"), ndim)
        self.norm = choice("norm", keywords.get("norm") or "backward", NORMS)
        self.platform = choice("platform", keywords.get("platform", "host"), PLATFORMS)
        stream = keywords.get("stream")
        self.stream = 0 if stream is None else stream_address(stream)
        self.in_place = bool(keywords.get("in_place"))
        self.options = _options_text(keywords.get("options"))
        if (threads := keywords.get("threads")) is not None:
            self.options += b" " + _options_text({"threads": threads})
        self.width: Axes = ()
        self.periodic: Axes = ()
        self.side = 0
        self.operator_fields: Axes = ()
        self.function = 0
        self.source: bytes | None = None

    def copy_with(self, options: str) -> "Problem":
        """For a copy of a plan, which may be in another process, where a stream means nothing."""
        problem = copy.copy(self)
        problem.options, problem.stream = _options_text(options), 0
        return problem
