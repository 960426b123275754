"""`train`: from shards to a model."""

from contextlib import ExitStack
from typing import Any

from ..corpus.sources import preprocessing_of
from ..models.word2vec import Word2Vec
from ..support import limits, tuning
from ..support.checks import check_number
from ..support.files import check_writable
from ..support.hints import Path
from .cluster import Cluster, connected
from .rounds import ClusterRun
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
    """Train on Ray workers, each of which reads its own part of the corpus.

    The corpus is a path, URL, directory or corpus object, a list of those, or a Ray Dataset with one column.
    The settings are `Word2Vec`'s, where `workers` counts the threads of each Ray worker. With `resume`, the run
    goes on from the checkpoint, if there is one.
    """
    if num_workers is not None:
        num_workers = check_number("num_workers", num_workers, 1, limits.MOST_RAY_WORKERS, True)
    if refused := [name for name in ("sentences", "corpus_file", "reread") if settings.get(name)]:
        raise TypeError(f"a cluster run takes no {refused[0]}: each worker encodes its shards once")
    if checkpoint is not None:
        check_writable(checkpoint)
    elif resume:
        raise TypeError("resume=True needs a checkpoint")
    model = (Word2Vec._load_checkpoint(checkpoint, settings) if checkpoint and resume else None) or Word2Vec(**settings)
    threads = None if settings.get("workers") in (None, -1) else model.workers
    with connected(address) as ray, ExitStack() as stack:
        shards = list_shards(corpus, model.encoding)
        recipes = [preprocessing_of(shard.source) for shard in shards] or [{}]
        if any(recipe != recipes[0] for recipe in recipes):
            raise ValueError("the shards are not all tokenised in the same way")
        cluster = Cluster(ray, stack, shards, num_workers, threads)
        own_threads, model.workers = model.workers, cluster.threads
        if model._position is None:
            model._adopt_corpus(*cluster.count_words(), cluster.length, recipes[0])
            model._require_vocabulary()
            if initial_vectors is not None:
                model.warm_start(initial_vectors)
            model._begin(cluster.fingerprint, cluster.length)
        elif model._position.fingerprint != cluster.fingerprint:
            raise ValueError("the checkpoint is of a run on other shards, or with another number of workers")
        cluster.words = model.corpus_total_words
        model._run(ClusterRun, lambda: [cluster], (), checkpoint, checkpoint_every)
    model.workers, model._trim_rule, model._callbacks = own_threads, None, ()
    return model
