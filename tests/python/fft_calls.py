"""Random calls of scipy.fft's transforms."""

import numpy as np
import wefft
from support import field

NAMES = [name for name in wefft.fft.__all__ if "cache" not in name]
TYPES = ["f8", "f4", "c16", "c8"] * 3 + ["f2", "i4", "u1", "?", ">f8", ">c8"]


def assert_same(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype.kind in "fc":
        tolerance = 30 * np.finfo(actual.dtype).eps * np.abs(expected).max(initial=0)
        assert np.abs(actual - expected).max(initial=0) <= tolerance
    else:
        assert np.array_equal(actual, expected)


def misaligned(x):
    moved = np.ndarray(x.shape, x.dtype, np.zeros(x.nbytes + 1, "u1"), offset=1)
    moved[...] = x
    return moved


def random_array(chance, types):
    """In C order, or else with gaps, swapped, reversed or repeated axes, or misaligned."""
    ndim = chance.choice([1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 9])
    longest = {1: 70, 2: 40, 3: 17, 9: 2}.get(ndim, 5)
    shape = [chance.randint(1, longest) if chance.random() > 0.01 else 0 for _ in range(ndim)]
    dtype = np.dtype(chance.choice(types))
    steps = [chance.choice([1, 1, 1, 2, -1]) if chance.random() < 0.3 else 1 for _ in shape]
    room = [count * abs(step) for count, step in zip(shape, steps, strict=True)]
    values = field(room, "c16" if dtype.kind == "c" else "f8", chance.randrange(1000))
    x = (values if dtype.kind in "fc" else abs(3 * values)).astype(dtype)
    x = x[tuple(slice(None, None, step) for step in steps)]
    if chance.random() < 0.3:
        x = x.transpose(chance.sample(range(ndim), ndim))
    if chance.random() < 0.05:
        return np.broadcast_to(x[:1], x.shape)
    return misaligned(x) if chance.random() < 0.05 else x


def random_call(chance, name):
    """An array and keywords. A few of them are wrong."""
    takes_real = name.startswith(("rfft", "ihfft"))
    x = random_array(chance, [each for each in TYPES if not (takes_real and "c" in each)])
    count = {"2": min(2, x.ndim), "n": chance.randint(1, x.ndim)}.get(name[-1], 1)
    axes = [axis - chance.choice([0, x.ndim]) for axis in chance.sample(range(x.ndim), count)]
    lengths = [chance.randint(1, 2 * x.shape[axis] + 1) for axis in axes]
    keywords = {
        "norm": chance.choice(["backward", "forward", "ortho"]),
        "overwrite_x": True,
        "workers": chance.choice([1, 1, 2, -1]),
    }
    if name[-1] in "2n":
        keywords |= {"s": [chance.choice([n, n, -1]) for n in lengths], "axes": axes}
    else:
        keywords |= {"n": lengths[0], "axis": axes[0]}
    if "fft" not in name:
        keywords |= {"type": chance.randint(1, 4), "orthogonalize": chance.random() < 0.5}
    return x, {key: value for key, value in keywords.items() if chance.random() < 0.6}
