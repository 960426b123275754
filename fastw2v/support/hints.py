"""Type names shared by all layers."""

import os
from typing import IO, Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Key: TypeAlias = str | int
Path: TypeAlias = str | os.PathLike[str]
File: TypeAlias = Path | IO[Any]
