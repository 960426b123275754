"""The probabilities that a trained model gives to sentences and to words."""

from itertools import compress

import numpy as np

from .._native.kernel.records import Objective, Order, Shape, Sharing
from ..corpus.encoded import END, EncodedCorpus
from ..support.hints import Array, Key
from ..vectors.queries import best_places
from ..vectors.search import cosines
from . import huffman
from .learner import Learner


def sentence_scores(learner: Learner, corpus: EncodedCorpus, sentences: int | None) -> Array:
    """The log probability of each sentence. The kernel writes nothing, so a mapped model is not copied."""
    learner.settings.require_word_contexts()
    learner.table.reconcile()
    rows = learner.table.vocabulary.find(corpus.lexicon)
    lookup, ids = corpus.lookup(np.flatnonzero(rows >= 0), rows[rows >= 0]), corpus.ids()
    arrays = {name: matrix.for_reading() for name, matrix in learner.matrices().items()}
    trainer = learner.trainer(arrays, Objective(frozen=True), Sharing(), Order())
    ends = np.flatnonzero(ids == END)[:sentences].tolist()
    return -np.array(
        [trainer.train(ids, lookup, a, b, 0, 0, 0, Shape())[2] for a, b in zip([0, *ends], ends)], np.float32
    )


def likeliest_words(learner: Learner, context: list[Key], topn: int) -> list[tuple[Key, float]] | None:
    learner.settings.require_word_contexts()
    table, matrices = learner.table, learner.matrices()
    vectors = table.vectors(list(compress(context, table.have_vectors(context))))
    if not len(vectors):
        return None
    outputs = (matrices.get("outputs") or matrices["nodes"]).values
    hidden = vectors.mean(0) if learner.settings.cbow_mean else vectors.sum(0)
    # BLAS rounds padded and contiguous rows differently, so a loaded model would give other digits.
    logits = cosines(outputs, hidden, dot=True).astype(np.float64)
    if not logits.any() and not outputs.any():
        raise RuntimeError("the output weights are untrained: word vectors alone cannot predict")
    if "outputs" not in matrices:
        logits = huffman.word_log_chances(np.asarray(learner.links), logits)
    chances = np.exp(logits - logits.max())
    chances /= chances.sum()
    best = best_places(chances, topn)
    return list(zip(table.vocabulary.keys_at(best), chances[best].tolist()))
