"""Word2Vec: skip-gram and CBOW."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from ..corpus.encoded import END, EncodedCorpus
from ..corpus.selection import TrimRule
from ..corpus.sources import encode, is_one_shot, segments
from ..support import tuning
from ..support.files import check_writable, may_exist, name_of
from ..support.hints import Array, Key, Path
from ..training import huffman
from ..training.chunks import Position, rows_of
from ..training.epochs import Corpora, Run
from ..training.settings import Settings
from .base import one_corpus
from .saving import SavedModel


class Word2Vec(SavedModel):
    """Word vectors from a corpus, with gensim's arguments. docs/api.md describes each.

    The corpus is a path, URL, directory or open file with one sentence a line, a list of paths,
    any iterable of token lists, or an array of integer ids. Without one, call `build_vocab` and `train`.
    """

    KIND = "Word2Vec"
    _callbacks: Iterable[Any]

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
        per_pair: bool = False,
        softmax: bool = False,
        reread: bool = False,
        encoding: str = "utf-8",
        progress: bool | None = None,
        initial_vectors: Any = None,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> None:
        given = locals()
        Settings.__init__(self, **{name: given[name] for name in Settings.__dataclass_fields__})
        self._start()
        self.progress, self._trim_rule, self._callbacks = progress, trim_rule, list(callbacks or ())
        if sentences is None and corpus_file is None:
            if initial_vectors is not None or checkpoint is not None:
                raise TypeError("initial_vectors and checkpoint need a corpus: use warm_start and train(checkpoint=)")
            return
        source = one_corpus(sentences, corpus_file)
        if checkpoint is not None:
            check_writable(checkpoint)
        corpus = self._learn_vocabulary(source, update=False)
        self._require_vocabulary()
        if initial_vectors is not None:
            self.warm_start(initial_vectors)
        self._begin(corpus.fingerprint if corpus else None, self.corpus_total_words + self.corpus_count)
        self._run(Run, self._reader(source, corpus), (), checkpoint, checkpoint_every)
        self._trim_rule, self._callbacks = None, ()  # as in gensim, they served this call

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
    ) -> tuple[int, int]:
        """Train on a corpus, and return the words trained after subsampling and the words read.

        No totals are needed: the corpus is counted. With `update`, its new words join the vocabulary first.
        `epochs`, `start_alpha` and `end_alpha` stay set on the model, as in gensim.
        """
        source = one_corpus(corpus_iterable, corpus_file)
        self._require_ready(checkpoint)
        self._change(epochs=epochs, alpha=start_alpha, min_alpha=end_alpha, compute_loss=compute_loss)
        if update:
            corpus = self._learn_vocabulary(source, update=True)
            length = self.corpus_total_words + self.corpus_count
        else:
            corpus = None if self.reread else self._encode(source)
            length = corpus.length if corpus else self._count(source)[1]
        if not length and is_one_shot(source):
            raise ValueError("the corpus is empty: a generator or an open file can be read only once")
        self._begin(corpus.fingerprint if corpus else None, length)
        return self._run(Run, self._reader(source, corpus), callbacks, checkpoint, checkpoint_every)

    def resume(
        self,
        corpus: Any,
        callbacks: Iterable[Any] = (),
        *,
        checkpoint: Path | None = None,
        checkpoint_every: float = tuning.CHECKPOINT_SECONDS,
    ) -> tuple[int, int]:
        """Finish the run that a loaded checkpoint, or an interrupted model, was in. Pass the same corpus."""
        self._require_ready(checkpoint)
        if self._position is None:
            raise RuntimeError("this model has no run to resume: call train")
        encoded = None if self.reread else self._encode(corpus)
        if self._position.fingerprint != (encoded.fingerprint if encoded else None):
            raise ValueError("this is not the corpus that the run was training on")
        return self._run(Run, self._reader(corpus, encoded), callbacks, checkpoint, checkpoint_every)

    @classmethod
    def _load_checkpoint(cls, path: Path, settings: dict[str, Any]) -> Self | None:
        """The model of a run with these settings, or None if it has not saved one."""
        if not may_exist(path):
            return None
        model, wanted = cls.load(path), cls(**settings)
        for name in settings.keys() - {"workers", "progress", "callbacks", "trim_rule", "hashfxn"}:
            if getattr(model, name) != getattr(wanted, name) and (name, settings[name]) != ("seed", None):
                found = f"{name}={getattr(model, name)}, not {settings[name]}"
                raise ValueError(f"{name_of(path)} was trained with {found}")
        if model._position is None:
            raise ValueError(f"{name_of(path)} is not the checkpoint of a run")
        model.workers, model.progress, model._callbacks = wanted.workers, wanted.progress, wanted._callbacks
        return model

    def _require_ready(self, checkpoint: Path | None) -> None:
        if self._busy:
            raise RuntimeError("this model is already training")
        self._require_vocabulary()
        if checkpoint is not None:
            check_writable(checkpoint)

    def _change(self, **settings: Any) -> None:
        before = self._settings()
        vars(self).update({name: value for name, value in settings.items() if value is not None})
        try:
            self._check_settings()
        except (TypeError, ValueError):
            vars(self).update(before)
            raise

    def _begin(self, fingerprint: str | None, length: int) -> None:
        self._position = Position(self.epochs, length, fingerprint, self.train_count)
        self.train_count += 1
        self.running_training_loss = 0.0

    def _reader(self, source: Any, corpus: EncodedCorpus | None) -> Corpora:
        return lambda: [corpus] if corpus else segments(source, self.workers, self.encoding)

    def _run(
        self, kind: type[Run], read: Corpora, callbacks: Iterable[Any], path: Path | None, every: float
    ) -> tuple[int, int]:
        position = self._position
        assert position
        self._outputs.follow(self.wv, self)
        save = None if path is None else lambda: self.save(path)
        run = kind(self, position, read, list(callbacks or self._callbacks), save, every)
        self._busy = True
        try:
            run.train()
        finally:
            self._busy = False
        self._unread = None
        if position.epoch and np.isnan(self.loss_history[-position.epoch :]).all():
            why = "no sentence had two known words left. A tiny corpus needs sample=0."
            warnings.warn(f"nothing was trained: {why}", stacklevel=3)
        run.notify("on_train_end")
        return position.trained_words, position.raw_words

    def get_latest_training_loss(self) -> float:
        """The summed loss of the latest call of `train` so far. `loss_history` has each epoch's mean."""
        return self.running_training_loss

    def score(
        self,
        sentences: Any,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Array:
        """The log probability of each sentence: the sum over its examples, with whole windows and no subsampling."""
        self._require_vocabulary()
        self._check_settings()
        if not (self.hs or self.softmax):
            raise RuntimeError("score needs a model that gives probabilities: train it with hs=1 or softmax=True")
        corpus = encode(sentences, self.workers, self.encoding)
        lookup = corpus.lookup(*rows_of(corpus, self.wv))
        # A step with no learning rate measures the loss and changes nothing.
        trainer = self._trainer(shrink=False, negative=0, noise=None, ring=0, reuse=1)
        ids = corpus.ids()
        ends = np.flatnonzero(ids == END)[:total_sentences].tolist()
        losses = [trainer.train(ids, lookup, start, end, 0, 0, 0, 16)[2] for start, end in zip([0, *ends], ends)]
        return -np.array(losses, np.float32)

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> list[tuple[Key, float]] | None:
        """The likeliest centre words for a context, with their probabilities. None if no word of it is known."""
        self._require_vocabulary()
        rows = self.wv._indices(key for key in context_words_list if key in self.wv)
        if not len(rows):
            return None
        context = self.wv._matrix()[rows]
        hidden = context.mean(0) if self.cbow_mean else context.sum(0)
        flat = self.negative or self.softmax
        outputs = self._output_rows("words" if flat else "nodes", "output rows").array
        logits = (outputs @ hidden).astype(np.float64)
        if not logits.any() and not outputs.any():
            raise RuntimeError("the output weights are untrained: word vectors alone cannot predict")
        if not flat:
            logits = huffman.word_log_chances(np.asarray(self._outputs.links), logits)
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        best = np.argsort(-chances, kind="stable")[:topn].tolist()
        return [(self.wv.index_to_key[row], float(chances[row])) for row in best]

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"
