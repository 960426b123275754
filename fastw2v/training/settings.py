"""Word2Vec's settings and their limits."""

import codecs
import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..machine import usable_cpus

WHOLE_SENTENCE = 2**31 - 1  # a window radius that no sentence reaches
MOST_SOFTMAX_WORDS = 50_000

# The least and the greatest value of each setting.
WHOLE_NUMBERS = {
    "vector_size": (1, 100_000),
    "negative": (0, 10_000),
    "epochs": (0, 10**9),
    "workers": (1, 4096),
    "seed": (0, 2**128),
    "max_vocab_size": (1, math.inf),
    "max_final_vocab": (1, math.inf),
}
NUMBERS = {
    "alpha": (0, 1e30),
    "min_alpha": (0, 1e30),
    "sample": (0, 1e30),
    "min_count": (0, 1e30),
    "ns_exponent": (-100, 100),
}
SWITCHES = ("sg", "hs", "cbow_mean", "sorted_vocab", "null_word", "shrink_windows", "per_pair", "softmax", "reread")


def _number(name: str, value: Any, low: float, high: float, whole: bool) -> Any:
    kind = "a whole number" if whole else "a number"
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be {kind}, not {value!r}")
    number = int(value) if isinstance(value, Integral) else float(value)
    if not low <= number <= high or (whole and number % 1):
        span = f"of {low} or more" if high > 1e20 else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {kind} {span}, not {value!r}")
    return int(number) if whole else number


@dataclass(eq=False, repr=False)
class Settings:
    """Users may change these between epochs and between calls, so they are checked before each use."""

    vector_size: int
    alpha: float
    window: int | tuple[int, int] | None
    min_count: float
    max_vocab_size: int | None
    sample: float
    seed: int
    workers: int
    min_alpha: float
    sg: int
    hs: int
    negative: int
    ns_exponent: float
    cbow_mean: int
    epochs: int
    null_word: int
    sorted_vocab: int
    batch_words: int
    compute_loss: bool
    comment: Any
    max_final_vocab: int | None
    shrink_windows: bool
    per_pair: bool
    softmax: bool
    reread: bool
    encoding: str

    def _settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}

    def _check_settings(self) -> None:
        given = self._settings()
        if given["workers"] in (None, -1):
            given["workers"] = usable_cpus()
        if given["seed"] is None:
            given["seed"] = int(np.random.default_rng().integers(2**32))
        given["sample"] = given["sample"] or 0
        for name, (low, high) in (WHOLE_NUMBERS | NUMBERS).items():
            if given[name] is not None or not name.startswith("max_"):
                setattr(self, name, _number(name, given[name], low, high, name in WHOLE_NUMBERS))
        for name in SWITCHES:
            if given[name] not in (0, 1):
                raise ValueError(f"{name} must be 0 or 1 (False or True), not {given[name]!r}")
        codecs.lookup(self.encoding)
        self._check_window()
        if self.softmax and self.hs:
            raise ValueError("softmax=True and hs=1 are two ways to do one job: choose one")
        if not (self.negative or self.hs or self.softmax):
            raise ValueError("negative=0 and hs=0 leave nothing to train: set negative above 0, or hs=1")

    def _check_window(self) -> None:
        if isinstance(self.window, tuple | list):
            sides = [_number("each side of window", side, 0, WHOLE_SENTENCE, True) for side in self.window]
            if len(sides) != 2 or not any(sides):
                raise ValueError(f"window must be (words before, words after), not both zero, not {self.window!r}")
            self.window = (sides[0], sides[1])
        elif self.window is not None:
            self.window = _number("window", self.window, 1, WHOLE_SENTENCE, True)

    def _check_vocabulary_size(self, words: int) -> None:
        if self.softmax and words > MOST_SOFTMAX_WORDS:
            raise ValueError(
                f"softmax=True scores every word at every step, and takes up to {MOST_SOFTMAX_WORDS:,} words, "
                f"not {words:,}. Use negative sampling (negative=5) or hs=1, or set max_final_vocab."
            )

    def _reach(self) -> tuple[int, int]:
        """How far the context runs to the left and to the right of the predicted word."""
        window = WHOLE_SENTENCE if self.window is None else self.window
        return window if isinstance(window, tuple) else (window, window)

    def _negatives(self) -> int:
        return 0 if self.softmax else self.negative
