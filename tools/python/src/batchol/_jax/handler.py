"""The handler through which XLA calls the modules. It asks for each when a program first needs it on a device."""

import ctypes
import functools
import json
from pathlib import Path
from typing import Any

import jax

from batchol import _modules
from batchol._libraries import library
from batchol._operations import Operation, Options
from batchol._version import __version__

NAME: str = "batchol"

#: The handler reads these after the request has returned.
_reasons: list[ctypes.Array[ctypes.c_char]] = []


def compiled() -> Path:
    return library(_modules.xla_handler(jax.ffi.include_dir()), _modules.CPU)


@functools.cache
def register() -> ctypes.CDLL:
    """Starts no backend: JAX keeps the registration for a platform until that starts."""
    handler: ctypes.CDLL = ctypes.CDLL(str(compiled()))
    handler.batchol_on_request(_request)
    for platform in ("cpu", "CUDA"):
        jax.ffi.register_ffi_target(NAME, jax.ffi.pycapsule(handler[f"batchol_{platform.lower()}"]), platform=platform)
    jax.ffi.register_ffi_target_as_batch_partitionable(NAME)
    return handler


def function_name(operation: Operation, dtype: str, options: Options) -> str:
    """All that another process needs to find the function's module, or to compile it."""
    return json.dumps([__version__, operation.name, dtype, _modules.definitions_for(operation, options)])


def prepare(name: str, platform: str) -> None:
    """Provides the function for this process's devices, so that no running program waits for a compiler or Python."""
    try:
        devices: list[Any] = jax.local_devices(backend=platform)
    except RuntimeError:  # the program is exported for another machine
        return
    for device in devices:
        _provide(name, _modules.CPU if platform == "cpu" else "sm_" + device.compute_capability.replace(".", ""))


@functools.cache
def _provide(name: str, target: str) -> None:
    version, operation, dtype, definitions = json.loads(name)
    if version != __version__:
        raise RuntimeError(f"the program was exported with release {version}, not {__version__}; export it again")
    register().batchol_provide(name.encode(), target.encode(), *_modules.load(operation, dtype, target, definitions))


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)  # type: ignore[untyped-decorator]
def _request(name: bytes, target: bytes) -> int | None:
    try:
        _provide(name.decode(), target.decode())
    except Exception as error:
        _reasons.append(ctypes.create_string_buffer(f"batchol: {error}".encode()))
        return ctypes.addressof(_reasons[-1])
    return None
