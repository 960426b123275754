"""Settings and weights in the kernel's terms, and the threads that train them in chunks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from .._native import kernel
from .._native.kernel.records import Inputs, Objective, Sharing, Window
from ..corpus.encoded import EncodedCorpus
from ..corpus.sampling import Noise, keep_chances
from ..support import limits, tuning
from ..support.errors import DivergenceError
from ..support.hints import Array
from ..support.rows import Rows
from ..support.threads import ordered_map
from ..vectors.table import Table
from . import plans
from .outputs import Outputs
from .position import Position, Trained
from .settings import Settings


class Stretch(NamedTuple):
    """A span of a corpus to train, from the run's position on."""

    corpus: EncodedCorpus
    rows: Array  # The row of each of the corpus's ids, or -1.
    offset: int  # The ids of the epoch that come before this corpus.
    stop: int  # The id of the corpus at which to end.
    boost: float = 1  # A factor on the learning rate.


class Learner:
    """The state of a model at one moment. A new one is made after each callback, which may have changed anything."""

    def __init__(self, settings: Settings, table: Table, outputs: Outputs) -> None:
        with table.editing:
            settings.check_objectives(len(table.vocabulary), table.bags is not None)
            self.settings, self.table, self.outputs = settings, table, outputs.aligned(table, settings)
            self.counts, self.locks, self.links = table.vocabulary.counts, table.checked_locks(), outputs.links

    def matrices(self) -> dict[str, Rows]:
        """The matrices that the objectives in use train."""
        matrices = {
            "inputs": self.table.bags.parts if self.table.bags else self.table.rows,
            "outputs": self.outputs.words if self.settings.has_word_outputs else None,
            "nodes": self.outputs.nodes if self.settings.hs else None,
        }
        return {name: rows for name, rows in matrices.items() if rows}

    def noise(self) -> Noise:
        return self.outputs.noise(self.counts, self.settings.ns_exponent)

    def lookup(self, corpus: EncodedCorpus, rows: Array) -> Array:
        """The kernel's table of each id's row, and of its chance to survive subsampling."""
        ids = np.flatnonzero((rows >= 0) & (rows < len(self.counts)))
        return corpus.lookup(
            ids, rows[ids], keep_chances(self.counts[rows[ids]], self.settings.sample, self.counts.sum())
        )

    def trainer(self, arrays: dict[str, Array], objective: Objective, sharing: Sharing) -> kernel.build.Trainer:
        """The kernel trusts its arrays, so they must come from `matrices`. A frozen objective only measures."""
        settings, bags, (left, right) = self.settings, self.table.bags, self.settings.reach
        if bags and settings.sg:  # With subwords, the kernel's window lies around the input word.
            left, right = right, left
        starts, rows = bags.lists() if bags else (None, None)
        inputs = Inputs(arrays["inputs"], None if bags else self.locks, starts, rows, objective.frozen)
        # Another thread may have added keys since this learner was made.
        outputs, nodes = (arrays[name][: len(self.counts)] if name in arrays else None for name in ("outputs", "nodes"))
        objective = objective._replace(outputs=outputs, nodes=nodes, links=self.links, softmax=settings.softmax)
        shrink = settings.shrink_windows and settings.window is not None and not objective.frozen
        window = Window(left, right, shrink, bool(settings.sg), bool(settings.cbow_mean))
        return kernel.build.Trainer(settings.vector_size, inputs, objective, window, sharing)

    @contextmanager
    def _open_matrices(self, stretch: Stretch, position: Position) -> Iterator[dict[str, Array]]:
        """Arrays for the kernel. When the block ends, E and every array that a user holds are current."""
        table, bags, locks, threads = self.table, self.table.bags, self.locks, self.settings.threads
        with ExitStack() as stack:
            with table.editing:
                if bags:
                    # Locked words are dealt with at a corpus's two ends only, so that a pause changes nothing.
                    words = bags.sharing_rows(stretch.rows[stretch.rows >= 0])
                    words = words[words < len(self.counts)]
                    free = words if locks is None else words[locks[words] == 1]
                    bags.take_in(table.rows, words if position.ids_done == stretch.offset else free)

                    def show() -> None:
                        with table.editing:
                            bags.show(
                                table.rows, words if position.ids_done >= stretch.offset + stretch.stop else free, locks
                            )

                    stack.callback(show)
                arrays = {
                    name: stack.enter_context(
                        rows.training(stretch.stop >= tuning.PAD_FROM * len(self.counts), threads)
                    )
                    for name, rows in self.matrices().items()
                }
            yield arrays

    def train(self, stretch: Stretch, position: Position, record: Callable[[Trained], bool]) -> None:
        """Train a stretch. `record` gets each chunk's result in order, and answers whether to pause."""
        settings, (corpus, _, offset, stop, boost) = self.settings, stretch
        lookup, total = self.lookup(corpus, stretch.rows), position.epochs * position.epoch_ids
        shares, noise = plans.text_shares(corpus, lookup), self.noise()
        repeat_chance = max(noise.repeat_chance, float(np.square(shares[1] / max(shares[1].sum(), 1e-30)).sum()))
        entropy = np.random.SeedSequence(settings.seed, spawn_key=(position.stream, position.epoch, offset))
        seed, negative = int(entropy.generate_state(1, np.uint64)[0]), 0 if settings.softmax else settings.negative
        draws = 64 + corpus.length * negative * plans.usual_context(settings, corpus)
        ring, reuse = plans.noise_plan(settings, corpus, total)
        objective = Objective(
            noise=noise.table(draws, seed) if negative else None, negative=negative, ring=ring, reuse=reuse
        )
        sharing = plans.copy_plan(settings, plans.busiest(*shares), self.links, total)
        size, finished, paused = plans.chunk_size(settings, len(self.counts), corpus, stop), dict[int, Trained](), False
        starts = range(position.ids_done - offset, stop, size)

        def train_chunk(start: int) -> None:
            end = min(start + size, stop)
            first, last = (boost * position.alpha_at(offset + at, settings) for at in (start, end))
            pairs = plans.pairs_per_step(settings, max(first, last), repeat_chance)
            words, examples, loss, spread = trainer.train(corpus.ids(), lookup, start, end, seed, first, last, pairs)
            if not spread < limits.DIVERGED_SCORE:
                self.table.diverged = True
                raise DivergenceError(
                    f"training diverged in epoch {position.epoch + 1}: alpha={settings.alpha} is too high for "
                    "this corpus, or the starting vectors were huge or NaN. Lower alpha, and train a new model."
                )
            if not timer.finished.is_set():
                finished[start] = Trained(end - start, words, examples, loss)

        def halt() -> None:
            timer.cancel()  # This marks the chunks that are cut short, so that they are not recorded.
            trainer.halt()

        def record_finished() -> None:
            nonlocal paused
            while result := finished.pop(position.ids_done - offset, None):
                paused = record(result) or paused

        with self._open_matrices(stretch, position) as arrays:
            trainer, timer = self.trainer(arrays, objective, sharing), threading.Timer(tuning.INTERRUPT_GRACE, halt)
            todo = takewhile(lambda _: not paused, starts)
            try:
                with closing(ordered_map(train_chunk, todo, settings.threads, timer.start)) as results:
                    for _ in results:
                        record_finished()
            finally:
                timer.cancel()
                record_finished()
