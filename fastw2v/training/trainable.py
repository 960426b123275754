"""The part of a model that training reads and writes."""

from typing import Any

from .._native import kernel
from ..corpus.sampling import Tables
from ..support.rows import Rows
from ..vectors.keyed import KeyedVectors
from .settings import Settings
from .weights import Outputs, counts_of, locks_of


class Trainable(Settings):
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
        return {"locks": locks_of(self.wv), "left": left, "right": right}

    def _publish(self) -> None:
        """Bring `wv` up to date, if the kernel has trained other rows than its own."""

    def _sampling(self) -> Tables:
        """Kept between calls, since small updates would not repay building them."""
        counts = counts_of(self.wv)
        if self._tables is None or not self._tables.fit(counts, self.sample, self.ns_exponent):
            self._tables = Tables(counts, self.sample, self.ns_exponent)
        return self._tables

    def _matrices(self) -> dict[str, Rows]:
        """Those that the objectives in use train."""
        outputs = self._outputs
        outputs.follow(self.wv, self)
        matrices = {
            "inputs": self._input_rows(),
            "outputs": outputs.words if self.negative or self.softmax else None,
            "nodes": outputs.nodes if self.hs else None,
        }
        return {name: rows for name, rows in matrices.items() if rows}

    def _trainer(self, **options: Any) -> kernel.build.Trainer:
        """The kernel trusts its arrays, so they are checked and converted here."""
        arguments: dict[str, Any] = {
            **self._input_options(),
            "outputs": None,
            "nodes": None,
            **{name: rows.padded() for name, rows in self._matrices().items()},
            "links": self._outputs.links,
            "size": self.vector_size,
            "shrink": self.shrink_windows and self.window is not None,
            "skipgram": self.sg,
            "mean": self.cbow_mean,
            "softmax": self.softmax,
            "negative": self._negatives(),
        }
        return kernel.build.Trainer(**arguments | options)
