"""One call of `train`: its epochs, callbacks, progress and checkpoints."""

import logging
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from typing import Any

from ..corpus.encoded import EncodedCorpus
from ..support.checks import check_number
from ..support.hints import Array
from ..support.progress import Progress
from .chunks import Position, Trained, rows_of, train_chunks
from .trainable import Trainable

logger = logging.getLogger(__name__)

# Gives the corpora of one epoch. Each has a `length` in ids and a number of `words`.
Corpora = Callable[[], Iterable[Any]]


class Run:
    def __init__(
        self,
        model: Trainable,
        position: Position,
        read: Corpora,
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
                with closing(self.stretch(corpus, offset)) as results:
                    for trained in results:
                        self.record(trained, bar)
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

    def record(self, trained: Trained, bar: Progress) -> None:
        model, position = self.model, self.position
        position.ids_done += trained.ids
        position.trained_words += trained.words
        position.examples += trained.examples
        position.loss += trained.loss
        model.running_training_loss += trained.loss
        model.min_alpha_yet_reached = position.alpha_at(position.ids_done, model)
        mean = position.loss / max(position.examples, 1)
        bar.advance(trained.ids, f"epoch {position.epoch + 1}/{position.epochs}, loss {mean:.3f}")

    def stretch(self, corpus: Any, offset: int) -> Generator[Trained, None, None]:
        """Train to the end of a corpus that starts `offset` ids into the epoch, or until a checkpoint is due."""
        model, keys = self.model, self.model.wv.index_to_key
        # A callback may have changed the vocabulary.
        if not self.known or self.known[0] is not corpus or self.known[1] != keys:
            self.known = corpus, list(keys), *rows_of(corpus, model.wv)
        _, _, ids, rows = self.known
        lookup = corpus.lookup(ids, rows, model._sampling().keep[rows])
        return train_chunks(model, corpus, lookup, self.position, offset, corpus.length, self.checkpoint_due)
