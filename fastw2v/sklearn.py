"""Texts to mean word vectors, as a scikit-learn transformer."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .corpus.tokenizer import Tokenizer
from .models import KeyedVectors, Word2Vec
from .support.extras import require
from .support.hints import Array

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

OWN_PARAMETERS = ("tokenizer", "vectors", "normalize", "options")


class Word2VecVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` trains `Word2Vec` on strings or token lists, and `transform` gives each text's mean word vector.

    The defaults suit small sets of texts: skip-gram, every word, and ten epochs. `options` holds any further
    `Word2Vec` arguments. With `vectors`, which is `KeyedVectors` or the path of a saved model, nothing is trained.
    `tokenizer` splits strings; the default is the tokeniser and phrases of `vectors`, or else `fastw2v.tokenize`.
    """

    def __init__(
        self,
        vector_size: int = 100,
        *,
        window: int = 5,
        min_count: int = 1,
        sg: int = 1,
        epochs: int = 10,
        negative: int = 5,
        sample: float = 1e-3,
        alpha: float = 0.025,
        seed: int | None = 1,
        workers: int | None = None,
        options: dict[str, Any] | None = None,
        vectors: Any = None,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        normalize: bool = True,
    ) -> None:
        self.vector_size, self.window, self.min_count, self.sg, self.epochs = vector_size, window, min_count, sg, epochs
        self.negative, self.sample, self.alpha, self.seed, self.workers = negative, sample, alpha, seed, workers
        self.options, self.vectors, self.tokenizer, self.normalize = options, vectors, tokenizer, normalize

    def _tokens(self, texts: Any, remembered: bool) -> Iterable[Any]:
        if isinstance(texts, str) or hasattr(texts, "columns"):
            raise ValueError("expected a list or a column of texts, and not one string or a table")
        if isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.shape[1] == 1 and texts.dtype.kind in "OU":
            texts = texts[:, 0]  # one column, as ColumnTransformer passes it
        split = self.tokenizer or (str if remembered else Tokenizer())
        return (split(text) if isinstance(text, str) else text for text in texts)

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.vectors is None:
            settings: dict[str, Any] = {"progress": False} | {
                name: value for name, value in self.get_params(deep=False).items() if name not in OWN_PARAMETERS
            }
            self.wv_ = Word2Vec(self._tokens(X, False), **settings | (self.options or {})).wv
        else:
            self.wv_ = KeyedVectors.load(self.vectors) if isinstance(self.vectors, str | os.PathLike) else self.vectors
        return self

    def transform(self, X: Any) -> Array:
        """With `normalize`, each row has length 1. A text with no known word gets zeros."""
        check_is_fitted(self)
        texts = self._tokens(X, bool(self.wv_.preprocessing))
        return self.wv_.get_mean_vectors(texts, post_normalize=self.normalize)

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        texts = list(self._tokens(X, self.vectors is not None))  # X may be a generator
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"word2vec{i}" for i in range(self.wv_.vector_size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
