"""How a public function reaches its operation, in any framework."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from batchol._errors import ArgumentTypeError, ArgumentValueError, FailureCheck
from batchol._framework import Framework, framework_of
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import check_options

Array = TypeVar("Array")
Function = TypeVar("Function", bound=Callable[..., Any])


#: By name.
PUBLIC: dict[str, Callable[..., Any]] = {}


def declare(operation: Operation) -> None:
    OPERATIONS[operation.name] = operation


def public(*operations: Operation) -> Callable[[Function], Function]:
    """Exports a function for every framework, and declares the operations that are its own."""

    def decorate(function: Function) -> Function:
        for operation in operations:
            declare(dataclasses.replace(operation, function=function.__name__))
        PUBLIC[function.__name__] = function
        return function

    return decorate


def call(name: str, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
    """The results of an operation, with no check of `info`."""
    return _call_in(framework_of(arrays), OPERATIONS[name], arrays, options)


def _call_in(framework: Framework, operation: Operation, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
    try:
        return framework.call(operation, arrays, options)
    except (TypeError, ValueError, RuntimeError):
        # Options are checked behind caches and schemas, which refuse one of a wrong type first, in words of their own.
        check_options(operation, options)
        raise


def call_checked(name: str, arrays: Sequence[Array], options: Options, check_errors: bool) -> Sequence[Array]:
    """A failed item raises, or else its results are NaN."""
    operation: Operation = OPERATIONS[name]
    framework: Framework = framework_of(arrays)
    check: FailureCheck | None = framework.failure_check(arrays[0]) if check_errors else None
    results: Sequence[Array] = _call_in(
        framework, operation, arrays, (*options, check is None) if operation.fails else options
    )
    if check is not None:
        check(operation, results[-1])
    return results


def with_aliases(**names: str) -> Callable[[Function], Function]:
    """Lets a function take PyTorch's keywords for its arrays."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            for alias, name in names.items() if kwargs else ():
                if alias in kwargs:
                    if name in kwargs:
                        raise ArgumentTypeError(function.__name__, f"{alias} and {name} are both given; expected one")
                    kwargs[name] = kwargs.pop(alias)
            return function(*args, **kwargs)

        return cast(Function, wrapper)

    return decorate


def stored(function: str, result: Array, out: Array | None) -> Array:
    if out is None:
        return result
    framework_of((result,)).store(function, result, out)
    return out


def index_of(function: str, argument: str, word: str, words: tuple[str, ...]) -> int:
    if word not in words:
        raise ArgumentValueError(function, f"{argument} is {word!r}; expected one of {words}")
    return words.index(word)
