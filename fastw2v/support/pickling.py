"""Pickles that name a class by its public name, so that they outlive any move of its module."""

import sys
from typing import Any


def public_name(kind: type) -> str | type:
    """The name of one of our public classes. A user's subclass has none, and stands for itself."""
    return kind.__name__ if getattr(sys.modules["fastw2v"], kind.__name__, None) is kind else kind


def unpickle(kind: Any, *state: Any) -> Any:
    """An instance of a class that `public_name` described. It is blank, unless the class rebuilds it from `state`."""
    kind = getattr(sys.modules["fastw2v"], kind) if isinstance(kind, str) else kind
    return kind.from_pickle(*state) if state else kind.__new__(kind)


unpickle.__module__, unpickle.__qualname__ = "fastw2v", "_unpickle"  # Pickles hold this name, so it must stay.


def reduce_portably(self: Any) -> tuple[Any, ...]:
    """The `__reduce__` of an object that is no more than its attributes."""
    return unpickle, (public_name(type(self)),), self.__getstate__()
