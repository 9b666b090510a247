"""A Python program for dtFFT, on 2 ranks. WEFFT_ARRAYS=cupy puts it on a GPU."""

import gc
import importlib
import inspect
import os

import dtfft
import numpy as np
import pytest
import scipy.fft
from dtfft import Execute, Executor, Layout, Precision, R2RKind, Reshape, Transpose
from mpi4py import MPI

ON_GPU = os.environ.get("WEFFT_ARRAYS") == "cupy"

# What CuPy says of its installation is no fault.
pytestmark = pytest.mark.filterwarnings("default" if ON_GPU else "error")
xp = np

WORLD = MPI.COMM_WORLD
DIMS = (6, 5, 4)
BRICK = dtfft.Pencil([3 * WORLD.rank, 0, 0], [3, 5, 4])
FIELD = np.random.default_rng(1).standard_normal(DIMS)  # indexed by x, y, z


def config(**settings):
    return dtfft.Config(platform=dtfft.Platform.CUDA if ON_GPU else None, **settings)


@pytest.fixture(autouse=True)
def default_config():
    if ON_GPU and not dtfft.is_cuda_enabled() and os.environ.get("WEFFT_REQUIRE_GPU") != "1":
        pytest.exit("skipped: CuPy is not installed", 77)
    globals()["xp"] = importlib.import_module("cupy") if ON_GPU else np
    dtfft.PlanC2C((2, 2), MPI.COMM_SELF, config=config())


def part(whole, plan, layout):
    """In the order of memory."""
    pencil = plan.get_pencil(layout)
    turned = whole.transpose(np.roll(range(3), 1 - pencil.dim))
    slices = (slice(s, s + c) for s, c in zip(pencil.starts, pencil.counts, strict=True))
    return turned[tuple(slices)].ravel(order="F")


def filled(plan, values):
    array = plan.get_ndarray(plan.alloc_size, values.size)
    array[...] = xp.asarray(values)
    return array


def assert_holds(array, values):
    found = array.view(np.uint8)[: values.nbytes].view(values.dtype)
    tolerance = 1e4 * np.finfo(values.dtype).eps
    np.testing.assert_allclose(found.get() if ON_GPU else found, values, atol=tolerance)


def walls(values):
    return scipy.fft.dct(scipy.fft.dst(scipy.fft.dct(values, 2, axis=0), 1, axis=1), 4, axis=2)


KINDS = {"kinds": [R2RKind.DCT_2, R2RKind.DST_1, R2RKind.DCT_4]}


@pytest.mark.parametrize("precision", Precision)
@pytest.mark.parametrize("extent", [np.array(DIMS), BRICK])
@pytest.mark.parametrize(
    ("make", "more", "transform", "scale"),
    [
        (dtfft.PlanC2C, {}, scipy.fft.fftn, 120),
        (dtfft.PlanR2C, {}, lambda values: scipy.fft.rfftn(values.T).T, 120),
        (dtfft.PlanR2R, KINDS, walls, 12 * 12 * 8),
    ],
)
def test_transforms(make, more, transform, scale, extent, precision):
    plan = make(extent, precision=precision, executor=Executor.FFTW3, **more)
    whole = FIELD.astype(plan.dtype)
    mine = part(whole, plan, Layout.X_BRICKS if extent is BRICK else Layout.X_PENCILS)
    out = plan.get_ndarray(plan.alloc_size)
    plan.execute(filled(plan, mine), out, Execute.FORWARD)
    assert_holds(out, part(transform(whole), plan, Layout.Z_PENCILS))
    plan.execute(input=out, output=out, execute_type=Execute.BACKWARD, aux=None)
    assert_holds(out, scale * mine)


def test_moves():
    plan = dtfft.PlanR2R(BRICK, None, WORLD.handle)
    a, b = plan.get_ndarray(plan.alloc_size), plan.get_ndarray(plan.alloc_size)
    bricks = part(FIELD, plan, Layout.X_BRICKS)
    request = plan.reshape_start(filled(plan, bricks), a, Reshape.X_BRICKS_TO_PENCILS)
    assert request.kind == "Reshape.X_BRICKS_TO_PENCILS" and int(request) == request.handle != 0
    assert request.kind in repr(request) and hex(request.handle) in repr(request)
    with pytest.raises(dtfft.dtfft_Exception, match="other kind of call"):
        plan.transpose_end(request)
    plan.reshape_end(request)
    assert_holds(a, part(FIELD, plan, Layout.X_PENCILS))
    plan.transpose_end(plan.transpose_start(a, b, Transpose.X_TO_Y).handle)
    assert_holds(b, part(FIELD, plan, Layout.Y_PENCILS))
    plan.transpose(b, a, transpose_type=Transpose.Y_TO_Z)
    plan.reshape(a, b, reshape_type=Reshape.Y_PENCILS_TO_BRICKS)
    assert_holds(b, part(FIELD, plan, Layout.Z_BRICKS))
    with pytest.raises(RuntimeError, match="no array interface"):
        plan.transpose([0.0], b, Transpose.X_TO_Y)


def test_queries():
    settings = config(enable_z_slab=False, backend=dtfft.Backend.MPI_P2P, measure_iters=None)
    settings.enable_y_slab = True
    dtfft.PlanC2C(DIMS, config=settings)
    plan = dtfft.PlanR2C([256, 64, 2], WORLD, Precision.SINGLE)  # under the same settings
    assert (plan.z_slab_enabled, plan.y_slab_enabled) == (False, True)
    assert (plan.backend, plan.executor) == (dtfft.Backend.MPI_P2P, Executor.NONE)
    assert (plan.dims, plan.grid_dims, plan.dtype) == ([129, 64, 2], [1, 2, 1], np.float32)
    starts, counts, _, out_counts, size = plan.local_sizes
    assert (starts, counts) == ([0, 32 * WORLD.rank, 0], [256, 32, 2])
    assert out_counts == [64, 2, 64 + WORLD.rank]
    assert size * plan.element_size == plan.alloc_bytes == 4 * plan.alloc_size
    with pytest.raises(dtfft.dtfft_Exception, match="only a plan made from bricks"):
        _ = plan.aux_size_reshape
    assert hasattr(plan, "platform") == hasattr(dtfft, "Platform") == dtfft.is_cuda_enabled()


def test_arrays_keep_their_plan():
    plan = dtfft.PlanC2C(DIMS)
    array = plan.get_ndarray(np.int64(100), (3, 4), np.float32, order="F")
    assert isinstance(array, xp.ndarray) and array.strides == (4, 12)
    with pytest.raises(ValueError, match="more than"):
        plan.get_ndarray(11, (3, 4))
    view = array[1:]
    del array
    plan.destroy()
    assert plan._plan is not None and not plan._destroyed and plan.dims == list(DIMS)
    del view
    gc.collect()
    plan.destroy()
    plan.destroy()
    assert plan._plan is None and plan._destroyed
    with pytest.raises(AttributeError):
        _ = plan.alloc_size


def test_ranks_may_drop_a_plan_at_different_times():
    plans = [dtfft.PlanC2C(DIMS) for _ in range(2)]
    resources = [plan._resource for plan in plans]
    del plans[WORLD.rank]
    dtfft.PlanC2C(DIMS)
    assert all(resource.address for resource in resources)
    del plans
    dtfft.PlanC2C(DIMS)
    assert not any(resource.address for resource in resources)


@pytest.mark.skipif(not ON_GPU, reason="streams are a GPU's")
def test_stream():
    stream = xp.cuda.Stream(non_blocking=True)
    plan = dtfft.PlanC2C(DIMS, executor=Executor.CUFFT, config=config(stream=stream))
    assert plan.platform is dtfft.Platform.CUDA and plan.stream.ptr == stream.ptr
    assert isinstance(plan.stream, xp.cuda.ExternalStream)
    with stream:
        data = filled(plan, part(FIELD.astype(complex), plan, Layout.X_PENCILS))
        out = xp.empty(plan.alloc_size, plan.dtype)
    plan.execute(data, out, Execute.FORWARD)
    plan.stream.synchronize()
    assert_holds(out, part(scipy.fft.fftn(FIELD), plan, Layout.Z_PENCILS))
    with pytest.raises(ValueError, match="must be an address"):
        config().stream = "default"


@pytest.mark.parametrize(
    ("error", "action"),
    [
        (TypeError, lambda: dtfft.Plan(DIMS)),
        (TypeError, lambda: dtfft.Config(True)),
        (TypeError, lambda: dtfft.Config(n_measure_iters=1)),
        (TypeError, lambda: dtfft.PlanC2C(DIMS, precision=1)),
        (OverflowError, lambda: dtfft.PlanC2C([2**32 + 4, 4])),
        (AttributeError, lambda: dtfft.Config(enable_log=True).enable_log),
        (dtfft.UnsupportedMethod, lambda: setattr(dtfft.Config(), "colour", 1)),
        (dtfft.UnsupportedMethod, lambda: dtfft.Config(enable_compressed_backends=True)),
        (dtfft.UnsupportedMethod, lambda: dtfft.PlanC2C(DIMS).report_compression()),
        (ValueError, lambda: dtfft.Pencil(starts=[0, 0])),
        (RuntimeError, lambda: dtfft.Pencil([0], [1])),
        (dtfft.dtfft_Exception, lambda: BRICK.starts),
        (dtfft.dtfft_Exception, lambda: dtfft.PlanC2C([4] * 4)),
        (dtfft.dtfft_Exception, lambda: dtfft.PlanC2C(DIMS, MPI.COMM_NULL)),
        (dtfft.dtfft_Exception, lambda: dtfft.PlanR2R(DIMS, executor=Executor.FFTW3)),
        (dtfft.dtfft_Exception, lambda: dtfft.PlanC2C(DIMS, config=config(measure_iters=0))),
        (dtfft.dtfft_Exception, lambda: dtfft.PlanC2C(DIMS).get_ndarray(0)),
    ],
)
def test_errors(error, action):
    with pytest.raises(error):
        action()


def test_names():
    assert (dtfft.__version__, dtfft.Version.MINOR, dtfft.Version.get()) == ("3.2.0", 2, 302000)
    assert dtfft.Version.get(1, 2, 3) == 102003 and BRICK.ndims == 3
    assert Transpose.Z_TO_Y.value == -2 and Transpose.X_TO_Y != 1 and len(dtfft.Backend) == 18
    for backend in set(dtfft.Backend) - {dtfft.Backend.NONE}:
        assert dtfft.get_backend_string(backend) == backend.name
    assert dtfft.is_fftw_enabled() and not dtfft.is_compression_enabled()


LEFT_ALIVE = dtfft.PlanC2C(DIMS).get_ndarray(8)  # the program must still end cleanly


def test_help_names_a_plans_arguments():
    names = ["dims_or_pencil", "comm", "precision", "effort", "executor", "config"]
    assert list(inspect.signature(dtfft.PlanC2C).parameters) == names
    assert list(inspect.signature(dtfft.PlanR2R).parameters) == [names[0], "kinds", *names[1:]]
