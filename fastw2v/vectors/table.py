"""The data of `KeyedVectors`: a vocabulary, its matrix E and its locks, kept in step through every edit."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._native.text.lexicon import Lexicon
from ..formats.native import Contents
from ..formats.serving import searchable
from ..support.hints import Array, Key
from ..support.rows import Room, Rows, unit
from .bags import AnyBags, FeatureBags, NGramBags, saved_bags
from .codes import CodedMatrix, CodedRows
from .features import Features
from .vocabulary import KEY_TYPES, Vocabulary, plain_key, plain_keys


class Table:
    """Removals wait until something needs the rows' numbers, so that a loop of them moves the matrix only once."""

    def __init__(self, vocabulary: Vocabulary, rows: Rows, bags: AnyBags | None = None) -> None:
        self.vocabulary, self.rows, self.bags = vocabulary, rows, bags
        self.locks: Array = np.ones(1, np.float32)  # One factor on training's changes, or one for each key.
        self.next_index = len(vocabulary)  # The first row that was made without a key and is still empty.
        self.diverged = False
        self.removed: set[int] = set()
        self.editing = threading.RLock()  # Held while the parts are out of step.
        self._room = Room()

    @property
    def size(self) -> int:
        return int(self.rows.values.shape[1])

    @property
    def subwords(self) -> NGramBags | None:
        """The bags, if they are of n-grams."""
        return self.bags if isinstance(self.bags, NGramBags) else None

    def matrix(self) -> Array:
        """E as it lies, which may be with gaps between the rows."""
        matrix = self.rows.values
        if len(matrix) != len(self.vocabulary):
            with self.editing:  # Another thread may be adding keys.
                if len(matrix := self.rows.values) != len(self.vocabulary):
                    raise ValueError(f"there are {len(self.vocabulary)} keys but {len(matrix)} rows in vectors")
        return matrix

    def is_unseen(self, key: Any) -> bool:
        """Whether this is a key that has no row, but has a vector from its n-grams or its features."""
        if self.bags is None or not isinstance(key, KEY_TYPES) or isinstance(key, bool):
            return False
        return plain_key(key) not in self.vocabulary and self.bags.covers(key)

    def vector(self, key: Any, norm: bool = False) -> Array:
        if self.bags is not None and self.is_unseen(key):
            vector = self.bags.unseen(key)
        else:
            vector = self.rows.values[self.vocabulary.row(key, None, True)]
        return unit(vector) if norm else vector

    def vectors(self, keys: Any) -> Array:
        if self.bags is None:
            return self.matrix()[self.vocabulary.rows(keys, numbered=True)]
        rows = self.vocabulary.rows(keys := plain_keys(keys), -1, numbered=True)
        vectors = np.empty((len(rows), self.size), np.float32)
        vectors[rows >= 0] = self.matrix()[rows[rows >= 0]]
        for place in np.flatnonzero(rows < 0).tolist():
            vectors[place] = self.vector(keys[place])
        return vectors

    def have_vectors(self, keys: list[Any], numbered: bool = True) -> Array:
        """For each key, whether `vector` has an answer."""
        known: Array = self.vocabulary.rows(keys, -1, numbered) >= 0
        return known if self.bags is None else known | np.array([self.is_unseen(key) for key in keys], bool)

    def with_unseen(self, lexicon: Lexicon, rows: Array) -> tuple[Array, Array]:
        """Number those ids of a corpus that have no row but have features, from the last row on.

        `rows` has each id's row or -1. The result is those with the new numbers, and the vectors for the new numbers.
        """
        missing = np.flatnonzero((rows < 0) & isinstance(self.bags, FeatureBags))
        unseen = {place: key for place, key in zip(missing.tolist(), lexicon.keys(missing)) if self.is_unseen(key)}
        rows = rows.copy()
        rows[list(unseen)] = len(self.vocabulary) + np.arange(len(unseen))
        return rows, self.vectors(list(unseen.values()))

    def append(self, keys: list[Key]) -> None:
        """Add keys that are not here yet, with rows of zeros."""
        with self.editing:
            old = len(self.matrix())
            if not keys:
                return
            if self.bags:
                self.bags.scheme.rows_of(keys)  # N-grams refuse integers before anything has changed.
                self.bags.parts.grow(len(keys))
            self.rows.grow(len(keys))
            if len(self.locks) == old > 1 or (old == 1 and self.locks[0] != 1):
                self.locks = self._room.extend("locks", np.asarray(self.locks), old + len(keys), 1)
            self.vocabulary.append(keys)
            self.next_index += len(keys) * (self.next_index == old)

    def _checked(self, keys: list[Key], weights: Any) -> Array:
        array, shape = np.asarray(weights, self.rows.values.dtype), (len(keys), self.size)
        if len(keys) == 1 or (keys and array.ndim == 1 == self.size):
            array = array.reshape(len(keys), -1)
        if array.shape != shape and (keys or array.size):
            raise ValueError(f"{len(keys)} keys need vectors of shape {shape}, not {array.shape}")
        if not np.isfinite(array).all():
            raise ValueError("the vectors hold NaN or infinity")
        return array.reshape(shape)

    def put(self, keys: Any, weights: Any, extras: Mapping[str, Any], replace: bool) -> None:
        """Append new keys. A key that is here already, or comes twice, gets the later vector only with `replace`."""
        keys = plain_keys(keys)
        array, attributes = self._checked(keys, weights), {name: np.asarray(each) for name, each in extras.items()}
        if any(values.shape != (len(keys),) for values in attributes.values()):
            raise ValueError("each array in extras must have one value for each key")
        sources = dict(zip(keys, range(len(keys))) if replace else zip(keys[::-1], range(len(keys))[::-1]))
        with self.editing:
            index = self.vocabulary.index
            new = [key for key in dict.fromkeys(keys) if key not in index]
            if len(self.vocabulary.types() | set(map(type, new))) > 1 and index:
                for key in new:
                    self.vocabulary.check_new(key)
            changed = list(sources) if replace else new
            self.append(new)
            rows, picked = [index[key] for key in changed], [sources[key] for key in changed]
            self.rows.write(rows, array if changed == keys else array[picked])
            for name, values in attributes.items():
                self.vocabulary.attribute(name, values.dtype)[rows] = values[picked]

    def put_one(self, key: Any, vector: Any) -> int:
        """Set one key's vector, in the next empty row if there is one, and return the row."""
        with self.editing:
            key, row, vocabulary = plain_key(key), self.next_index, self.vocabulary
            if key not in vocabulary.index and row < len(vocabulary) and vocabulary.keys[row] is None:
                self.rows.write(row, self._checked([key], vector)[0])
                vocabulary.name_row(row, key)
                self.next_index += 1
            else:
                self.put([key], vector, {}, replace=True)
            return vocabulary.index[key]

    def take(self, rows: Array) -> Table:
        """A new table with these rows."""
        if self.bags and self.bags.handed_out:
            self.reconcile()
        vocabulary = self.vocabulary.take(rows)
        coded = CodedRows(self.rows.matrix.picked(rows)) if isinstance(self.rows, CodedRows) else None
        table = Table(vocabulary, coded or Rows(self.matrix()[rows]), self.bags and self.bags.take(vocabulary, rows))
        table.locks = np.asarray(self.locks)[rows] if len(self.locks) == len(self.vocabulary) else np.copy(self.locks)
        table.diverged = self.diverged
        return table

    def make_read_only(self) -> None:
        if not self.rows.constant:
            matrix = self.matrix()
            self.rows = Rows(np.frombuffer(matrix.tobytes(), matrix.dtype).reshape(matrix.shape), constant=True)

    def require_rest(self) -> None:
        if self.rows.in_training or (self.bags and self.bags.in_training):
            raise RuntimeError("keys cannot be removed or sorted during an epoch: do it in a callback")

    def set_features(self, changes: Features) -> None:
        with self.editing:
            assert isinstance(self.bags, FeatureBags)
            if self.bags.in_training:
                raise RuntimeError("features cannot be changed during an epoch: do it in a callback")
            self.reconcile()
            self.bags = self.bags.updated(changes, self.rows)

    def rearranged(self, rows: Array) -> Table:
        """The table that follows this one when only these rows stay, in this order."""
        table = self.take(rows)
        table.vocabulary.rare = self.vocabulary.rare
        return table

    def set_locks(self, rows: Array, factor: float) -> None:
        if len(self.locks) != len(self.vocabulary) or not np.asarray(self.locks).flags.writeable:
            self.locks = np.array(np.broadcast_to(self.locks, len(self.vocabulary)), np.float32)
        self.locks = np.asarray(self.locks, np.float32)
        self.locks[rows] = factor

    def checked_locks(self) -> Array | None:
        """A lock for each key, or None if nothing is locked."""
        locks, count = np.asarray(self.locks, np.float32), len(self.vocabulary)
        if locks.shape not in ((1,), (count,)) or not np.isfinite(locks).all():
            raise ValueError(f"wv.vectors_lockf must hold one finite number, or one for each of the {count} keys")
        return None if (locks == 1).all() else np.ascontiguousarray(np.broadcast_to(locks, count))

    def reconcile(self, locked_too: bool = True) -> None:
        """Make E and the bags agree, whichever of them a user has written into."""
        if self.bags:
            locks = None if locked_too else self.checked_locks()
            words = np.arange(len(self.matrix())) if locks is None else np.flatnonzero(locks == 1)
            self.bags.take_in(self.rows, words)
            if self.bags.handed_out:
                self.bags.show(self.rows, words)

    def to_contents(self) -> Contents:
        with self.editing:
            vocabulary = self.vocabulary
            if odd := [
                kind for kind in set(map(type, vocabulary.keys)) if not issubclass(kind, (*KEY_TYPES, type(None)))
            ]:
                raise TypeError(f"only strings and integers can be saved as keys, not {odd[0].__name__}")
            if self.bags and self.bags.handed_out:
                self.reconcile(locked_too=False)
            vocabulary.fill_attributes(len(vocabulary))
            meta: dict[str, Any] = {"next_index": self.next_index, "diverged": self.diverged}
            sections = {"keys": list(vocabulary.keys), "vectors": self.matrix(), "locks": np.asarray(self.locks)}
            if isinstance(self.rows, CodedRows):
                del sections["vectors"]
                meta["vector_size"], sections = self.size, sections | self.rows.matrix.sections("vectors")
            for name, values in vocabulary.attributes.items():
                sections[f"attribute:{name}"] = values if values.dtype.kind in "biufc" else {"values": values}
            if self.bags:
                settings, parts = self.bags.saved()
                meta, sections = meta | settings, sections | parts
            return Contents("KeyedVectors", meta, sections)

    @classmethod
    def from_contents(cls, contents: Contents) -> Table:
        sections, meta = contents.sections, contents.meta
        if "keys" not in sections:
            contents.require("KeyedVectors")
        attributes = {
            name.removeprefix("attribute:"): values["values"] if isinstance(values, dict) else values
            for name, values in sections.items()
            if name.startswith("attribute:")
        }
        vocabulary = Vocabulary(sections["keys"], attributes)
        rows: Rows | None = None
        if "codes:vectors" in sections:
            rows = CodedRows(CodedMatrix.from_sections(sections, "vectors", meta["vector_size"]))
        elif (vectors := sections["vectors"]) is not None:
            rows = searchable(sections, "vectors", Rows(vectors, contents.constant and not vectors.flags.writeable))
        bags = saved_bags(meta, sections, vocabulary, (rows.values if rows else sections["parts"]).shape[1])
        if rows is None:  # fastText's own files hold only the parts.
            assert bags
            rows = Rows(bags.compose(np.arange(len(vocabulary))))
        table = cls(vocabulary, rows, bags)
        table.locks, table.next_index, table.diverged = (
            sections["locks"],
            meta["next_index"],
            meta.get("diverged", False),
        )
        count = len(table.matrix())
        if any(len(values) != count for values in attributes.values()):
            raise ValueError("its attributes do not fit its keys")
        return table
