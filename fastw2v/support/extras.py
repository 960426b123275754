"""Importing the libraries that only some users need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Import an optional library.

    Parameters
    ----------
    module
        The module's full name.
    extra
        The extra of fastw2v that installs it.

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
        raise ImportError(f"this needs {module.partition('.')[0]}: pip install 'fastw2v[{extra}]'") from error
