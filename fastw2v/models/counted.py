"""What the models that start from counts share."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

from ..corpus.encoded import EncodedCorpus
from ..corpus.selection import frequent_ids
from ..corpus.sources import encode, open_corpus
from ..formats.native import Contents
from ..formats.saved import Saved
from ..support.checks import CommonSettings, Setting
from ..support.hints import Array
from ..support.rows import Rows
from ..vectors.keyed import KeyedVectors
from ..vectors.splitting import Segmenter
from ..vectors.table import Table
from ..vectors.vocabulary import Vocabulary
from .common import record_of, vectors_of


class CountedModel(Saved):
    """A model that trains in its constructor. What it measures are plain attributes, which are saved with it."""

    __slots__ = ("settings", "wv")
    SETTINGS: ClassVar[type[CommonSettings]] = CommonSettings
    DOCUMENTS: ClassVar[bool] = False  # Whether a blank line counts as a sentence.
    settings: Any
    wv: KeyedVectors

    vector_size = Setting[int]()
    min_count = Setting[float]()
    max_final_vocab = Setting[int | None]()
    seed = Setting[int]()
    workers = Setting[int](read="threads")
    encoding = Setting[str]()

    def _fit(self, corpus: EncodedCorpus, ids: Array, vocabulary: Vocabulary, progress: bool | None) -> Array:
        """A vector for each of the ids, which are the vocabulary's keys."""
        raise NotImplementedError

    def _train(self, source: Any, settings: CommonSettings, progress: bool | None) -> None:
        self.settings = settings
        corpus = encode(open_corpus(source, self.encoding, documents=self.DOCUMENTS), self.workers, show=progress)
        ids = frequent_ids(corpus.counts, self.min_count, self.max_final_vocab)
        if not len(ids):
            raise RuntimeError(f"the vocabulary is empty: no word reaches min_count={self.min_count}")
        self.corpus_count, self.corpus_total_words = corpus.sentences, corpus.words
        vocabulary = Vocabulary(corpus.lexicon.keys(ids), {"count": corpus.counts[ids]})
        vectors = self._fit(corpus, ids, vocabulary, progress)
        self.wv = KeyedVectors.from_table(Table(vocabulary, Rows(vectors)), corpus.preprocessing)

    def tokenize(self, text: str, segmenter: Segmenter | None = None) -> list[str]:
        """Split raw text into words as the corpus was split, and join its phrases.

        Parameters
        ----------
        text, segmenter
            As in `KeyedVectors.tokenize`.

        Returns
        -------
        list of str
        """
        return self.wv.tokenize(text, segmenter)

    def to_contents(self) -> Contents:
        return Contents(self.KIND, {"settings": asdict(self.settings)}, wv=self.wv)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        contents.require(cls.KIND)
        model = cls.__new__(cls)
        model.wv, model.settings = vectors_of(contents), record_of(cls.SETTINGS, contents.meta["settings"])
        return model

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}>"
