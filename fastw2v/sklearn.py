"""Texts to vectors, as a scikit-learn transformer."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .corpus.tokenizer import Tokenizer, tokenize
from .models import KeyedVectors, Word2Vec
from .support.extras import require
from .support.hints import Array
from .vectors.splitting import Splitter
from .vectors.texts import encode_texts, tokens_of
from .vectors.vocabulary import as_list

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

OWN_PARAMETERS = ("tokenizer", "vectors", "normalize", "options", "pooling")


def _texts(column: Any) -> list[Any]:
    if isinstance(column, str) or hasattr(column, "columns"):
        raise ValueError("expected a list or a column of texts, and not one string or a table")
    if isinstance(column, np.ndarray) and column.ndim == 2 and column.shape[1] == 1 and column.dtype.kind in "OU":
        column = column[:, 0]  # ColumnTransformer passes one column in this shape.
    return as_list(column)


class Word2VecVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Train word vectors on texts, and turn each text into one vector. This needs the `sklearn` extra.

    The defaults suit small sets of texts: skip-gram, every word, and ten epochs.

    Parameters
    ----------
    vector_size, window, min_count, sg, epochs, negative, sample, alpha, seed, workers
        As in `Word2Vec`.
    options : dict, optional
        Any further arguments of `Word2Vec`.
    vectors : KeyedVectors, str or path, optional
        Vectors to use, or the path of a saved model. Nothing is trained then.
    tokenizer : callable, optional
        Splits a string into words. By default `fastw2v.tokenize` splits the texts to train on, and
        `KeyedVectors.tokenize` those to transform.
    normalize : bool
        Scale each text's vector to length 1.
    pooling : {"mean", "embed"}
        How a text's word vectors become one: by `KeyedVectors.get_mean_vectors`, or by `KeyedVectors.embed`, which
        is far better where texts are compared by their cosine.

    Attributes
    ----------
    wv_ : KeyedVectors
        The word vectors, after `fit`.
    """

    _default_tokenizer = Tokenizer(version=1)  # `fit` sets it. A pickle that lacks it was fitted under these rules.
    pooling = "mean"  # Older pickles lack this parameter.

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
        pooling: str = "mean",
    ) -> None:
        self.vector_size, self.window, self.min_count, self.sg, self.epochs = vector_size, window, min_count, sg, epochs
        self.negative, self.sample, self.alpha, self.seed, self.workers = negative, sample, alpha, seed, workers
        self.options, self.vectors, self.tokenizer, self.normalize = options, vectors, tokenizer, normalize
        self.pooling = pooling

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the word vectors, or load them.

        Parameters
        ----------
        X : iterable or column
            Texts, each a string or a list of tokens.
        y : object
            Ignored.

        Returns
        -------
        This transformer.

        Raises
        ------
        ValueError
            If `X` is one string or a table, or there is no such `pooling`.
        """
        self._check_pooling()
        self._default_tokenizer = Tokenizer()
        if self.vectors is None:
            settings: dict[str, Any] = {"progress": False} | {
                name: value for name, value in self.get_params(deep=False).items() if name not in OWN_PARAMETERS
            }
            sentences = (tokens_of(text, self._splitter()) for text in _texts(X))
            self.wv_ = Word2Vec(sentences, **settings | (self.options or {})).wv
        else:
            self.wv_ = KeyedVectors.load(self.vectors) if isinstance(self.vectors, str | os.PathLike) else self.vectors
        return self

    def _splitter(self) -> Callable[[str], Iterable[str]]:
        if self.tokenizer is None and self.vectors is not None:
            return self.wv_.tokenize
        # A pickle holds only the name of `tokenize`, whose rules may have changed since.
        return self._default_tokenizer if self.tokenizer is None or self.tokenizer is tokenize else self.tokenizer

    def _check_pooling(self) -> None:
        if self.pooling not in ("mean", "embed"):
            raise ValueError(f"pooling must be 'mean' or 'embed', not {self.pooling!r}")

    def _pooled(self, given: list[Any]) -> Array:
        check_is_fitted(self)
        self._check_pooling()
        wv, split = self.wv_, self._splitter()
        texts: Any = given
        if type(split) is Tokenizer and not split.segmenter:
            texts = encode_texts(given, Splitter({"tokenizer": split.settings()}), wv.table.vocabulary)
        elif split != wv.tokenize:
            texts = (tokens_of(text, split) for text in given)
        if self.pooling == "embed":
            return wv.embed(texts, self.normalize)
        return wv.get_mean_vectors(texts, post_normalize=self.normalize)

    def transform(self, X: Any) -> Array:
        """Turn texts into vectors.

        Parameters
        ----------
        X : iterable or column
            As in `fit`.

        Returns
        -------
        numpy.ndarray
            One row for each text. It is zero for a text that is missing or has no known word.
        """
        return self._pooled(_texts(X))

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Call `fit` and `transform`, and read the texts only once.

        Parameters
        ----------
        X, y
            As in `fit`.

        Returns
        -------
        numpy.ndarray
            As from `transform`.
        """
        # scikit-learn wraps `transform`, and would give its result the index of this list and not that of X.
        texts = _texts(X)
        self.fit(texts)
        return self._pooled(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns of the result.

        Parameters
        ----------
        input_features : object
            Ignored.

        Returns
        -------
        numpy.ndarray
            "word2vec0", "word2vec1" and so on.
        """
        check_is_fitted(self)
        return np.array([f"word2vec{i}" for i in range(self.wv_.vector_size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
