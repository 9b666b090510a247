"""Recipes: the plan, and the little around it, that serve one of SciPy's calls on one layout."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Kind, Layout, dense_strides
from ._ends import END_POINTS
from ._errors import last_error
from ._fft_arguments import OPPOSITE_NORMS, Request
from ._plan_cache import Pool, next_use, pool_of
from ._problem import MAX_DIMS, Axes, Box

Recipe = Callable[[Any], Any]
Index = tuple[slice, ...]

FEW_ELEMENTS = 4096  # up to here, threads only cost time

_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}


class Input(NamedTuple):
    """All that a recipe assumes of its array."""

    kind: Kind
    device: int | None  # a GPU's number, or None for the host
    dtype: np.dtype[Any]
    shape: Axes
    strides: Axes | None  # in bytes; None if the array must be copied whatever they are


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """As SciPy converts an array."""
    if dtype.kind not in "fc":
        return np.dtype(np.float64)
    return np.promote_types(dtype, np.float32)


class _Sizes:
    """The types and shapes of a request on one input."""

    def __init__(self, request: Request, given: Input) -> None:
        function, working = request.function, working_type(given.dtype)
        if function.gives_half and working.kind == "c":
            raise TypeError("x must be a real sequence")
        spectral = working if function.is_r2r else np.promote_types(working, np.complex64)
        self.source_type = working if function.gives_half else spectral
        self.target_type = np.finfo(working).dtype if function.takes_half else spectral

        lengths, last = dict(zip(request.axes, request.lengths, strict=True)), request.axes[-1]
        self.whole = tuple(lengths.get(axis, count) for axis, count in enumerate(given.shape))
        half = tuple(n // 2 + 1 if axis == last else n for axis, n in enumerate(self.whole))
        self.result = half if function.gives_half else self.whole
        self.padded = half if function.takes_half else self.whole
        self.cropped = tuple(map(min, given.shape, self.padded))
        # What the plan reads. It pads forward by `points`, but backward only the halved axis.
        self.source = tuple(
            self.padded[axis]
            if function.runs_backward and not (function.takes_half and axis == last)
            else count
            for axis, count in enumerate(self.cropped)
        )


def _kind_name(request: Request) -> str:
    family, number = request.function.family, request.type
    if not request.function.is_r2r:
        return "fft"
    if number not in _INVERSE_TYPES:
        raise ValueError(f"invalid {family.upper()} type")
    return f"{family}{_INVERSE_TYPES[number] if request.function.is_inverse else number}"


def _steps(layout: Layout, strides: Axes | None) -> Axes | None:
    """A box's strides for an array; None unless each axis steps over all the faster ones."""
    if strides is None:
        return None
    span = itemsize = layout.dtype.itemsize
    axes = [(s if n > 1 else itemsize, n) for s, n in zip(strides, layout.shape, strict=True)]
    for stride, count in sorted(axes):
        if count > 1 and (stride < span or stride % itemsize):
            return None
        span += stride * (count - 1)
    return tuple(stride // itemsize for stride, _ in axes)


def _along(axis: int, start: int, stop: int | None) -> Index:
    return (*[slice(None)] * axis, slice(start, stop))


def _ends(request: Request, ends: dict[str, Axes], whole: Axes) -> list[Index]:
    """The planes to scale, since a plan orthogonalizes just under the norm "ortho"."""
    if request.is_orthogonalized == (request.norm == "ortho"):
        return []
    places = [
        (d, end % whole[d]) for d in request.axes for end in ends.get(_kind_name(request), ())
    ]
    return [_along(axis, place, place + 1) for axis, place in places]


def _conjugate(array: Any) -> None:
    imaginary = array.imag
    imaginary *= -1


def _pool(request: Request, given: Input, sizes: _Sizes, box: Box | None, in_place: bool) -> Pool:
    """The box is the source's, unless that is dense."""
    function, is_backward = request.function, request.function.runs_backward
    kinds = [_kind_name(request) if d in request.axes else "none" for d in range(len(sizes.whole))]
    if function.takes_half or function.gives_half:
        kinds[request.axes[-1]] = "rfft"
    short = [n if n < whole else 0 for n, whole in zip(sizes.source, sizes.padded, strict=True)]
    gains_by_threads = given.device is None and math.prod(sizes.whole) > FEW_ELEMENTS
    return pool_of(
        given.device,
        shape=sizes.whole,
        dtype=sizes.target_type if is_backward else sizes.source_type,
        kinds=tuple(kinds),
        points=tuple(0 if is_backward else n for n in short),
        modes=tuple(2 * n - 1 if n and is_backward else 0 for n in short),
        in_box=box if in_place or not is_backward else None,
        out_box=box if in_place or is_backward else None,
        norm=request.norm if function.is_inverse == is_backward else OPPOSITE_NORMS[request.norm],
        in_place=in_place,
        threads=request.threads if gains_by_threads else 1,
    )


class _OnePlan:
    """Crops the input, copies it only if the plan cannot read it, and runs the plan."""

    def __init__(self, request: Request, given: Input) -> None:
        function, sizes = request.function, _Sizes(request, given)
        self.kind, self.is_on_host = given.kind, given.device is None
        self.is_backward = function.runs_backward
        self.part, self.crops = tuple(map(slice, sizes.cropped)), sizes.cropped != given.shape
        axes = enumerate(zip(sizes.cropped, sizes.source, strict=True))
        self.padding = [_along(axis, n, None) for axis, (n, read) in axes if n < read]
        self.conjugates_input = function.family == "hermitian" and function.takes_half
        self.conjugates_output = function.family == "hermitian" and function.gives_half
        self.input_ends = _ends(request, END_POINTS[0], sizes.whole)
        self.output_ends = _ends(request, END_POINTS[1], sizes.whole)
        self.end_factor = math.sqrt(2 if request.is_orthogonalized else 0.5)

        source = Layout(sizes.source_type, sizes.source)
        steps = _steps(source, given.strides) if given.dtype == source.dtype else None
        may_overwrite = request.overwrites and not self.crops
        changes_input = self.conjugates_input or bool(self.input_ends)
        copies = not steps or bool(self.padding) or (changes_input and not may_overwrite)
        self.copy = source if copies else None
        box = None
        if steps and not copies and not source.has_strides(given.strides or ()):
            box = Box((0,) * len(steps), source.shape, steps)

        ends_agree = (source.dtype, source.shape) == (sizes.target_type, sizes.result)
        in_place = ends_agree and (copies or may_overwrite)
        self.target = None if in_place else Layout(sizes.target_type, sizes.result)
        self.pool = _pool(request, given, sizes, box, in_place)
        self.prepares = self.crops or copies or changes_input
        self.finishes = self.conjugates_output or bool(self.output_ends)

    def _prepared(self, array: Any) -> Any:
        if self.crops:
            array = array[self.part]
        if self.copy:
            copy = self.kind.empty(self.copy)
            copy[self.part] = array
            array = copy
            for padding in self.padding:
                array[padding] = 0
        if self.conjugates_input:
            _conjugate(array)
        for end in self.input_ends:
            array[end] *= self.end_factor
        return array

    def _finish(self, result: Any) -> None:
        if self.conjugates_output:
            _conjugate(result)
        for end in self.output_ends:
            result[end] /= self.end_factor

    def run(self, array: Any) -> Any:
        if self.prepares:
            array = self._prepared(array)
        result = self.kind.empty(self.target) if self.target else array
        pool = self.pool
        idle, pool.last_use = pool.idle, next_use()
        try:
            plan = idle.pop()
        except IndexError:
            plan, idle = pool.new_plan()
        try:
            if not self.is_on_host:
                (plan.backward if self.is_backward else plan.forward)(array, result)
            elif status := _native.run(
                plan._plan,
                self.is_backward,
                _native.address_of(array, False, 1),
                _native.address_of(result, True, 1),
            ):
                raise last_error(status)
        finally:
            idle.append(plan)
        if self.finishes:
            self._finish(result)
        return result


def _zeros(request: Request, given: Input) -> Recipe:
    """For an empty input, which may have been padded."""
    sizes = _Sizes(request, given)
    layout = Layout(sizes.target_type, sizes.result)

    def run(_: object) -> Any:
        result = given.kind.empty(layout)
        result[...] = 0
        return result

    return run


def _axis_by_axis(request: Request, given: Input) -> Recipe:
    """For more axes than a plan has. Each step sees the array as three axes."""
    function, shape, dtype = request.function, list(given.shape), given.dtype
    is_halving = function.takes_half or function.gives_half
    others = function._replace(family="complex") if is_halving else function
    order = list(zip(request.axes, request.lengths, strict=True))
    steps: list[tuple[Axes, Recipe]] = []
    for axis, length in reversed(order) if function.gives_half else order:
        step = request._replace(
            function=function if axis == request.axes[-1] else others,
            lengths=(length,),
            axes=(1,),
            overwrites=bool(steps),
        )
        seen = (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))
        strides = dense_strides(seen, dtype.itemsize) if steps else None
        array = given._replace(dtype=dtype, shape=seen, strides=strides)
        steps.append((seen, _OnePlan(step, array).run))
        sizes = _Sizes(step, array)
        shape[axis], dtype = sizes.result[1], sizes.target_type

    def run(array: Any) -> Any:
        for seen, recipe in steps:
            array = recipe(array.reshape(seen))
        return array.reshape(shape)

    return run


def recipe_for(request: Request, given: Input) -> Recipe:
    if not request.axes:
        return lambda array: array
    has_result = 0 not in _Sizes(request, given).result
    if _kind_name(request) == "dct1" and 1 in request.lengths and has_result:
        raise RuntimeError("DCT-I needs at least 2 points along each of its axes")
    if 0 in given.shape:
        return _zeros(request, given)
    if len(given.shape) > MAX_DIMS:
        return _axis_by_axis(request, given)
    return _OnePlan(request, given).run
