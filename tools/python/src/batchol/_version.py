"""The version is the C++ library's."""

import re
from pathlib import Path

_HEADER: Path = Path(__file__).parent / "include/batchol/base/version.hpp"

__version__: str = ".".join(re.findall(r"#define BATCHOL_VERSION_\w+ (\d+)", _HEADER.read_text()))
