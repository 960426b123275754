"""In each round of a run, every worker trains a replica on some of its text, and merges one block of rows."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from typing import Any

from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.errors import DivergenceError
from ..support.hints import Array
from ..training.feeds import Feed
from ..training.learner import Learner
from ..training.position import Position, Trained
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


class ClusterFeed(Feed):
    """A cluster as the corpus of an ordinary model. The model gets the weights back when an epoch ends or pauses."""

    OTHER = "the checkpoint is of a run on other shards, or with another number of workers"

    def __init__(self, cluster: Cluster, preprocessing: dict[str, Any], has_callbacks: bool) -> None:
        self._cluster, self.preprocessing, self._has_callbacks = cluster, preprocessing, has_callbacks
        self.length, self.fingerprint = cluster.length, cluster.fingerprint
        self._blueprint: Any = None

    def counts(self) -> tuple[Lexicon, Array]:
        return self._cluster.count_words()

    def parts(self) -> Iterable[Any]:
        return [self._cluster]

    def train(
        self, part: Any, offset: int, learner: Learner, position: Position, record: Callable[[Trained], bool]
    ) -> None:
        cluster, table, matrices = self._cluster, learner.table, learner.matrices()
        ray, workers, count = cluster.ray, cluster.workers, len(cluster.workers)
        boost, words = boost_of(learner.settings.alpha, count), len(learner.counts)
        if self._blueprint is None or self._has_callbacks:  # They may have changed the settings or the vocabulary.
            settings, keys = replace(learner.settings, workers=cluster.threads), table.vocabulary.keys[:words]
            self._blueprint = ray.put(Blueprint(settings, keys, learner.counts, table.locks, learner.links))
        # If a node is lost, Ray rebuilds what it held from these.
        first = [
            ray.put({name: rows.values[n:words:count].copy() for name, rows in matrices.items()}) for n in range(count)
        ]
        blocks, before, paused = first, asdict(position), False
        try:
            while position.ids_done < cluster.length and not paused:
                work = Round(
                    self._blueprint, position, round_end(position, count, cluster.threads), boost, cluster.surveys
                )
                totals, moments, *changes = zip(*cluster.call("train", work, *blocks, results=2 + count))
                blocks = [workers[n].merge.remote(blocks[n], boost, moments[n], *changes[n]) for n in range(count)]
                del moments, changes  # Ray can then free them once they are merged.
                paused = record(Trained.total(cluster.get(list(totals)))._replace(ids=work.stop - position.ids_done))
            merged = cluster.get(blocks)
        except BaseException as error:
            table.diverged |= isinstance(error, DivergenceError)
            for name, value in before.items():  # The model's weights have not moved, so its position must not either.
                setattr(position, name, value)
            raise
        for n, block in enumerate(merged):
            for name, rows in matrices.items():
                rows.write(slice(n, words, count), block[name])
