"""A failed item that the loss leaves out has the gradient zero. One that it uses has NaN."""

import functools
import itertools

import numpy as np
import pytest
from support import DTYPES, Draw, assert_close, on_frameworks, on_host

import batchol

pytestmark = on_frameworks("torch", "jax")

QUIET = {"check_errors": False}
SOUND = np.array([0, 2])


def factor(a, upper):
    return batchol.cholesky_ex(a, upper=upper).L


def series(a, b):
    """Two blocks, weakly coupled."""
    return a[:, None][:, np.array([0, 0])], b[None] / 8


#: Each takes A, which has a failing item; B, which all items share; and `upper`.
CHAINS = {
    "cholesky": lambda a, b, u: batchol.cholesky(a, upper=u, **QUIET),
    "cholesky_ex": lambda a, b, u: factor(a, u),
    "cholesky_jitter": lambda a, b, u: batchol.cholesky_jitter(a, upper=u, **QUIET).L,
    "solve": lambda a, b, u: batchol.solve(a, b, upper=u, **QUIET),
    "cholesky_solve": lambda a, b, u: batchol.cholesky_solve(b, factor(a, u), u),
    "solve_triangular": lambda a, b, u: batchol.solve_triangular(factor(a, u), b, upper=u, left=u),
    "inv": lambda a, b, u: batchol.inv(a, upper=u, **QUIET),
    "cholesky_inverse": lambda a, b, u: batchol.cholesky_inverse(factor(a, u), u, **QUIET),
    "triangular_inverse": lambda a, b, u: batchol.triangular_inverse(factor(a, u), upper=u, **QUIET),
    "logdet": lambda a, b, u: batchol.logdet(factor(a, u)),
    "mahalanobis": lambda a, b, u: batchol.mahalanobis(factor(a, u), b[0], upper=u),
    "gaussian_logpdf": lambda a, b, u: batchol.gaussian_logpdf(b[0], a, upper=u, **QUIET),
    "a mixture": lambda a, b, u: batchol.gaussian_logpdf(b[:, None], factor(a, u), upper=u, factored=True, **QUIET).T,
    "cholesky_backward": lambda a, b, u: batchol.cholesky_backward(factor(a, u), b, upper=u),
    "cholesky_update": lambda a, b, u: batchol.cholesky_update(factor(a, u), b, upper=u),
    "least_squares": lambda a, b, u: batchol.least_squares(factor(a, u), b, **QUIET),
    "block_tridiagonal_solve": lambda a, b, u: batchol.block_tridiagonal_solve(
        *series(a, b), b[np.array([[0, 1, 2]] * 2)], upper=u, **QUIET
    ),
    "block_tridiagonal_logdet": lambda a, b, u: batchol.block_tridiagonal_logdet(*series(a, b), upper=u, **QUIET),
    "block_tridiagonal_inverse": lambda a, b, u: batchol.block_tridiagonal_inverse(*series(a, b), upper=u, **QUIET)[u],
    "a shared factor": lambda a, b, u: batchol.cholesky_solve(factor(a, u), factor(b, u), u),
}


def gradient(framework, loss):
    """The function that gives the gradients of a real `loss`. It can be differentiated again."""
    if framework.name == "jax":
        return framework.module.jit(framework.module.grad(loss, (0, 1)))

    def run(*inputs):
        again = inputs[0].requires_grad
        inputs = [x.requires_grad_() for x in inputs]
        return framework.module.autograd.grad(loss(*inputs), inputs, create_graph=again, materialize_grads=True)

    return run


def problem(dtype):
    draw = Draw(dtype)
    a = draw.definite(3, 3)
    a[1, 1, 1] = -5
    return a, draw.definite(3)


def squares(x):
    """Of the distances from -1."""
    return ((x + 1) * (x + 1).conj()).real.sum()


def check_against_a_sound_batch(framework, gradients_of, dtype):
    a, b = problem(dtype)
    found_a, found_b = map(on_host, gradients_of(framework(a), framework(b)))
    a[1] = a[0]
    wanted_a, wanted_b = map(on_host, gradients_of(framework(a), framework(b)))
    assert wanted_a[SOUND].all()
    assert not found_a[1].any()
    assert_close(found_a, wanted_a)
    assert_close(found_b, wanted_b)


@pytest.mark.parametrize("name", CHAINS)
def test_an_unused_failed_item_has_zero_and_a_used_one_nan(framework, name):
    variants = list(itertools.product(DTYPES, (False, True)))
    # JAX compiles each, so its chains take turns.
    for dtype, upper in [variants[list(CHAINS).index(name) % 8]] if framework.name == "jax" else variants:

        def gradients_of(a, b, items, upper=upper):
            return gradient(framework, lambda a, b: squares(CHAINS[name](a, b, upper)[items]))(a, b)

        if framework.name == "jax":
            gradients_of = framework.module.jit(gradients_of)
        check_against_a_sound_batch(framework, functools.partial(gradients_of, items=SOUND), dtype)
        found = on_host(gradients_of(*map(framework, problem(dtype)), np.array([0, 1]))[0])
        assert np.isnan(found).any(axis=(1, 2)).tolist() == [False, True, False]


@pytest.mark.parametrize("name", ["logdet", "mahalanobis", "cholesky_solve"])
def test_an_unused_failed_item_has_zero_in_the_second_order_too(framework, name):
    def penalty(a, b):
        inner = gradient(framework, lambda a, b: squares(CHAINS[name](a, b, False)[SOUND]))
        return sum(map(squares, inner(a, b)))

    check_against_a_sound_batch(framework, gradient(framework, penalty), "float64")


def test_a_scale_learns_from_the_items_whose_info_is_zero(framework):
    def loss(s, a):
        factor, info = batchol.cholesky_ex(s * a)
        return (
            framework.module.numpy.where(info[:, None, None] == 0, factor, 0).sum()
            if framework.name == "jax"
            else factor[info == 0].sum()
        )

    a, _ = problem("float64")
    found, _ = gradient(framework, loss)(framework(1.0), framework(a))
    assert_close(on_host(found), np.linalg.cholesky(a[SOUND]).sum() / 2)


def test_a_sound_item_keeps_its_curvature_where_its_gradient_is_zero(framework):
    a, b = map(framework, (4 * np.eye(2), np.ones(2)))

    def distance(a, b):
        return squares(batchol.solve(a, b) - 1.25) + squares(batchol.cholesky(a).diagonal() - 3)

    found_a, found_b = gradient(framework, lambda a, b: sum(x.sum() for x in gradient(framework, distance)(a, b)))(a, b)
    assert_close(on_host(found_a), np.eye(2) / 8 - 1 / 64)
    assert_close(on_host(found_b), np.full(2, 1 / 16))
