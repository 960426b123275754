"""FastText: word2vec in which a word's input is the mean of its own row and its character n-grams' rows."""

from typing import Any

import numpy as np

from .._native.text.lexicon import Lexicon
from ..formats import fasttext
from ..support.checks import checked
from ..support.errors import FormatError
from ..support.files import name_of
from ..support.hints import Array, Key, Source
from ..support.machine import require_memory
from ..support.rows import Rows, padded_width
from ..training.huffman import build_tree
from ..training.weights import counts_of, locks_of, matrix_bytes, randomize
from ..vectors.subword_vectors import FastTextKeyedVectors
from .word2vec import Word2Vec


class FastText(Word2Vec):
    """It takes `Word2Vec`'s arguments, but for `softmax`, and gives vectors for unseen words too.

    N-grams of `min_n` to `max_n` characters are hashed into `bucket` rows. `max_n=0` turns them off.
    """

    KIND = "FastText"
    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int | tuple[int, int] | None = 5,
        min_count: int = 5,
        *,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 2_000_000,
        word_ngrams: int = 1,
        **settings: Any,
    ) -> None:
        if word_ngrams != 1:
            raise ValueError("word_ngrams must be 1: longer ones belong to fastText's supervised mode")
        self._ngrams = checked({"min_n": min_n, "max_n": max_n, "bucket": bucket})
        super().__init__(sentences, corpus_file, vector_size, alpha, window, min_count, sg=sg, hs=hs, **settings)

    min_n = property(lambda self: self.wv.min_n)
    max_n = property(lambda self: self.wv.max_n)
    bucket = property(lambda self: self.wv.bucket)

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.softmax:
            raise ValueError("FastText has no softmax=True: use negative sampling or hs=1")

    def _new_vectors(self) -> FastTextKeyedVectors:
        wv = FastTextKeyedVectors(self.vector_size)  # the n-grams' rows come with the vocabulary
        wv._subwords |= self._ngrams | ({"bucket": 0} if self._ngrams["max_n"] < max(self._ngrams["min_n"], 1) else {})
        return wv

    def _reset_weights(self, keys: list[Key], counts: Array) -> None:
        needed = self.estimate_memory(len(keys))["total"]
        require_memory(needed, f"{len(keys):,} words and {self.bucket:,} buckets", "Lower bucket or vector_size.")
        super()._reset_weights(keys, counts)
        self.wv._parts = Rows.zeros(self.bucket + len(keys), self.vector_size, self.workers)
        randomize(self.wv._parts.array, self.seed, workers=self.workers)
        self.wv.adjust_vectors()

    def _add_words(self, lexicon: Lexicon, counts: Array, retained: Array) -> None:
        old = len(self.wv)
        self.wv._take_in_edits()
        super()._add_words(lexicon, counts, retained)
        if len(self.wv) > old:  # a new word starts near what its n-grams say
            self.wv.vectors_vocab[old:] = self.wv._matrix()[old:]
            self.wv._show(np.vstack([self.wv._matrix()[:old], self.wv._composed()[old:]]))

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        words = vocab_size or len(self.wv)
        parts = {"vectors_vocab": matrix_bytes(self, words)["vectors"]}
        parts["vectors_ngrams"] = 4 * self.bucket * padded_width(self.vector_size)
        return super().estimate_memory(words, (report or {}) | parts)

    def _input_rows(self) -> Rows:
        return self.wv._parts

    def _input_options(self) -> dict[str, Any]:
        self.wv._take_in_edits()
        options = super()._input_options() | {"locks": None}
        if self.sg:  # the kernel's window is around the input word here, and not around the predicted one
            options["left"], options["right"] = options["right"], options["left"]
        return options | dict(zip(("bag_starts", "bags"), self.wv._word_bags()))

    def _publish(self) -> None:
        """A word shares its n-grams' rows, so a lock can only apply to their mean."""
        locks, composed, before = locks_of(self.wv), self.wv._composed(), self.wv._matrix()
        self.wv._show(composed if locks is None else before + locks[:, None] * (composed - before))
        if locks is not None:
            self.wv._match_parts(np.flatnonzero(locks != 1))


def _vectors(saved: fasttext.Model, encoding: str) -> FastTextKeyedVectors:
    arguments = saved.arguments
    wv = FastTextKeyedVectors(arguments["dim"], arguments["minn"], arguments["maxn"])
    wv._subwords |= {"bucket": arguments["bucket"], "encoding": encoding}
    wv._replace(list(saved.words), Rows(np.empty_like(saved.parts[arguments["bucket"] :])), {"count": saved.counts})
    wv._parts = Rows(saved.parts)
    wv.adjust_vectors()
    return wv


def load_facebook_vectors(path: Source, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The vectors of a fastText .bin file, for seen and unseen words."""
    return _vectors(fasttext.read(path, encoding, with_outputs=False), encoding)


def load_facebook_model(path: Source, encoding: str = "utf-8") -> FastText:
    """A fastText .bin file as a model that can train on."""
    saved = fasttext.read(path, encoding, with_outputs=True)
    given, hs = saved.arguments, saved.arguments["loss"] == fasttext.HS
    if saved.outputs is None or given["loss"] not in (fasttext.HS, fasttext.NEGATIVE_SAMPLING):
        raise FormatError(f"{name_of(path)} is supervised or has a softmax loss: use load_facebook_vectors")
    settings = {ours: given[theirs] for ours, theirs in fasttext.SETTINGS.items()} | ({"negative": 0} if hs else {})
    model = FastText(sg=int(given["model"] == fasttext.SKIPGRAM), hs=int(hs), **settings)
    model.wv, model.corpus_total_words = _vectors(saved, encoding), saved.tokens
    if hs:  # fastText's sigmoid gives the chance of the other branch
        model._outputs.nodes, model._outputs.links = Rows(-saved.outputs), build_tree(saved.counts)
    else:
        model._outputs.words = Rows(saved.outputs)
    return model


def save_facebook_model(model: FastText, path: Source, encoding: str = "utf-8") -> None:
    """Write a .bin file that Facebook's fastText loads."""
    if not isinstance(model, FastText):
        raise TypeError(f"only a FastText model can be written in fastText's format, not {type(model).__name__}")
    wv = model.wv
    if encoding.lower().replace("-", "") != wv._subwords["encoding"].lower().replace("-", ""):
        raise ValueError(f"the n-grams were hashed in {wv._subwords['encoding']}, so encoding must be that")
    wv._take_in_edits()
    outputs = model._output_rows("words" if model.negative else "nodes", "output rows").array
    arguments = {theirs: getattr(model, ours) for ours, theirs in fasttext.SETTINGS.items()} | {
        "ws": max(model._reach()),
        "minCount": int(model.min_count),
        "maxn": wv.max_n if wv.bucket else 0,
        "loss": fasttext.NEGATIVE_SAMPLING if model.negative else fasttext.HS,
        "model": fasttext.SKIPGRAM if model.sg else fasttext.CBOW,
        "wordNgrams": 1,
        "lrRate": 100,
    }
    if not model.negative:  # the file has no tree: its reader builds one from the counts, and the nodes must be its
        same_tree = np.array_equal(build_tree(counts_of(wv)), np.asarray(model._outputs.links))
        outputs = -outputs if same_tree else np.zeros_like(outputs)
    saved = fasttext.Model(
        arguments, wv.index_to_key, counts_of(wv), model.corpus_total_words, wv._parts.array, outputs
    )
    fasttext.write(path, saved, encoding)
