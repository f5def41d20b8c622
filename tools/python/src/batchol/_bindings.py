"""Writes the C++ that hands an operation's operands and options to its call, under the names that it declares."""

import re

from batchol._operations import Native, Operation

_ACCESSORS: dict[str, str] = {"scalar": "matrices", "real": "reals", "int32": "integers"}
_OPTIONS: dict[str, str] = {
    "bool": "option<bool>",
    "int": "option<int>",
    "float": "option<double>",
    "int?": "optional<std::int64_t>",
    "float?": "optional<double>",
}


def binding(operation: Operation, native: Native) -> str:
    """One line, for native/module.cu."""
    function, _, arguments = native.call.removesuffix(")").partition("(")
    used: set[str] = set(re.findall(r"\w+", " ".join(native)))
    statements: list[str] = [
        *(f"const auto {name} = call.{value};" for name, value in _values(operation).items() if name in used),
        f"auto options = call.with_common({native.options});",
        f"if (!call.lend(options.scratch, {function}_workspace_size<P>({arguments}, options))) return;",
        f"{function}<P>({arguments}, options);",
        native.then,
    ]
    return f"BATCHOL_EXPORT({operation.name}, {' '.join(statements)})"


def _values(operation: Operation) -> dict[str, str]:
    """A result that starts as an input takes its place."""
    plain: str = "int32" if operation.dtypes == ("int32",) else "scalar"
    operands: list[tuple[str, str]] = [
        *((name, "real" if name in operation.reals else plain) for name in operation.inputs),
        *((result.name, plain if result.kind == "scalar" else result.kind) for result in operation.results),
    ]
    values: dict[str, str] = {name: f"{_ACCESSORS[kind]}({index})" for index, (name, kind) in enumerate(operands)}
    for index, (kind, name) in enumerate(map(str.split, operation.all_options)):
        if kind in _OPTIONS:
            values[name] = f"{_OPTIONS[kind]}({index})"
    return values
