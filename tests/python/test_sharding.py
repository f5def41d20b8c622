"""JAX: a batch that is sharded over devices stays so."""

import contextlib
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding
from support import Draw, assert_close, cases

import batchol.jax as bj


def mesh_of(kind):
    return jax.sharding.Mesh(np.reshape(jax.devices("cpu"), (2, 2)), ("x", "y"), axis_types=(kind, kind))


def collectives(compiled):
    return set(re.findall(r"all-gather|all-reduce|all-to-all|collective-permute", compiled.as_text()))


@pytest.mark.parametrize(
    ("kind", "dtype", "first_batch"),
    [
        (AxisType.Auto, "float32", (2, 4)),
        (AxisType.Auto, "complex128", ()),
        (AxisType.Explicit, "complex64", (2, 4)),
        (AxisType.Explicit, "float64", ()),
    ],
    ids=str,
)
def test_each_device_works_on_its_own_items(kind, dtype, first_batch):
    sharded, whole = (NamedSharding(mesh_of(kind), jax.P(*spec)) for spec in ("xy", ""))
    some = [c for c in cases(dtype, False, (2, 4), n=3, first_batch=first_batch) if c.wanted.shape[:2] == (2, 4)]
    inputs = [[jax.device_put(x, sharded if x.shape[:2] == (2, 4) else whole) for x in case.inputs] for case in some]
    run = jax.jit(lambda inputs: [case.run(bj, *own) for case, own in zip(some, inputs, strict=True)])
    compiled = run.lower(inputs).compile()
    assert not collectives(compiled)
    for case, result in zip(some, compiled(inputs), strict=True):
        assert result.sharding.is_equivalent_to(sharded, result.ndim), case.name
        assert_close(result, case.wanted)


def loss(a, shared, b):
    factor = bj.cholesky(a)
    inverses = bj.cholesky_inverse(factor) + bj.triangular_inverse(factor, upper=False)
    solved = bj.cholesky_solve(inverses, bj.cholesky(shared)) + bj.solve(a, shared)
    return (bj.logdet(factor) + bj.mahalanobis(factor, b)).sum() + jnp.sin(solved).sum()


@pytest.fixture(scope="module")
def problem():
    draw = Draw("float64")
    inputs = draw.definite(4, 3), draw.definite(3), draw.any(3)
    return inputs, jax.jit(jax.grad(loss, (0, 1, 2)))(*inputs)


@pytest.mark.parametrize(
    ("kind", "within"), [(AxisType.Auto, False), (AxisType.Explicit, False), (AxisType.Explicit, True)], ids=str
)
def test_a_gradient_only_sums_over_devices(problem, kind, within):
    mesh, (values, wanted) = mesh_of(kind), problem
    shardings = [NamedSharding(mesh, spec) for spec in (jax.P(("x", "y")), jax.P(), jax.P())]
    inputs = list(map(jax.device_put, values, shardings))
    with jax.set_mesh(mesh) if within else contextlib.nullcontext():
        compiled = jax.jit(jax.grad(loss, (0, 1, 2))).lower(*inputs).compile()
        found = compiled(*inputs)
    assert collectives(compiled) == {"all-reduce"}
    for gradient, sharding, exact in zip(found, shardings, wanted, strict=True):
        assert gradient.sharding.is_equivalent_to(sharding, gradient.ndim)
        assert_close(gradient, np.asarray(exact))


def test_the_gradients_of_series_and_tall_fits_need_no_other_device():
    def loss(d, e, x):
        return jnp.sin(bj.block_tridiagonal_inverse(d, e)[0]).sum() + bj.least_squares(x, jnp.sin(x)).sum()

    draw = Draw("float64")
    values = draw.definite(4, 3, 2), draw.any(4, 2, 2, 2) / 8, draw.any(4, 1100, 2)
    inputs = jax.device_put(values, NamedSharding(mesh_of(AxisType.Explicit), jax.P(("x", "y"))))
    run = jax.jit(jax.grad(loss, (0, 1, 2)))
    compiled = run.lower(*inputs).compile()
    assert not collectives(compiled)
    for gradient, exact in zip(compiled(*inputs), run(*values), strict=True):
        assert_close(gradient, np.asarray(exact))


def test_a_series_of_empty_blocks_has_empty_gradients():
    mesh = mesh_of(AxisType.Explicit)
    values = np.zeros((4, 3, 0, 0)), np.zeros((4, 2, 0, 0)), np.zeros((4, 3, 0, 2))
    with jax.set_mesh(mesh):
        inputs = jax.device_put(values, NamedSharding(mesh, jax.P("x")))
        found = jax.jit(jax.grad(lambda inputs: bj.block_tridiagonal_solve(*inputs).sum()))(inputs)
    assert [gradient.shape for gradient in found] == [x.shape for x in values]


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit], ids=str)
def test_vmap_keeps_the_sharding_and_a_split_matrix_is_gathered(kind):
    a = Draw("float64").definite(4, 4)
    mesh = mesh_of(kind)
    for run, spec in [(jax.vmap(bj.cholesky), jax.P("x")), (lambda x: bj.cholesky_ex(x).L, jax.P("x", "y"))]:
        factor = run(jax.device_put(a, NamedSharding(mesh, spec)))
        assert factor.sharding.shard_shape(a.shape)[0] == 2
        assert_close(factor, np.linalg.cholesky(a))


@pytest.mark.parametrize(
    ("kind", "within"), [(AxisType.Auto, False), (AxisType.Explicit, False), (AxisType.Explicit, True)], ids=str
)
@pytest.mark.parametrize(
    ("own", "batch", "spec"),
    [((), (400,), [("x", "y")]), ((6,), (200, 6), "xy"), ((3, 1), (3, 202), [None, "y"]), ((), (10, 42), "yx")],
    ids=str,
)
def test_a_shared_matrix_is_not_copied_for_each_item(kind, within, own, batch, spec):
    def loss(a, b):
        solved = bj.solve(a, b) + bj.cholesky_solve(b, a)
        return jnp.sin(solved).sum() + bj.gaussian_logpdf(b[..., 0], a).sum() + bj.mahalanobis(a, b).sum()

    mesh, draw = mesh_of(kind), Draw("float64")
    values = draw.definite(*own, 64), draw.any(*batch, 64, 1)
    shardings = [NamedSharding(mesh, jax.P(*each)) for each in (["y"] if own == (6,) else [], spec)]
    inputs, run = list(map(jax.device_put, values, shardings)), jax.jit(jax.grad(loss, (0, 1)))
    with jax.set_mesh(mesh) if within else contextlib.nullcontext():
        compiled = run.lower(*inputs).compile()
        found = compiled(*inputs)
    assert collectives(compiled) == {"all-reduce"}
    # One copy for each item would take 64 times a device's share of B.
    assert compiled.memory_analysis().temp_size_in_bytes < 32 * inputs[1].addressable_shards[0].data.nbytes
    for gradient, sharding, exact in zip(found, shardings, run(*values), strict=True):
        assert gradient.sharding.is_equivalent_to(sharding, gradient.ndim)
        assert_close(gradient, np.asarray(exact))


@pytest.mark.parametrize("manual", ["xy", "x"])
def test_each_shard_has_its_own_gradient(manual):
    draw = Draw("float64")
    a, b = draw.definite(3), draw.any(4, 3, 1)

    def solve(a, b):
        return bj.cholesky_solve(b, bj.cholesky(a))

    items = jax.P(tuple(manual))
    options = {"mesh": mesh_of(AxisType.Auto), "axis_names": set(manual)}
    sharded = jax.shard_map(solve, in_specs=(jax.P(), items), out_specs=items, **options)
    found, wanted = (jax.jit(jax.grad(lambda a, f=f: jnp.sin(f(a, b)).sum()))(a) for f in (sharded, solve))
    assert_close(found, np.asarray(wanted))
