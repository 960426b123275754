"""One call of `train`: epochs, chunks, the learning rate, callbacks and checkpoints."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native import kernel
from ..corpus.encoded import END, EncodedCorpus
from ..errors import DivergenceError
from ..hints import Array
from ..progress import Progress
from ..sampling import alias_table, keep_chances, noise_chances
from ..vectors.keyed import KeyedVectors
from ..workers import ordered_map
from . import tuning
from .settings import Settings
from .weights import Outputs, counts_of, locks_of

logger = logging.getLogger(__name__)

ALWAYS = 2**31  # the kernel's number for a chance of 1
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


class Tables:
    """What training derives from the counts. Kept between calls, since small updates would not repay it."""

    def __init__(self, counts: Array, settings: Settings) -> None:
        self.counts, self.sample, self.exponent = counts.copy(), settings.sample, settings.ns_exponent
        keep = keep_chances(counts, self.sample)
        self.keep = np.ceil(keep * ALWAYS).astype(np.uint32)
        noise = noise_chances(counts, self.exponent)
        self.noise = alias_table(noise)
        text = noise_chances(counts, 1) * keep
        self.repeat_chance = max(float(np.square(text / text.sum()).sum()), float(np.square(noise).sum()))

    def fit(self, counts: Array, settings: Settings) -> bool:
        same = (self.sample, self.exponent) == (settings.sample, settings.ns_exponent)
        return same and np.array_equal(self.counts, counts)


def rows_of(corpus: EncodedCorpus, wv: KeyedVectors) -> tuple[Array, Array]:
    """The corpus's ids that have a vector, and their rows."""
    rows = np.empty(len(corpus.lexicon), np.int64)
    find = wv.key_to_index.get
    for start in range(0, len(rows), 1 << 16):  # so that rare words are never all strings at once
        keys = corpus.lexicon.keys(np.arange(start, min(start + (1 << 16), len(rows)), dtype=np.int64))
        rows[start : start + len(keys)] = [find(key, -1) for key in keys]
    if len(rows) and rows.max() >= len(wv):
        raise ValueError("wv.key_to_index points past the last row of wv.vectors")
    ids = np.flatnonzero(rows >= 0)
    return ids, rows[ids]


def lookup_table(corpus: EncodedCorpus, ids: Array, rows: Array, keep: Array | int) -> Array:
    """For END and then each id: its row and its chance to stay. Unknown words never stay."""
    table = np.zeros((len(corpus.lexicon) + 1, 2), np.uint32)
    table[0] = END % 2**32, ALWAYS
    table[ids + 1, 0], table[ids + 1, 1] = rows, keep
    return table


def make_trainer(settings: Settings, wv: KeyedVectors, outputs: Outputs, **options: Any) -> kernel.Trainer:
    """The kernel trusts its arrays, so they are checked and converted here."""
    outputs.follow(wv, settings)
    left, right = settings._reach()
    arguments: dict[str, Any] = {
        "inputs": wv._rows.padded(),
        "outputs": outputs.words.padded() if outputs.words else None,
        "nodes": outputs.nodes.padded() if outputs.nodes and settings.hs else None,
        "links": outputs.links,
        "locks": locks_of(wv),
        "size": settings.vector_size,
        "left": left,
        "right": right,
        "shrink": settings.shrink_windows and settings.window is not None,
        "skipgram": settings.sg,
        "mean": settings.cbow_mean,
        "softmax": settings.softmax,
        "negative": settings._negatives(),
    }
    return kernel.Trainer(**arguments | options)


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
        self.checkpoint, self.checkpoint_every = checkpoint, checkpoint_every
        self.saved_at = time.monotonic()
        self.known: tuple[EncodedCorpus, list[Any], Array, Array] | None = None
        self.known_words = 0

    def notify(self, event: str) -> None:
        for callback in self.callbacks:
            if hook := getattr(callback, event, None):
                hook(self.model)

    def train(self) -> None:
        model, position = self.model, self.position
        model.stop_training = False
        todo = (position.epochs - position.epoch) * position.epoch_ids - position.ids_done
        with ExitStack() as stack:
            for rows in filter(None, (model.wv._rows, model._outputs.words, model._outputs.nodes)):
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
        self.known_words += len(ids)
        return lookup_table(corpus, ids, rows, tables.keep[rows])

    def stretch(self, corpus: EncodedCorpus, offset: int, bar: Progress) -> None:
        """Train to the end of a corpus that starts `offset` ids into the epoch, or until a checkpoint is due."""
        model, position = self.model, self.position
        counts = counts_of(model.wv)
        if model._tables is None or not model._tables.fit(counts, model):
            model._tables = Tables(counts, model)
        tables = model._tables
        ring, reuse = tuning.noise_plan(model, position.epochs * position.epoch_ids)
        trainer = make_trainer(model, model.wv, model._outputs, noise=tables.noise, ring=min(ring, 2**16), reuse=reuse)
        lookup = self.lookup(corpus, tables)
        size = tuning.chunk_size(model, len(counts), corpus.length, corpus.sentences)
        entropy = np.random.SeedSequence([model.seed, position.stream, position.epoch, offset])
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

        with closing(ordered_map(train_chunk, starts(), model.workers, trainer.halt)) as results:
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
