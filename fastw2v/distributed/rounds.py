"""In each round of a run, every worker trains a replica on some of its text, and merges one block of rows."""

import math
from collections.abc import Generator
from typing import Any

from ..models.word2vec import Word2Vec
from ..support import tuning
from ..training.chunks import Position, Trained
from ..training.epochs import Run
from .cluster import Cluster
from .merging import boost_of
from .worker import Blueprint, Round


def round_end(position: Position, workers: int, threads: int) -> int:
    """Rounds start short, since replicas that began far from any optimum would each find another one."""
    done = position.epoch * position.epoch_ids + position.ids_done
    rounds = min(tuning.ROUNDS_PER_WORKER * workers, tuning.MOST_ROUNDS) if workers > 1 else 1
    limits = [position.epochs * position.epoch_ids / rounds, tuning.LONGEST_ROUND * workers * threads]
    length = min(*limits, max(tuning.FIRST_ROUND * workers, tuning.ROUND_GROWTH * done)) if workers > 1 else min(limits)
    left = position.epoch_ids - position.ids_done
    return position.ids_done + math.ceil(left / max(round(left / length), 1))


class ClusterRun(Run):
    """The driver holds the weights only between stretches, which is when callbacks and checkpoints need them."""

    model: Word2Vec
    blueprint: Any = None

    def stretch(self, corpus: Cluster, offset: int) -> Generator[Trained, None, None]:
        ray, workers, position, count = corpus.ray, corpus.workers, self.position, len(corpus.workers)
        matrices = {name: rows.padded()[:, : self.model.vector_size] for name, rows in self.model._matrices().items()}
        boost = boost_of(self.model.alpha, count)
        if self.blueprint is None or self.callbacks:  # they may have changed the settings or the vocabulary
            self.blueprint = ray.put(Blueprint.of(self.model))
        # If a node is lost, Ray rebuilds what it held from these.
        first = [ray.put({name: rows[n::count].copy() for name, rows in matrices.items()}) for n in range(count)]
        blocks = first
        while True:
            work = Round(self.blueprint, position, round_end(position, count, corpus.threads), boost, corpus.surveys)
            totals, moments, *changes = zip(*corpus.call("train", work, *blocks, results=2 + count))
            blocks = [workers[n].merge.remote(blocks[n], boost, moments[n], *changes[n]) for n in range(count)]
            del moments, changes  # so that Ray frees them once they are merged
            yield Trained.total(corpus.get(list(totals)))._replace(ids=work.stop - position.ids_done)
            if position.ids_done == corpus.length or self.checkpoint_due():
                break
        for n, block in enumerate(corpus.get(blocks)):
            for name, rows in matrices.items():
                rows[n::count] = block[name]
