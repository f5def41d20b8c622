"""The public functions, for every framework."""

from typing import TYPE_CHECKING

from batchol._functions import checks, factors, likelihoods, series, solves, steps  # noqa: F401
from batchol._functions.calling import PUBLIC

if TYPE_CHECKING:
    from batchol._functions.checks import *  # noqa: F403
    from batchol._functions.factors import *  # noqa: F403
    from batchol._functions.likelihoods import *  # noqa: F403
    from batchol._functions.series import *  # noqa: F403
    from batchol._functions.solves import *  # noqa: F403
else:
    globals().update(PUBLIC)
    __all__ = sorted(PUBLIC)
