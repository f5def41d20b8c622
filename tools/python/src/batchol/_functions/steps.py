"""The operations that only derivatives call."""

from batchol._functions.calling import declare
from batchol._operations import Native, Operation, Result

declare(Operation({"A": "mn", "B": "nk"}, (Result("product", "mk"),), None, function="product"))

# A part of `scale` U W V^H; see `Algebra.outer`.
declare(
    Operation(
        {"U": "nk", "V": "nk", "weights": "k"},
        (Result("sum", "nn"),),
        Native(
            "outer_products(detail::OuterSum<T>{.u = U, .v = V, .weights = weights, .sum = sum, "
            ".scale = Real<T>(scale), .part = detail::OuterPart(part), .v_is_triangle = v_is_triangle})"
        ),
        function="outer_products",
        options=("float scale", "int part", "bool v_is_triangle"),
        reals=("weights",),
    )
)

declare(
    Operation(
        {"L": "nn", "X": "nk", "grad": "nk"},
        (Result("A_bar", "nn"), Result("grad", "nk")),
        Native("potrs_backward(L, X, A_bar, grad)"),
        function="cholesky_solve_backward",
    )
)

declare(
    Operation(
        {"A": "nn", "x": "kn", "grad": "k"},
        (Result("A_bar", "nn"), Result("x_bar", "kn")),
        Native(
            "gaussian_logpdf_backward(A, x.transposed(), grad, A_bar, x_bar.transposed())",
            "GaussianOptions{.factored = factored}",
        ),
        function="gaussian_logpdf_backward",
        options=("bool factored",),
        reals=("grad",),
    )
)
