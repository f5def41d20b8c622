"""Each operation's operands and options, from which its checks, shapes and registrations follow.

Axes are a letter each, and stand after the batch's. The last two are a matrix; a digit is a fixed size. The letter k
counts right-hand sides, and a vector lacks that axis.
`native/operations.cuh` has the library's call for each.
"""

import functools
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Option: TypeAlias = bool | int | float | str | None
Options: TypeAlias = tuple[Option, ...]

SCALARS: tuple[str, ...] = ("float32", "float64", "complex64", "complex128")

_NOT_DEFINITE: str = "the leading minor of order {code}{item} is not positive-definite"
_SINGULAR: str = "diagonal entry {code}{item} is zero or not finite, so the matrix is singular"
_RANK_DEFICIENT: str = (
    "column {code} of X{item} depends on those before it, or is not finite, so X is rank-deficient; "
    "drop that column, or give a larger ridge"
)
_INDEFINITE: str = "A{item} is indefinite or not finite; expected a positive semidefinite matrix"


@dataclass(frozen=True)
class Result:
    axes: str
    kind: Literal["scalar", "real", "int32"] = "scalar"
    #: The input that it starts as a copy of, for a call that works in place.
    start: str | None = None
    #: It is the triangle that `upper` names, and zero elsewhere.
    triangle: bool = False
    #: The library overwrites it, and no caller reads it.
    discarded: bool = False


@dataclass(frozen=True, eq=False)
class Operation:
    #: The public function, which errors name.
    function: str
    #: The axes of each input, by the function's name for it.
    inputs: dict[str, str]
    results: tuple[Result, ...]
    #: The options after `bool upper`, as a PyTorch schema spells them. A `str` is compiled into the module.
    options: tuple[str, ...] = ()
    #: The last result is `info`, and the last option says whether failed items become NaN.
    fails: bool = False
    #: What a failure means, with fields for the `code` in the last result and the `item`.
    failure: str = _NOT_DEFINITE
    #: One item of the first input may serve the whole batch.
    shares: bool = False
    #: Of its two inputs, the second has right-hand sides that are treated one by one; see `_folding.py`.
    folds: bool = False
    #: The last input is always a batch of vectors, which get the axis k for the call.
    takes_points: bool = False
    #: The inputs that are real, whatever the others are.
    reals: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = SCALARS
    #: Tells apart the operations of one function.
    suffix: str = ""

    @functools.cached_property
    def name(self) -> str:
        return self.function + self.suffix

    @property
    def all_options(self) -> tuple[str, ...]:
        return ("bool upper", *self.options, *(("bool nan",) if self.fails else ()))

    @functools.cached_property
    def right_hand_sides(self) -> str:
        """The axes of the last input, if it may be a vector."""
        axes: str = list(self.inputs.values())[-1]
        return axes if "k" in axes else ""

    def info(self, last: Any) -> Any:
        """For each item 0, or its failure's code, from the last result. Without `fails`, that is a rank."""
        return last if self.fails else last * (last < 0)

    def overwrites(self, name: str) -> bool:
        return any(result.start == name for result in self.results)


_INFO: Result = Result("", "int32")
_FACTOR: Result = Result("nn", triangle=True)
_ELIMINATED: tuple[Result, ...] = (Result("tnn", start="D", discarded=True), Result("snn", start="E", discarded=True))
_TRIANGULAR: tuple[str, ...] = ("bool left", "bool adjoint", "bool unitriangular")

OPERATIONS: dict[str, Operation] = {
    operation.name: operation
    for operation in (
        Operation("cholesky", {"A": "nn"}, (_FACTOR, _INFO), fails=True),
        Operation(
            "cholesky_jitter",
            {"A": "nn"},
            (_FACTOR, Result("", "real"), _INFO),
            ("float? first_shift", "float growth", "int tries", "int scale"),
            fails=True,
        ),
        Operation("cholesky_solve", {"L": "nn", "B": "nk"}, (Result("nk", start="B"),), shares=True, folds=True),
        # The same where L is known to be the factor of A, which gets the gradient in its place.
        Operation(
            "cholesky_solve",
            {"L": "nn", "A": "nn", "B": "nk"},
            (Result("nk", start="B"),),
            shares=True,
            suffix="_of_matrix",
        ),
        Operation(
            "solve",
            {"A": "nn", "B": "nk"},
            (Result("nn", start="A", discarded=True), Result("nk", start="B"), _INFO),
            fails=True,
            folds=True,
        ),
        Operation(
            "solve_triangular", {"A": "nn", "B": "nk"}, (Result("nk", start="B"),), _TRIANGULAR, shares=True, folds=True
        ),
        Operation(
            "solve_triangular",
            {"A": "nn", "B": "kn"},
            (Result("kn", start="B"),),
            _TRIANGULAR,
            shares=True,
            folds=True,
            suffix="_right",
        ),
        Operation("inv", {"A": "nn"}, (Result("nn"), _INFO), fails=True),
        Operation("cholesky_inverse", {"L": "nn"}, (Result("nn", start="L"), _INFO), fails=True, failure=_SINGULAR),
        Operation(
            "triangular_inverse",
            {"A": "nn"},
            (Result("nn", start="A", triangle=True), _INFO),
            fails=True,
            failure=_SINGULAR,
        ),
        Operation("logdet", {"L": "nn"}, (Result("", "real"),)),
        Operation("mahalanobis", {"L": "nn", "X": "nk"}, (Result("k", "real"),), shares=True, folds=True),
        Operation(
            "gaussian_logpdf",
            {"A": "nn", "x": "kn"},
            (Result("k", "real"), _INFO),
            ("bool factored",),
            fails=True,
            folds=True,
            takes_points=True,
        ),
        Operation(
            "gaussian_logpdf_backward",
            {"A": "nn", "x": "kn", "grad": "k"},
            (Result("nn"), Result("kn")),
            ("bool factored",),
            reals=("grad",),
        ),
        # A part of `scale` U W V^H; see `Algebra.outer`.
        Operation(
            "outer_products",
            {"U": "nk", "V": "nk", "weights": "k"},
            (Result("nn"),),
            ("float scale", "int part", "bool v_is_triangle"),
            reals=("weights",),
        ),
        Operation("cholesky_residual", {"A": "nn", "L": "nn"}, (Result("", "real"),)),
        Operation(
            "cholesky_update",
            {"L": "nn", "X": "nk"},
            (Result("nn", start="L", triangle=True), _INFO),
            ("bool downdate",),
            fails=True,
        ),
        Operation(
            "pivoted_cholesky",
            {"A": "nn"},
            (Result("nn", start="A", triangle=True), Result("n", "int32"), Result("", "int32")),
            ("float? tolerance", "int? max_rank"),
            failure=_INDEFINITE,
        ),
        Operation("cholesky_backward", {"L": "nn", "grad": "nn"}, (Result("nn"),)),
        Operation(
            "least_squares",
            {"X": "mn", "Y": "mk"},
            (Result("nk"), _INFO),
            ("float ridge",),
            fails=True,
            failure=_RANK_DEFICIENT,
            folds=True,
        ),
        # There are t diagonal blocks, and s = t - 1 beside them.
        Operation(
            "block_tridiagonal_cholesky",
            {"D": "tnn", "E": "snn"},
            (Result("tnn", start="D", triangle=True), Result("snn", start="E"), _INFO),
            fails=True,
        ),
        Operation(
            "block_tridiagonal_cholesky_solve", {"D": "tnn", "E": "snn", "B": "tnk"}, (Result("tnk", start="B"),)
        ),
        Operation(
            "block_tridiagonal_solve",
            {"D": "tnn", "E": "snn", "B": "tnk"},
            (Result("tnk", start="B"), *_ELIMINATED, _INFO),
            fails=True,
        ),
        Operation(
            "block_tridiagonal_logdet", {"D": "tnn", "E": "snn"}, (Result("", "real"), *_ELIMINATED, _INFO), fails=True
        ),
        Operation(
            "block_tridiagonal_inverse",
            {"D": "tnn", "E": "snn"},
            (Result("tnn", start="D"), Result("snn", start="E"), _INFO),
            fails=True,
        ),
        # The copy is contiguous, as the library needs.
        Operation(
            "summarize",
            {"info": "m"},
            (Result("m", start="info", discarded=True), Result("6", "int32")),
            dtypes=("int32",),
        ),
        Operation(
            "transform_reduce",
            {"A": "mn"},
            (Result("", "real"),),
            ("int elements", "float init", "str reduce", "str transform"),
        ),
    )
}

#: A step of derivatives that the frameworks compute themselves. As an operation, it gets a rule of its own.
STEPS: dict[str, Operation] = {"product": Operation("product", {"A": "mn", "B": "nk"}, (Result("mk"),))}

OPERATIONS_AND_STEPS: dict[str, Operation] = OPERATIONS | STEPS
