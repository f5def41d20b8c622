"""What the NVIDIA driver says of itself and of the GPUs."""

import ctypes
import functools
from typing import NamedTuple

#: The oldest driver for each major release of CUDA.
_DRIVERS: dict[int, int] = {12: 525, 13: 580}
_MAJOR_CAPABILITY: int = 75
_MINOR_CAPABILITY: int = 76


class Gpu(NamedTuple):
    name: str
    #: Such as "sm_90".
    target: str


@functools.cache
def _library() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


def cuda_version() -> tuple[int, int] | None:
    """The newest CUDA that it runs, or None where there is no driver."""
    driver: ctypes.CDLL | None = _library()
    version: ctypes.c_int = ctypes.c_int()
    if driver is None or driver.cuDriverGetVersion(ctypes.byref(version)) != 0:
        return None
    return version.value // 1000, version.value % 1000 // 10


def objection(major: int) -> str | None:
    """Why it cannot run what that release of CUDA has compiled. A machine without one may compile for others."""
    version: tuple[int, int] | None = cuda_version()
    if version is None or version[0] >= major:
        return None
    newer: str = f"to {_DRIVERS[major]} or newer" if major in _DRIVERS else f"for CUDA {major}"
    return (
        f"the NVIDIA driver runs only CUDA {version[0]}.{version[1]}. Update it {newer}, "
        f"or set CUDA_HOME to a toolkit of CUDA {max(version[0], 12)}"
    )


def gpus() -> list[Gpu]:
    driver: ctypes.CDLL | None = _library()
    count: ctypes.c_int = ctypes.c_int()
    if driver is None or driver.cuInit(0) != 0 or driver.cuDeviceGetCount(ctypes.byref(count)) != 0:
        return []
    return [_gpu(driver, index) for index in range(count.value)]


def _gpu(driver: ctypes.CDLL, index: int) -> Gpu:
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name: ctypes.Array[ctypes.c_char] = ctypes.create_string_buffer(256)
    driver.cuDeviceGet(ctypes.byref(device), index)
    driver.cuDeviceGetName(name, len(name), device)
    driver.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR_CAPABILITY, device)
    driver.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR_CAPABILITY, device)
    return Gpu(name.value.decode(), f"sm_{major.value}{minor.value}")
