"""Type names shared by all layers."""

import os
from typing import IO, Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Key = str | int
type Path = str | os.PathLike[str]
type File = Path | IO[Any]
