"""Which compiled module has an operation, and its entry there."""

import ctypes
import functools
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from batchol._bindings import binding
from batchol._libraries import CPU as CPU
from batchol._libraries import library
from batchol._operations import OPERATIONS, Operation, Options
from batchol._toolkit import Source

_TYPES: dict[str, str] = {
    "float32": "float",
    "float64": "double",
    "complex64": "cuda::std::complex<float>",
    "complex128": "cuda::std::complex<double>",
}


class Entry(NamedTuple):
    """See native/interface.hpp."""

    run: Callable[[bytes, bytes], int]
    last_error: Callable[[], bytes]


def functions() -> list[str]:
    """Those whose modules need nothing from a call but its dtype."""
    general: list[Operation] = [op for op in OPERATIONS.values() if not any(o.startswith("str ") for o in op.options)]
    return list(dict.fromkeys(operation.function for operation in general if operation.native))


def entry(operation: Operation, dtype: str, target: str, options: Options) -> Entry:
    return load(operation.name, dtype, target, definitions_for(operation, options))


def definitions_for(operation: Operation, options: Options) -> str:
    """The options that are compiled into the module."""
    return "".join(
        f"#define BATCHOL_{declaration.split()[1].upper()} ({' '.join(option.splitlines())})\n"
        for declaration, option in zip(operation.all_options, options, strict=True)
        if isinstance(option, str)
    )


def source(wanted: Sequence[str], dtype: str, on_cpu: bool, definitions: str = "") -> Source:
    """That of a module with one function, or with several."""
    scalar: str = dtype if dtype in _TYPES else "float32"
    name: str = wanted[0] if len(wanted) == 1 else "all"
    if definitions:
        name += "-" + hashlib.sha256(definitions.encode()).hexdigest()[:16]
    bindings: list[str] = [binding(op, op.native) for op in OPERATIONS.values() if op.native and op.function in wanted]
    definitions += (
        f"#define BATCHOL_POLICY batchol::{'Host' if on_cpu else 'Automatic'}\n"
        f"#define BATCHOL_SCALAR {_TYPES[scalar]}\n"
        f"#define BATCHOL_FUNCTIONS {' '.join(bindings)}\n"
    )
    return Source(f"{name}.{scalar}", "module.cu", definitions)


def xla_handler(headers: Path | str) -> Source:
    """`headers` is the folder of XLA's. Its interface is stable, so later releases of JAX take the same library."""
    return Source("xla", "xla_handler.cpp", flags=("-isystem", str(headers), "-cudart=none", "-ldl"))


def compiled(function: str, dtype: str, target: str, definitions: str = "") -> Path:
    """Kernels take long to compile, so each function has its own module. On the CPU, one has them all."""
    together: bool = target == CPU and not definitions
    return library(source(functions() if together else [function], dtype, target == CPU, definitions), target)


@functools.cache
def load(name: str, dtype: str, target: str, definitions: str) -> Entry:
    module: ctypes.CDLL = ctypes.CDLL(str(compiled(OPERATIONS[name].function, dtype, target, definitions)))
    return Entry(
        ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_char_p)((f"batchol_{name}", module)),
        ctypes.CFUNCTYPE(ctypes.c_char_p)(("batchol_error", module)),
    )
