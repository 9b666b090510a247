"""The settings of later plans."""

import ctypes
from enum import Enum
from numbers import Integral
from typing import Any, ClassVar

from ._c import HAS_CUDA, UnsupportedMethod, call, int32
from ._enums import AccessMode, Backend, Platform, TransposeMode, value_of

# dtfft_config_t's fields, in order. The extension module always has those of CUDA.
_FIELDS: dict[str, type] = {
    "enable_log": bool,
    "enable_z_slab": bool,
    "enable_y_slab": bool,
    "measure_warmup_iters": int,
    "measure_iters": int,
    "platform": Platform,
    "stream": object,
    "backend": Backend,
    "reshape_backend": Backend,
    "enable_datatype_backend": bool,
    "enable_mpi_backends": bool,
    "enable_pipelined_backends": bool,
    "enable_rma_backends": bool,
    "enable_fused_backends": bool,
    "enable_nccl_backends": bool,
    "enable_nvshmem_backends": bool,
    "enable_kernel_autotune": bool,
    "enable_fourier_reshape": bool,
    "transpose_mode": TransposeMode,
    "access_mode": AccessMode,
}
_C_TYPES: dict[type, Any] = {bool: ctypes.c_bool, object: ctypes.c_void_p}
_OF_CUDA = {"platform", "stream", "enable_nccl_backends", "enable_nvshmem_backends"}
_OF_COMPRESSION = {
    "enable_compressed_backends",
    "compression_config_transpose",
    "compression_config_reshape",
}


class _Struct(ctypes.Structure):
    _fields_ = tuple((name, _C_TYPES.get(kind, ctypes.c_int32)) for name, kind in _FIELDS.items())


def _converted(value: Any, kind: type) -> int:
    if issubclass(kind, Enum):
        return value_of(value, kind)
    if kind is bool:
        return bool(value)
    if kind is int:
        return int32(value)
    address = getattr(value, "ptr", value)
    if not isinstance(address, Integral):
        raise ValueError(f"stream is {value!r}; it must be an address, or have one as .ptr")
    return int(address)


class Config:
    """Settings for a plan and all later ones. They can be assigned, but not read.

    The keywords are the fields of dtfft_config_t, with the two counts lacking their `n_`. None
    leaves a setting as it is.
    """

    _struct: _Struct
    _stream: object = None  # CuPy would destroy it once dropped
    _current_stream: ClassVar[object] = None

    def __init__(self, **settings: object) -> None:
        vars(self)["_struct"] = _Struct()
        call("create_config", ctypes.byref(self._struct))
        for name, value in settings.items():
            if name not in _FIELDS and name not in _OF_COMPRESSION:
                raise TypeError(f"Config() got an unexpected keyword argument {name!r}")
            if value is not None:
                setattr(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in _FIELDS or (name in _OF_CUDA and not HAS_CUDA):
            raise UnsupportedMethod(name)
        if value is not None or name == "stream":
            setattr(self._struct, name, _converted(value, _FIELDS[name]))
        if name == "stream":
            vars(self)["_stream"] = value


def put_in_force(config: Config | None) -> object:
    """Returns the stream that later plans use, which they must keep alive."""
    if config is not None:
        if not isinstance(config, Config):
            raise TypeError(f"config is {config!r}; it must be a Config, or None")
        call("set_config", ctypes.byref(config._struct))
        Config._current_stream = config._stream
    return Config._current_stream
