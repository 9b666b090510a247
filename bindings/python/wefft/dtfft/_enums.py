"""The enums of dtfft.h."""

from enum import Enum


class Execute(Enum):
    FORWARD = 11
    BACKWARD = 12


class Transpose(Enum):
    X_TO_Y = 1
    Y_TO_X = -1
    Y_TO_Z = 2
    Z_TO_Y = -2
    X_TO_Z = 3
    Z_TO_X = -3


class Reshape(Enum):
    X_BRICKS_TO_PENCILS = 11
    X_PENCILS_TO_BRICKS = 12
    Z_PENCILS_TO_BRICKS = 13
    Z_BRICKS_TO_PENCILS = 14
    Y_PENCILS_TO_BRICKS = 13
    Y_BRICKS_TO_PENCILS = 14


class Layout(Enum):
    X_BRICKS = 1
    X_PENCILS = 2
    X_PENCILS_FOURIER = 3
    Y_PENCILS = 4
    Z_PENCILS = 5
    Z_BRICKS = 6


class Precision(Enum):
    SINGLE = 0
    DOUBLE = 1


class Effort(Enum):
    ESTIMATE = 0
    MEASURE = 1
    PATIENT = 2
    EXHAUSTIVE = 3


class Executor(Enum):
    NONE = 0
    FFTW3 = 1
    MKL = 2
    CUFFT = 3
    VKFFT = 4


class R2RKind(Enum):
    DCT_1 = 3
    DCT_2 = 5
    DCT_3 = 4
    DCT_4 = 6
    DST_1 = 7
    DST_2 = 9
    DST_3 = 8
    DST_4 = 10


class Backend(Enum):
    MPI_DATATYPE = 21
    MPI_P2P = 22
    MPI_A2A = 23
    NCCL = 24
    CUFFTMP = 25
    MPI_P2P_PIPELINED = 26
    NCCL_PIPELINED = 27
    CUFFTMP_PIPELINED = 28
    MPI_RMA = 29
    MPI_RMA_PIPELINED = 30
    MPI_P2P_SCHEDULED = 31
    MPI_P2P_FUSED = 32
    MPI_RMA_FUSED = 33
    MPI_P2P_COMPRESSED = 34
    MPI_RMA_COMPRESSED = 35
    ADAPTIVE = 36
    NCCL_COMPRESSED = 37
    NONE = -111


class TransposeMode(Enum):
    PACK = 15
    UNPACK = 16


class AccessMode(Enum):
    WRITE = -1
    READ = 1


class Platform(Enum):
    HOST = 1
    CUDA = 2


def value_of(member: object, kind: type[Enum]) -> int:
    if not isinstance(member, kind):
        raise TypeError(f"{member!r} is not a member of {kind.__name__}")
    return int(member.value)
