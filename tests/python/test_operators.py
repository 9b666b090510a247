"""Operators on the host, beside NumPy's transforms."""

import copy
import ctypes
import threading

import numpy as np
import pytest
import wefft
from support import SHAPE, assert_close, field, on_last, part, raises_from_last

AXES = (1, 2, 3)


def cross(points):
    points.output[...] = np.cross(points.input[:3], points.input[3:], axis=0)


def test_nonlinear_term(comm):
    u = field((6, *SHAPE))
    with wefft.Operator(SHAPE, side="in", fields=(6, 3), function=cross, comm=comm) as op:
        x = part(np.fft.rfftn(u, axes=AXES), op.box)
        expected = part(np.fft.rfftn(np.cross(u[:3], u[3:], axis=0), axes=AXES), op.box)
        assert_close(op.apply(x), expected)
        op.apply(x, out=x[:3])
        assert_close(x[:3], expected)
        assert op.empty().shape == x.shape and op.empty(3).shape == expected.shape
        assert_close(op.forward(part(u[0], op.in_box)), part(np.fft.rfftn(u[0]), op.out_box))


def test_gradient_by_indices_and_by_local_arrays(comm):
    def gradient(points):
        kx, ky, kz = map(points.pick, points.context)
        points.output = [1j * k * points.input[0] for k in (kx, ky, points.indices[2] + 0 * kz)]

    shape = (7, 5, 9)
    u, k = field(shape), np.ix_(*(np.fft.fftfreq(n, 1 / n) for n in shape))
    expected = np.array([np.fft.ifftn(1j * each * np.fft.fftn(u)).real for each in k])
    with wefft.Operator(shape, side="out", fields=(1, 3), function=gradient, comm=comm) as op:
        for x in (u, u[None]):
            assert_close(
                op.apply(part(x, op.box), context=op.wavenumbers()), part(expected, op.box)
            )


class CPoints(ctypes.Structure):
    _fields_ = (
        ("box", ctypes.c_int64 * 25),
        ("size", ctypes.c_int64),
        ("source", ctypes.POINTER(ctypes.c_double)),
        ("target", ctypes.POINTER(ctypes.c_double)),
    )


@ctypes.CFUNCTYPE(None, ctypes.POINTER(CPoints), ctypes.POINTER(ctypes.c_double))
def scaled_square(points, scale):
    for p in range(points[0].size):
        points[0].target[p] = scale[0] * points[0].source[p] ** 2


@pytest.mark.parametrize(
    "function",
    [scaled_square, ctypes.cast(scaled_square, ctypes.c_void_p).value],
    ids=["ctypes", "address"],
)
def test_compiled_function(comm, function):
    u = field()
    with wefft.Operator(SHAPE, function=function, comm=comm) as op:
        found = op.apply(part(np.fft.rfftn(u), op.box), context=np.array([3.0]))
        assert_close(found, part(np.fft.rfftn(3 * u**2), op.box))


def test_copy_of_a_local_operator():
    x = np.fft.rfftn(field((6, *SHAPE)), axes=AXES)
    op = wefft.Operator(SHAPE, fields=(6, 3), function=cross)
    assert np.array_equal(copy.deepcopy(op).apply(x), op.apply(x))
    with pytest.raises(wefft.InvalidError, match="compiled"):
        copy.copy(wefft.Operator(SHAPE, function=scaled_square))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"function": None, "source": "to[0] = 1;"}, "no function"),
        ({"function": "cross"}, "callable"),
        ({"fields": (6, -3)}, "1 or more"),
        ({"fields": (6, 3, 1)}, "one count"),
        ({"side": "left"}, "side"),
        ({"batch": 2}, "batch"),
        ({"source": 3}, "text"),
    ],
)
def test_bad_operator(comm, bad, cause):
    with raises_from_last(comm, cause):
        wefft.Operator(
            SHAPE, comm=comm, **{"fields": (6, 3), "function": cross, **on_last(comm, bad, {})}
        )


def test_faults_reach_all_ranks(comm):
    def fail_on_last(points):
        points.output[...] = on_last(comm, "text", 0)

    with wefft.Operator(SHAPE, fields=(2, 1), function=fail_on_last, comm=comm) as op:
        x = op.empty()
        x[...] = 1
        with raises_from_last(comm, "wrong shape"):
            op.apply(on_last(comm, x[0], x))
        with raises_from_last(comm, "ValueError"):
            op.apply(x)


def test_broadcast_factor_is_not_copied(comm, monkeypatch):
    u, shape = field(), SHAPE
    with wefft.Plan(shape, comm=comm) as plan:
        x, out = part(u, plan.in_box), plan.empty_in()
        ramp = np.arange(shape[0]).reshape(-1, 1, 1) * 1.0
        factors = [ramp, np.broadcast_to(ramp, plan.out_box.count), np.repeat(ramp, 2, axis=0)[::2]]
        monkeypatch.setattr(wefft._arrays.Kind, "empty", None)
        expected = part(np.fft.irfftn(ramp * np.fft.rfftn(u), shape, (0, 1, 2)), plan.in_box)
        for factor in factors:
            assert_close(plan.convolve(x, factor, out=out), expected)


def test_returned_result_is_refused():
    op = wefft.Operator(SHAPE, side="out", function=lambda points: points.input**2)
    with pytest.raises(wefft.InvalidError, match="must set points"):
        op.apply(np.ones(SHAPE))
    op = wefft.Operator(SHAPE, side="out", function=lambda p: np.copyto(p.output, p.input))
    assert_close(op.apply(np.ones(SHAPE)), np.ones(SHAPE))
    op = wefft.Operator(SHAPE, side="out", function=lambda p: np.negative(p.input[0], p.output[0]))
    assert_close(op.apply(np.ones(SHAPE)), -np.ones(SHAPE))


@pytest.mark.parametrize("is_local", [False, True])
def test_a_callback_on_another_thread_gets_an_error_from_its_plan(comm, is_local):
    refused = set()

    def nest(_):
        with pytest.raises(wefft.BusyError, match="a callback may not"):
            op.forward(x)
        refused.add(threading.get_ident())

    op = wefft.Operator(
        (48, 64, 64), side="out", function=nest, threads=2, comm=None if is_local else comm
    )
    x = np.zeros(op.box.count)
    for run in (lambda: op.apply(x), lambda: op.convolve_with(x, nest)):
        refused.clear()
        run()
        assert len(refused) == 2
