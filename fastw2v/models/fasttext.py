"""FastText: word2vec in which a word's input is the mean of its own row and its character n-grams' rows."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from ..corpus.selection import TrimRule
from ..formats.native import Contents
from ..support import tuning
from ..support.hints import Path
from ..training.settings import Settings
from ..vectors.bags import NGrams
from ..vectors.stored_parts import Origin
from ..vectors.subword_vectors import FastTextKeyedVectors
from .word2vec import Word2Vec


class FastText(Word2Vec):
    """Word vectors that also cover unseen words, with gensim's arguments and defaults.

    It has all of `Word2Vec`'s methods and attributes. Its keys must be strings.

    Parameters
    ----------
    min_n, max_n : int
        The shortest and the longest character n-gram. ``max_n=0`` turns n-grams off.
    bucket : int
        The number of rows that the n-grams are hashed into. They take most of the model's memory.
    word_ngrams : {1}
        Longer ones belong to fastText's supervised mode, which is not here.
    sentences, corpus_file, sg, hs, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers
        As in `Word2Vec`.
    min_alpha, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, sorted_vocab, trim_rule, batch_words
        As in `Word2Vec`.
    callbacks, max_final_vocab, shrink_windows, compute_loss, comment, per_pair, reread, encoding, progress
        As in `Word2Vec`.
    shuffle, output_start, initial_vectors, checkpoint, checkpoint_every
        As in `Word2Vec`.

    Attributes
    ----------
    wv : FastTextKeyedVectors
        The vectors of seen and unseen words.

    Raises
    ------
    TypeError
        If the corpus holds integers. The other errors are `Word2Vec`'s.
    """

    __slots__ = ("_wanted_ngrams",)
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
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10_000,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        compute_loss: bool = False,
        comment: Any = None,
        shuffle: bool = True,
        output_start: float = 0.3,
        per_pair: bool = False,
        reread: bool = False,
        encoding: str = "utf-8",
        progress: bool | None = None,
        initial_vectors: Any = None,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> None:
        if word_ngrams != 1:
            raise ValueError("word_ngrams must be 1: longer ones belong to fastText's supervised mode")
        ngrams = NGrams(min_n, max_n, bucket)
        self._wanted_ngrams = ngrams if ngrams.max_n >= max(ngrams.min_n, 1) else NGrams(min_n, max_n, 0)
        super().__init__(
            sentences, corpus_file, vector_size, alpha, window, min_count, max_vocab_size, sample, seed, workers,
            min_alpha, sg, hs, negative, ns_exponent, cbow_mean, hashfxn, epochs, null_word, trim_rule, sorted_vocab,
            batch_words, compute_loss, callbacks, comment, max_final_vocab, shrink_windows, per_pair=per_pair,
            shuffle=shuffle, output_start=output_start, reread=reread, encoding=encoding, progress=progress,
            initial_vectors=initial_vectors, checkpoint=checkpoint, checkpoint_every=checkpoint_every,
        )  # fmt: skip

    def _empty_vectors(self, settings: Settings) -> FastTextKeyedVectors:
        ngrams = self._wanted_ngrams
        settings.require_room(0, ngrams.bucket)
        return FastTextKeyedVectors(settings.vector_size, ngrams.min_n, ngrams.max_n, ngrams.bucket)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        self = super().from_contents(contents)
        if (bags := self.wv.table.subwords) and bags.origin is None:  # With it, an older model is saved small too.
            bags.origin = Origin.of_seed(self.seed)
        return self

    @property
    def min_n(self) -> int:
        """The shortest n-gram, in characters."""
        return self.wv.min_n

    @property
    def max_n(self) -> int:
        """The longest n-gram, in characters."""
        return self.wv.max_n

    @property
    def bucket(self) -> int:
        """The number of rows that the n-grams are hashed into."""
        return self.wv.bucket
