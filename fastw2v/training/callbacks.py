"""Hooks around training and its epochs."""

from typing import Any


class CallbackAny2Vec:
    """Override any of these. They run in the calling thread while the workers rest.

    Set `model.stop_training = True` to end training early.
    """

    def on_train_begin(self, model: Any) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """After each epoch, whose mean loss is `model.loss_history[-1]`."""

    def on_train_end(self, model: Any) -> None:
        """After the last epoch, also when a callback ended training early."""
