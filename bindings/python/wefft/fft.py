"""The transforms of scipy.fft on one process, for NumPy's, CuPy's and PyTorch's arrays.

Call them as SciPy's, or have SciPy call them:

    with scipy.fft.set_backend(wefft.fft):
        scipy.signal.fftconvolve(a, b)

What Wefft lacks, such as long double, is left to SciPy.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from operator import index
from typing import Any, Concatenate, ParamSpec

import numpy as np

from ._arrays import NUMPY, kind_of, library_of
from ._errors import InvalidError, UnsupportedError
from ._fft_arguments import (
    Family,
    Function,
    Request,
    along_axes,
    along_one_axis,
    integers_of,
    norm_of,
    threads_of,
)
from ._fft_recipes import FEW_ELEMENTS, Input, Recipe, recipe_for, working_type
from ._plan_cache import cache_info, clear_cache, set_cache_limit
from ._problem import TYPES, Axes, Shape

_Arguments = ParamSpec("_Arguments")
# A function's name, n or s, axis or axes, norm, overwrite_x, type and orthogonalize.
_Call = tuple[str, Any, Any, str | None, bool, int, bool | None]

_ALIGNED, _WRITABLE = 0x100, 0x400  # of NumPy's flags
_TORCH_TYPES = {"bfloat16": "float32", "complex32": "complex64"}  # which NumPy lacks

_functions: dict[str, Function] = {}
_transforms: dict[str, Callable[..., Any]] = {}


# ---- From a call to its recipe ----


def _request(call: _Call, workers: int, shape: Axes, is_writable: bool) -> Request:
    name, lengths, axes, norm, overwrites, type, orthogonalize = call
    function = _functions[name]
    if isinstance(axes, int):
        lengths, axes = along_one_axis(function, shape, lengths, axes)
    else:
        lengths, axes = along_axes(function, shape, lengths, axes)
    is_orthogonalized = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    threads, overwrites = threads_of(workers), overwrites and is_writable
    return Request(
        function, lengths, axes, norm_of(norm), overwrites, threads, type, is_orthogonalized
    )


def _in_scipy(name: str, *arguments: Any, **keywords: Any) -> Any:
    """Unlike declining a call, this works where Wefft has replaced SciPy's global backend."""
    try:
        scipy_fft = importlib.import_module("scipy.fft")
    except ImportError as error:
        raise UnsupportedError(f"{name} needs SciPy for this type of array") from error
    with scipy_fft.set_backend("scipy"):
        return getattr(scipy_fft, name)(*arguments, **keywords)


def _left_to_scipy(call: _Call, workers: int | None, x: object) -> Any:
    name, lengths, axes, norm, overwrites, type, orthogonalize = call
    if not _functions[name].is_r2r:
        return _in_scipy(name, x, lengths, axes, norm, overwrites, workers)
    return _in_scipy(
        name, x, type, lengths, axes, norm, overwrites, workers, orthogonalize=orthogonalize
    )


def _recipe(call: _Call, workers: int, given: Input, is_writable: bool) -> Recipe:
    if given.dtype.kind == "c":  # SciPy then ignores `orthogonalize`
        call = (*call[:-1], None)
    return recipe_for(_request(call, workers, given.shape, is_writable), given)


@functools.lru_cache(maxsize=4096)
def _host_recipe(
    call: _Call, workers: int, dtype: np.dtype[Any], shape: Axes, strides: Axes, flags: int
) -> Recipe:
    if working_type(dtype) not in TYPES:
        return functools.partial(_left_to_scipy, call, workers)
    given = Input(NUMPY, None, dtype, shape, strides if flags & _ALIGNED else None)
    return _recipe(call, workers, given, bool(flags & _WRITABLE))


@functools.lru_cache(maxsize=4096)
def _gpu_recipe(call: _Call, library: str, *layout: Any) -> Recipe:
    given = Input(kind_of(sys.modules[library], True), *layout)
    return _recipe(call, 1, given, True)


def _on_tensor(call: _Call, x: Any, workers: int | None) -> Any:
    torch = sys.modules["torch"]
    if x.requires_grad and torch.is_grad_enabled():
        raise InvalidError("wefft.fft records no gradients; use wefft.torch, or detach the tensor")
    name = str(x.dtype).removeprefix("torch.")
    if name in _TORCH_TYPES:
        x = x.to(getattr(torch, name := _TORCH_TYPES[name]))
    x = x.detach().resolve_conj().resolve_neg()
    overwrites = call[4]
    if overwrites:  # autograd must learn that values which it may have saved are lost
        torch.autograd.graph.increment_version(x)
    if not x.is_cuda:
        return torch.from_numpy(_transform(call, x.numpy(), workers))
    dtype = np.dtype(name)
    strides = tuple(step * dtype.itemsize for step in x.stride())
    with torch.cuda.device(x.device):
        return _gpu_recipe(call, "torch", x.device.index, dtype, tuple(x.shape), strides)(x)


def _default_workers() -> int:
    """Those of scipy.fft.set_workers."""
    get_workers = getattr(sys.modules.get("scipy.fft"), "get_workers", None)
    return get_workers() if get_workers else 1


def _transform(call: _Call, x: Any, workers: int | None, plan: object = None) -> Any:
    if plan is not None:
        raise NotImplementedError(
            "Passing a precomputed plan is not yet supported by scipy.fft functions"
        )
    if type(x) is not np.ndarray:
        library = library_of(x)
        if library == "torch":
            return _on_tensor(call, x, workers)
        if library == "cupy":
            with x.device:
                return _gpu_recipe(call, library, x.device.id, x.dtype, x.shape, x.strides)(x)
        if hasattr(x, "__array_namespace__") and not isinstance(x, np.ndarray | np.generic):
            return _left_to_scipy(call, workers, x)
        x = np.asarray(x)
    if workers is None:  # to ask SciPy takes a tenth of a small transform's time
        workers = 1 if x.size <= FEW_ELEMENTS else _default_workers()
    flags = x.flags.num & (_ALIGNED | _WRITABLE)
    return _host_recipe(call, index(workers), x.dtype, x.shape, x.strides, flags)(x)


# ---- The signatures ----


def _fourier(
    name: str,
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Any:
    n = None if n is None else index(n)
    return _transform((name, n, index(axis), norm, bool(overwrite_x), 0, None), x, workers, plan)


def _fourier_n(
    name: str,
    x: Any,
    s: Shape | None = None,
    axes: Shape | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Any:
    s = None if s is None else integers_of("shape", s)
    axes = None if axes is None else integers_of("axes", axes)
    return _transform((name, s, axes, norm, bool(overwrite_x), 0, None), x, workers, plan)


def _r2r(
    name: str,
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Any:
    n = None if n is None else index(n)
    call = (name, n, index(axis), norm, bool(overwrite_x), index(type), orthogonalize)
    return _transform(call, x, workers)


def _r2r_n(
    name: str,
    x: Any,
    type: int = 2,
    s: Shape | None = None,
    axes: Shape | None = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Any:
    s = None if s is None else integers_of("shape", s)
    axes = None if axes is None else integers_of("axes", axes)
    call = (name, s, axes, norm, bool(overwrite_x), index(type), orthogonalize)
    return _transform(call, x, workers)


def _fourier_2(
    name: str,
    x: Any,
    s: Shape | None = None,
    axes: Shape | None = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Any:
    return _fourier_n(name, x, s, axes, norm, overwrite_x, workers, plan=plan)


# ---- The transforms ----

_SUBJECTS: dict[Family, str] = {
    "complex": "Fourier transform",
    "real": "Fourier transform from real values to half a spectrum",
    "hermitian": "Fourier transform from half of a Hermitian array to real values",
    "dct": "cosine transform",
    "dst": "sine transform",
}
_PLACES = {"2": "two axes", "n": "several axes"}


def _define(
    name: str, family: Family, signature: Callable[Concatenate[str, _Arguments], Any]
) -> Callable[_Arguments, Any]:
    function = _functions[name] = Function(family, is_inverse=name.startswith("i"))
    transform = _transforms[name] = functools.partial(signature, name)
    vars(transform).update(
        __name__=name,
        __module__=__name__,
        __doc__=f"The {'inverse of the ' * function.is_inverse}{_SUBJECTS[family]}, "
        f"along {_PLACES.get(name[-1], 'one axis')}. The arguments are those of scipy.fft.{name}.",
    )
    return transform


fft = _define("fft", "complex", _fourier)
fft2 = _define("fft2", "complex", _fourier_2)
fftn = _define("fftn", "complex", _fourier_n)
ifft = _define("ifft", "complex", _fourier)
ifft2 = _define("ifft2", "complex", _fourier_2)
ifftn = _define("ifftn", "complex", _fourier_n)
rfft = _define("rfft", "real", _fourier)
rfft2 = _define("rfft2", "real", _fourier_2)
rfftn = _define("rfftn", "real", _fourier_n)
irfft = _define("irfft", "real", _fourier)
irfft2 = _define("irfft2", "real", _fourier_2)
irfftn = _define("irfftn", "real", _fourier_n)
hfft = _define("hfft", "hermitian", _fourier)
hfft2 = _define("hfft2", "hermitian", _fourier_2)
hfftn = _define("hfftn", "hermitian", _fourier_n)
ihfft = _define("ihfft", "hermitian", _fourier)
ihfft2 = _define("ihfft2", "hermitian", _fourier_2)
ihfftn = _define("ihfftn", "hermitian", _fourier_n)
dct = _define("dct", "dct", _r2r)
dctn = _define("dctn", "dct", _r2r_n)
idct = _define("idct", "dct", _r2r)
idctn = _define("idctn", "dct", _r2r_n)
dst = _define("dst", "dst", _r2r)
dstn = _define("dstn", "dst", _r2r_n)
idst = _define("idst", "dst", _r2r)
idstn = _define("idstn", "dst", _r2r_n)

__all__ = ["cache_info", "clear_cache", "set_cache_limit"]
__all__ += list(_transforms)

# ---- The backend of scipy.fft.set_backend ----

__ua_domain__ = "numpy.scipy.fft"


def _is_host_tensor(x: Any) -> bool:
    """SciPy returns NumPy's array for one, or under SCIPY_ARRAY_API a tensor with its gradient."""
    return type(x) is not np.ndarray and library_of(x) == "torch" and not x.is_cuda


def __ua_function__(method: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    transform = _transforms.get(method.__name__)
    if transform is None or _is_host_tensor(arguments[0] if arguments else keywords.get("x")):
        return _in_scipy(method.__name__, *arguments, **keywords)
    return transform(*arguments, **keywords)
