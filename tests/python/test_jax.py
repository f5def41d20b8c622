"""JAX: values, derivatives and transforms, on its default device."""

import functools
import itertools
import os
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from support import DTYPES, Draw, assert_close, cases, jax_device, named

import batchol
import batchol.jax as bj


@pytest.mark.parametrize(("dtype", "upper", "first_batch"), [("float32", False, (3, 1)), ("complex128", True, ())])
def test_each_function_agrees_with_numpy(dtype, upper, first_batch):
    for case in cases(dtype, upper, first_batch=first_batch):
        inputs = [jnp.array(x) for x in case.inputs]
        for result in (case.run(bj, *case.inputs), case.run(batchol, *inputs)):
            assert isinstance(result, jax.Array)
            assert_close(result, case.wanted)
        for after, before in zip(inputs, case.inputs, strict=True):
            np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize(**named(cases("float64", False, (3, 2), first_batch=(3, 1))))
def test_vmap_is_a_loop(case):
    def call(*x):
        return case.run(bj, *x)

    assert_close(jax.jit(jax.vmap(call, in_axes=1))(*(np.moveaxis(x, 0, 1) for x in case.inputs)), case.wanted)
    first, rest = case.inputs[0][:, 0], [x[0] for x in case.inputs[1:]]
    assert_close(jax.vmap(lambda x: call(x, *rest))(first), np.stack([case.run(batchol, x, *rest) for x in first]))


@pytest.mark.parametrize(
    **named(c for c in cases("complex128", True, n=3, k=2, first_batch=(), any_diagonal=True) if c.differentiable)
)
def test_derivatives_agree_with_finite_differences(case):
    check_grads(jax.jit(case.smooth(bj)), case.inputs, order=2 if case.name in ("cholesky", "cholesky_solve") else 1)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
def test_derivatives_on_a_gpu_agree_with_finite_differences(dtype):
    """The step balances the differences' two errors, each of which is then about its square."""
    step = float(np.finfo(dtype).eps) ** (1 / 3)
    with jax.default_device(jax_device("cuda")):
        for case in cases(dtype, False, n=5, k=2, first_batch=(2, 1)):
            if case.differentiable:
                check_grads(jax.jit(case.smooth(bj)), case.inputs, 1, eps=step, atol=100 * step**2, rtol=100 * step**2)


def test_cholesky_is_that_of_jax_numpy():
    a = Draw("float64").definite(3, 4) + 0.01 * Draw("float64", 1).any(3, 4, 4)

    def loss(cholesky):
        return lambda x: jnp.sin(cholesky(x)).sum()

    for transform in (jax.grad, jax.hessian, lambda f: jax.vmap(jax.grad(f))):
        found, wanted = (jax.jit(transform(loss(f)))(a) for f in (bj.cholesky, jnp.linalg.cholesky))
        assert_close(found, np.asarray(wanted))
    a[1, 2, 2] = -1
    for options in ({}, {"upper": True}, {"symmetrize_input": False}):
        np.testing.assert_allclose(bj.cholesky(a, **options), jnp.linalg.cholesky(a, **options), equal_nan=True)


@pytest.mark.filterwarnings("ignore:jax.scipy.linalg.*batched 1D solves")
@pytest.mark.parametrize("lower", [False, True])
def test_scipys_forms_are_those_of_jax_scipy(lower):
    draw = Draw("complex128")
    a = draw.definite(3, 3) + 0.1 * (np.triu if lower else np.tril)(draw.any(3, 3, 3), 1 if lower else -1)
    sides = [draw.any(3), draw.any(3, 3), draw.any(3, 3, 2).real]

    def results(linalg):
        factor = linalg.cho_factor(a, lower)
        assert factor[1] is lower
        yield linalg.cholesky(a, lower=lower, check_finite=False)
        for b, trans, unit in zip(sides, (0, "T", 2), (False, False, True), strict=True):
            yield linalg.cho_solve(factor, b)
            yield linalg.solve_triangular(a, b, trans, lower, unit)

    for found, wanted in zip(*jax.jit(lambda: [list(results(m)) for m in (bj.scipy, jax.scipy.linalg)])(), strict=True):
        assert_close(found, np.asarray(wanted))
    check_grads(jax.jit(lambda x: bj.scipy.cholesky(x, lower)), (a,), order=1)
    with pytest.raises(ValueError, match="trans is 'H'; expected one of"):
        bj.scipy.solve_triangular(a, a, "H")


def test_a_gradient_takes_the_fused_kernel():
    text = jax.jit(jax.grad(lambda a: bj.cholesky(a).sum())).lower(np.eye(3)).as_text()
    assert re.findall(r'function = "\[\S+ \\22(\w+)', text) == ["cholesky", "cholesky_backward"]


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("upper", [False, True])
def test_without_symmetrizing_the_lower_triangle_is_read(dtype, upper):
    a = Draw(dtype).definite(2, 3)
    cholesky = functools.partial(bj.cholesky, upper=upper, symmetrize_input=False)
    assert_close(cholesky(np.where(np.tri(3), a, np.nan)), np.linalg.cholesky(a, upper=upper))
    check_grads(cholesky, (np.tril(a),), order=2 if upper else 1)


def test_the_gradient_without_symmetrizing_lies_in_the_lower_triangle():
    gradient = jax.grad(lambda a: bj.cholesky(a, symmetrize_input=False).sum())(np.array([[9.0, 3], [3, 5]]))
    assert_close(gradient, np.array([[5 / 36, 0], [1 / 6, 1 / 4]]))


def test_every_way_to_a_hessian_agrees():
    draw = Draw("float64")
    a, b = draw.definite(2), draw.any(2, 2, 1)

    def hessian(outer, inner, cholesky, solve):
        return jax.jit(outer(inner(lambda a: jnp.sin(solve(b, cholesky(a))).sum())))(a)

    wanted = hessian(jax.jacfwd, jax.jacrev, jnp.linalg.cholesky, lambda b, f: jnp.linalg.solve(f @ f.T, b))
    for outer, inner in itertools.product((jax.jacfwd, jax.jacrev), repeat=2):
        assert_close(hessian(outer, inner, bj.cholesky, bj.cholesky_solve), np.asarray(wanted))


def test_a_solve_is_linear_in_its_right_hand_sides():
    draw = Draw("complex128")
    factor, b = np.tril(draw.factor(3)), draw.any(3, 2)
    (found,) = jax.linear_transpose(lambda x: bj.solve_triangular(factor, x, upper=False), b)(b)
    assert_close(found, np.linalg.solve(factor.T, b))


def test_derivatives_pass_through_control_flow_and_run_without_jit():
    a = Draw("float64").definite(2, 3)

    def loss(x):
        return bj.logdet(bj.cholesky(x)).sum()

    assert_close(jax.grad(lambda x: jax.lax.map(jax.checkpoint(loss), x).sum())(a), np.linalg.inv(a))
    with jax.disable_jit():
        assert_close(jax.grad(loss)(a), np.linalg.inv(a))


def test_derivatives_ask_for_full_precision_whatever_the_default_is():
    def both(case):
        result, pull_back = jax.vjp(functools.partial(case.run, bj), *case.inputs)
        return pull_back(result), jax.jvp(functools.partial(case.run, bj), case.inputs, case.inputs)

    with jax.default_matmul_precision("bfloat16"):
        text = jax.jit(lambda: [both(c) for c in cases("float32", False) if c.differentiable]).lower().as_text()
    products = [line for line in text.splitlines() if "dot_general" in line]
    assert products
    assert all("precision = [HIGHEST, HIGHEST]" in line for line in products)


def test_a_numpy_operand_joins_a_traced_one():
    draw = Draw("float64")
    factor, b = np.tril(draw.factor(3)), draw.any(2, 3, 1)
    wanted = np.linalg.solve(factor @ factor.T, b)
    assert_close(jax.jit(lambda x: batchol.cholesky_solve(x, factor))(b), wanted)
    assert_close(jax.vmap(lambda x: batchol.cholesky_solve(x, factor))(b[..., 0]), wanted[..., 0])
    assert_close(jax.grad(lambda x: batchol.mahalanobis(factor, x).sum())(b), 2 * wanted)


@pytest.mark.parametrize("platform", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_an_exported_function_runs_in_a_new_process(platform):
    """There the CPU is the default backend, wherever the arrays lie."""
    jax_device(platform)
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 2, 2"), "float64")
    allowed = [jax.export.DisabledSafetyCheck.custom_call("batchol")]
    exported = jax.export.export(jax.jit(bj.cholesky), platforms=["cpu", "cuda"], disabled_checks=allowed)(shape)
    program = f"""
import sys, batchol.jax, jax, numpy
a = jax.device_put(numpy.tile(4 * numpy.eye(2), (3, 1, 1)), jax.devices("{platform}")[0])
for factor in jax.export.deserialize(bytearray(sys.stdin.buffer.read())).call(a), batchol.cholesky(a):
    print(jax.default_backend(), factor.devices() == a.devices(), factor.sum())
"""
    environment = {**os.environ, "JAX_PLATFORMS": "cpu" if platform == "cpu" else "cpu,cuda"}
    output = subprocess.check_output([sys.executable, "-c", program], input=exported.serialize(), env=environment)
    assert output.decode().splitlines() == ["cpu True 12.0"] * 2


def test_errors_name_their_cause():
    with pytest.raises(NotImplementedError, match="pivoted_cholesky has no derivative"):
        jax.grad(lambda x: bj.pivoted_cholesky(x).L.sum())(np.eye(2))
    with pytest.raises(ValueError, match=r"A has shape \(2, 3\)"):
        bj.cholesky(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"A has shape \(3,\)"):
        jax.vmap(bj.cholesky)(np.eye(3))
    assert [int(x) for x in bj.summarize(np.array([0, 4, 2], "int32"))] == [2, 1, 4]
