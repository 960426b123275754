"""Vectors that also cover unseen items, from features such as their brand and category."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..corpus.item_features import features_in
from ..support.hints import Array, Key
from ..support.rows import Rows
from .bags import FeatureBags
from .features import Features
from .keyed import KeyedVectors
from .vocabulary import UnknownKeyError, plain_keys


class FeatureKeyedVectors(KeyedVectors):
    """`KeyedVectors` in which items share rows for their features. ``Word2Vec(features=...)`` makes them.

    An item's vector is a weighted mean of its own row and its features' rows. For an item that was never seen, the own
    row counts as zeros. ``item in wv`` is true if it has a vector, for which one trained feature is enough.
    `has_index_for` tells whether it also has a row, so that searches find it.

    Parameters
    ----------
    vector_size : int
        The number of dimensions.
    features : dict, table or file, optional
        As in `set_features`.
    encoding : str
        The encoding of a file of features.
    """

    __slots__ = ()

    def __init__(self, vector_size: int, features: Any = None, encoding: str = "utf-8") -> None:
        super().__init__(vector_size)
        listed = Features.read({} if features is None else features, encoding)
        parts = Rows(np.zeros((listed.bucket, vector_size), np.float32))
        self.table.bags = FeatureBags(listed, self.table.vocabulary, parts)

    @property
    def _bags(self) -> FeatureBags:
        bags = self.table.bags
        assert isinstance(bags, FeatureBags)
        return bags

    @property
    def features(self) -> Mapping[str, list[str]]:
        """The features of each listed item, as text. It is read-only: use `set_features`."""
        return self._bags.scheme

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(key) or self.table.is_unseen(key)

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        return self.table.vector(key, norm) if self.table.is_unseen(key) else super().get_vector(key, norm)

    def vector_from_features(self, features: Any) -> Array:
        """Compute the vector that an unseen item with these features would have.

        Parameters
        ----------
        features : list or dict
            Features, or the value of each column of the table, as in ``{"brand": "acme"}``.

        Returns
        -------
        numpy.ndarray

        Raises
        ------
        KeyError
            If no trained item has any of them.
        """
        return self._bags.of_features(list(dict.fromkeys(features_in(features))))

    def set_features(self, features: Any, encoding: str = "utf-8") -> None:
        """List new items, or replace the features of listed ones. The others keep theirs.

        A trained item keeps its vector until it is trained again. New features are learned by later training.

        Parameters
        ----------
        features : dict, table or file
            ``{item: [feature, ...]}``, where items and features are strings or integers. Or any table that
            `TextColumn` reads, with a column "item". Each other column holds a value or a list of values, and gives
            features such as "brand=acme". The values of a column named "feature" or "features" stay as they are.
            An item may have several rows.
        encoding : str
            The encoding of a CSV, TSV or JSON Lines file.

        Raises
        ------
        TypeError
            If an item or a feature is neither a string nor a whole number.
        ValueError
            If a table has no column of items, or none of features.
        RuntimeError
            If an epoch is running.
        """
        self.table.set_features(Features.read(features, encoding))

    def add_items(self, items: Any = None) -> list[Key]:
        """Give rows to items that were never seen, so that searches find them and a model can recommend them.

        Their counts are 0. Later training goes on from the vectors that their features give.

        Parameters
        ----------
        items : key or column of keys, optional
            Items whose features are listed. Those that have a row are skipped. The default is every listed item
            with a trained feature.

        Returns
        -------
        list
            The keys that were added.

        Raises
        ------
        KeyError
            If one of `items` has no trained feature. Nothing is added then.
        """
        with (table := self.table).editing:
            if items is None:
                new = list(filter(table.is_unseen, map(self._bags.key_for, self.features)))
            else:
                keys = list(dict.fromkeys(plain_keys(items)))
                new = [key for key, row in zip(keys, table.vocabulary.rows(keys, -1)) if row < 0]
                if lacking := [key for key in new if not table.is_unseen(key)]:
                    if lacking[0] not in self.features:
                        raise UnknownKeyError(lacking[0], [])
                    raise KeyError(f"no trained item shares a feature with {lacking[0]!r}")
            if new:
                table.append(new)
                self._bags.show(table.rows, np.arange(len(self) - len(new), len(self)))
        return new


KeyedVectors.WITH_BAGS[FeatureBags] = FeatureKeyedVectors
