"""The points of the cosine and sine kinds that lie on a wall, and so count half."""

from ._problem import Axes

# By side, and then by kind: the indices of those points, where -1 is the last.
END_POINTS: tuple[dict[str, Axes], dict[str, Axes]] = (
    {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)},
    {"dct1": (0, -1), "dct2": (0,), "dst2": (-1,)},
)
