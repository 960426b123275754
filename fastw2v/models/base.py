"""A model's vocabulary and weights: building them, growing them and handing them out."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.encoded import EncodedCorpus, ids_in, lexicon_of
from ..corpus.selection import TrimRule, by_frequency, least_count, retained_ids
from ..corpus.sources import encode, is_one_shot, pieces_of, preprocessing_of, stamp_of
from ..phrases.preprocessing import Tokenizing
from ..support.hints import Array, Key
from ..support.progress import Progress
from ..support.rows import Rows
from ..training.chunks import Position
from ..training.trainable import Trainable
from ..training.weights import Outputs, counts_of, matrix_bytes, randomize, require_room, start_vectors
from ..vectors.keyed import KeyedVectors

logger = logging.getLogger(__name__)


def one_corpus(corpus: Any, corpus_file: Any) -> Any:
    if (corpus is None) == (corpus_file is None):
        raise TypeError("pass one corpus: either the first argument or corpus_file")
    return corpus_file if corpus is None else corpus


class BaseModel(Trainable, Tokenizing):
    def _start(self) -> None:
        """Everything but the settings, as it is before any corpus."""
        self._check_settings()
        self.wv = self._new_vectors()
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.effective_min_count = self.min_count
        self.raw_vocab: dict[Key, int] = {}
        self.loss_history = []
        self.running_training_loss = self.total_train_time = 0.0
        self.min_alpha_yet_reached = self.alpha
        self._outputs = Outputs()
        self._position: Position | None = None
        vars(self).update(self._transient())

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def _transient(self) -> dict[str, Any]:
        """What belongs to this process, and is neither saved nor pickled."""
        unset = dict.fromkeys(["progress", "_tables", "_unread", "_trim_rule"])
        return {**unset, "stop_training": False, "_busy": False, "_callbacks": ()}

    _unread: tuple[Any, Any, EncodedCorpus] | None  # what build_vocab read, if train cannot cheaply read it again
    _trim_rule: TrimRule | None
    _busy: bool

    def _encode(self, source: Any) -> EncodedCorpus:
        if self._unread and self._unread[0] is source and self._unread[1] == stamp_of(source):
            return self._unread[2]
        return encode(source, self.workers, self.encoding, self.progress)

    def _count(self, source: Any) -> tuple[Lexicon, int]:
        """The words and the number of ids of a corpus that is not to be kept."""
        if is_one_shot(source):
            raise TypeError("reread=True needs a corpus that can be read again, not a generator or an open file")
        lexicon, length = Lexicon(), 0
        with (
            Progress("Counting", "B", show=self.progress) as bar,
            closing(pieces_of(source, self.workers, self.encoding, bar)) as pieces,
        ):
            for part, ids in pieces:
                lexicon.absorb(part, ids)
                length += len(ids)
        return lexicon, length

    def _learn_vocabulary(
        self, source: Any, update: bool, keep_raw_vocab: bool = False, trim_rule: TrimRule | None = None
    ) -> EncodedCorpus | None:
        self._check_settings()
        stamp = stamp_of(source)
        corpus = None if self.reread else self._encode(source)
        lexicon, length = (corpus.lexicon, corpus.length) if corpus else self._count(source)
        self._unread = (source, stamp, corpus) if corpus and stamp else None
        recipe = corpus.preprocessing if corpus else preprocessing_of(source)
        self._adopt_corpus(lexicon, lexicon.frequencies(), length, recipe, update, keep_raw_vocab, trim_rule)
        return corpus

    def _adopt_corpus(
        self,
        lexicon: Lexicon,
        counts: Array,
        length: int,
        recipe: dict[str, Any],
        update: bool = False,
        keep_raw: bool = False,
        trim_rule: TrimRule | None = None,
    ) -> None:
        self._adopt(lexicon, counts, update, keep_raw, trim_rule)
        self.wv.preprocessing = self.wv.preprocessing | recipe if update else recipe
        self.corpus_total_words = int(counts.sum())
        self.corpus_count = length - self.corpus_total_words

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> None:
        """Count a corpus and start new weights. With `update`, append its new words and keep the old rows."""
        self.min_count = self.min_count if min_count is None else min_count
        self.sample = self.sample if sample is None else sample
        self._learn_vocabulary(one_corpus(corpus_iterable, corpus_file), update, keep_raw_vocab, trim_rule)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab` from known counts."""
        self._check_settings()
        lexicon, ids = lexicon_of(list(word_freq))
        counts = np.zeros(len(lexicon), np.int64)
        counts[ids] = list(word_freq.values())
        self._adopt(lexicon, counts, update, keep_raw_vocab, trim_rule)
        self.corpus_count, self.corpus_total_words = corpus_count or 0, int(counts.sum())

    def _adopt(self, lexicon: Lexicon, counts: Array, update: bool, keep_raw: bool, trim_rule: TrimRule | None) -> None:
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary to add to: call build_vocab without it first")
        limits = [limit for limit in (self.max_vocab_size, self.max_final_vocab) if limit is not None]
        self.effective_min_count = least_count(counts, self.min_count, min(limits, default=None))
        ids = retained_ids(lexicon, counts, self.effective_min_count, trim_rule or self._trim_rule)
        if update:
            self._add_words(lexicon, counts, ids)
        else:
            ids = ids[by_frequency(counts[ids])] if self.sorted_vocab else ids
            keys, kept = lexicon.keys(ids), counts[ids]
            if self.null_word and "\0" not in keys:
                keys, kept = [*keys, "\0"], np.append(kept, 1)
            self._reset_weights(keys, kept)
        self._outputs.follow(self.wv, self)
        self.raw_vocab = dict(zip(lexicon.keys(), counts.tolist())) if keep_raw else {}
        logger.info("kept %d of %d distinct words in %d tokens", len(ids), len(counts), counts.sum())

    def _reset_weights(self, keys: list[Key], counts: Array) -> None:
        start_vectors(self.wv, self, keys, counts)
        self._outputs, self._position, self.loss_history = Outputs(), None, []

    def _add_words(self, lexicon: Lexicon, counts: Array, retained: Array) -> None:
        wv, old = self.wv, len(self.wv)
        self._outputs.follow(wv, self)
        found = ids_in(lexicon, wv.index_to_key)
        new = np.setdiff1d(retained, found)
        require_room(self, old + len(new))
        totals = np.concatenate([counts_of(wv) + np.append(counts, 0)[found], counts[new]])
        randomize(wv._append(lexicon.keys(new)), [self.seed, old])
        wv.expandos["count"] = totals

    def reset_from(self, other_model: "BaseModel") -> None:
        """Start new weights on a copy of another model's vocabulary."""
        self._reset_weights(list(other_model.wv.index_to_key), counts_of(other_model.wv).copy())
        self._outputs.follow(self.wv, self)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def init_weights(self) -> None:
        """Forget all training, and keep the vocabulary."""
        self.reset_from(self)

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Copy the vectors of known keys from `KeyedVectors` or a dict. Returns how many that was."""
        self._require_vocabulary()
        known = getattr(vectors, "key_to_index", vectors)
        keys = [key for key in self.wv.index_to_key if key in known]
        if not keys:
            raise ValueError("the starting vectors share no key with the vocabulary")
        self.wv.add_vectors(keys, np.array([vectors[key] for key in keys]), replace=True)
        if freeze:
            self.freeze(keys)
        return len(keys)

    def freeze(self, keys: Iterable[Key], frozen: bool = True) -> None:
        """Keep training from changing these keys' vectors, or allow it again."""
        self.wv._set_locks(self.wv._indices(keys), 0.0 if frozen else 1.0)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes for the vocabulary, for each matrix, and in total."""
        words = vocab_size or len(self.wv)
        report = (report or {}) | {"vocab": 200 * words} | matrix_bytes(self, words)
        return report | {"total": sum(report.values())}

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError(
                f"the vocabulary is empty: none of the {self.corpus_total_words:,} tokens of the corpus is a word "
                f"that reaches min_count={self.effective_min_count}"
                if self.corpus_total_words
                else "the vocabulary is empty: you must first build vocabulary, with build_vocab on a corpus with words"
            )

    def _output_rows(self, side: str, name: str) -> Rows:
        self._outputs.follow(self.wv, self)
        rows: Rows | None = getattr(self._outputs, side)
        if rows is None:
            raise AttributeError(f"this model has no {name}: none of its objectives uses one")
        return rows

    def _set_output_rows(self, side: str, name: str, array: Any) -> None:
        rows = self._output_rows(side, name)
        if np.shape(array) != rows.array.shape:
            raise ValueError(f"{name} must have the shape of wv.vectors, {rows.array.shape}, not {np.shape(array)}")
        rows.bind(array)

    @property
    def syn1neg(self) -> Array:
        """E', the output row of each word."""
        return self._output_rows("words", "syn1neg").plain()

    @syn1neg.setter
    def syn1neg(self, array: Any) -> None:
        self._set_output_rows("words", "syn1neg", array)

    @property
    def syn1(self) -> Array:
        """The rows of the Huffman tree's inner nodes."""
        return self._output_rows("nodes", "syn1").plain()

    @syn1.setter
    def syn1(self, array: Any) -> None:
        self._set_output_rows("nodes", "syn1", array)

    @property
    def output_vectors(self) -> KeyedVectors:
        """A copy of E' as `KeyedVectors`. Search it with a vector from `wv` for what occurs beside that key."""
        rows = Rows(self._output_rows("words", "output_vectors").array.copy())
        vectors = KeyedVectors(self.vector_size)
        vectors._replace(list(self.wv.index_to_key), rows, {"count": counts_of(self.wv).copy()})
        return vectors

    @property
    def layer1_size(self) -> int:
        return self.vector_size
