"""Word2Vec's settings."""

from dataclasses import dataclass, fields
from typing import Any

from ..support import limits
from ..support.checks import checked, reach

SWITCHES = ("sg", "hs", "cbow_mean", "sorted_vocab", "null_word", "shrink_windows", "per_pair", "softmax", "reread")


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
        vars(self).update(checked(given))
        for name in SWITCHES:
            if given[name] not in (0, 1):
                raise ValueError(f"{name} must be 0 or 1 (False or True), not {given[name]!r}")
        if self.softmax and self.hs:
            raise ValueError("softmax=True and hs=1 are two ways to do one job: choose one")
        if not (self.negative or self.hs or self.softmax):
            raise ValueError("negative=0 and hs=0 leave nothing to train: set negative above 0, or hs=1")

    def _check_vocabulary_size(self, words: int) -> None:
        if self.softmax and words > limits.MOST_SOFTMAX_WORDS:
            raise ValueError(
                f"softmax=True scores every word at every step, and takes up to {limits.MOST_SOFTMAX_WORDS:,} words, "
                f"not {words:,}. Use negative sampling (negative=5) or hs=1, or set max_final_vocab."
            )

    def _reach(self) -> tuple[int, int]:
        """How far the context runs to the left and to the right of the predicted word."""
        return reach(self.window)

    def _negatives(self) -> int:
        return 0 if self.softmax else self.negative
