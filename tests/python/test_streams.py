"""The order of streams, with a stand-in for CuPy whose arrays are really on the host."""

import sys
import weakref
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest
import scipy.fft
import wefft
from support import SHAPE, Foreign, assert_close, field, part
from wefft import _native

LOG = []


class Device(Foreign):
    def __dlpack__(self, *, stream, max_version=None):
        LOG.append(f"export to {stream}")
        return self.array.__dlpack__(max_version=max_version)

    def __dlpack_device__(self):
        return 2, 0


class Cupy(Device):
    __module__ = "cupy"

    @property
    def data(self):
        return SimpleNamespace(ptr=self.array.ctypes.data)

    def __setitem__(self, index, other):
        LOG.append("copy")
        self.array[index] = other.array


class Plain(Cupy):
    """Of CuPy's own class, and no subclass."""

    __module__ = "cupy"

    def __getattr__(self, name):
        return getattr(self.array, name)


def as_cupy(source):
    if not isinstance(source, np.ndarray):
        source = SimpleNamespace(__array_interface__=source.__cuda_array_interface__, owner=source)
    return Cupy(np.asarray(source))


@pytest.fixture
def current(monkeypatch):
    """The stand-in's current stream."""
    stream = SimpleNamespace(ptr=70)
    cupy = ModuleType("cupy")
    vars(cupy).update(
        empty=lambda *arguments: Cupy(np.empty(*arguments)),
        asarray=as_cupy,
        ndarray=Plain,
        cuda=SimpleNamespace(get_current_stream=lambda: stream),
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    run = _native.run
    monkeypatch.setattr(_native, "run", lambda *arguments: LOG.append("run") or run(*arguments))
    monkeypatch.setattr(_native, "set_stream", lambda _, to: LOG.append(f"move to {to}") or 0)
    monkeypatch.setattr(_native, "synchronize", lambda _: LOG.append("synchronize") or 0)
    LOG.clear()
    return stream


def pretended_plan(comm, **keywords):
    """A plan, its input and its output."""
    plan = wefft.Plan(SHAPE, comm=comm, **keywords)
    plan._is_cuda = True
    return plan, part(field(), plan.in_box), part(scipy.fft.rfftn(field()), plan.out_box)


@pytest.mark.parametrize(("address", "spelled"), [(70, 70), (0, 1)])
def test_a_run_takes_the_current_stream(comm, current, address, spelled):
    plan, x, y = pretended_plan(comm)
    current.ptr = address
    result = plan.forward(Cupy(x))
    assert [*[f"export to {spelled}"] * 2, f"move to {address}", "run"] == LOG
    assert isinstance(result, Cupy)
    assert_close(result.array, y)


@pytest.mark.parametrize("own", [None, 90])
def test_fitting_arrays_are_exported_only_to_another_stream(comm, current, own):
    plan, x, y = pretended_plan(comm)
    plan.stream, out = own, Plain(np.zeros_like(y))
    plan.forward(Plain(x), out)
    other = ["export to 90", "export to 90", "move to 90", "run", "move to 70"]
    assert (other if own else ["move to 70", "run"]) == LOG
    assert_close(out.array, y)


def test_copies_and_results_are_ordered_around_the_plans_stream(comm, current):
    plan, x, y = pretended_plan(comm)
    plan.stream = SimpleNamespace(cuda_stream=90)
    out = Cupy(np.zeros_like(y, order="F"))
    plan.forward(Cupy(np.asfortranarray(x)), out)
    before = ["export to 90", "copy", *["export to 90"] * 3]
    assert [*before, "move to 90", "run", "move to 70", "copy"] == LOG
    assert_close(out.array, y)


def test_a_started_run_is_handed_over_when_it_ends(comm, current):
    plan, x, y = pretended_plan(comm, in_place=True)
    plan.stream = 90
    array = plan.empty_in()
    array.array[...] = x
    plan.start("forward", array)
    assert LOG == ["export to 90", "move to 90"]
    result = plan.wait()
    assert LOG[2:] == ["move to 70"]
    assert result.data.ptr == array.data.ptr
    assert_close(result.array, y)


class Stream:
    ptr = 50


@pytest.mark.parametrize("own", [None, 90])
def test_a_plan_keeps_the_stream_that_it_is_on(comm, current, own):
    """CuPy destroys a stream that is dropped, and synchronize() would then be given that."""
    streams = [Stream()]
    watch = weakref.ref(streams[0])
    plan, x, _ = pretended_plan(comm)
    plan.stream = own
    sys.modules["cupy"].cuda.get_current_stream = lambda: streams[0]
    plan.forward(Cupy(x))
    streams[0] = current
    assert watch() is not None
    plan.forward(Cupy(x))
    assert watch() is None


def test_an_unknown_library_gets_a_finished_result(comm, current):
    plan, x, y = pretended_plan(comm)
    out = Device(np.zeros_like(y))
    plan.forward(Device(x), out)
    assert LOG == ["export to 1", "export to 1", "move to 0", "run", "synchronize"]
    assert_close(out.array, y)
    with pytest.raises(wefft.InvalidError, match="need out="):
        plan.forward(Device(x))


def test_an_array_on_the_other_platform(comm, current):
    plan, x, _ = pretended_plan(comm)
    for array in (x, Foreign(x)):
        with pytest.raises(wefft.InvalidError, match="platform is 'cuda'"):
            plan.forward(array)
    with pytest.raises(wefft.InvalidError, match="on a GPU, but the plan's platform is 'host'"):
        wefft.Plan(SHAPE, comm=comm).forward(Cupy(x))
