"""The arrays of one call: checked, copied if their layout is another, and ordered on streams."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._arrays import Kind, Layout, Memory, View, kind_of, view_of
from ._errors import SHAPE, TYPE, UNUSABLE, ArrayError, Error, check
from ._problem import Axes, stream_address
from ._resource import Resource


def _steps_of(shape: Axes, strides: Axes, dtype: np.dtype[Any]) -> Axes:
    axes = zip(shape, strides, strict=True)
    return tuple(0 if count == 1 else stride // dtype.itemsize for count, stride in axes)


class Call:
    """Gives the addresses of a run, and keeps what they point at alive for as long as it lives."""

    __slots__ = (
        "copy_back",
        "is_on_current_stream",
        "kept",
        "kind",
        "out",
        "producers",
        "result",
        "stream",
        "wanted",
    )

    def __init__(self, lead: object, is_cuda: bool, stream: object) -> None:
        """Results are of the kind of `lead`. Without a stream, its library's current one serves."""
        self.kind = kind_of(lead, is_cuda)
        self.stream: int | None = None  # the address of `wanted`; None on the host
        if is_cuda:
            self.is_on_current_stream = stream is None
            stream = self.kind.current_stream() if stream is None else stream
            self.wanted = 0 if stream is None else stream
            self.stream = stream_address(self.wanted)
        self.kept: list[object] = []
        self.producers: list[tuple[Kind, object]] = []  # of GPU arrays, each with its stream
        self.out: Any = None  # the user's array for the result
        self.result: Any = None  # or else the one that was made for it
        self.copy_back: tuple[Any, Any] | None = None

    def _kind(self, array: object) -> Kind:
        return kind_of(array, self.stream is not None)

    def view(self, role: str, array: Any) -> View:
        try:
            view = view_of(array, self.stream)
        except Exception as error:
            cause = None if isinstance(error, Error) else error
            raise ArrayError(role, UNUSABLE, str(error)) from cause
        self.kept.append(view)
        if self.stream is not None:
            kind = self._kind(array)
            self.producers.append((kind, kind.current_stream()))
        return view

    def _checked(self, role: str, array: Any, layout: Layout) -> View:
        view = self.view(role, array)
        if view.type_name != layout.dtype.name:
            raise ArrayError(role, TYPE, f"it is {view.type_name}, and must be {layout.dtype.name}")
        if view.shape != layout.shape:
            raise ArrayError(role, SHAPE, f"it is {view.shape}, and must be {layout.shape}")
        if role == "output" and not (view.is_writable or layout.is_empty):
            raise ArrayError(role, UNUSABLE, "it is read-only")
        return view

    def _quickly(self, array: Any, layout: Layout, is_written: bool) -> int:
        if self.stream is None:
            address = layout.address_of(array, is_written)
        else:  # arrays whose library works on the run's stream need no ordering
            address = self.kind.address_of(array, layout) if self.is_on_current_stream else 0
        if address:
            self.kept.append(array)
        return address

    def _made(self, array: Any, layout: Layout) -> int:
        """The address of an array that was made here, and so has the layout."""
        return self._quickly(array, layout, True) or self.view("output", array).memory.address

    def _readable(self, role: str, array: Any, view: View, layout: Layout) -> int:
        if view.fits(layout):
            return view.memory.address
        kind = self._kind(array)
        try:
            copy = kind.empty(layout)
        except Error as error:
            raise ArrayError(role, UNUSABLE, str(error)) from None
        copy[...] = kind.assignable(array, view)
        return self._made(copy, layout)

    def read(self, array: Any, layout: Layout) -> int:
        return self._quickly(array, layout, False) or self._readable(
            "input", array, self._checked("input", array, layout), layout
        )

    def read_factor(self, array: Any, layouts: Sequence[Layout]) -> tuple[int, np.dtype[Any], Axes]:
        """It may have the type of any of the layouts. Gives its strides too, in elements, unless
        they are the layout's. Axes of length 1 are broadcast by a stride of zero.
        """
        for layout in layouts:
            if address := self._quickly(array, layout, False):
                return address, layout.dtype, ()
        view = self.view("factor", array)
        names = [layout.dtype.name for layout in layouts]
        if view.type_name not in names:
            wanted = " or ".join(names)
            raise ArrayError("factor", TYPE, f"it is {view.type_name}, and must be {wanted}")
        layout = layouts[names.index(view.type_name)]
        axes = zip(view.shape, layout.shape, strict=False)
        if len(view.shape) != len(layout.shape) or any(n not in (1, count) for n, count in axes):
            raise ArrayError("factor", SHAPE, f"it is {view.shape}, and must be {layout.shape}")
        own = Layout(layout.dtype, view.shape, _steps_of(view.shape, view.strides, layout.dtype))
        if min(own.strides) < 0 or not view.fits(own):
            own = Layout(layout.dtype, view.shape)
        steps = _steps_of(own.shape, own.strides, own.dtype)
        return self._readable("factor", array, view, own), own.dtype, steps

    def write(self, out: Any, layout: Layout) -> int:
        if out is None:
            self.result = self.kind.empty(layout)
            return self._made(self.result, layout)
        self.out = out
        if address := self._quickly(out, layout, True):
            return address
        view = self._checked("output", out, layout)
        if view.fits(layout):
            return view.memory.address
        kind = self._kind(out)
        self.copy_back = (kind.assignable(out, view), kind.empty(layout))
        return self._made(self.copy_back[1], layout)

    def overwrite(
        self, array: Any, before: Layout, out: Any, after: Layout, roomy: Mapping[int, Memory]
    ) -> int:
        """For a plan in place. `roomy` has the buffers that are known to hold either side."""
        self.out = out
        address = self._quickly(array, before, True)
        if address and address == self._quickly(out, after, True):
            return address
        if address and out is None and (known := roomy.get(address)):
            self.result = self.kind.array(known, after)
            return address
        source = self._checked("input", array, before)
        target = None if out is None else self._checked("output", out, after)
        if before.is_empty and target and target.fits(after):
            return target.memory.address
        if source.fits(before) and source.is_writable:
            address = source.memory.address
            # An empty tensor's address is null, wherever it was cut from.
            if target and target.fits(after) and target.memory.address in (address, 0):
                return address
            has_room = before.is_dense and before.nbytes >= after.nbytes and address
            memory = roomy.get(address, source.memory if has_room else None)
            if memory and not target:
                self.result = self.kind.array(memory, after)
                return address
        memory = self.kind.memory(max(before.nbytes, after.nbytes))
        copy = self.kind.array(memory, before)
        copy[...] = self.kind.assignable(array, source)
        self._made(copy, before)
        if target:
            kind = self._kind(out)
            self.copy_back = (kind.assignable(out, target), kind.array(memory, after))
        else:
            self.result = self.kind.array(memory, after)
        return memory.address

    def begin(self, plan: Resource) -> None:
        if self.stream is not None:
            plan.move_to(self.wanted)

    def _hand_over(self, plan: Resource) -> None:
        """Makes the libraries' streams wait for the run, which a change of the plan's does."""
        streams = [s for kind, then in self.producers for s in (then, kind.current_stream())]
        if any(stream is None for stream in streams):
            check(_native.synchronize(plan.address))
            return
        for address, stream in {stream_address(each): each for each in streams}.items():
            if address != self.stream:
                plan.move_to(stream)

    def end(self, plan: Resource) -> Any:
        """The result, after a run that has succeeded."""
        if self.producers:
            self._hand_over(plan)
        if self.copy_back:
            target, copy = self.copy_back
            target[...] = copy
        return self.kind.result(self.result) if self.out is None else self.out
