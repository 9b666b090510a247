"""wefft.fft against scipy.fft, over all its arguments."""

import inspect
import multiprocessing
import pickle
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wefft
from fft_calls import NAMES, assert_same, random_call
from support import assert_close, field

REAL, COMPLEX = field((3, 4)), field((3, 4), "complex128")


@pytest.fixture
def empty_cache():
    limit = wefft.fft.cache_info().limit
    wefft.fft.clear_cache()
    yield
    wefft.fft.set_cache_limit(limit)


def outcome(transform, x, keywords):
    try:
        return transform(x, **keywords)
    except Exception as error:
        return error


def compare(name, x, keywords):
    before = np.array(x)
    expected = outcome(getattr(scipy.fft, name), before.copy(), keywords)
    actual = outcome(getattr(wefft.fft, name), x, keywords)
    if isinstance(expected, Exception):
        assert type(actual) is type(expected)
        assert str(actual) == str(expected) or type(expected) is not ValueError
    elif isinstance(actual, Exception):
        raise actual
    else:
        assert type(actual) is np.ndarray
        assert_same(actual, expected)
    assert keywords.get("overwrite_x") or np.array_equal(x, before)


@pytest.mark.parametrize("name", NAMES)
def test_random_calls(name):
    chance = random.Random(name)
    for _ in range(150):
        x, keywords = random_call(chance, name)
        print(name, x.dtype, x.shape, x.strides, keywords)
        compare(name, x, keywords)


@pytest.mark.parametrize("name", NAMES)
def test_signatures_are_scipys(name):
    ours, theirs = (inspect.signature(getattr(each, name)) for each in (wefft.fft, scipy.fft))
    assert [(p.name, p.default) for p in ours.parameters.values()] == [
        (p.name, p.default) for p in theirs.parameters.values()
    ]
    assert f"scipy.fft.{name}." in getattr(wefft.fft, name).__doc__


@pytest.mark.parametrize("name", NAMES)
def test_odd_inputs_and_faults(name):
    inputs = [3.0, [], [[]], [1], [[1], [2]], [True, False, True], range(4), np.ma.array(REAL)]
    inputs += [COMPLEX, REAL.astype(object), np.zeros((0, 4)), np.zeros((4, 0), "f4")]
    for x in inputs:
        compare(name, x, {})
    parameters = inspect.signature(getattr(scipy.fft, name)).parameters
    for key, values in {
        "n": [2, 2.0, "2", True, (2,), np.array(2)],
        "axis": [2, -3, 1, 1.0, None],
        "s": [5, (), (0, 5), (-2, 5), (-1, -1), (None, 5), (2, 5), (2.0, 5), (1, 2, 5), 2.0],
        "axes": [0, 2, (), (0, 0), (0, -2), (0,), (0.0,), "a", np.array([1, 0])],
        "norm": ["none", "ORTHO", "", 1],
        "workers": [0, -1, -100000, 100000, 1.5],
        "type": [0, 1, 5],
        "plan": [1],
    }.items():
        for value in values if key in parameters else []:
            print(name, key, value)
            compare(name, REAL, {key: value})
    if "n" in parameters:
        with pytest.raises(ValueError, match=r"invalid number of data points \(0\)"):
            getattr(wefft.fft, name)(REAL, n=0)
    if "type" in parameters:
        compare(name, [1.0], {"type": 1})


@pytest.mark.parametrize("name", ["fftn", "irfftn", "ihfftn", "dctn"])
def test_long_and_prime_lines(name):
    for shape, s in [
        ((65536,), None),
        ((40000,), (70000,)),
        ((1009, 3), None),
        ((3, 700), (5, 4001)),
    ]:
        compare(name, field(shape), {"s": s})


@pytest.mark.parametrize("name", ["dct", "idctn", "dstn", "idst"])
@pytest.mark.parametrize("norm", [None, "ortho"])
def test_complex_arrays_ignore_orthogonalize_as_in_scipy(name, norm):
    compare(name, COMPLEX, {"norm": norm, "orthogonalize": norm is None})


def test_a_line_is_not_spoilt_by_its_neighbours():
    x = field((5, 45))
    x[1], x[3] = np.nan, 1e30
    for name in ("rfft", "irfft", "dct", "dst"):
        assert_same(getattr(wefft.fft, name)(x)[::2], getattr(scipy.fft, name)(x[::2]))


def test_padding_and_strides_cost_no_copy():
    x = field((100, 300))[::2, 3:].T
    y = wefft.fft.rfft(x)
    for call in (
        lambda: wefft.fft.rfftn(x, (512, 128)),
        lambda: wefft.fft.idctn(x, s=(512, 128)),
        lambda: wefft.fft.irfft(y, 512),
    ):
        call()
        tracemalloc.start()
        result = call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.nbytes <= peak < result.nbytes + x.nbytes / 10


def test_overwriting_takes_the_inputs_memory_unless_that_is_read_only():
    x = COMPLEX.copy()
    assert np.shares_memory(wefft.fft.fft2(x, overwrite_x=True), x)
    x = COMPLEX.copy()
    x.flags.writeable = False
    assert_close(wefft.fft.fft2(x, overwrite_x=True), scipy.fft.fft2(COMPLEX))
    assert np.array_equal(x, COMPLEX)


def test_as_a_backend(empty_cache):
    a, b = field((30, 20)), field((5, 7), seed=1)
    with scipy.fft.set_backend(wefft.fft, only=True):
        convolved = scipy.signal.fftconvolve(a, b)
        assert_close(scipy.fft.dct(x=a, norm="ortho"), wefft.fft.dct(a, norm="ortho"))
    assert wefft.fft.cache_info().plans == 4
    assert_close(convolved, scipy.signal.convolve2d(a, b))


def test_what_wefft_lacks_is_left_to_scipy():
    long = REAL.astype(np.longdouble) / 3
    expected = [scipy.fft.rfft(long, 5), scipy.fft.idstn(long, 3), scipy.fft.fht(REAL, 0.1, 0.5)]
    assert_same(wefft.fft.rfft(long, 5), expected[0])
    scipy.fft.set_global_backend(wefft.fft)
    try:
        actual = [scipy.fft.rfft(long, 5), scipy.fft.idstn(long, 3), scipy.fft.fht(REAL, 0.1, 0.5)]
    finally:
        scipy.fft.set_global_backend("scipy", try_last=True)
    for pair in zip(actual, expected, strict=True):
        assert_same(*pair)


def test_scipys_default_workers_are_followed(empty_cache, monkeypatch, capfd):
    monkeypatch.setenv("WEFFT_OPTIONS", "log=on")
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    with scipy.fft.set_workers(3):
        wefft.fft.rfftn(field((64, 64, 61)))
    assert "threads=3" in capfd.readouterr().err


def test_the_cache_keeps_to_its_limit_and_drops_the_least_recently_used(empty_cache, monkeypatch):
    made = []
    monkeypatch.setattr(
        "wefft._plan_cache.Plan", lambda **given: made.append(given["shape"]) or wefft.Plan(**given)
    )
    wefft.fft.set_cache_limit(1 << 20)
    for n in range(10, 50):
        assert_close(wefft.fft.ifft(wefft.fft.fft(COMPLEX)), COMPLEX)
        wefft.fft.rfft(np.ones(n))
        assert 0 < wefft.fft.cache_info().bytes <= 1 << 20
    assert made.count(COMPLEX.shape) == 1
    kept = wefft.fft.cache_info()
    large = field((64, 64, 65), "complex128")
    assert_close(wefft.fft.irfftn(large), scipy.fft.irfftn(large))
    assert wefft.fft.cache_info() == kept
    wefft.fft.rfft(np.ones(10))
    assert made.count((10,)) == 2
    wefft.fft.clear_cache()
    assert wefft.fft.cache_info()[:2] == (0, 0)
    with pytest.raises(wefft.InvalidError, match="negative"):
        wefft.fft.set_cache_limit(-1)


def spectrum_of(seed):
    return wefft.fft.rfftn(field((24, 32, 20 + seed % 3), seed=seed), workers=2)


@pytest.mark.parametrize("limit", [1 << 19, 1 << 26])
def test_threads(empty_cache, limit):
    wefft.fft.set_cache_limit(limit)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(spectrum_of, range(60)))
    assert wefft.fft.cache_info().bytes <= limit
    for seed, result in enumerate(results):
        assert_close(result, scipy.fft.rfftn(field((24, 32, 20 + seed % 3), seed=seed)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_holds_the_cache(empty_cache):
    expected = [spectrum_of(seed) for seed in (0, 1)]
    wefft.fft.clear_cache()
    spectrum_of(0)
    lock = wefft._plan_cache._Cache.lock
    with ThreadPoolExecutor(1) as holder:
        holder.submit(lock.acquire).result()
        with multiprocessing.get_context("fork").Pool(1) as children:
            holder.submit(lock.release).result()
            results = children.map_async(spectrum_of, (0, 1)).get(60)
    assert all(map(np.array_equal, results, expected))


def test_the_package_points_at_the_functions():
    with pytest.raises(AttributeError, match=r"use wefft\.fft\.rfftn"):
        wefft.rfftn(REAL)


def test_no_mpi_is_started():
    wefft.fft.rfftn(field((32, 32, 32)), workers=2)
    assert not wefft._native.mpi_is_alive()


def test_the_functions_can_be_pickled():
    assert_close(pickle.loads(pickle.dumps(wefft.fft.rfft))(REAL), scipy.fft.rfft(REAL))
