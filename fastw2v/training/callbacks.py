"""Hooks around training and its epochs."""

from typing import Any


class CallbackAny2Vec:
    """Override any of these methods, and pass an instance in `callbacks`.

    They run in the calling thread while the workers rest, so they may query and change the model.
    Set ``model.stop_training = True`` to end training early.
    """

    def on_train_begin(self, model: Any) -> None:
        """Run before the first epoch.

        Parameters
        ----------
        model : Word2Vec
            The model in training.
        """

    def on_epoch_begin(self, model: Any) -> None:
        """Run before each epoch.

        Parameters
        ----------
        model : Word2Vec
            The model in training.
        """

    def on_epoch_end(self, model: Any) -> None:
        """Run after each epoch, whose mean loss is ``model.loss_history[-1]``.

        Parameters
        ----------
        model : Word2Vec
            The model in training.
        """

    def on_train_end(self, model: Any) -> None:
        """Run after the last epoch, also when a callback ended training early.

        Parameters
        ----------
        model : Word2Vec
            The model in training.
        """
