"""The framework of JAX's arrays. Each operation is a call through XLA's foreign function interface."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jaxlib.version
import numpy as np
from jax import Array, lax

from batchol import _cache, _derivatives, _modules, _plan
from batchol._batching import aligned
from batchol._derivatives import COMPOSITIONS, RULES, Algebra, no_derivative
from batchol._errors import ArgumentTypeError
from batchol._framework import FailureCheck
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import Signature, signature


def call(name: str, arrays: Sequence[Any], options: Options) -> Sequence[Array]:
    for argument, array in zip(OPERATIONS[name].inputs, arrays, strict=True):
        if not isinstance(array, Array | np.ndarray):
            raise ArgumentTypeError(OPERATIONS[name].function, f"{argument} has type {type(array)}; expected an array")
    return _call(OPERATIONS[name], options, *arrays)  # type: ignore[no-any-return]


def failure_check(array: Array) -> FailureCheck | None:
    return None


def store(function: str, result: Array, out: Any) -> None:
    raise ArgumentTypeError(function, "out is given; expected none, since JAX's arrays cannot be written")


def handler() -> Path:
    flags: list[str] = ["-isystem", jax.ffi.include_dir(), "-cudart=none"]
    return _cache.library(f"xla-{jaxlib.version.__version__}", _modules.CPU, "xla_handler.cpp", flags=flags)


@functools.cache
def _targets() -> dict[str, str]:
    """The target of each platform that this process has. A trace does not know which of them it will run on."""
    targets: dict[str, str] = {"cpu": _modules.CPU}
    if jax.default_backend() == "gpu":
        targets["cuda"] = "sm_" + jax.local_devices()[0].compute_capability.replace(".", "")
    library: ctypes.CDLL = ctypes.CDLL(str(handler()))
    for platform, spelt in (("cpu", "cpu"), ("cuda", "CUDA")):
        if platform in targets:
            jax.ffi.register_ffi_target("batchol", jax.ffi.pycapsule(library[f"batchol_{platform}"]), platform=spelt)
    return targets


def _checked(operation: Operation, arrays: Sequence[Array]) -> Signature:
    return signature(operation, [array.shape for array in arrays], [array.dtype for array in arrays])


def _varying_with(sources: Sequence[Array], arrays: Sequence[Array]) -> list[Array]:
    """Within `shard_map`, marks the arrays as varying over each mesh axis that a source varies over."""

    def axes(array: Array) -> frozenset[Any]:
        return frozenset(jax.typeof(array).manual_axis_type.varying)

    wanted: frozenset[Any] = frozenset().union(*map(axes, sources))
    return [lax.pcast(array, tuple(wanted - axes(array)), to="varying") for array in arrays]


def _foreign_call(operation: Operation, options: Options, arrays: Sequence[Array]) -> list[Array]:
    checked: Signature = _checked(operation, arrays)
    plan: _plan.Plan = _plan.plan(operation, checked, [(a.shape, _plan.contiguous(a.shape)) for a in arrays], options)
    names: list[str] = list(operation.inputs)
    inputs: list[Array] = [
        jnp.broadcast_to(array, shape) if copied or operation.overwrites(name) else array
        for name, array, shape, copied in zip(names, arrays, checked.inputs, plan.copied, strict=True)
    ]
    aliases: dict[int, int] = {names.index(r.start): index for index, r in enumerate(operation.results) if r.start}
    for start, index in aliases.items():
        if operation.results[index].triangle:
            inputs[start] = jnp.triu(inputs[start]) if options[0] else jnp.tril(inputs[start])

    entries: dict[str, _modules.Entry] = {
        platform: _modules.entry(operation, checked.dtype, target, options) for platform, target in _targets().items()
    }
    shapes: list[Any] = [jax.ShapeDtypeStruct(shape, dtype) for shape, dtype in checked.results]
    results: Sequence[Array] = jax.ffi.ffi_call("batchol", shapes, input_output_aliases=aliases)(
        *inputs,
        symbol=entries["cpu"].symbol,
        plan=np.frombuffer(plan.packed, np.int64),
        **{platform: str(entry.path) for platform, entry in entries.items()},
    )
    return _varying_with(arrays, results)


def _run(operation: Operation, options: Options, *arrays: Array) -> list[Array]:
    """The operation with a rule for `vmap`, and no derivative."""

    @jax.custom_batching.custom_vmap
    def run(*arrays: Array) -> list[Array]:
        return _foreign_call(operation, options, arrays)

    @run.def_vmap
    def mapped(size: int, mapped: Sequence[bool], *arrays: Array) -> tuple[list[Array], list[bool]]:
        return _run(operation, options, *aligned(operation, arrays, mapped)), [True] * len(operation.results)

    return run(*arrays)  # type: ignore[no-any-return]


def _algebra(options: Options) -> Algebra:
    return Algebra(jnp, call, functools.partial(jnp.matmul, precision=lax.Precision.HIGHEST), options)


def _linear_solve(
    times: Callable[[Array], Array], b: Array, solve: Callable[[Array], Array], solve_adjoint: Callable[[Array], Array]
) -> Array:
    """`solve(b)`. JAX derives all of its derivatives from `times`, which it undoes."""
    return lax.custom_linear_solve(  # type: ignore[no-any-return]
        times, b, lambda _, x: solve(x), lambda _, x: solve_adjoint(x.conj()).conj()
    )


def _cholesky_solve(options: Options, factor: Array, b: Array) -> Array:
    m: Algebra = _algebra(options)

    def times(x: Array) -> Array:
        return m.times(m.lower(factor), m.times(_derivatives.adjoint(m.lower(factor)), x))  # type: ignore[no-any-return]

    def solve(x: Array) -> Array:
        return _run(OPERATIONS["cholesky_solve"], options, factor, x)[0]

    return _linear_solve(times, b, solve, solve)


def _solve_triangular(options: Options, t: Array, b: Array) -> Array:
    m: Algebra = _algebra(options)
    bare: Algebra = Algebra(jnp, lambda name, arrays, own: _run(OPERATIONS[name], own, *arrays), m.times, options)
    return _linear_solve(
        lambda x: _derivatives.triangle_times(m, t, x) + (x if options[-1] else 0),
        b,
        lambda x: _derivatives.solve_triangular(bare, t, x),
        lambda x: _derivatives.solve_triangular(bare, t, x, by_adjoint=True),
    )


_SOLVES: dict[str, Callable[[Options, Array, Array], Array]] = {
    "cholesky_solve": _cholesky_solve,
    "solve_triangular": _solve_triangular,
}


def _factor_tangent(m: Algebra, factor: Array, da: Array) -> Array:
    """As a solve, so that its transpose can be the one kernel of `cholesky_backward`."""
    return _linear_solve(
        lambda dfactor: _derivatives.matrix_tangent(m, factor, dfactor),
        _derivatives.hermitian_part(da),
        lambda x: _derivatives.factor_tangent(m, factor, x),
        lambda g: _run(OPERATIONS["cholesky_backward"], (m.upper,), factor, g)[0],
    )


_with_derivative: Any = jax.custom_jvp(_run, nondiff_argnums=(0, 1))


@_with_derivative.defjvp  # type: ignore[untyped-decorator]
def _jvp(operation: Operation, options: Options, arrays: Sequence[Array], tangents: Sequence[Array]) -> Any:
    m: Algebra = _algebra(options)
    if operation.name in COMPOSITIONS:
        shapes: list[Sequence[int]] = [shape for shape, _ in _checked(operation, arrays).results]
        return jax.jvp(
            lambda *inputs: list(map(jnp.broadcast_to, COMPOSITIONS[operation.name](m, *inputs), shapes)),
            tuple(arrays),
            tuple(tangents),
        )
    if operation.name not in RULES:
        raise no_derivative(operation.function)
    first, *others = results = _with_derivative(operation, options, *arrays)
    if operation.function in ("cholesky", "cholesky_jitter"):
        tangent: Array = _factor_tangent(m, first, tangents[0])
    else:
        tangent = RULES[operation.name][0](m, arrays, first, tangents)
    return results, [tangent, *map(jax.custom_derivatives.zero_from_primal, others)]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _call(operation: Operation, options: Options, *arrays: Array) -> Sequence[Array]:
    arrays = tuple(_varying_with(arrays, arrays))
    if operation.function not in _SOLVES:
        return _with_derivative(operation, options, *arrays)  # type: ignore[no-any-return]
    b: Array = jnp.broadcast_to(arrays[1], _checked(operation, arrays).inputs[1])
    return [_SOLVES[operation.function](options, arrays[0], b)]
