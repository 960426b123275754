"""Settings and weights in the kernel's terms, and the threads that train them in chunks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby, repeat, takewhile
from typing import NamedTuple

import numpy as np

from .._native import kernel
from .._native.kernel.records import Documents, Inputs, Objective, Order, Sharing, Window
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


class Tags(NamedTuple):
    """Document i starts at the id `sentences[i]` of its corpus, and trains ``rows[starts[i]:starts[i + 1]]``."""

    sentences: Array
    starts: Array
    rows: Array


class Stretch(NamedTuple):
    """A span of a corpus to train, from the run's position on."""

    corpus: EncodedCorpus
    rows: Array  # The row of each of the corpus's ids, or -1.
    offset: int  # The ids of the epoch that come before this corpus.
    stop: int  # The id of the corpus at which to end.
    boost: float = 1  # A factor on the learning rate.
    tags: Tags | None = None


def _chunks(corpus: EncodedCorpus, order: Order, starts: range) -> Iterator[tuple[int, Array]]:
    """Each start with the ids. A corpus on disk is mapped again for each group of blocks, which frees the last one."""
    span = order.group * order.block or tuning.SHUFFLE_BLOCK * 16
    for group, members in groupby(starts, lambda start: start // span):
        if order.blocks is not None:  # The next group is read while this one trains.
            corpus.read_ahead(order.blocks[group * order.group : (group + 2) * order.group] * order.block, order.block)
        yield from zip(members, repeat(corpus.ids()))


class Learner:
    """The state of a model at one moment. A new one is made after each callback, which may have changed anything."""

    def __init__(self, settings: Settings, table: Table, outputs: Outputs, documents: Table | None = None) -> None:
        self.documents = documents
        if documents and documents.matrix().shape[1] != settings.vector_size:  # This also checks the number of rows.
            raise ValueError(f"dv.vectors has {documents.size} columns, but vector_size is {settings.vector_size}")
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
            "documents": self.documents.rows if self.documents else None,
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

    def steps(self, repeat_chance: float, context: int, total_ids: int) -> plans.Steps:
        """What decides the shape of this model's steps."""
        settings, subwords = self.settings, bool(self.table.bags)
        plain = not (subwords or settings.hs or settings.softmax or settings.tag_places)
        shareable = plain and (self.locks is None or bool(settings.sg))
        return plans.Steps(settings, repeat_chance, context, total_ids, shareable, subwords)

    def tagged(self, rows: Array, tags: Tags, locks: Array | None = None) -> Documents:
        """The kernel's record for the vectors of tags."""
        if not (wanted := self.settings.tag_places):
            return Documents(rows, *tags, locks)
        if len(wrong := np.flatnonzero(np.diff(tags.starts) != wanted)):
            raise ValueError(
                f"with dm_concat=1, each document needs exactly dm_tag_count={wanted} tags, "
                f"but document {wrong[0]:,} has {np.diff(tags.starts)[wrong[0]]}"
            )
        if (padding := self.table.vocabulary.index.get("\0")) is None:
            raise ValueError("dm_concat=1 pads windows with the NUL word, which the vocabulary lacks: build it again")
        return Documents(rows, *tags, locks, padding=padding)

    def trainer(
        self,
        arrays: dict[str, Array],
        objective: Objective,
        sharing: Sharing,
        order: Order,
        documents: Documents | None = None,
    ) -> kernel.build.Trainer:
        """The kernel trusts its arrays, so they must come from `matrices`.

        A frozen objective freezes the words too. It then only measures, or trains the documents alone.
        """
        settings, bags, (left, right) = self.settings, self.table.bags, self.settings.reach
        if bags and settings.sg:  # With subwords, the kernel's window lies around the input word.
            left, right = right, left
        starts, rows = bags.lists() if bags else (None, None)
        inputs = Inputs(
            arrays["inputs"], bags.rates() if bags else self.locks, starts, rows, objective.frozen or not left + right
        )
        # Another thread may have added keys since this learner was made.
        outputs, nodes = (arrays[name][: len(self.counts)] if name in arrays else None for name in ("outputs", "nodes"))
        objective = objective._replace(outputs=outputs, nodes=nodes, links=self.links, softmax=settings.softmax)
        shrink = settings.shrink_windows and settings.window is not None and (bool(documents) or not objective.frozen)
        window = Window(left, right, shrink, bool(settings.sg), bool(settings.cbow_mean))
        return kernel.build.Trainer(settings.vector_size, inputs, objective, window, sharing, documents, order)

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
                most = max(len(each.vocabulary) for each in filter(None, (table, self.documents)))
                pad = stretch.stop >= tuning.PAD_FROM * most
                arrays = {
                    name: stack.enter_context(rows.training(pad, threads)) for name, rows in self.matrices().items()
                }
            yield arrays

    def train(self, stretch: Stretch, position: Position, record: Callable[[Trained], bool]) -> None:
        """Train a stretch. `record` gets each chunk's result in order, and answers whether to pause."""
        settings, (corpus, _, offset, stop, boost, tags) = self.settings, stretch
        lookup, total = self.lookup(corpus, stretch.rows), position.epochs * position.epoch_ids
        shares, noise = plans.text_shares(corpus, lookup), self.noise()
        repeat_chance = max(noise.repeat_chance, float(np.square(shares[1] / max(shares[1].sum(), 1e-30)).sum()))
        entropy = np.random.SeedSequence(settings.seed, spawn_key=(position.stream, offset))
        seed, negative = int(entropy.generate_state(1, np.uint64)[0]), 0 if settings.softmax else settings.negative
        draws = 64 + corpus.length * negative * plans.usual_context(settings, corpus)
        order = plans.visiting_order(settings, corpus, seed, position.epoch)
        steps = self.steps(repeat_chance, plans.usual_context(settings, corpus), total)
        objective = Objective(noise=noise.table(draws, [seed, position.epoch]) if negative else None, negative=negative)
        sharing = plans.copy_plan(settings, plans.busiest(*shares), self.links, total)
        size, finished, paused = plans.chunk_size(settings, len(self.counts), corpus, stop), dict[int, Trained](), False
        starts = range(position.ids_done - offset, stop, size)

        def train_chunk(chunk: tuple[int, Array]) -> None:
            start, ids = chunk
            end = min(start + size, stop)
            first, last = (boost * position.held_alpha(offset + at, settings) for at in (start, end - 1))
            shape = steps.shape(max(first, last))
            words, examples, loss, spread = trainer.train(ids, lookup, start, end, seed, first, last, shape)
            if not spread < limits.DIVERGED_SCORE:
                for table in filter(None, (self.table, self.documents)):
                    table.diverged = True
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
            documents = (
                tags and self.documents and self.tagged(arrays["documents"], tags, self.documents.checked_locks())
            )
            trainer = self.trainer(arrays, objective, sharing, order, documents or None)
            timer = threading.Timer(tuning.INTERRUPT_GRACE, halt)
            todo = takewhile(lambda _: not paused, _chunks(corpus, order, starts))
            try:
                with closing(ordered_map(train_chunk, todo, settings.threads, timer.start)) as results:
                    for _ in results:
                        record_finished()
            finally:
                timer.cancel()
                record_finished()
