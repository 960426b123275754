"""Reading the rows of compressed matrices. This module picks the scan's build for the processor."""

import importlib
from typing import TYPE_CHECKING

from ..kernel import BUILD

if TYPE_CHECKING:
    from . import baseline as build
else:
    # A band of codes is as wide as one vector of AVX2, so there is no wider build.
    build = importlib.import_module(".baseline" if BUILD == "baseline" else ".avx2", __name__)

__all__ = ["build"]
