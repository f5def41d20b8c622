"""JAX: values, derivatives and transforms, on its default device."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from support import Draw, adjoint, assert_close, cases, named

import batchol
import batchol.jax as bj

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 2)


def smooth(case):
    """The call, as a function that any small change of its inputs leaves within its domain."""

    def call(*inputs):
        inputs = list(inputs)
        if case.name in ("cholesky_ex", "cholesky_jitter", "solve"):
            inputs[0] = (inputs[0] + adjoint(inputs[0])) / 2
        elif case.name not in ("cholesky", "solve_triangular", "triangular_inverse"):
            at = int(case.name == "cholesky_solve")
            inputs[at] = jnp.where(np.eye(inputs[at].shape[-1]), inputs[at].real, inputs[at])
        return case.run(bj, *inputs)

    return call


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


@pytest.mark.parametrize(**named(c for c in cases("complex128", True, n=3, k=2, first_batch=()) if c.differentiable))
def test_derivatives_agree_with_finite_differences(case):
    check_grads(jax.jit(smooth(case)), case.inputs, order=2 if case.name in ("cholesky", "cholesky_solve") else 1)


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


def test_a_gradient_takes_the_fused_kernel():
    text = jax.jit(jax.grad(lambda a: bj.cholesky(a).sum())).lower(np.eye(3)).as_text()
    assert "batchol_cholesky_backward" in text
    assert "batchol_solve_triangular" not in text


def test_each_shard_has_its_own_gradient():
    mesh = jax.sharding.Mesh(np.array(jax.devices("cpu")), ("items",))
    draw = Draw("float64")
    a, b = draw.definite(3), draw.any(4, 3, 1)

    def solve(a, b):
        return bj.cholesky_solve(b, bj.cholesky(a))

    sharded = jax.shard_map(solve, mesh=mesh, in_specs=(jax.P(), jax.P("items")), out_specs=jax.P("items"))
    found, wanted = (jax.jit(jax.grad(lambda a, f=f: jnp.sin(f(a, b)).sum()))(a) for f in (sharded, solve))
    assert_close(found, np.asarray(wanted))


def test_errors_name_their_cause():
    with pytest.raises(NotImplementedError, match="cholesky_update has no derivative"):
        jax.grad(lambda x: bj.cholesky_update(x, x).sum())(np.eye(2))
    with pytest.raises(ValueError, match=r"A has shape \(2, 3\)"):
        bj.cholesky(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"A has shape \(3,\)"):
        jax.vmap(bj.cholesky)(np.eye(3))
    with pytest.raises(TypeError, match="A has dtype int64"):
        bj.cholesky(np.eye(2, dtype=int))
    with pytest.raises(Exception, match="growth is 1"):
        jax.block_until_ready(bj.cholesky_jitter(np.eye(2), growth=1))
    assert [int(x) for x in bj.summarize(np.array([0, 4, 2], "int32"))] == [2, 1, 4]
