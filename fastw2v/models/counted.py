"""What the models that start from counts share."""

from typing import Any, ClassVar, Self

from ..corpus.encoded import EncodedCorpus
from ..corpus.selection import frequent_ids
from ..corpus.sources import encode
from ..counts.pairs import check_weighting
from ..formats import native
from ..formats.saved import load_saved
from ..phrases.preprocessing import Tokenizing
from ..support.checks import checked
from ..support.hints import Array, Source
from ..support.rows import Rows
from ..vectors.keyed import KeyedVectors, own_attributes, restore_attributes
from .base import one_corpus

NOT_SETTINGS = ("self", "sentences", "corpus_file", "progress")


class CountedModel(Tokenizing):
    """Trains in its constructor. Each argument stays as an attribute."""

    KIND: ClassVar[str]
    wv: KeyedVectors
    vector_size: int
    workers: int
    seed: int
    encoding: str

    def _fit(self, corpus: EncodedCorpus, ids: Array, progress: bool | None) -> Array:
        """A vector for each of the ids."""
        raise NotImplementedError

    def _train(self, given: dict[str, Any]) -> None:
        self._names = [name for name in given if name not in NOT_SETTINGS]
        settings = checked({name: given[name] for name in self._names})
        if "weighting" in settings:
            check_weighting(settings)
        vars(self).update(settings)
        source = one_corpus(given["sentences"], given["corpus_file"])
        corpus = encode(source, self.workers, self.encoding, given["progress"])
        ids = frequent_ids(corpus.counts, settings["min_count"], settings["max_final_vocab"])
        if not len(ids):
            raise RuntimeError(f"the vocabulary is empty: no word reaches min_count={settings['min_count']}")
        self.corpus_count, self.corpus_total_words = corpus.sentences, corpus.words
        self.wv = KeyedVectors(self.vector_size)
        self.wv.preprocessing, self.wv.expandos = corpus.preprocessing, {"count": corpus.counts[ids]}
        vectors = self._fit(corpus, ids, given["progress"])
        self.wv._replace(corpus.lexicon.keys(ids), Rows(vectors), self.wv.expandos)

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._names}

    def save(self, fname_or_handle: Source) -> None:
        """Write one checksummed file. Whatever was there stays whole until the new file is."""
        contents = self.wv._contents({})
        contents.kind = self.KIND
        contents.meta |= {"settings": self._settings(), "model_attributes": own_attributes(self, {"wv", *self._names})}
        native.save(fname_or_handle, contents)

    @classmethod
    def load(cls, fname: Source, mmap: str | None = None, *, verify: bool = True) -> Self:
        return load_saved(fname, cls._from_contents, mmap, verify)

    @classmethod
    def _from_contents(cls, contents: native.Contents) -> Self:
        contents.require(cls.KIND)
        model = cls.__new__(cls)
        model.wv, model._names = KeyedVectors._from_contents(contents), list(contents.meta["settings"])
        restore_attributes(model, checked(contents.meta["settings"]) | contents.meta["model_attributes"])
        return model

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}>"
