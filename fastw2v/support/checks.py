"""The limits of every model's settings."""

import codecs
import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from .machine import usable_cpus

WHOLE_SENTENCE = 2**31 - 1  # a window radius that no sentence reaches

# The least and the greatest value of each setting.
WHOLE_NUMBERS = {
    "vector_size": (1, 100_000),
    "negative": (0, 10_000),
    "epochs": (0, 10**9),
    "workers": (1, 4096),
    "seed": (0, 2**128),
    "min_n": (0, 1000),
    "max_n": (0, 1000),
    "bucket": (0, 2**30),
    "max_vocab_size": (1, math.inf),
    "max_final_vocab": (1, math.inf),
}
NUMBERS = {
    "alpha": (0, 1e30),
    "min_alpha": (0, 1e30),
    "sample": (0, 1e30),
    "min_count": (0, 1e30),
    "ns_exponent": (-100, 100),
    "smoothing": (0, 1),
    "shift": (1e-30, 1e30),
    "power": (0, 10),
    "x_max": (1e-30, 1e30),
    "memory": (1 << 16, 1e30),
}


def check_number(name: str, value: Any, low: float, high: float, whole: bool) -> Any:
    kind = "a whole number" if whole else "a number"
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be {kind}, not {value!r}")
    number = int(value) if isinstance(value, Integral) else float(value)
    if not low <= number <= high or (whole and number % 1):
        span = f"of {low} or more" if high > 1e20 else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {kind} {span}, not {value!r}")
    return int(number) if whole else number


def _window(window: Any) -> int | tuple[int, int] | None:
    if not isinstance(window, tuple | list):
        return None if window is None else check_number("window", window, 1, WHOLE_SENTENCE, True)
    sides = [check_number("each side of window", side, 0, WHOLE_SENTENCE, True) for side in window]
    if len(sides) != 2 or not any(sides):
        raise ValueError(f"window must be (words before, words after), not both zero, not {window!r}")
    return sides[0], sides[1]


def reach(window: int | tuple[int, int] | None) -> tuple[int, int]:
    window = WHOLE_SENTENCE if window is None else window
    return window if isinstance(window, tuple) else (window, window)


def checked(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings of any model as plain values, with None for "choose for me" resolved."""
    result = dict(settings)
    for name, value in settings.items():
        if name == "workers" and value in (None, -1):
            result[name] = usable_cpus()
        elif name == "seed" and value is None:
            result[name] = int(np.random.default_rng().integers(2**32))
        elif name == "sample" and value is None:
            result[name] = 0
        elif name == "window":
            result[name] = _window(value)
        elif name == "encoding":
            codecs.lookup(value)
        elif (limits := WHOLE_NUMBERS.get(name) or NUMBERS.get(name)) and not (value is None and "vocab" in name):
            result[name] = check_number(name, value, limits[0], limits[1], name in WHOLE_NUMBERS)
    return result
