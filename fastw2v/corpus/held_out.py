"""A corpus without the last items of its sentences, which are kept for an evaluation."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import numpy as np

from ..support.checks import check_number
from ..support.progress import Progress
from .encoded import END, Piece, ids_in
from .source import Source, View
from .sources import open_corpus


class WithoutLast(View):
    """Sequences without their last items. Train on this, and give `evaluate_next_item` the whole sequences.

    To choose settings without looking at the last item, train on ``WithoutLast(sequences, 2)`` and evaluate on
    ``WithoutLast(sequences)``.

    Parameters
    ----------
    sequences : corpus
        Anything that `Word2Vec` trains on, such as `Sequences`, lists of items or a file with one sequence a line.
    count : int
        How many items to drop from the end of each sequence. A shorter sequence stays, and is empty.

    Raises
    ------
    ValueError
        If `count` is negative.
    """

    def __init__(self, sequences: Any, count: int = 1) -> None:
        super().__init__(open_corpus(sequences, documents=True))
        self.count: int = check_number("count", count, 0, 2**31, True)

    def pieces(self, workers: int, progress: Progress) -> Generator[Piece]:
        waiting: list[Any] = []  # These keys end a piece, and only the next one tells whether they end their sequence.
        with closing(self.original.pieces(workers, progress)) as pieces:
            for lexicon, ids in pieces:
                ids = np.concatenate([ids_in(lexicon, waiting, add=True), ids]) if waiting else ids
                ends = np.append(np.flatnonzero(ids == END), len(ids))
                to_end = np.repeat(ends, np.diff(ends, prepend=-1))[: len(ids)] - np.arange(len(ids))
                unfinished = ids[ends[-2] + 1 :] if len(ends) > 1 else ids
                waiting = lexicon.keys(unfinished[max(len(unfinished) - self.count, 0) :].astype(np.int64))
                # A new lexicon keeps an item that occurs only at the ends out of the vocabulary.
                yield lexicon.renumbered(ids[(to_end > self.count) | (ids == END)])

    def stamp(self) -> Any:
        return (stamp := self.original.stamp()) and (stamp, self.count)

    def shards(self) -> list[Source]:
        return [WithoutLast(part, self.count) for part in self.original.shards()]
