"""What the frameworks' own functions take: other dtypes, vectors, and one another's arrays."""

import dataclasses

import numpy as np
import pytest
import torch
from support import Draw, assert_close, cases, on_frameworks, on_host

import batchol

A = np.array([[4, 2], [2, 5]])
L = np.array([[2, 0], [1, 2]])


def cast(framework, values, dtype):
    array = framework(values)
    return array.to(getattr(torch, dtype)) if framework.name == "torch" else array.astype(dtype)


@on_frameworks("numpy", "cupy", "torch")
def test_every_function_computes_half_precision_in_single(framework):
    for case in cases("float32", False):
        halves = [x.astype("float16") for x in case.inputs]
        wanted = case.run(batchol, *(x.astype("float32") for x in halves))
        assert_close(on_host(case.run(batchol, *map(framework, halves))), wanted)


@on_frameworks("torch", "jax")
@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_half_precision_joins_the_other_operand(framework, half):
    assert_close(on_host(batchol.cholesky(cast(framework, A, half))), L.astype("float32"))
    for dtype in ("float32", "float64", "complex64"):
        found = batchol.cholesky_solve(cast(framework, A, half), framework(L, dtype))
        assert_close(on_host(found), np.eye(2, dtype=dtype))


@on_frameworks("numpy", "cupy", "jax")
@pytest.mark.parametrize(
    ("first", "second"), [("int32", "int32"), ("int64", "uint8"), ("float32", "int64"), ("int16", "complex64")]
)
def test_integers_are_promoted_as_the_framework_promotes_them(framework, first, second):
    a, b = framework(A, first), framework(L, second)
    own = framework.module.numpy if framework.name == "jax" else framework.module
    assert_close(on_host(batchol.solve(a, b)), on_host(own.linalg.solve(a, b)))
    assert_close(on_host(batchol.cholesky(a)), on_host(own.linalg.cholesky(a)))


@pytest.mark.parametrize("dtype", ["int32", "bool", "bfloat16"])
def test_jaxs_cholesky_promotes_before_it_symmetrizes(dtype):
    bj, jnp = pytest.importorskip("batchol.jax"), pytest.importorskip("jax.numpy")
    a = jnp.array([[2**30, 0], [0, 1]]).astype(dtype)
    assert_close(bj.cholesky(a), np.sqrt(np.asarray(a, "float32")))


def with_a_vector(first_batch):
    """The cases with right-hand sides, of which only a vector is left."""
    for case in cases("float64", False, (), n=3, k=1, first_batch=first_batch):
        if any(1 in x.shape for x in case.inputs):
            yield dataclasses.replace(case, inputs=[x.squeeze() for x in case.inputs], wanted=case.wanted.squeeze())


@pytest.mark.parametrize("first_batch", [(), (3,)])
def test_one_axis_is_a_vector(framework, first_batch):
    some = list(with_a_vector(first_batch))
    assert len({case.name for case in some}) == 8
    for case in some:
        assert_close(on_host(case.run(batchol, *map(framework, case.inputs))), case.wanted)


@on_frameworks("torch", "jax")
def test_one_axis_is_a_vector_under_vmap(framework):
    draw = Draw("float64")
    a, b = draw.definite(3, 3), draw.any(3, 3)
    for axes, matrices in [((0, 0), a), ((None, 0), a[0])]:
        found = framework.module.vmap(batchol.solve, axes)(framework(matrices), framework(b))
        assert_close(on_host(found), np.linalg.solve(matrices, b[..., None])[..., 0])


@pytest.mark.parametrize(
    ("name", "others", "options", "error", "message"),
    [
        ("solve", [np.ones(3)], {}, ValueError, r"solve: B has shape \(3,\); expected \(2,\) for a vector"),
        ("cholesky", [], {"upper": "yes"}, TypeError, "cholesky: upper is 'yes'"),
        ("cholesky_jitter", [], {"growth": 1}, ValueError, "cholesky_jitter: growth is 1"),
        ("cholesky_jitter", [], {"first_shift": 0.0}, ValueError, "first_shift is 0.0"),
        ("cholesky_jitter", [], {"tries": 65}, ValueError, "tries is 65"),
        ("cholesky_jitter", [], {"tries": "3"}, TypeError, "tries is '3'"),
        ("pivoted_cholesky", [], {"tolerance": -1.0}, ValueError, "tolerance is -1.0"),
        ("pivoted_cholesky", [], {"max_rank": -1}, ValueError, "max_rank is -1"),
        ("least_squares", [A], {"ridge": -1.0}, ValueError, "least_squares: ridge is -1.0"),
        ("least_squares", [A], {"ridge": 1e39}, ValueError, r"ridge is 1e\+39; .* float32"),
        ("least_squares", [A], {"ridge": [1.0]}, TypeError, r"ridge is \[1.0\]"),
    ],
)
def test_a_wrong_argument_is_named_by_the_call_itself(framework, name, others, options, error, message):
    with pytest.raises(error, match=message):
        getattr(batchol, name)(*(framework(x, "float32") for x in (A, *others)), **options)


@on_frameworks("numpy", "cupy")
def test_a_lazy_negation_or_conjugation_is_resolved_for_another_library(framework):
    z = torch.tensor(Draw("complex128").any(2, 3), device=framework.device)
    assert z.conj().is_conj()
    assert z.conj().imag.is_neg()
    for b, values in [(z.conj(), on_host(z).conj()), (z.conj().imag, -on_host(z).imag)]:
        assert_close(on_host(batchol.cholesky_solve(b, framework(L, values.dtype))), np.linalg.solve(A, values))
