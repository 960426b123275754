"""The records of a run: how far it has come, and what it has measured."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..support.checks import check_number
from .settings import Settings


@dataclass
class Position:
    """How far a call of `train` has come. With the weights, it is all that resuming needs."""

    epochs: int
    epoch_ids: int
    fingerprint: str | None  # It tells the corpus from others.
    stream: int  # It gives each call its own random numbers.
    epoch: int = 0
    ids_done: int = 0  # This and the next two count within the epoch.
    loss: float = 0.0
    examples: int = 0
    trained_words: int = 0
    raw_words: int = 0
    held_ids: int = 1  # The learning rate holds for this many ids. A run that was saved without it had none.

    def __post_init__(self) -> None:
        for name in ("epochs", "epoch_ids", "stream", "epoch", "ids_done"):  # They may come from a file.
            check_number(name, getattr(self, name), 0, 2**62, True)
        check_number("held_ids", self.held_ids, 1, 2**62, True)

    def alpha_at(self, ids_done: int, settings: Settings) -> float:
        done = (self.epoch + min(ids_done / max(self.epoch_ids, 1), 1)) / self.epochs
        return settings.alpha + (settings.min_alpha - settings.alpha) * done

    def held_alpha(self, ids_done: int, settings: Settings) -> float:
        """As in gensim, the rate holds for a batch of ids. In one tiny epoch it must not fall, or little is learnt."""
        return self.alpha_at(ids_done - ids_done % self.held_ids, settings)


class Trained(NamedTuple):
    """What one chunk did."""

    ids: int
    words: int  # Those that subsampling left.
    examples: int
    loss: float

    @classmethod
    def total(cls, parts: Iterable[Trained]) -> Trained:
        return cls(*map(sum, zip(cls(0, 0, 0, 0.0), *parts)))


@dataclass
class History:
    """What a model has read and measured, under gensim's names."""

    effective_min_count: float
    min_alpha_yet_reached: float
    corpus_count: int = 0
    corpus_total_words: int = 0
    train_count: int = 0
    total_train_time: float = 0.0
    running_training_loss: float = 0.0
    loss_history: list[float] = field(default_factory=list)
