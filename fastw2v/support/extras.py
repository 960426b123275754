"""Importing the libraries that only some users need."""

import importlib
from typing import Any


def require(module: str, extra: str | None = None) -> Any:
    """Import an optional library.

    Parameters
    ----------
    module
        The module's full name.
    extra
        The extra of fastw2v that installs it, if there is one.

    Returns
    -------
    object
        The module.

    Raises
    ------
    ImportError
        If it is missing. The message gives the command that installs it.
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        advice = f": pip install 'fastw2v[{extra}]'" if extra else ", which is not installed"
        raise ImportError(f"this needs {module.partition('.')[0]}{advice}") from error
