"""CuPy's or PyTorch's arrays on a GPU, as WEFFT_ARRAYS says."""

import contextlib
import importlib
import os
import random

import numpy as np
import pytest
import scipy.fft
import wefft
from fft_calls import NAMES, assert_same, random_call
from support import SHAPE, assert_close, field, on_last, part, raises_from_last

NAME = os.environ.get("WEFFT_ARRAYS", "cupy")

# What CuPy and PyTorch say of their installation, or of their own deprecated calls, is no fault.
pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture
def xp(comm):
    """It is imported before the first plan, as in a program, and so loads its own cuFFT."""
    try:
        library = importlib.import_module(NAME)
        wefft.Plan(SHAPE, platform="cuda", comm=comm).close()
    except (wefft.UnsupportedError, ImportError) as error:
        if os.environ.get("WEFFT_REQUIRE_GPU") == "1":
            raise
        pytest.exit(f"skipped: {error}", 77)
    return library


def to_gpu(xp, array):
    return xp.as_tensor(array, device="cuda") if NAME == "torch" else xp.asarray(array)


def to_host(array):
    return array.cpu().numpy() if NAME == "torch" else array.get()


def address(array):
    return array.data_ptr() if NAME == "torch" else array.data.ptr


def new_stream(xp):
    return xp.cuda.Stream() if NAME == "torch" else xp.cuda.Stream(non_blocking=True)


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_values_and_layouts(comm, xp, dtype):
    whole, plan = field(dtype=dtype), wefft.Plan(SHAPE, dtype, platform="cuda", comm=comm)
    spectrum = (scipy.fft.fftn if "complex" in dtype else scipy.fft.rfftn)(whole)
    x = to_gpu(xp, part(whole, plan.in_box))
    y = plan.forward(x)
    assert type(y) is type(x)
    assert_close(to_host(y), part(spectrum, plan.out_box))

    out = to_gpu(xp, np.zeros(plan.in_box.count[::-1], dtype)).swapaxes(0, 2)
    assert plan.backward(xp.stack([y, y], 3)[..., 1], out) is out
    assert_close(to_host(out), part(whole, plan.in_box))
    flagged = to_gpu(xp, to_host(y).conj()).conj()  # PyTorch only notes that it is conjugated
    assert_close(to_host(plan.backward(flagged)), part(whole, plan.in_box))

    k = plan.wavenumbers(like=xp)[0]
    expected = np.fft.fftfreq(7, 1 / 7)[:, None, None] ** 2 * spectrum
    expected = (scipy.fft.ifftn if "complex" in dtype else scipy.fft.irfftn)(expected, SHAPE)
    assert_close(to_host(plan.convolve(x, k * k)), part(expected, plan.in_box))

    assert np.array_equal(to_host(plan.scatter_in(whole, like=xp)), part(whole, plan.in_box))
    gathered = plan.gather_out(y)
    assert comm.rank > 0 or np.allclose(to_host(gathered), spectrum, atol=1e-3)
    with raises_from_last(comm, "wrong shape"):
        plan.forward(on_last(comm, x[0], x))


@pytest.mark.parametrize("name", NAMES)
def test_scipys_functions(comm, xp, name):
    """Each rank draws its own call, again if SciPy refuses it."""
    chance, expected = random.Random(f"{name} {comm.rank}"), None
    while expected is None:
        values, keywords = random_call(chance, name)
        values = values.astype(values.dtype.newbyteorder("="), order="C")
        with contextlib.suppress(ValueError, RuntimeError):
            expected = getattr(scipy.fft, name)(values.copy(), **keywords)
    axis = chance.randrange(values.ndim)
    x = to_gpu(xp, values.swapaxes(0, axis).copy()).swapaxes(0, axis)
    x = xp.stack([x, x], values.ndim)[..., 1] if chance.random() < 0.3 else x
    with scipy.fft.set_backend(wefft.fft, only=True):
        result = getattr(scipy.fft, name)(x, **keywords)
    assert type(result) is type(x)
    assert_same(to_host(result), expected)
    assert keywords.get("overwrite_x") or np.array_equal(to_host(x), values)


@pytest.mark.parametrize("options", ["", "buffers=library"])
def test_in_place_without_a_copy(comm, xp, options):
    whole = field()
    plan = wefft.Plan(SHAPE, platform="cuda", in_place=True, options=options, comm=comm)
    x = plan.empty_in(like=xp)
    x[...] = to_gpu(xp, part(whole, plan.in_box))
    y = plan.forward(x)
    assert address(y) == address(x)
    assert_close(to_host(y), part(scipy.fft.rfftn(whole), plan.out_box))


@pytest.mark.parametrize("is_started", [False, True])
@pytest.mark.parametrize("has_own_stream", [False, True])
def test_stream_order(comm, xp, has_own_stream, is_started):
    """The input is written behind a long queue, and the result is read without any waiting."""
    shape = (128, 128, 128)
    whole = field(shape)
    own = new_stream(xp) if has_own_stream else None
    plan = wefft.Plan(shape, platform="cuda", stream=own, comm=comm)
    stream = new_stream(xp)
    with xp.cuda.stream(stream) if NAME == "torch" else stream:
        source, ballast = to_gpu(xp, part(whole, plan.in_box)), to_gpu(xp, np.ones(1 << 25))
        x = xp.zeros_like(source)
        y = plan.forward(x)  # loads the kernels, which may wait for the GPU
        for _ in range(300):
            ballast += 1
        x += source
        if is_started:
            plan.start("forward", x, y)
            plan.wait()
        else:
            plan.forward(x, y)
        doubled = 2 * y
        x *= 0
        assert_close(to_host(doubled), 2 * part(scipy.fft.rfftn(whole), plan.out_box))


def test_files(comm, xp, tmp_path):
    path, plan = comm.bcast(tmp_path) / "state.npy", wefft.Plan(SHAPE, platform="cuda", comm=comm)
    mine = part(field(), plan.in_box)
    plan.save_in(path, to_gpu(xp, mine))
    np.testing.assert_array_equal(np.load(path), field())
    np.testing.assert_array_equal(to_host(plan.load_in(path)), mine)
    np.testing.assert_array_equal(to_host(plan.load_in(path, to_gpu(xp, 0 * mine))), mine)
