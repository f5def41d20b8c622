"""NumPy, CuPy and other DLPack arrays."""

import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support import DTYPES, Draw, assert_close, cases, named, on_host

import batchol


@pytest.fixture(params=["numpy", pytest.param("cupy", marks=pytest.mark.gpu)])
def xp(request):
    return pytest.importorskip(request.param)


def check(xp, case):
    inputs = [xp.array(x) for x in case.inputs]
    result = case.run(batchol, *inputs)
    assert isinstance(result, xp.ndarray), case.name
    assert_close(on_host(result), case.wanted)
    for after, before in zip(inputs, case.inputs, strict=True):
        np.testing.assert_array_equal(on_host(after), before)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize(("batch", "n", "k"), [((), 1, 1), ((3,), 5, 1), ((2, 3), 7, 4), ((0,), 3, 2), ((2,), 0, 2)])
def test_each_function_agrees_with_numpy(xp, dtype, upper, batch, n, k):
    for case in cases(dtype, upper, batch, n, k):
        check(xp, case)


@pytest.mark.parametrize(("first", "second"), [((), (3,)), ((3,), ()), ((2, 1), (3,)), ((1, 1), (2, 3)), ((1,), (0,))])
def test_batches_broadcast(xp, first, second):
    for case in cases("float64", False, second, first_batch=first):
        check(xp, case)


def scattered(x, random):
    """The same values, with their axes in any order in memory, gaps, and some running backwards."""
    order = random.permutation(x.ndim)
    steps = random.choice([1, 1, 1, 1, 2, -1], x.ndim)
    room = np.full([x.shape[axis] * abs(steps[axis]) + random.integers(2) for axis in order], np.nan, x.dtype)
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(map(slice, x.shape))]
    view[...] = x
    return view


@pytest.mark.parametrize("seed", range(20))
def test_any_strides_give_the_same_results(seed):
    random = np.random.default_rng(seed)
    for case in cases("complex128", seed % 2 == 1, [(3,), (2, 2)][seed % 4 // 2], k=1 + seed % 3):
        assert_close(case.run(batchol, *(scattered(x, random) for x in case.inputs)), case.wanted)


def test_misaligned_and_overlapping_arrays_are_right():
    a = Draw("complex128").definite(3, 4)
    shifted = np.frombuffer(bytearray(a.nbytes + 8), a.dtype, offset=8).reshape(a.shape)
    shifted[...] = a
    assert_close(batchol.cholesky(shifted), np.linalg.cholesky(a))
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(6.0), 3)
    assert_close(batchol.mahalanobis(np.eye(4), windows), (windows**2).sum(0))


@pytest.mark.parametrize(
    "place",
    [
        lambda a: a,
        lambda a: a.mT,
        lambda a: a[::2, 1:, 1:],
        lambda a: np.asfortranarray(a),
        lambda a: np.broadcast_to(a[0], a.shape),
    ],
    ids=["rows", "columns", "block", "interleaved", "repeated"],
)
def test_an_input_is_used_where_it_lies(place):
    a = place(Draw("float64").definite(400, 16))
    batchol.logdet(a)
    tracemalloc.start()
    batchol.logdet(a)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 20


def test_a_failure_raises_or_marks_its_item(xp):
    a = Draw("float64").definite(2, 3, 4)
    a[1, 2, 2, 2] = -1
    with pytest.raises(np.linalg.LinAlgError, match=r"order 3 of item \(1, 2\) is not positive-definite"):
        batchol.cholesky(xp.array(a))
    with pytest.raises(np.linalg.LinAlgError, match=r"batchol\.solve: .* order 3 is"):
        batchol.solve(xp.array(a[1, 2]), xp.ones((4, 1)))
    with pytest.raises(np.linalg.LinAlgError, match=r"diagonal entry 1 is zero"):
        batchol.cholesky_inverse(xp.zeros((2, 2)))

    info = batchol.cholesky_ex(xp.array(a)).info
    assert info.tolist() == [[0, 0, 0], [0, 0, 3]]
    assert [int(x) for x in batchol.summarize(info)] == [1, 5, 3]
    assert [int(x) for x in batchol.summarize(info[0, ::2])] == [0, -1, 0]

    wanted = np.zeros(a.shape, bool)
    wanted[1, 2] = True
    for upper, triangle in ((False, np.tril), (True, np.triu)):
        marked = batchol.cholesky(xp.array(a), upper=upper, check_errors=False)
        np.testing.assert_array_equal(np.isnan(on_host(marked)), triangle(wanted))
    # The first index counts systems, of three blocks each.
    x = batchol.block_tridiagonal_solve(xp.array(a), xp.zeros((2, 4, 4)), xp.ones((3, 4, 1)), check_errors=False)
    assert np.isnan(on_host(x)).mean(axis=(1, 2, 3)).tolist() == [0, 1]


def test_the_options_reach_the_library(xp):
    singular = xp.ones((3, 3))
    assert batchol.cholesky_jitter(4 * singular, first_shift=0.25).jitter == 1
    assert batchol.cholesky_jitter(4 * singular, first_shift=0.25, scale="each").jitter == 0.25
    assert batchol.cholesky_jitter(-xp.eye(2), first_shift=0.5, growth=3, scale="absolute").jitter == 1.5
    with pytest.raises(np.linalg.LinAlgError):
        batchol.cholesky_jitter(singular, tries=0)

    graded = xp.diag(xp.array([1.0, 9.0, 4.0]))
    assert batchol.pivoted_cholesky(graded).pivots.tolist() == [1, 2, 0]
    assert batchol.pivoted_cholesky(graded, tolerance=2).rank == 2
    assert batchol.pivoted_cholesky(graded, max_rank=1).rank == 1

    assert batchol.cholesky_residual(graded, xp.sqrt(graded)) == 0
    assert batchol.cholesky_residual(graded, graded) > 1e15
    # An update may leave the factor singular.
    assert batchol.cholesky_update(xp.zeros((2, 2)), xp.array([[3.0], [4.0]])).tolist() == [[3, 0], [4, 0]]
    with pytest.raises(np.linalg.LinAlgError):
        batchol.cholesky_update(xp.eye(2), xp.array([[3.0], [4.0]]), downdate=True)


def test_a_reduction_is_written_in_cpp(xp):
    a = Draw("complex64").any(3, 4, 4)
    found = batchol.transform_reduce(xp.array(a), 0, "max(a, b)", "abs(x) * row", elements="triangle", upper=True)
    assert_close(on_host(found), (abs(np.triu(a)) * np.arange(4, dtype="float32")[:, None]).max(axis=(1, 2)))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: batchol.cholesky([[1.0]]), TypeError, "cholesky: A has type list"),
        (lambda: batchol.cholesky(np.eye(2, dtype=object)), TypeError, "A has dtype object; expected float32"),
        (lambda: batchol.cholesky(np.eye(2, dtype=">f8")), TypeError, "A has dtype >f8"),
        (lambda: batchol.cholesky(np.ones(3)), ValueError, r"A has shape \(3,\); expected square"),
        (lambda: batchol.cholesky(np.ones(())), ValueError, r"A has shape \(\)"),
        (lambda: batchol.cholesky(np.ones((2, 3))), ValueError, r"A has shape \(2, 3\); expected square"),
        (lambda: batchol.cholesky(np.eye(2), out=np.ones(3)), ValueError, "out has shape"),
        (lambda: batchol.cholesky_solve(np.ones((3, 1)), np.eye(2)), ValueError, r"B has .* expected \(\.\.\., 2, k\)"),
        (
            lambda: batchol.cholesky_solve(np.ones((2, 1), "f"), np.eye(2)),
            TypeError,
            "B has dtype float32; .* as L has",
        ),
        (
            lambda: batchol.solve(np.ones((2, 1, 1)), np.ones((3, 1, 1))),
            ValueError,
            r"B has shape \(3, 1, 1\); .* of A, \(2, 1, 1\)",
        ),
        (lambda: batchol.block_tridiagonal_cholesky(*[np.ones((3, 1, 1))] * 2), ValueError, r"E has .*\.\.\., 2, 1, 1"),
        (lambda: batchol.cholesky_jitter(np.eye(2), scale="all"), ValueError, "scale is 'all'"),
        (lambda: batchol.cholesky_jitter(np.eye(2), growth=1), ValueError, "cholesky_jitter: growth is 1"),
        (lambda: batchol.cholesky_jitter(np.eye(2), tries=2**40), ValueError, "cholesky_jitter: tries is"),
        (lambda: batchol.cholesky_jitter(np.eye(2), tries="3"), TypeError, "tries is '3'"),
        (lambda: batchol.pivoted_cholesky(np.eye(2), tolerance=np.nan), ValueError, "tolerance is nan"),
        (lambda: batchol.least_squares(np.eye(2), np.eye(2), ridge=-1), ValueError, "ridge is -1"),
    ],
)
def test_a_wrong_argument_is_named(call, error, message):
    with pytest.raises(error, match=message) as caught:
        call()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


class Foreign:
    """An array of another library, which has DLPack and little else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


from_dlpack = Foreign


@pytest.mark.parametrize(**named(cases("float64", False)))
def test_another_librarys_array_comes_back_as_one(xp, case):
    result = case.run(batchol, *(Foreign(xp.array(x)) for x in case.inputs))
    assert isinstance(result, Foreign)
    assert_close(on_host(result.array), case.wanted)


@pytest.mark.gpu
@pytest.mark.usefixtures("no_garbage")
def test_cupy_works_on_its_current_stream():
    cupy = pytest.importorskip("cupy")
    a = cupy.array(Draw("float32").definite(8, 5))
    wanted = batchol.cholesky(a)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        found = batchol.cholesky(a)
        graph = stream.end_capture()
        found.fill(0)
        graph.launch()
        assert (found == wanted).all()
    with pytest.raises(ValueError, match="B has device cpu; expected cuda:0"):
        batchol.cholesky_solve(np.ones((5, 1), "float32"), wanted)


@pytest.mark.gpu
def test_cupy_compiles_and_runs_the_collectives():
    cupy = pytest.importorskip("cupy")
    source = """
    #include <batchol/device.cuh>

    extern "C" __global__ void solve(double* a, double* b) {
      using Cholesky = batchol::device::WarpCholesky<double, 20>;
      __shared__ Cholesky::TempStorage storage;
      Cholesky cholesky(storage);
      cholesky.potrf(batchol::Matrix<double>(a + blockIdx.x * 400, 20));
      cholesky.potrs({b + blockIdx.x * 20, 20});
    }
    """
    include = Path(batchol.__file__).parent / "include"
    draw = Draw("float64")
    a, b = draw.definite(3, 20), draw.any(3, 20, 1)
    x = cupy.array(b)
    cupy.RawKernel(source, "solve", ("-std=c++20", f"-I{include}"))((3,), (32,), (cupy.array(a), x))
    assert_close(x.get(), np.linalg.solve(a, b))


def test_no_framework_is_imported():
    program = "import sys, batchol, numpy; batchol.cholesky(numpy.eye(2)); print(*sys.modules)"
    assert not {"torch", "jax", "cupy"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
