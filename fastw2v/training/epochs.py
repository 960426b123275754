"""One call of `train`: epochs, chunks, the learning rate, callbacks and checkpoints."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native import kernel
from ..corpus.encoded import EncodedCorpus
from ..errors import DivergenceError
from ..hints import Array
from ..progress import Progress
from ..rows import Rows
from ..sampling import alias_table, keep_chances, noise_chances
from ..settings import check_number
from ..vectors.keyed import KeyedVectors
from ..workers import ordered_map
from . import tuning
from .settings import Settings
from .weights import Outputs, counts_of, locks_of

logger = logging.getLogger(__name__)

# The root mean square of sound scores stays under 20. Once training overshoots, it grows without limit.
DIVERGED = 100.0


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


class Tables:
    """What training derives from the counts. Kept between calls, since small updates would not repay it."""

    def __init__(self, counts: Array, settings: Settings) -> None:
        self.counts, self.sample, self.exponent = counts.copy(), settings.sample, settings.ns_exponent
        self.keep = keep_chances(counts, self.sample)
        noise = noise_chances(counts, self.exponent)
        self.noise = alias_table(noise)
        text = noise_chances(counts, 1) * self.keep
        self.repeat_chance = max(float(np.square(text / text.sum()).sum()), float(np.square(noise).sum()))

    def fit(self, counts: Array, settings: Settings) -> bool:
        same = (self.sample, self.exponent) == (settings.sample, settings.ns_exponent)
        return same and np.array_equal(self.counts, counts)


def rows_of(corpus: EncodedCorpus, wv: KeyedVectors) -> tuple[Array, Array]:
    ids, rows = corpus.rows_of(wv.key_to_index)
    if len(rows) and rows.max() >= len(wv):
        raise ValueError("wv.key_to_index points past the last row of wv.vectors")
    return ids, rows


class Trainable(Settings):
    """The part of a model that training reads and writes."""

    wv: KeyedVectors
    loss_history: list[float]
    running_training_loss: float
    min_alpha_yet_reached: float
    total_train_time: float
    stop_training: bool
    progress: bool | None
    _outputs: Outputs
    _tables: Tables | None

    def _input_rows(self) -> Rows:
        return self.wv._rows

    def _input_options(self) -> dict[str, Any]:
        """The kernel's arguments for the input side."""
        left, right = self._reach()
        return {"inputs": self._input_rows().padded(), "locks": locks_of(self.wv), "left": left, "right": right}

    def _publish(self) -> None:
        """Bring `wv` up to date, if the kernel has trained other rows than its own."""

    def _trainer(self, **options: Any) -> kernel.Trainer:
        """The kernel trusts its arrays, so they are checked and converted here."""
        outputs = self._outputs
        outputs.follow(self.wv, self)
        arguments: dict[str, Any] = {
            "outputs": outputs.words.padded() if outputs.words else None,
            "nodes": outputs.nodes.padded() if outputs.nodes and self.hs else None,
            "links": outputs.links,
            "size": self.vector_size,
            "shrink": self.shrink_windows and self.window is not None,
            "skipgram": self.sg,
            "mean": self.cbow_mean,
            "softmax": self.softmax,
            "negative": self._negatives(),
        }
        return kernel.Trainer(**arguments | self._input_options() | options)


class Run:
    def __init__(
        self,
        model: Trainable,
        position: Position,
        read: Callable[[], Iterable[EncodedCorpus]],
        callbacks: list[Any],
        checkpoint: Callable[[], None] | None,
        checkpoint_every: float,
    ) -> None:
        self.model, self.position, self.read, self.callbacks = model, position, read, callbacks
        self.checkpoint = checkpoint
        self.checkpoint_every = check_number("checkpoint_every", checkpoint_every, 0, float("inf"), False)
        self.saved_at = time.monotonic()
        self.known: tuple[EncodedCorpus, list[Any], Array, Array] | None = None

    def notify(self, event: str) -> None:
        for callback in self.callbacks:
            if hook := getattr(callback, event, None):
                hook(self.model)

    def train(self) -> None:
        model, position = self.model, self.position
        model.stop_training = False
        todo = (position.epochs - position.epoch) * position.epoch_ids - position.ids_done
        with ExitStack() as stack:
            for rows in filter(None, (model._input_rows(), model._outputs.words, model._outputs.nodes)):
                stack.enter_context(rows.training())
            bar = stack.enter_context(Progress("Training", " words", todo, model.progress))
            self.notify("on_train_begin")
            while position.epoch < position.epochs and not model.stop_training:
                if not position.ids_done:
                    self.notify("on_epoch_begin")
                if model.stop_training:
                    break
                self.epoch(bar)
                self.notify("on_epoch_end")
                self.save_if_due()

    def epoch(self, bar: Progress) -> None:
        model, position = self.model, self.position
        began, offset, words = time.perf_counter(), 0, 0
        model._check_settings()
        model._check_vocabulary_size(len(model.wv))
        for corpus in self.read():
            while position.ids_done < offset + corpus.length:
                self.stretch(corpus, offset, bar)
                if position.ids_done < offset + corpus.length:
                    self.save_if_due()
            offset += corpus.length
            words += corpus.words
        position.raw_words += words
        loss = position.loss / position.examples if position.examples else float("nan")
        position.epoch, position.ids_done, position.loss, position.examples = position.epoch + 1, 0, 0.0, 0
        model.loss_history.append(loss)
        seconds = time.perf_counter() - began
        model.total_train_time += seconds
        logger.info("epoch %d of %d: loss %.4f, %.0f words/s", position.epoch, position.epochs, loss, offset / seconds)

    def checkpoint_due(self) -> bool:
        return self.checkpoint is not None and time.monotonic() - self.saved_at >= self.checkpoint_every

    def save_if_due(self) -> None:
        if self.checkpoint and self.checkpoint_due():
            self.checkpoint()
            self.saved_at = time.monotonic()

    def alpha_at(self, ids_done: int) -> float:
        model, position = self.model, self.position
        done = (position.epoch + min(ids_done / max(position.epoch_ids, 1), 1)) / position.epochs
        return model.alpha + (model.min_alpha - model.alpha) * done

    def lookup(self, corpus: EncodedCorpus, tables: Tables) -> Array:
        keys = self.model.wv.index_to_key
        # A callback may have changed the vocabulary.
        if not self.known or self.known[0] is not corpus or self.known[1] != keys:
            self.known = corpus, list(keys), *rows_of(corpus, self.model.wv)
        _, _, ids, rows = self.known
        return corpus.lookup(ids, rows, tables.keep[rows])

    def stretch(self, corpus: EncodedCorpus, offset: int, bar: Progress) -> None:
        """Train to the end of a corpus that starts `offset` ids into the epoch, or until a checkpoint is due."""
        model, position = self.model, self.position
        counts = counts_of(model.wv)
        if model._tables is None or not model._tables.fit(counts, model):
            model._tables = Tables(counts, model)
        tables = model._tables
        total = position.epochs * position.epoch_ids
        ring, reuse = tuning.noise_plan(model, total)
        model._outputs.follow(model.wv, model)
        own = {"own_nodes": tuning.own_nodes(model, model._outputs.links, total), "own_share": 1 / model.workers}
        trainer = model._trainer(noise=tables.noise, ring=min(ring, 2**16), reuse=reuse, **own)
        lookup = self.lookup(corpus, tables)
        size = tuning.chunk_size(model, len(counts), corpus.length, corpus.sentences)
        entropy = np.random.SeedSequence(model.seed, spawn_key=(position.stream, position.epoch, offset))
        seed = int(entropy.generate_state(1, np.uint64)[0])

        def starts() -> Iterator[int]:
            for start in range(position.ids_done - offset, corpus.length, size):
                yield start
                if self.checkpoint_due():
                    return

        def train_chunk(start: int) -> tuple[int, int, int, float, float]:
            stop = min(start + size, corpus.length)
            first, last = self.alpha_at(offset + start), self.alpha_at(offset + stop)
            pairs = tuning.pairs_per_step(model, max(first, last), tables.repeat_chance)
            return stop - start, *trainer.train(corpus.ids(), lookup, start, stop, seed, first, last, pairs)

        with ExitStack() as stack:
            stack.callback(model._publish)
            results = stack.enter_context(closing(ordered_map(train_chunk, starts(), model.workers, trainer.halt)))
            for ids, words, examples, loss, spread in results:
                if not spread < DIVERGED:
                    raise DivergenceError(
                        f"training diverged in epoch {position.epoch + 1}: alpha={model.alpha} is too high for "
                        "this corpus, or the starting vectors were huge or NaN. Lower alpha, and train a new model."
                    )
                position.ids_done += ids
                position.trained_words += words
                position.examples += examples
                position.loss += loss
                model.running_training_loss += loss
                model.min_alpha_yet_reached = self.alpha_at(position.ids_done)
                mean = position.loss / max(position.examples, 1)
                bar.advance(ids, f"epoch {position.epoch + 1}/{position.epochs}, loss {mean:.3f}")
