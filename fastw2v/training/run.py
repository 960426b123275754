"""One call of `train`: its epochs, callbacks, progress and checkpoints."""

import logging
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..support.progress import Progress
from .feeds import Feed
from .learner import Learner
from .position import History, Position, Trained
from .settings import Settings

logger = logging.getLogger(__name__)


class Hooks(NamedTuple):
    """All that a run knows of its model."""

    learner: Callable[[], Learner]  # It gives the settings and the weights as they are now.
    notify: Callable[[str], bool]  # It calls the callbacks' method of this name, and tells whether to stop.
    checkpoint: Callable[[], None] | None
    checkpoint_every: float


class Run:
    def __init__(self, feed: Feed, position: Position, history: History, hooks: Hooks) -> None:
        self._feed, self._position, self._history, self._hooks = feed, position, history, hooks
        self._saved_at = time.monotonic()

    def train(self, show: bool | None) -> None:
        """Train to the last epoch, or until a callback stops the run. Ctrl-C saves a checkpoint, if there is one."""
        position, notify = self._position, self._hooks.notify
        todo = (position.epochs - position.epoch) * position.epoch_ids - position.ids_done
        try:
            with Progress("Training", " words", todo, show) as bar:
                stop = notify("on_train_begin")
                while position.epoch < position.epochs and not stop:
                    if not position.ids_done and notify("on_epoch_begin"):
                        break
                    self._train_epoch(bar)
                    stop = notify("on_epoch_end")
                    if self._checkpoint_due():
                        self._save()
        except KeyboardInterrupt:
            self._save()
            raise

    def _train_epoch(self, bar: Progress) -> None:
        position, history = self._position, self._history
        began, offset, words = time.perf_counter(), 0, 0

        for part in self._feed.parts_at(position):
            while position.ids_done < offset + part.length:
                learner = self._hooks.learner()
                self._feed.train(part, offset, learner, position, partial(self._record, learner.settings, bar))
                if position.ids_done < offset + part.length:
                    self._save()
            offset += part.length
            words += part.words
        position.raw_words += words
        loss = position.loss / position.examples if position.examples else float("nan")
        position.epoch, position.ids_done, position.loss, position.examples = position.epoch + 1, 0, 0.0, 0
        history.loss_history.append(loss)
        seconds = time.perf_counter() - began
        history.total_train_time += seconds
        logger.info("epoch %d of %d: loss %.4f, %.0f words/s", position.epoch, position.epochs, loss, offset / seconds)

    def _record(self, settings: Settings, bar: Progress, trained: Trained) -> bool:
        position, history = self._position, self._history
        position.ids_done += trained.ids
        position.trained_words += trained.words
        position.examples += trained.examples
        position.loss += trained.loss
        history.running_training_loss += trained.loss
        history.min_alpha_yet_reached = position.alpha_at(position.ids_done, settings)
        mean = position.loss / max(position.examples, 1)
        bar.advance(trained.ids, f"epoch {position.epoch + 1}/{position.epochs}, loss {mean:.3f}")
        return self._checkpoint_due()

    def _checkpoint_due(self) -> bool:
        return self._hooks.checkpoint is not None and time.monotonic() - self._saved_at >= self._hooks.checkpoint_every

    def _save(self) -> None:
        try:
            if self._hooks.checkpoint:
                self._hooks.checkpoint()
        except Exception as error:  # Each kind of storage has errors of its own, and none is worth the run.
            warnings.warn(f"the checkpoint could not be written, and training goes on: {error}", stacklevel=2)
        self._saved_at = time.monotonic()
