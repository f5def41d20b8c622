"""How an operation is declared. Its checks, shapes, registrations and C++ binding all follow from that.

Axes are a letter each, and stand after the batch's. The last two are a matrix; a digit is a fixed size. The letter k
counts right-hand sides, and a vector lacks that axis. The declarations are in `_functions/`.
"""

import functools
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

Option: TypeAlias = bool | int | float | str | None
Options: TypeAlias = tuple[Option, ...]

SCALARS: tuple[str, ...] = ("float32", "float64", "complex64", "complex128")


class Native(NamedTuple):
    """C++ in the names of an operation's inputs, results and options."""

    #: A call of the library, without its policy and its options.
    call: str
    #: Its options, but for the triangle, the stream and the scratch.
    options: str = "Options{}"
    #: Statements that follow it.
    then: str = ""


@dataclass(frozen=True)
class Result:
    #: With the name of an input, it starts as a copy of that, for a call that works in place.
    name: str
    axes: str
    kind: Literal["scalar", "real", "int32"] = "scalar"
    #: It is the triangle that `upper` names, and zero elsewhere.
    triangle: bool = False
    #: The function does not return it, so a failed item's is left as the library leaves it.
    internal: bool = False


INFO: Result = Result("info", "", "int32")


@dataclass(frozen=True, eq=False)
class Operation:
    #: The axes of each input, by the function's name for it.
    inputs: dict[str, str]
    results: tuple[Result, ...]
    #: None for a step of derivatives that the frameworks compute themselves.
    native: Native | None
    _: KW_ONLY
    #: The function that errors name. `public` fills it in.
    function: str = ""
    #: The options after `bool upper`, as a PyTorch schema spells them. A `str` is compiled into the module.
    options: tuple[str, ...] = ()
    #: What a failure means, with fields for the `code` in the last result and the `item`.
    failure: str = "the leading minor of order {code}{item} is not positive-definite"
    #: One item of the first input may serve the whole batch.
    shares: bool = False
    #: Its last input has right-hand sides that are treated one by one; see `_folding.py`.
    folds: bool = False
    #: The last input is always a batch of vectors, which get the axis k for the call.
    takes_points: bool = False
    #: The inputs that are real, whatever the others are. The library takes them as plain arrays.
    reals: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = SCALARS
    #: Tells apart the operations of one function.
    suffix: str = ""

    def __post_init__(self) -> None:
        # `torch.compile` cannot trace the first use of a cached property, so that is made here.
        for name, member in vars(Operation).items():
            if isinstance(member, functools.cached_property):
                getattr(self, name)

    @functools.cached_property
    def name(self) -> str:
        return self.function + self.suffix

    @functools.cached_property
    def fails(self) -> bool:
        """Whether the last result is `info`. The last option then says whether failed items become NaN."""
        return self.results[-1:] == (INFO,)

    @property
    def all_options(self) -> tuple[str, ...]:
        return ("bool upper", *self.options, *(("bool nan",) if self.fails else ()))

    @functools.cached_property
    def ranks(self) -> tuple[int, ...]:
        """Of an item of each input."""
        return tuple(map(len, self.inputs.values()))

    @functools.cached_property
    def right_hand_sides(self) -> str:
        """The axes of the last input, if it may be a vector."""
        axes: str = list(self.inputs.values())[-1]
        return axes if "k" in axes else ""

    @functools.cached_property
    def adding_k(self) -> tuple[Any, ...]:
        """The index that gives such a vector the axis k."""
        return ..., *(None if axis == "k" else slice(None) for axis in self.right_hand_sides)

    @functools.cached_property
    def k_axes(self) -> tuple[int | None, ...]:
        """That axis of each result that has it, counted from the end."""
        return tuple(r.axes.index("k") - len(r.axes) if "k" in r.axes else None for r in self.results)

    def info(self, last: Any) -> Any:
        """For each item 0, or its failure's code, from the last result. Without `fails`, that is a rank."""
        return last if self.fails else last * (last < 0)

    def overwrites(self, name: str) -> bool:
        return any(result.name == name for result in self.results)

    def start(self, result: Result) -> int | None:
        """The input that a result starts as a copy of."""
        return list(self.inputs).index(result.name) if result.name in self.inputs else None


#: By name. Importing `batchol` fills it.
OPERATIONS: dict[str, Operation] = {}
