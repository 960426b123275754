"""Importing the libraries that only some users need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(f"this needs {module.partition('.')[0]}: pip install 'fastw2v[{extra}]'") from error
