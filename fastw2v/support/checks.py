"""Checking settings, and the frozen records that hold them."""

import codecs
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import limits
from .machine import usable_cpus


def check_number(name: str, value: Any, low: float, high: float, whole: bool) -> Any:
    kind = "a whole number" if whole else "a number"
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be {kind}, not {value!r}")
    number = int(value) if isinstance(value, Integral) else float(value)
    if not low <= number <= high or (whole and number % 1):
        span = f"of {low} or more" if high > 1e20 else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {kind} {span}, not {value!r}")
    return int(number) if whole else number


def whole(name: str, value: Any) -> Any:
    """Any integer as Python's own, since NumPy's small ones overflow in sums. None stays None."""
    return value if value is None or type(value) is int else check_number(name, value, -(2**63), 2**63, True)


def _window(window: Any) -> int | tuple[int, int] | None:
    if not isinstance(window, tuple | list):
        return None if window is None else check_number("window", window, 1, limits.WHOLE_SENTENCE, True)
    sides = [check_number("each side of window", side, 0, limits.WHOLE_SENTENCE, True) for side in window]
    if len(sides) != 2 or not any(sides):
        raise ValueError(f"window must be (words before, words after), not both zero, not {window!r}")
    return sides[0], sides[1]


def reach(window: int | tuple[int, int] | None) -> tuple[int, int]:
    window = limits.WHOLE_SENTENCE if window is None else window
    return window if isinstance(window, tuple) else (window, window)


def checked(name: str, value: Any) -> Any:
    """The setting of any model as a plain value. A seed of None is drawn here, so that it can be saved."""
    if name == "seed" and value is None:
        return int(np.random.default_rng().integers(2**32))
    if name == "sample" and value is None:
        return 0
    if (name == "workers" and value in (None, -1)) or (name.startswith("max_") and "vocab" in name and value is None):
        return None
    if name == "window":
        return _window(value)
    if name == "encoding":
        codecs.lookup(value)
    if name in limits.SWITCHES and value not in (0, 1):
        raise ValueError(f"{name} must be 0 or 1 (False or True), not {value!r}")
    if span := limits.WHOLE_NUMBERS.get(name) or limits.NUMBERS.get(name):
        return check_number(name, value, span[0], span[1], name in limits.WHOLE_NUMBERS)
    return value.item() if isinstance(value, np.generic) else value


@dataclass(frozen=True, kw_only=True)
class CommonSettings:
    """The settings that every model has. Each value is checked when the record is made."""

    vector_size: int = 100
    min_count: float = 5
    max_final_vocab: int | None = None
    seed: Any = 1  # It is an integer once the record is made.
    workers: int | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, self._checked(field.name, getattr(self, field.name)))

    def _checked(self, name: str, value: Any) -> Any:
        return checked(name, value)

    @property
    def threads(self) -> int:
        """`workers`, where None means every usable CPU of the machine that runs the model."""
        return self.workers or usable_cpus()


class Setting[Value]:
    """An attribute of a model that stands for a field of one of its records, by default its frozen settings."""

    def __init__(self, record: str = "settings", read: str | None = None) -> None:
        self._record, self._read, self._name = record, read, ""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, model: Any, owner: type | None = None) -> Value:
        value: Any = self if model is None else getattr(getattr(model, self._record), self._read or self._name)
        return value  # type: ignore[no-any-return]

    def __set__(self, model: Any, value: Value) -> None:
        if self._record == "settings":
            model.settings = replace(model.settings, **{self._name: value})
        else:
            setattr(getattr(model, self._record), self._name, value)
