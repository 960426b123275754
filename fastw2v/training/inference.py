"""Vectors for new documents: each is trained by itself against a model that stays as it is."""

import sys
from contextlib import closing

import numpy as np

from .._native.kernel.records import Objective, Order, Sharing
from ..corpus.encoded import EncodedCorpus
from ..support import tuning
from ..support.errors import DivergenceError
from ..support.hints import Array
from ..support.rows import padded_zeros
from ..support.sums import bands
from ..support.threads import ordered_map
from .learner import Learner, Tags


def infer(learner: Learner, corpus: EncodedCorpus) -> Array:
    """A row for each sentence. Nothing here may depend on the corpus as a whole, or a row would depend on its batch."""
    settings, rows = learner.settings, learner.table.vocabulary.find(corpus.lexicon)
    known = np.flatnonzero(rows >= 0)
    # Unknown words go first, since subsampling draws by position.
    sentences, ids = corpus.known_words(known, known)
    count, matrices = len(sentences) - 1, learner.matrices()
    outputs = (matrices.get("outputs") or matrices["nodes"]).values
    if not (outputs[:99].any() or outputs.any()):
        raise RuntimeError("the output weights are untrained: word vectors alone cannot infer a document's vector")
    vectors = padded_zeros(count, settings.vector_size)
    if not len(ids):
        return vectors[:, : settings.vector_size].copy()

    places = settings.tag_places or 1
    tags = Tags(sentences, np.arange(count + 1) * places, np.arange(count, dtype=np.int32).repeat(places))
    noise, negative = learner.noise(), 0 if settings.softmax else settings.negative
    objective = Objective(noise=noise.table(sys.maxsize, 0) if negative else None, negative=negative, frozen=True)
    arrays = {name: matrix.for_reading() for name, matrix in matrices.items()}
    trainer = learner.trainer(arrays, objective, Sharing(), Order(), learner.tagged(vectors, tags))
    # A reused noise word would push the same document again.
    steps = learner.steps(noise.repeat_chance, sum(settings.reach) // 2 + 1, sys.maxsize)
    shape = steps.shape(max(settings.alpha, settings.min_alpha))._replace(reuse=1, ring=tuning.INFERENCE_RING)
    lookup, seed = learner.lookup(corpus, rows), settings.seed % 2**64

    def train(band: tuple[int, int]) -> None:
        trainer.infer(ids, lookup, band[0], band[1], seed, settings.epochs, settings.alpha, settings.min_alpha, shape)

    size = min(tuning.INFERRED_IDS // max(settings.epochs, 1), max(len(ids) // (4 * settings.threads), 256))
    # One short document needs no thread, but Ctrl-C must be able to stop a long one.
    halt = trainer.halt if len(ids) * settings.epochs > tuning.INFERRED_IDS else None
    with closing(ordered_map(train, bands(sentences, size), settings.threads, halt)) as results:
        list(results)
    if not np.isfinite(vectors).all():
        raise DivergenceError(f"inference diverged: alpha={settings.alpha} is too high, or the model holds NaN")
    return np.ascontiguousarray(vectors[:, : settings.vector_size])
