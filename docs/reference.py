#!/usr/bin/env python3
"""Prints python-reference.md, from the docstrings of the installed package."""

import inspect
import itertools
from collections.abc import Callable
from typing import Any

from batchol._functions import checks, factors, likelihoods, series, solves
from batchol._functions.calling import PUBLIC

HEAD: str = """# Python reference

`help()` shows the same text, from which [reference.py](reference.py) makes this page. [Python](python.md) has what all
functions share: dtypes, broadcasting, errors and derivatives. `upper` names the triangle that is read or returned, and
^H is the conjugate transpose. The examples assume `import batchol` and `import numpy as np`.
"""


def entry(function: Callable[..., Any]) -> str:
    signature: inspect.Signature = inspect.signature(function)
    plain: inspect.Signature = inspect.Signature(
        [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    )
    text, _, example = inspect.cleandoc(function.__doc__ or "").partition("\n\n>>>")
    return f"### {function.__name__}\n\n`{function.__name__}{plain}`\n\n{text}\n\n```text\n>>>{example}\n```\n"


def main() -> None:
    sections: list[list[str]] = [
        [
            f"## {(module.__doc__ or '').removesuffix('.')}\n",
            *(entry(function) for name, function in vars(module).items() if name in PUBLIC),
        ]
        for module in (factors, solves, likelihoods, series, checks)
    ]
    print("\n".join([HEAD, *itertools.chain(*sections)]), end="")


if __name__ == "__main__":
    main()
