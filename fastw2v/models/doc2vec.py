"""Doc2Vec: word2vec in which each document's tags have input rows too (Le and Mikolov 2014)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.documents import EncodedDocuments, TaggedLineDocument, open_documents
from ..corpus.encoded import EncodedCorpus
from ..corpus.objects import is_tagged
from ..corpus.selection import TrimRule
from ..corpus.source import Source
from ..formats.native import Contents
from ..support import tuning
from ..support.checks import Setting, checked
from ..support.hints import Array, File, Key, Path
from ..support.rows import Rows
from ..training import inference, tagging
from ..training.feeds import Feed
from ..training.learner import Learner
from ..training.position import Position
from ..training.settings import DocumentSettings, Settings
from ..vectors import comparisons
from ..vectors.keyed import KeyedVectors
from ..vectors.table import Table
from ..vectors.vocabulary import KEY_TYPES, Vocabulary, plain_keys
from .word2vec import Word2Vec


class Doc2Vec(Word2Vec):
    """A vector for each document, with gensim's arguments and defaults.

    It has all of `Word2Vec`'s methods and attributes, and they take the same corpora as the constructor.

    Parameters
    ----------
    documents, corpus_file : corpus, optional
        Under either name: an iterable or a column of `TaggedDocument`, a `TextColumn` with `tags`, or a Wikipedia dump,
        whose tags are the titles. In any other corpus each row or line is a document, whose tag is its number from 0.
    dm : {1, 0}
        1 trains PV-DM, where the tags and a window together predict each word. 0 trains PV-DBOW, where the tags alone
        predict it. That is faster, and usually better.
    dbow_words : {0, 1}
        1 trains skip-gram beside PV-DBOW. Otherwise PV-DBOW trains no word vectors, and `wv` holds zeros.
    dm_mean, cbow_mean : {1, 0}
        Under either name: 1 averages the rows of PV-DM, and 0 sums them.
    dm_concat : {0, 1}
        1 lays those rows side by side, which makes the model much larger.
    dm_tag_count : int
        With `dm_concat`, the number of tags that every document has.
    dv : KeyedVectors, optional
        The object that is to hold the documents' vectors.
    dv_mapfile : None
        Accepted for gensim's sake, and ignored.
    vector_size, comment, trim_rule, callbacks, window, epochs, shrink_windows, alpha, min_alpha, min_count, sample
        As in `Word2Vec`. `window` may be 0.
    max_vocab_size, max_final_vocab, seed, workers, hs, negative, ns_exponent, hashfxn, sorted_vocab, batch_words
        As in `Word2Vec`.
    compute_loss, shuffle, output_start, per_pair, softmax, encoding, progress, initial_vectors, checkpoint
        As in `Word2Vec`.
    checkpoint_every
        As in `Word2Vec`.

    Attributes
    ----------
    dv : KeyedVectors
        The vector of each tag, with the attributes "doc_count" and "word_count". Integer tags come first, in rising
        order. A tag without any known word has zeros.

    Raises
    ------
    ValueError
        With `dm_concat`, if a document has another number of tags. The other errors are `Word2Vec`'s.
    """

    __slots__ = ("_first_numbers", "dv")
    KIND = "Doc2Vec"
    SETTINGS = DocumentSettings
    settings: DocumentSettings
    dv: KeyedVectors

    dbow_words = Setting[int]()
    dm_concat = Setting[int]()
    dm_tag_count = Setting[int]()

    def __init__(
        self,
        documents: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: None = None,
        comment: Any = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        window: int | tuple[int, int] | None = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        min_count: int = 5,
        sample: float = 1e-3,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        seed: int | None = 1,
        workers: int | None = None,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        shuffle: bool = True,
        output_start: float = 0.3,
        per_pair: bool = False,
        softmax: bool = False,
        encoding: str = "utf-8",
        progress: bool | None = None,
        initial_vectors: Any = None,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> None:
        super().__init__(
            vector_size=vector_size, comment=comment, trim_rule=trim_rule, callbacks=callbacks, epochs=epochs,
            shrink_windows=shrink_windows, alpha=alpha, min_alpha=min_alpha, min_count=min_count, sample=sample,
            max_vocab_size=max_vocab_size, max_final_vocab=max_final_vocab, seed=seed, workers=workers, hs=hs,
            negative=negative, ns_exponent=ns_exponent, cbow_mean=cbow_mean if dm_mean is None else dm_mean,
            sorted_vocab=sorted_vocab, batch_words=batch_words, compute_loss=compute_loss, shuffle=shuffle,
            output_start=output_start, per_pair=per_pair, softmax=softmax, encoding=encoding, progress=progress,
            sg=1 - checked("dm", dm), null_word=checked("dm_concat", dm_concat),
        )  # fmt: skip
        common = DocumentSettings(**asdict(self.settings))
        self.settings = replace(
            common, window=window, dbow_words=dbow_words, dm_concat=dm_concat, dm_tag_count=dm_tag_count
        )
        self.settings.check_objectives(0, False)
        self.dv = self.dv if dv is None else dv
        self._first_run(documents, corpus_file, initial_vectors, checkpoint, checkpoint_every)

    def _start(self, settings: Settings, wv: KeyedVectors) -> None:
        super()._start(settings, wv)
        self.dv = KeyedVectors(settings.vector_size)
        self._first_numbers: dict[str, int] = {}  # The first tag of each corpus without tags, by its fingerprint.

    @property
    def dm(self) -> bool:
        """Whether the model is PV-DM."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether the model is PV-DBOW."""
        return bool(self.sg)

    @property
    def dm_mean(self) -> int:
        """Whether PV-DM averages its rows."""
        return self.cbow_mean

    @property
    def docvecs(self) -> KeyedVectors:
        """`dv`, under the older name that gensim 4 still has."""
        return self.dv

    def __repr__(self) -> str:
        mode = "dbow" + "+w" * self.dbow_words if self.sg else "dm/" + ("c" if self.dm_concat else "sm"[self.cbow_mean])
        return f"Doc2Vec<{mode}, tags={len(self.dv)}, vocab={len(self.wv)}, vector_size={self.vector_size}>"

    # Training

    def _learner(self) -> Learner:
        return Learner(self.settings, self.wv.table, self._outputs, self.dv.table)

    def _open(self, corpus: Any) -> Source:
        return open_documents(corpus, self.encoding)

    def _read(self, source: Source) -> Feed:
        return tagging.DocumentFeed(source, self.settings, self.progress)

    def _take_counts(
        self, lexicon: Lexicon, counts: Array, update: bool, keep_raw: bool, rule: TrimRule | None
    ) -> None:
        old = len(self.wv) if update else 0
        super()._take_counts(lexicon, counts, update, keep_raw, rule)
        self._clear_unused_words(old)

    def _clear_unused_words(self, first: int) -> None:
        """Random vectors that never train would pass for meanings."""
        if not any(self.settings.reach):
            self.wv.table.rows.write(slice(first, None), 0)

    def _forget_training(self, table: Table) -> None:
        super()._forget_training(table)
        self.dv.table, self._first_numbers = Table(Vocabulary([]), Rows.zeros(0, self.vector_size)), {}

    def _take_tags(self, feed: Feed, counted: bool) -> None:
        """Give a feed's new tags their rows. `counted` says that the vocabulary has just counted its words."""
        assert isinstance(feed, tagging.DocumentFeed)
        if not feed.has_tags:
            feed.first_number = self._first_number(str(feed.fingerprint), len(feed), counted)
        tagging.add_tags(self.dv.table, feed, counted)

    def _first_number(self, fingerprint: str, documents: int, counted: bool) -> int:
        """Numbering another corpus from 0 again would train its documents into the vectors of the first."""
        keys, known = self.dv.index_to_key, self._first_numbers
        if fingerprint not in known:
            if counted or not keys:
                known[fingerprint] = max((key for key in keys if isinstance(key, int)), default=-1) + 1
            elif not known and keys == [*range(documents)]:  # The model got the same numbers as explicit tags.
                known[fingerprint] = 0
            else:
                raise ValueError(
                    "this corpus has no tags, and is not one that the model has numbered. Give its documents tags, "
                    "or pass update=True to number them after the earlier ones"
                )
        return known[fingerprint]

    def _learn_vocabulary(self, feed: Feed, update: bool, keep_raw: bool = False, rule: TrimRule | None = None) -> None:
        super()._learn_vocabulary(feed, update, keep_raw, rule)
        self._take_tags(feed, counted=True)

    def _begin(self, feed: Feed) -> Position:
        if self.epochs:  # The tags start at zero, so the outputs must not: zeros on both sides never move.
            self.outputs.start(replace(self.settings, per_pair=False, output_start=self.output_start or 0.01))
        return super()._begin(feed)

    def _run(self, feed: Feed, position: Position, callbacks: Any, path: Path | None, every: float) -> tuple[int, int]:
        self._take_tags(feed, counted=False)
        return super()._run(feed, position, callbacks, path, every)

    def reset_from(self, other_model: Word2Vec) -> None:
        """Forget all training, and start on a copy of another model's words and tags.

        Parameters
        ----------
        other_model : Doc2Vec or Word2Vec
            It is not changed.
        """
        if not isinstance(other_model, Doc2Vec):
            super().reset_from(other_model)
        else:
            tags = other_model.dv.table.vocabulary.take(np.arange(len(other_model.dv)))
            numbers = dict(other_model.to_contents().meta["first_numbers"])
            super().reset_from(other_model)
            self.dv.table, self._first_numbers = Table(tags, Rows.zeros(len(tags), self.vector_size)), numbers
        self._clear_unused_words(0)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate how many bytes the model needs.

        Parameters
        ----------
        vocab_size, report
            As in `Word2Vec.estimate_memory`.

        Returns
        -------
        dict
            Its items, with "doctag_lookup" for the tags and "doctag_syn0" for their vectors.
        """
        tags = {"doctag_lookup": 200 * len(self.dv), "doctag_syn0": 4 * len(self.dv) * self.vector_size}
        return super().estimate_memory(vocab_size, (report or {}) | tags)

    # Using the model

    def _infer(self, corpus: EncodedCorpus, alpha: float | None, min_alpha: float | None, epochs: int | None) -> Array:
        self._require_vocabulary()
        settings = self._changed(alpha=alpha, min_alpha=min_alpha, epochs=epochs, dbow_words=0)
        return inference.infer(Learner(settings, self.wv.table, self._outputs), corpus)

    def infer_vector(
        self, doc_words: Any, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> Array:
        """Find the vector of a new document. The same words always give the same vector, and the model is not changed.

        Parameters
        ----------
        doc_words : list of tokens, or str
            The whole document, however long. A string is split by `tokenize`. Unknown words are skipped.
        alpha, min_alpha, epochs : optional
            Other values than the model's. A short document gains from more epochs.

        Returns
        -------
        numpy.ndarray
            The vector. It is zero if no word is known.

        Raises
        ------
        RuntimeError
            If the model is untrained.
        DivergenceError
            If `alpha` is far too high.
        """
        vector: Array = self._infer(self.wv.encoded([doc_words]), alpha, min_alpha, epochs)[0]
        return vector

    def infer_vectors(
        self, documents: Any, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> Array:
        """Do `infer_vector` for many documents, on `workers` threads.

        Parameters
        ----------
        documents : iterable, column or corpus object
            Strings, lists of tokens or tagged documents, whose tags are ignored. Or a corpus object such as
            `TextColumn`. A missing text gives zeros.
        alpha, min_alpha, epochs : optional
            As in `infer_vector`, whose errors this also has.

        Returns
        -------
        numpy.ndarray
            A row for each document, equal to what `infer_vector` gives for it.
        """
        if isinstance(documents, TaggedLineDocument):
            documents = open_documents(documents)
        if isinstance(documents, Source):
            source = documents.under_rules_of(self.wv.preprocessing)
            corpus = EncodedDocuments(open_documents(source), self.workers).words
        else:
            if isinstance(documents, Iterator) or any(map(is_tagged, islice(documents, 1))):
                documents = (row.words if is_tagged(row) else row for row in documents)
            corpus = self.wv.encoded(documents)
        return self._infer(corpus, alpha, min_alpha, epochs)

    def similarity_unseen_docs(
        self,
        doc_words1: Any,
        doc_words2: Any,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> np.float32:
        """Compute the cosine of two new documents.

        Parameters
        ----------
        doc_words1, doc_words2, alpha, min_alpha, epochs
            As in `infer_vector`, whose errors this also has.

        Returns
        -------
        numpy.float32
            It is 0 if either has no known word.
        """
        return comparisons.cosine(*self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs))

    def __contains__(self, key: Any) -> bool:
        """Whether this is a tag or a word."""
        return key in self.dv.key_to_index or key in self.wv.key_to_index

    def __getitem__(self, tag: Any) -> Array:
        """The vector of a tag or a word, or a matrix for several. A key that is both raises a ValueError."""
        if not isinstance(tag, KEY_TYPES):
            return np.array([self[key] for key in plain_keys(tag)]).reshape(-1, self.vector_size)
        if tag not in self.wv.key_to_index:
            return self.dv[tag]
        if tag in self.dv.key_to_index:
            raise ValueError(f"{tag!r} is both a tag and a word: use model.dv or model.wv")
        return self.wv[tag]

    # Files

    def save_word2vec_format(
        self,
        fname: File,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: File | None = None,
        binary: bool = False,
    ) -> None:
        """Write the vectors of the words, of the tags or of both in word2vec's format.

        Parameters
        ----------
        fname, fvocab, binary
            As in `KeyedVectors.save_word2vec_format`. A tag's count is that of its documents.
        doctag_vec, word_vec : bool
            Whether to write the tags and the words. The words come first.
        prefix : str
            It is put before each tag.

        Raises
        ------
        ValueError
            If neither is chosen, or two rows would have the same name.
        """
        parts = [(self.wv, "", "count")] * bool(word_vec) + [(self.dv, prefix, "doc_count")] * bool(doctag_vec)
        if not parts:
            raise ValueError("there is nothing to write: set doctag_vec or word_vec")
        keys: list[Key] = [f"{start}{key}" for vectors, start, _ in parts for key in vectors.index_to_key]
        counts = [vectors.expandos.get(name, np.ones(len(vectors), np.int64)) for vectors, _, name in parts]
        rows = Rows(np.concatenate([vectors.table.matrix() for vectors, _, _ in parts]))
        table = Table(Vocabulary(keys, {"count": np.concatenate(counts)}), rows)
        table.diverged = self.wv.table.diverged
        if len(table.vocabulary.index) < len(keys):
            raise ValueError("two rows would have the same name: choose another prefix")
        KeyedVectors.from_table(table).save_word2vec_format(fname, fvocab, binary)

    def to_contents(self) -> Contents:
        contents = super().to_contents()
        contents.meta["first_numbers"] = dict(self._first_numbers)
        contents.include("dv", self.dv.file_contents())
        return contents

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        self = super().from_contents(contents)
        self.dv = KeyedVectors.from_file(contents.part("dv", KeyedVectors.KIND))
        self._first_numbers = contents.meta.get("first_numbers", {})
        return self
