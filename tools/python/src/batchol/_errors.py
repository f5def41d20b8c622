"""The errors for a wrong argument. PyTorch raises RuntimeError for these, so they are that too."""


class _ArgumentError(RuntimeError):
    """Its arguments are the function and the cause."""

    def __str__(self) -> str:
        return "batchol." + ": ".join(self.args)


class ArgumentTypeError(_ArgumentError, TypeError):
    """A wrong dtype, or a wrong kind of array."""


class ArgumentValueError(_ArgumentError, ValueError):
    """A wrong shape, device or option."""
