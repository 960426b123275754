"""`train`: from shards to a model."""

import os
from contextlib import ExitStack
from typing import Any

from ..corpus.source import Source
from ..corpus.sources import open_corpus
from ..models.word2vec import Word2Vec
from ..support import limits, tuning
from ..support.checks import check_number
from ..support.hints import Path
from ..support.outputs import check_outputs
from .cluster import Cluster, connected
from .rounds import ClusterFeed
from .shards import list_shards


def train(
    corpus: Any,
    num_workers: int | None = None,
    *,
    address: str | None = None,
    checkpoint: Path | None = None,
    checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    resume: bool = False,
    initial_vectors: Any = None,
    **settings: Any,
) -> Word2Vec:
    """Train `Word2Vec` on Ray workers, each of which reads its own part of the corpus. This needs the `ray` extra.

    Parameters
    ----------
    corpus : corpus
        A path, URL, directory or corpus object, a list of those, or a Ray Dataset with one column.
    num_workers : int, optional
        Ray workers, each with a whole copy of the model. The default is one for each node.
    address : str, optional
        The head's HOST:PORT, "auto" or "local". By default it is the running Ray, or `RAY_ADDRESS`, or a private one.
    checkpoint, checkpoint_every, initial_vectors
        As in `Word2Vec`.
    resume : bool
        Go on from the checkpoint, if there is one.
    **settings
        `Word2Vec`'s other arguments, but for `reread`. `workers` counts the threads of each Ray worker.

    Returns
    -------
    Word2Vec

    Raises
    ------
    FormatError
        If a shard cannot be read.
    ValueError
        If the checkpoint is of a run with other settings, shards or number of workers.
    RuntimeError
        If a worker keeps dying.
    """
    if num_workers is not None:
        num_workers = check_number("num_workers", num_workers, 1, limits.MOST_RAY_WORKERS, True)
    if refused := [name for name in ("sentences", "corpus_file", "reread") if settings.get(name)]:
        raise TypeError(f"a cluster run takes no {refused[0]}: each worker encodes its shards once")
    if settings.get("features") is not None:
        raise TypeError("a cluster run takes no features: train on one machine")
    if resume and checkpoint is None:
        raise TypeError("resume=True needs a checkpoint")
    wanted, callbacks = Word2Vec(**settings).settings, list(settings.get("callbacks") or ())
    saving: dict[str, Any] = {"checkpoint": checkpoint, "checkpoint_every": checkpoint_every, "callbacks": callbacks}
    items = corpus if isinstance(corpus, list | tuple) else [corpus]
    named = [item for item in items if isinstance(item, str | os.PathLike | Source)]
    check_outputs([checkpoint], [file for item in named for file in open_corpus(item).files()])
    model = Word2Vec.from_checkpoint(checkpoint, **settings) if checkpoint and resume else None
    with connected(address) as ray, ExitStack() as stack:
        shards = list_shards(corpus, wanted.encoding)
        recipes = [shard.source.preprocessing() for shard in shards] or [{}]
        if any(recipe != recipes[0] for recipe in recipes):
            raise ValueError("the shards are not all tokenised in the same way")
        feed = ClusterFeed(Cluster(ray, stack, shards, num_workers, wanted.workers), recipes[0], bool(callbacks))
        if model is None:
            return Word2Vec(feed, initial_vectors=initial_vectors, **settings | saving)
        model.resume(feed, **saving)
        return model
