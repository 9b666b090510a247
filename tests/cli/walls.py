"""The cosine and sine transforms of scipy.fft, by direct sums."""

import numpy as np

# Where each kind's points and modes lie, in half steps from the first wall.
SHIFTS = {
    "dct1": (0, 0),
    "dct2": (1, 0),
    "dct3": (0, 1),
    "dct4": (1, 1),
    "dst1": (2, 2),
    "dst2": (1, 2),
    "dst3": (2, 1),
    "dst4": (1, 1),
}
WALL_KINDS = list(SHIFTS)


def wall_transform(array, axis, kind, norm="backward", inverse=False):
    n = array.shape[axis]
    period = 2 * (n + {"dct1": -1, "dst1": 1}.get(kind, 0))
    shifts = SHIFTS[kind][::-1] if inverse else SHIFTS[kind]
    source, result = (2 * np.arange(n) + shift for shift in shifts)
    turns = (np.outer(result, source) + 2 * period) % (4 * period) / (4 * period) - 0.5
    matrix = 2 * (np.cos if kind.startswith("dct") else np.sin)(2 * np.pi * turns)
    matrix[:, source % period == 0] /= np.sqrt(2) if norm == "ortho" else 2
    if norm == "ortho":
        matrix[result % period == 0] /= np.sqrt(2)
        matrix /= np.sqrt(period)
    elif inverse == (norm == "backward"):
        matrix /= period
    return np.moveaxis(np.tensordot(matrix, array, (1, axis)), 0, axis)
