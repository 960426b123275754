"""Word2Vec: skip-gram and CBOW."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, ClassVar, Never, Self

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.encoded import EncodedCorpus, lexicon_of
from ..corpus.selection import TrimRule
from ..corpus.source import Source
from ..corpus.sources import encode, open_corpus
from ..corpus.tokenizer import check_same_rules
from ..corpus.walks import RandomWalks
from ..formats.native import Contents
from ..formats.old_names import refuse_arguments
from ..formats.saved import Saved
from ..support import tuning
from ..support.checks import Setting, check_number, whole
from ..support.files import may_exist, name_of
from ..support.hints import Array, Key, Path
from ..support.outputs import check_outputs
from ..support.rows import Rows
from ..training import growth, prediction
from ..training.feeds import EncodedFeed, Feed, RereadFeed
from ..training.learner import Learner
from ..training.outputs import Outputs
from ..training.position import History, Position
from ..training.recommending import NextItemScores, Recommender
from ..training.run import Hooks, Run
from ..training.settings import Settings
from ..training.walk_feed import WalkFeed
from ..vectors.bags import NGrams
from ..vectors.feature_vectors import FeatureKeyedVectors
from ..vectors.features import Features
from ..vectors.keyed import KeyedVectors
from ..vectors.rare import RareCounts
from ..vectors.splitting import Segmenter
from ..vectors.table import Table
from ..vectors.vocabulary import Vocabulary, plain_keys
from .common import one_corpus, record_of, vectors_of


class Word2Vec(Saved):
    """Word vectors from a corpus, with gensim's arguments and defaults.

    Given a corpus, the constructor builds the vocabulary and trains. Otherwise call `build_vocab` and `train`.
    Each setting stays as an attribute, which you may change between calls and in callbacks.

    Parameters
    ----------
    sentences, corpus_file : corpus, optional
        Under either name: a path, URL, directory or open file with one sentence a line, a list of paths, any
        iterable of token lists, an array of integer ids, a table, or a corpus object such as `TextColumn`.
    vector_size : int
        The number of dimensions.
    alpha, min_alpha : float
        The learning rate falls linearly from the first to the second, over all epochs of a call.
    window : int, (int, int) or None
        The most words on each side of the predicted word, or (before, after). None is the whole sentence.
    min_count : int
        Rarer words get no vector. Their counts are kept, and later updates add to them.
    max_vocab_size, max_final_vocab : int, optional
        Either keeps at most this many of the most frequent words.
    sample : float
        Words that make up more than this share of the corpus are thinned out. 0 keeps every word.
    seed : int or None
        With one worker, one seed gives the same vectors each time. None draws a seed.
    workers : int or None
        Threads. None and -1 mean every usable CPU.
    sg : {0, 1}
        1 trains skip-gram, and 0 trains CBOW.
    hs : {0, 1}
        1 trains hierarchical softmax, beside negative sampling unless ``negative=0``.
    negative : int
        Noise words for each prediction.
    ns_exponent : float
        Noise words are drawn by their count to this power.
    cbow_mean : {0, 1}
        1 averages the context's vectors, and 0 sums them.
    epochs : int
        Passes over the corpus.
    null_word : {0, 1}
        1 adds a NUL character as a key.
    trim_rule : callable, optional
        Called with (word, count, min_count). It returns `RULE_KEEP`, `RULE_DISCARD` or `RULE_DEFAULT`.
    sorted_vocab : {0, 1}
        1 orders the rows by count, and 0 by first occurrence.
    callbacks : iterable of CallbackAny2Vec
        Called around training and its epochs.
    comment : object
        Anything that you want saved with the model.
    shrink_windows : bool
        Draw each side's radius at random, so that near words count for more.
    hashfxn, batch_words, compute_loss
        Accepted for gensim's sake, and without effect.
    shuffle : bool
        Visit the sentences in a new order each epoch, which depends only on the seed. False keeps the given order.
    output_start : float
        Untrained output rows get random values of about this length when training starts, so that it gets going
        sooner. 0 leaves them at zero, as gensim and `per_pair` do.
    per_pair : bool
        Train as classic SGD does, with a step and fresh noise words for each pair. It is slower.
    softmax : bool
        Train the full softmax in place of negative sampling, for up to 50,000 words.
    reread : bool
        Read the corpus again for each epoch, and keep no encoded copy. Use it if each pass yields new data.
    encoding : str
        The encoding of text files.
    progress : bool, optional
        Show a progress bar. By default that happens on a terminal and in a notebook.
    features : dict, table or file, optional
        ``{item: [feature, ...]}``, or a table with a column "item". Items share a row for each feature, so one that
        was never seen has a vector too. `wv` is then a `FeatureKeyedVectors`, whose `set_features` has the details.
    initial_vectors : KeyedVectors or dict, optional
        Vectors to start from, as in `warm_start`.
    checkpoint : str or path, optional
        Save the run here every `checkpoint_every` seconds, and on Ctrl-C. `resume` goes on from such a file.
    checkpoint_every : float
        Seconds between two checkpoints.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    loss_history : list of float
        The mean loss of each epoch: over pairs for skip-gram, and over windows for CBOW.
    stop_training : bool
        Set it in a callback to end training early.
    position : Position or None
        How far the latest run has come, as `epoch` and `ids_done`.
    raw_vocab : dict
        With `keep_raw_vocab`, the count of every word of the latest corpus.

    Raises
    ------
    ValueError, TypeError
        If a setting is out of range, or the corpus is not one.
    RuntimeError
        If no word reaches `min_count`.
    DivergenceError
        If `alpha` is too high for the corpus.
    MemoryError
        If the matrices cannot fit.
    """

    __slots__ = (
        *("wv", "settings", "history", "raw_vocab", "progress", "stop_training"),
        *("_outputs", "position", "_training", "_cached_encoding", "_trim_rule", "_callbacks"),
    )
    KIND = "Word2Vec"
    SETTINGS: ClassVar[type[Settings]] = Settings
    wv: KeyedVectors
    comment: Any
    progress: bool | None
    _trim_rule: TrimRule | None
    _callbacks: list[Any]

    vector_size = Setting[int]()
    layer1_size = Setting[int](read="output_size")
    alpha = Setting[float]()
    min_alpha = Setting[float]()
    window = Setting[int | tuple[int, int] | None]()
    min_count = Setting[float]()
    max_vocab_size = Setting[int | None]()
    max_final_vocab = Setting[int | None]()
    sample = Setting[float]()
    seed = Setting[int]()
    workers = Setting[int](read="threads")
    sg = Setting[int]()
    hs = Setting[int]()
    negative = Setting[int]()
    ns_exponent = Setting[float]()
    cbow_mean = Setting[int]()
    epochs = Setting[int]()
    null_word = Setting[int]()
    sorted_vocab = Setting[int]()
    batch_words = Setting[int]()
    compute_loss = Setting[bool]()
    shrink_windows = Setting[bool]()
    shuffle = Setting[bool]()
    output_start = Setting[float]()
    per_pair = Setting[bool]()
    softmax = Setting[bool]()
    reread = Setting[bool]()
    encoding = Setting[str]()

    loss_history = Setting[list[float]]("history")
    corpus_count = Setting[int]("history")
    corpus_total_words = Setting[int]("history")
    effective_min_count = Setting[float]("history")
    train_count = Setting[int]("history")
    total_train_time = Setting[float]("history")
    running_training_loss = Setting[float]("history")
    min_alpha_yet_reached = Setting[float]("history")

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int | tuple[int, int] | None = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        shuffle: bool = True,
        output_start: float = 0.3,
        per_pair: bool = False,
        softmax: bool = False,
        reread: bool = False,
        encoding: str = "utf-8",
        progress: bool | None = None,
        features: Any = None,
        initial_vectors: Any = None,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> None:
        settings = Settings(
            vector_size=vector_size, alpha=alpha, window=window, min_count=min_count, max_vocab_size=max_vocab_size,
            sample=sample, seed=seed, workers=workers, min_alpha=min_alpha, sg=sg, hs=hs,
            negative=negative, ns_exponent=ns_exponent, cbow_mean=cbow_mean, epochs=epochs, null_word=null_word,
            sorted_vocab=sorted_vocab, batch_words=batch_words, compute_loss=compute_loss,
            max_final_vocab=max_final_vocab, shrink_windows=shrink_windows, per_pair=per_pair, softmax=softmax,
            shuffle=shuffle, output_start=output_start, reread=reread, encoding=encoding,
        )  # fmt: skip
        wv = self._empty_vectors(settings) if features is None else FeatureKeyedVectors(vector_size, features, encoding)
        self._start(settings, wv)
        settings.check_objectives(0, self._ngrams is not None)
        self.comment, self.progress, self._trim_rule, self._callbacks = (
            comment,
            progress,
            trim_rule,
            list(callbacks or ()),
        )
        self._first_run(sentences, corpus_file, initial_vectors, checkpoint, checkpoint_every)

    def _first_run(
        self, sentences: Any, corpus_file: Any, initial_vectors: Any, checkpoint: Path | None, checkpoint_every: float
    ) -> None:
        """Build the vocabulary and train, if the constructor got a corpus."""
        if sentences is None and corpus_file is None:
            if initial_vectors is not None or checkpoint is not None:
                raise TypeError("initial_vectors and checkpoint need a corpus: use warm_start and train(checkpoint=)")
            return
        with self._only_run(checkpoint_every):
            feed = self._feed(one_corpus(sentences, corpus_file), checkpoint)
            self._learn_vocabulary(feed, update=False)
            self._require_vocabulary()
            if initial_vectors is not None:
                self.warm_start(initial_vectors)
            self._run(feed, self._begin(feed), (), checkpoint, checkpoint_every)
        self._notify(self._callbacks, "on_train_end")
        # As in gensim, the constructor's callbacks and trim rule apply to this call only.
        self._trim_rule, self._callbacks = None, []

    def _start(self, settings: Settings, wv: KeyedVectors) -> None:
        self.settings, self.wv, self._outputs = settings, wv, Outputs(wv.table)
        self.history = History(settings.min_count, settings.alpha)
        self.raw_vocab: dict[Key, int] = {}
        self.comment, self.progress, self._trim_rule, self._callbacks = None, None, None, []
        self.stop_training, self._training = False, threading.Lock()
        self.position: Position | None = None
        self._cached_encoding: tuple[Any, Any, Feed] | None = None  # A corpus, its stamp and what was read from it.

    def _empty_vectors(self, settings: Settings) -> KeyedVectors:
        return KeyedVectors(settings.vector_size)

    @property
    def _ngrams(self) -> NGrams | Features | None:
        return bags.scheme if (bags := self.wv.table.bags) else None

    @property
    def features(self) -> Mapping[str, list[str]] | None:
        """The features of each listed item, or None for a model without features."""
        return self.wv.features if isinstance(self.wv, FeatureKeyedVectors) else None

    @property
    def outputs(self) -> Outputs:
        """E' and the Huffman tree, in step with `wv`, for fastw2v's own layers. Its interface may change."""
        return self._outputs.aligned(self.wv.table, self.settings)

    def _learner(self) -> Learner:
        return Learner(self.settings, self.wv.table, self._outputs)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    # The vocabulary

    def _open(self, corpus: Any) -> Source:
        return open_corpus(corpus, self.encoding)

    def _read(self, source: Source) -> Feed:
        if isinstance(source, RandomWalks):
            return WalkFeed(source, self.settings, self.progress)
        return (RereadFeed if self.reread else EncodedFeed)(source, self.settings, self.progress)

    def _feed(self, corpus: Any, checkpoint: Path | None = None, going_on: bool = False) -> Feed:
        """Read a corpus, unless `build_vocab` has just done so and it cannot have changed."""
        if isinstance(corpus, Feed):
            return corpus
        source = self._open(corpus)
        check_outputs([checkpoint], source.files())
        if going_on:
            source = source.under_rules_of(self.wv.preprocessing)
        stamp, cached = source.stamp(), self._cached_encoding
        if cached and cached[0] is corpus and cached[1] == stamp and not self.reread:
            return cached[2]
        feed = self._read(source)
        if not feed.length and source.one_shot and len(self.wv):
            raise ValueError("the corpus is empty: a generator or an open file can be read only once")
        if going_on:
            check_same_rules(self.wv.preprocessing, feed.preprocessing)
        self._cached_encoding = (corpus, stamp, feed) if stamp and not self.reread else None
        return feed

    def _learn_vocabulary(self, feed: Feed, update: bool, keep_raw: bool = False, rule: TrimRule | None = None) -> None:
        self._take_counts(*feed.counts(), update, keep_raw, rule or self._trim_rule or feed.trim_rule)
        self.wv.preprocessing = self.wv.preprocessing | feed.preprocessing if update else feed.preprocessing
        self.corpus_count = feed.length - self.corpus_total_words

    def _take_counts(
        self, lexicon: Lexicon, counts: Array, update: bool, keep_raw: bool, rule: TrimRule | None
    ) -> None:
        rule = rule or self._trim_rule
        if not update:
            table, least = growth.first_table(self.settings, lexicon, counts, rule, self._ngrams)
            self._forget_training(table)
        elif len(self.wv):
            self._outputs.aligned(self.wv.table, self.settings)  # A new tree must be built from the old counts.
            least = growth.grow_table(self.wv.table, self.settings, lexicon, counts, rule, self.effective_min_count)
        else:
            raise RuntimeError("update=True needs a vocabulary to add to: call build_vocab without it first")
        self.raw_vocab = dict(zip(lexicon.keys(), counts.tolist())) if keep_raw else {}
        self.effective_min_count, self.corpus_total_words = least, int(counts.sum())
        self._outputs.aligned(self.wv.table, self.settings)

    def _forget_training(self, table: Table) -> None:
        self.wv.table, self._outputs, self.position, self.loss_history = table, Outputs(table), None, []

    def _require_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError(
                f"the vocabulary is empty: none of the {self.corpus_total_words:,} tokens of the corpus is a word "
                f"that reaches min_count={self.effective_min_count}"
                if self.corpus_total_words
                else "the vocabulary is empty: you must first build vocabulary, with build_vocab on a corpus with words"
            )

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
        **old_names: Never,
    ) -> None:
        """Count the words of a corpus, and give each frequent one a starting vector.

        Parameters
        ----------
        corpus_iterable, corpus_file : corpus
            Any corpus, under either name.
        update : bool
            Add the counts to the earlier ones, and append the words that now reach `min_count`. Old rows keep their
            place and their values. Without it, all earlier training is forgotten.
        progress_per : int
            Ignored.
        keep_raw_vocab : bool
            Keep the count of every word in `raw_vocab`.
        trim_rule : callable, optional
            As in the constructor.
        min_count, sample : optional
            New values for these settings.
        **old_names
            Refused. The error for a name of gensim 3's gives today's name.

        Raises
        ------
        RuntimeError
            If there is no vocabulary to update.
        KeyTypeError
            If an update has integers where the keys are strings, or the reverse.
        """
        refuse_arguments(self.build_vocab, old_names)
        self.settings = self._changed(min_count=min_count, sample=sample)
        feed = self._feed(one_corpus(corpus_iterable, corpus_file), going_on=update)
        self._learn_vocabulary(feed, update, keep_raw_vocab, trim_rule)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Do what `build_vocab` does, from counts that you already have.

        Parameters
        ----------
        word_freq : mapping
            The count of each word.
        corpus_count : int, optional
            The number of sentences, to keep in the attribute of that name.
        keep_raw_vocab, trim_rule, update
            As in `build_vocab`. Without `update`, all earlier training is forgotten.

        Raises
        ------
        ValueError
            If a count is negative.
        """
        pairs = list(word_freq.items())
        lexicon, ids = lexicon_of([key for key, _ in pairs])
        counts = np.zeros(len(lexicon), np.int64)
        counts[ids] = [count for _, count in pairs]
        check_number("each count", counts.min(initial=0), 0, 2**63, True)
        self._take_counts(lexicon, counts, update, keep_raw_vocab, trim_rule)
        self.corpus_count = corpus_count or 0

    def reset_from(self, other_model: Word2Vec) -> None:
        """Forget all training, and start on a copy of another model's vocabulary.

        Parameters
        ----------
        other_model : Word2Vec
            It is not changed.
        """
        theirs = other_model.wv.table.vocabulary
        table = growth.start_table(self.settings, list(theirs.keys), theirs.counts.copy(), self._ngrams)
        table.vocabulary.rare = RareCounts(theirs.rare.sections())
        self._forget_training(table)
        self.wv.preprocessing = other_model.wv.preprocessing
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def init_weights(self) -> None:
        """Forget all training, and keep the vocabulary."""
        self.reset_from(self)

    def warm_start(self, vectors: Any, freeze: bool = False) -> int:
        """Copy the vectors of those keys that the vocabulary has too.

        Parameters
        ----------
        vectors : KeyedVectors or dict
            Vectors of this model's size.
        freeze : bool
            Keep training from changing them.

        Returns
        -------
        int
            How many vectors were copied.

        Raises
        ------
        ValueError
            If no key is shared, or the size differs.
        """
        self._require_vocabulary()
        known = getattr(vectors, "key_to_index", vectors)
        if not (keys := [key for key in self.wv.index_to_key if key in known]):
            raise ValueError("the starting vectors share no key with the vocabulary. Do their keys have the same type?")
        self.wv.add_vectors(keys, np.array([vectors[key] for key in keys]), replace=True)
        if freeze:
            self.freeze(keys)
        return len(keys)

    def freeze(self, keys: Any, frozen: bool = True) -> None:
        """Keep training from changing some vectors.

        Parameters
        ----------
        keys : key or column of keys
            Known keys, and never row numbers.
        frozen : bool
            False lets them train again.
        """
        self.wv.table.set_locks(self.wv.table.vocabulary.rows(keys), 0.0 if frozen else 1.0)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate how many bytes the model needs.

        Parameters
        ----------
        vocab_size : int, optional
            The number of words. The default is the present one.
        report : dict, optional
            Further items to count.

        Returns
        -------
        dict
            Bytes for "vocab", for each matrix, and in "total".
        """
        words, ngrams = whole("vocab_size", vocab_size) or len(self.wv), self._ngrams
        report = (
            (report or {})
            | {"vocab": 200 * words}
            | self.settings.matrix_bytes(words, ngrams.bucket if ngrams else None)
        )
        return report | {"total": sum(report.values())}

    # Training

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        *,
        update: bool = False,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
        **old_names: Never,
    ) -> tuple[int, int]:
        """Train on a corpus. Words without a vector are skipped.

        Parameters
        ----------
        corpus_iterable, corpus_file : corpus
            Any corpus, under either name.
        epochs, start_alpha, end_alpha : optional
            New values for `epochs`, `alpha` and `min_alpha`. As in gensim, they stay set on the model.
        total_examples, total_words, word_count, queue_factor, report_delay, compute_loss
            Accepted for gensim's sake, and without effect. The corpus is counted here.
        callbacks, checkpoint, checkpoint_every
            As in the constructor.
        update : bool
            Call `build_vocab` with `update` first.
        **old_names
            As in `build_vocab`.

        Returns
        -------
        trained, read : int
            The words that subsampling left and all words, over all epochs.

        Raises
        ------
        RuntimeError
            If there is no vocabulary, or the model is already training.
        DivergenceError
            If `alpha` is too high for the corpus.
        """
        refuse_arguments(self.train, old_names)
        callbacks = list(callbacks or self._callbacks)
        with self._only_run(checkpoint_every):
            self._require_vocabulary()
            settings = self._changed(epochs=epochs, alpha=start_alpha, min_alpha=end_alpha, compute_loss=compute_loss)
            feed = self._feed(one_corpus(corpus_iterable, corpus_file), checkpoint, going_on=True)
            self.settings = settings
            if update:
                self._learn_vocabulary(feed, update=True)
            result = self._run(feed, self._begin(feed), callbacks, checkpoint, checkpoint_every)
        self._notify(callbacks, "on_train_end")
        return result

    def resume(
        self,
        corpus: Any,
        callbacks: Iterable[Any] = (),
        *,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> tuple[int, int]:
        """Finish the run that a loaded checkpoint, or an interrupted model, was in.

        Parameters
        ----------
        corpus : corpus
            The run's corpus.
        callbacks, checkpoint, checkpoint_every
            As in the constructor. They are not saved, so pass them again.

        Returns
        -------
        trained, read : int
            As from `train`, for the whole run.

        Raises
        ------
        ValueError
            If the corpus is another one.
        RuntimeError
            If there is no run to resume.
        """
        callbacks = list(callbacks or self._callbacks)
        with self._only_run(checkpoint_every):
            if self.position is None:
                raise RuntimeError("this model has no run to resume: call train")
            if (feed := self._feed(corpus, checkpoint, going_on=True)).fingerprint != self.position.fingerprint:
                raise ValueError(feed.OTHER)
            result = self._run(feed, self.position, callbacks, checkpoint, checkpoint_every)
        self._notify(callbacks, "on_train_end")
        return result

    @classmethod
    def from_checkpoint(cls, path: Path, **arguments: Any) -> Self | None:
        """Open the checkpoint of a run that was started with these arguments, if there is one.

        Parameters
        ----------
        path : str or path
            The run's `checkpoint`.
        **arguments
            The constructor's other arguments, without a corpus.

        Returns
        -------
        Word2Vec or None
            A model to `resume`, or None if the file does not exist.

        Raises
        ------
        ValueError
            If the file is of a run with other settings, or of no run.
        """
        if not may_exist(path):
            return None
        model, wanted = cls.load(path), cls(**arguments)
        for name in arguments.keys() - {"workers", "progress", "callbacks", "trim_rule", "hashfxn", "comment"}:
            if getattr(model, name, None) != getattr(wanted, name, None) and (name, arguments[name]) != ("seed", None):
                raise ValueError(
                    f"{name_of(path)} was trained with {name}={getattr(model, name)}, not {arguments[name]!s:.80}"
                )
        if model.position is None:
            raise ValueError(f"{name_of(path)} is not the checkpoint of a run")
        model.settings, model.progress = replace(model.settings, workers=wanted.settings.workers), wanted.progress
        return model

    def _changed(self, **settings: Any) -> Settings:
        return replace(self.settings, **{name: value for name, value in settings.items() if value is not None})

    @contextmanager
    def _only_run(self, checkpoint_every: float) -> Iterator[None]:
        check_number("checkpoint_every", checkpoint_every, 0, float("inf"), False)
        if not self._training.acquire(blocking=False):
            raise RuntimeError("this model is already training")
        try:
            yield
        finally:
            self._training.release()

    def _begin(self, feed: Feed) -> Position:
        if self.epochs:
            self.outputs.start(self.settings)
        self.position = Position(
            self.epochs, feed.length, feed.fingerprint, self.train_count, held_ids=tuning.HELD_RATE_IDS
        )
        self.train_count += 1
        self.running_training_loss = 0.0
        return self.position

    def _notify(self, callbacks: Iterable[Any], event: str) -> bool:
        for callback in callbacks:
            if hook := getattr(callback, event, None):
                hook(self)
        return self.stop_training

    def _run(self, feed: Feed, position: Position, callbacks: Any, path: Path | None, every: float) -> tuple[int, int]:
        self.stop_training = False
        save = None if path is None else lambda: self.save(path)
        hooks = Hooks(self._learner, lambda event: self._notify(callbacks or self._callbacks, event), save, every)
        Run(feed, position, self.history, hooks).train(self.progress)
        self._cached_encoding = None
        if position.epoch and np.isnan(self.loss_history[-position.epoch :]).all():
            why = "no sentence had two known words left. A tiny corpus needs sample=0."
            warnings.warn(f"nothing was trained: {why}", stacklevel=3)
        return position.trained_words, position.raw_words

    def get_latest_training_loss(self) -> float:
        """Report the loss of the latest call of `train` so far.

        Returns
        -------
        float
            The sum over all its examples. `loss_history` has the mean of each epoch.
        """
        return self.running_training_loss

    # Using the model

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

    def score(
        self,
        sentences: Any,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Array:
        """Compute the log probability of each sentence, with whole windows and no subsampling.

        Parameters
        ----------
        sentences : corpus
            Any corpus. Unknown words are skipped, and a blank line scores 0.
        total_sentences : int, optional
            Score only this many.
        chunksize, queue_factor, report_delay
            Accepted for gensim's sake, and without effect.

        Returns
        -------
        numpy.ndarray
            One value for each sentence.

        Raises
        ------
        RuntimeError
            If the model has neither ``hs=1`` nor ``softmax=True``, and so gives no probabilities.
        """
        self._require_vocabulary()
        if not (self.hs or self.softmax):
            raise RuntimeError("score needs a model that gives probabilities: train it with hs=1 or softmax=True")
        corpus = encode(open_corpus(sentences, self.encoding, documents=True), self.workers)
        return prediction.sentence_scores(self._learner(), corpus, total_sentences)

    def predict_output_word(self, context_words_list: Any, topn: int = 10) -> list[tuple[Key, float]] | None:
        """Find the likeliest words in the middle of a context.

        Parameters
        ----------
        context_words_list : column of keys
            The context. Unknown words are skipped.
        topn : int
            How many words to return.

        Returns
        -------
        list of (key, float), or None
            The words with their probabilities, or None if no word of the context is known.

        Raises
        ------
        RuntimeError
            If the output weights are untrained.
        """
        self._require_vocabulary()
        return prediction.likeliest_words(self._learner(), plain_keys(context_words_list), whole("topn", topn))

    def recommend(
        self,
        histories: Any,
        topn: int = 10,
        include: Any = None,
        exclude: Any = None,
        exclude_seen: bool = True,
        *,
        decay: float | None = None,
    ) -> tuple[Array, Array]:
        """Find the likeliest next items for each of many histories.

        An item's score is the dot product of its output row with a weighted mean of the history's input rows.

        Parameters
        ----------
        histories : corpus
            One sentence for each user, oldest item first: lists of items, `Sequences`, or any other corpus. Unknown
            items are skipped. A history without a known item gets the bestsellers, scored by their share of the corpus.
        topn : int
            How many items each history gets.
        include, exclude : column of keys, KeyFilter, or list of those, optional
            Recommend only these items, or never these. A list of them has one for each history, with None for no
            filter. Prepare a large one with `wv.key_filter`.
        exclude_seen : bool
            Leave out the items of each history. Pass False where users buy the same things again.
        decay : float, optional
            Each item weighs this many times as much as the next one. The default is 0.7, or 1 with ``window=None``.

        Returns
        -------
        rows, scores : numpy.ndarray
            One line for each history, best first. `wv.keys_at(rows)` gives the items. If too few items are allowed,
            the last places hold -1 and -inf.

        Raises
        ------
        RuntimeError
            If the model has no trained output rows, as with ``hs=1, negative=0``.
        KeyTypeError
            If the items are strings and the model's are integers, or the other way round.
        """
        return self._recommender(decay, exclude_seen).recommend(self._histories(histories), topn, include, exclude)

    def evaluate_next_item(
        self, sequences: Any, topn: int = 10, *, exclude_seen: bool = True, decay: float | None = None
    ) -> NextItemScores:
        """Score how well `recommend` predicts the last item of each sequence from those before it.

        All items are ranked. An unknown last item is a miss, and a sequence of one item is skipped.

        Parameters
        ----------
        sequences : corpus
            Whole sequences. The model must not have seen their last items, so train it on ``WithoutLast(sequences)``
            or on an earlier period.
        topn, exclude_seen, decay
            As in `recommend`, whose errors this also has. The bestsellers get the same `topn` and `exclude_seen`.

        Returns
        -------
        NextItemScores
            Hit rate, NDCG and coverage, beside those of the bestsellers.

        Raises
        ------
        ValueError
            If the model was trained on just these sequences, or none has two items.
        """
        trained_on = self.position.fingerprint if self.position else None
        return self._recommender(decay, exclude_seen).evaluate(self._histories(sequences), topn, trained_on)

    def _histories(self, corpus: Any) -> EncodedCorpus:
        source = open_corpus(corpus, self.encoding, documents=True)
        return encode(source.under_rules_of(self.wv.preprocessing), self.workers)

    def _recommender(self, decay: float | None, exclude_seen: bool) -> Recommender:
        self._require_vocabulary()
        return Recommender(self.wv.table, self.outputs, self.settings, decay, exclude_seen)

    def _output_rows(self, name: str) -> Rows:
        if (rows := self.outputs.nodes if name == "syn1" else self.outputs.words) is None:
            raise AttributeError(f"this model has no {name}: none of its objectives uses one")
        return rows

    def _fitting_rows(self, name: str, array: Any) -> Rows:
        if np.shape(array) != (shape := self._output_rows(name).values.shape):
            raise ValueError(
                f"{name} must have a row for each of wv.vectors, in the shape {shape}, not {np.shape(array)}"
            )
        return Rows(array, held=True)

    @property
    def syn1neg(self) -> Array:
        """E', the output row of each word. Like `wv.vectors`, an array taken from here stays current."""
        return self._output_rows("syn1neg").hand_out()

    @syn1neg.setter
    def syn1neg(self, array: Any) -> None:
        self.outputs.words = self._fitting_rows("syn1neg", array)

    @property
    def syn1(self) -> Array:
        """The rows of the Huffman tree's inner nodes."""
        return self._output_rows("syn1").hand_out()

    @syn1.setter
    def syn1(self, array: Any) -> None:
        self.outputs.nodes = self._fitting_rows("syn1", array)

    @property
    def output_vectors(self) -> KeyedVectors:
        """A copy of E' as `KeyedVectors`. Search it with a vector from `wv` for what occurs beside that key."""
        rows, own = Rows(self._output_rows("output_vectors").values.copy()), self.wv.table
        table = Table(Vocabulary(list(own.vocabulary.keys), {"count": own.vocabulary.counts.copy()}), rows)
        table.diverged = own.diverged
        return KeyedVectors.from_table(table, self.wv.preprocessing)

    # Files

    def to_contents(self) -> Contents:
        sections = self.outputs.sections() | self.wv.table.vocabulary.rare.sections()
        if self.raw_vocab:
            sections["raw_vocab"] = list(self.raw_vocab.items())
        position = asdict(self.position) if self.position else None
        meta = {"settings": asdict(self.settings), "state": asdict(self.history), "position": position}
        return Contents(self.KIND, meta, sections, wv=self.wv)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        contents.require(cls.KIND)
        meta, sections = contents.meta, contents.sections
        # A user's subclass may take other arguments, so its constructor is not called.
        self = cls.__new__(cls)
        self._start(record_of(cls.SETTINGS, meta["settings"]), vectors_of(contents))
        state = {name: value for name, value in meta["state"].items() if value is not None}
        self.history = record_of(History, asdict(self.history) | state)
        self.raw_vocab, self.wv.table.vocabulary.rare = dict(sections.get("raw_vocab", ())), RareCounts(sections)
        self.position = Position(**meta["position"]) if meta.get("position") else None
        self._outputs = Outputs(self.wv.table, sections).aligned(self.wv.table, self.settings)
        return self
