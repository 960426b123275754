"""The vector code: training, search and sums. This module picks its build for the processor."""

import importlib
import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from . import cpu


def supported() -> list[str]:
    """The builds that the processor can run and that were compiled, fastest first."""
    return [build for build in cpu.supported() if find_spec(f".{build}", __name__)]


BUILD = os.environ.get("FASTW2V_KERNEL") or supported()[0]
if BUILD not in supported():
    raise ImportError(f"FASTW2V_KERNEL is {BUILD!r}, but this processor can only run: {', '.join(supported())}")

if TYPE_CHECKING:
    from . import baseline as build
else:
    # Even a build's import code holds its instructions, so no other build may be imported.
    build = importlib.import_module(f".{BUILD}", __name__)

__all__ = ["BUILD", "build", "supported"]
