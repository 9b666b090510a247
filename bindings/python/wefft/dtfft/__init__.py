"""The Python interface of dtFFT 3.2, without compression. `import dtfft` gives the same names.

Axes come fastest first. This counts as a build with CUDA where CuPy is installed.
"""

from ._c import HAS_CUDA as _HAS_CUDA
from ._c import UnsupportedMethod, dtfft_Exception
from ._c import library as _library
from ._config import Config
from ._enums import (
    AccessMode,
    Backend,
    Effort,
    Execute,
    Executor,
    Layout,
    Precision,
    R2RKind,
    Reshape,
    Transpose,
    TransposeMode,
)
from ._enums import value_of as _value_of
from ._pencil import Pencil
from ._plan import Plan, PlanC2C, PlanR2C, PlanR2R, Request

__all__ = [
    "AccessMode",
    "Backend",
    "Config",
    "Effort",
    "Execute",
    "Executor",
    "Layout",
    "Pencil",
    "Plan",
    "PlanC2C",
    "PlanR2C",
    "PlanR2R",
    "Precision",
    "R2RKind",
    "Request",
    "Reshape",
    "Transpose",
    "TransposeMode",
    "UnsupportedMethod",
    "Version",
    "dtfft_Exception",
    "get_backend_string",
    "is_compression_enabled",
    "is_cuda_enabled",
    "is_cufft_enabled",
    "is_fftw_enabled",
    "is_mkl_enabled",
    "is_nccl_enabled",
    "is_nvshmem_enabled",
    "is_transpose_only_enabled",
    "is_vkfft_enabled",
]

if _HAS_CUDA:
    from ._enums import Platform

    __all__ += ["Platform"]


class Version:
    """Of the interface that is served."""

    CODE: int = _library.dtfft_get_version()
    MAJOR, MINOR, PATCH = CODE // 100_000, CODE // 1000 % 100, CODE % 1000

    @staticmethod
    def get(major: int | None = None, minor: int | None = None, patch: int | None = None) -> int:
        """The code of this version or, with all three numbers, of that one."""
        if major is None and minor is None and patch is None:
            return Version.CODE
        if major is None or minor is None or patch is None:
            raise TypeError("Version.get takes major, minor and patch, or none of them")
        return 100_000 * major + 1000 * minor + patch


__version__ = f"{Version.MAJOR}.{Version.MINOR}.{Version.PATCH}"


def get_backend_string(backend: Backend) -> str:
    return str(_library.dtfft_get_backend_string(_value_of(backend, Backend)).decode())


def is_fftw_enabled() -> bool:
    return True


def is_mkl_enabled() -> bool:
    return True


def is_cuda_enabled() -> bool:
    return _HAS_CUDA


def is_cufft_enabled() -> bool:
    return _HAS_CUDA


def is_vkfft_enabled() -> bool:
    return _HAS_CUDA


def is_nccl_enabled() -> bool:
    return False


def is_nvshmem_enabled() -> bool:
    return False


def is_compression_enabled() -> bool:
    return False


def is_transpose_only_enabled() -> bool:
    return False
