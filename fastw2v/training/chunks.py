"""A span of an encoded corpus, trained in chunks by threads."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..support import limits
from ..support.checks import check_number
from ..support.errors import DivergenceError
from ..support.hints import Array
from ..support.threads import ordered_map
from ..vectors.keyed import KeyedVectors
from . import plans
from .settings import Settings
from .trainable import Trainable


@dataclass
class Position:
    """How far a call of `train` has come. With the weights, it is all that resuming needs."""

    epochs: int
    epoch_ids: int
    fingerprint: str | None
    stream: int  # gives each call its own random numbers
    epoch: int = 0
    ids_done: int = 0  # in this epoch, as are the next two
    loss: float = 0.0
    examples: int = 0
    trained_words: int = 0
    raw_words: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "epoch_ids", "stream", "epoch", "ids_done"):  # they may come from a file
            check_number(name, getattr(self, name), 0, 2**62, True)

    def alpha_at(self, ids_done: int, settings: Settings) -> float:
        done = (self.epoch + min(ids_done / max(self.epoch_ids, 1), 1)) / self.epochs
        return settings.alpha + (settings.min_alpha - settings.alpha) * done


class Trained(NamedTuple):
    ids: int
    words: int  # that subsampling left
    examples: int
    loss: float

    @classmethod
    def total(cls, parts: Iterable["Trained"]) -> "Trained":
        return cls(*map(sum, zip(cls(0, 0, 0, 0.0), *parts)))


def rows_of(corpus: EncodedCorpus, wv: KeyedVectors) -> tuple[Array, Array]:
    ids, rows = corpus.rows_of(wv.key_to_index)
    if len(rows) and rows.max() >= len(wv):
        raise ValueError("wv.key_to_index points past the last row of wv.vectors")
    return ids, rows


def train_chunks(
    model: Trainable,
    corpus: EncodedCorpus,
    lookup: Array,
    position: Position,
    offset: int,
    stop: int,
    paused: Callable[[], bool] = bool,
    boost: float = 1,
) -> Generator[Trained, None, None]:
    """From the position to id `stop` of a corpus that starts `offset` ids into the epoch, or until it is paused.

    `boost` is a factor on the learning rate.
    """
    tables, total = model._sampling(), position.epochs * position.epoch_ids
    model._outputs.follow(model.wv, model)
    copies = plans.copy_plan(model, plans.busiest_shares(corpus, lookup), model._outputs.links, total)
    trainer = model._trainer(noise=tables.noise, **plans.noise_plan(model, corpus, total), **copies)
    size = plans.chunk_size(model, len(model.wv), corpus, stop + offset - position.ids_done)
    entropy = np.random.SeedSequence(model.seed, spawn_key=(position.stream, position.epoch, offset))
    seed = int(entropy.generate_state(1, np.uint64)[0])

    def starts() -> Iterable[int]:
        for start in range(position.ids_done - offset, stop, size):
            yield start
            if paused():
                return

    def train(start: int) -> Trained:
        end = min(start + size, stop)
        first, last = (boost * position.alpha_at(offset + at, model) for at in (start, end))
        pairs = plans.pairs_per_step(model, max(first, last), tables.repeat_chance)
        words, examples, loss, spread = trainer.train(corpus.ids(), lookup, start, end, seed, first, last, pairs)
        if not spread < limits.DIVERGED_SCORE:
            raise DivergenceError(
                f"training diverged in epoch {position.epoch + 1}: alpha={model.alpha} is too high for "
                "this corpus, or the starting vectors were huge or NaN. Lower alpha, and train a new model."
            )
        return Trained(end - start, words, examples, loss)

    try:
        with closing(ordered_map(train, starts(), model.workers, trainer.halt)) as results:
            yield from results
    finally:
        model._publish()
