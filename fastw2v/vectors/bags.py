"""Keys as bags of rows: a key's vector is the mean of its own row and the rows of its n-grams or its features."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from .._native.text.ngrams import ngram_rows
from ..support.checks import checked
from ..support.hints import Array, Key
from ..support.machine import usable_cpus
from ..support.rows import Room, Rows, picked_lists
from ..support.sums import row_sums
from .features import SECTIONS, Features
from .stored_parts import CodedParts, Origin, SparseParts
from .vocabulary import KEY_TYPES, NUMERAL, Vocabulary

type Parts = Rows | SparseParts | CodedParts

LINE_END = "</s>"  # fastText gives this word no n-grams.


@dataclass(frozen=True)
class NGrams:
    """How words are cut into n-grams, and into how many rows those are hashed."""

    min_n: int
    max_n: int
    bucket: int
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, checked(name, value))

    def rows_of(self, words: Sequence[Any], first: int | None = None) -> tuple[Array, Array]:
        """Where each word's rows start, and the rows. With `first`, the words are known from that row on."""
        if not all(isinstance(word, str) for word in words):
            raise TypeError("FastText needs words that are strings, since it reads their characters")
        marked = [b"" if word == LINE_END else f"<{word}>".encode(self.encoding, "surrogateescape") for word in words]
        starts, rows = ngram_rows(marked, self.min_n, self.max_n, self.bucket, first is not None)
        if first:
            rows[starts[1:] - 1] += first
        return starts, rows


class Bags[Scheme: (NGrams, Features)]:
    """One matrix with the shared rows and then the words' own. Only this class computes E from it.

    The scheme says which of the shared rows each word has. A subclass adds what it knows of unseen words.
    """

    def __init__(self, scheme: Scheme, vocabulary: Vocabulary, parts: Parts, origin: Origin | None = None) -> None:
        """`origin` is what drew the starting values of the n-grams' rows, if that is known."""
        self.scheme: Scheme = scheme
        self.vocabulary, self.origin, self._parts = vocabulary, origin, parts
        self._expanding = threading.Lock()
        self._room = Room()
        self._before_edits: Array | None = None
        self._agreed: tuple[Rows, int] | None = None  # E and its count of writes, when all its rows were composed.
        self.forget_lists()

    @property
    def parts(self) -> Rows:
        """The whole matrix. A file may hold only some of its rows, and the others are made when this is first used."""
        with self._expanding:
            if not isinstance(self._parts, Rows):
                self._parts = self._parts.expanded()
            return self._parts

    @parts.setter
    def parts(self, parts: Rows) -> None:
        self._parts = parts

    @property
    def in_training(self) -> bool:
        return isinstance(self._parts, Rows) and self._parts.in_training

    def shared(self, rows: Array) -> Array:
        """Some of the shared rows. This never makes the whole matrix."""
        parts = self._parts
        return parts.values[rows] if isinstance(parts, Rows) else parts.gather(rows)

    def _touched(self, parts: Rows) -> Array | None:
        """The shared rows that left their starting values, or None if that would save little."""
        return None

    def trained_rows(self) -> Array:
        """The shared rows that training may have changed."""
        rows = self._touched(parts) if isinstance(parts := self._parts, Rows) else parts.kept
        return np.arange(self.scheme.bucket) if rows is None else rows

    def forget_lists(self) -> None:
        """The words have been renamed."""
        self._agreed = None
        self._starts, self._rows = np.zeros(1, np.int64), np.zeros(0, np.int32)

    def lists(self) -> tuple[Array, Array]:
        """Where each word's rows start, and the rows."""
        words, listed, used = self.vocabulary.keys, len(self._starts) - 1, len(self._rows)
        if len(self.parts.values) != self.scheme.bucket + len(words):
            raise ValueError("the keys were replaced by others that do not fit the rows of the n-grams or features")
        if listed < len(words):
            starts, rows = self.scheme.rows_of(words[listed:], listed)
            self._starts = self._room.extend("starts", self._starts, len(words) + 1)
            self._rows = self._room.extend("rows", self._rows, used + len(rows))
            self._starts[listed:], self._rows[used:] = starts + used, rows
        return self._starts, self._rows

    def _lists_of(self, words: Array) -> tuple[Array, Array]:
        starts, rows = self.lists()
        return (starts, rows) if len(words) == len(starts) - 1 else picked_lists(starts, rows, words)

    def _sizes(self, words: Array) -> tuple[Array, Array]:
        """The size of each word's bag, and how often its own row is in it."""
        starts, rows = self._lists_of(words)
        return np.diff(starts), np.add.reduceat(rows >= self.scheme.bucket, starts[:-1], dtype=np.int64)

    def rates(self) -> Array | None:
        """A factor on training's changes for each row of the matrix, or None if all are 1."""
        return None

    def compose(self, words: Array) -> Array:
        """The vectors of the words with these rising numbers."""
        return row_sums(self.parts.values, *self._lists_of(words), mean=True, workers=usable_cpus())

    def covers(self, key: Any) -> bool:
        """Whether the shared rows alone give this key a vector."""
        raise NotImplementedError

    def unseen(self, key: Any) -> Array:
        """The vector of a covered key that has no row of its own."""
        raise NotImplementedError

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings and the sections for a file."""
        raise NotImplementedError

    def sharing_rows(self, words: Array) -> Array:
        """The words whose vectors move when these words are trained."""
        starts, rows = self.lists()
        if self._before_edits is not None or 4 * len(words) > len(starts):
            return np.arange(len(starts) - 1)
        touched = np.zeros(len(self.parts.values), bool)
        touched[self._lists_of(np.sort(words))[1]] = True
        return np.flatnonzero(np.logical_or.reduceat(touched[rows], starts[:-1]))

    def hand_out(self) -> Array:
        """The matrix for a user. What it composes to now is kept, to tell writes into it from writes into E."""
        if self._before_edits is None:
            self._before_edits = self.compose(np.arange(len(self.vocabulary)))
        return self.parts.hand_out()

    @property
    def handed_out(self) -> bool:
        return self._before_edits is not None

    def take_in(self, vectors: Rows, words: Array) -> None:
        """Where a user has written into E, move that word's own row so that its bag composes to what was written."""
        if self._agreed == (vectors, vectors.writes) and not vectors.held:
            return
        composed, wanted = self.compose(words), vectors.values[words]
        expected = composed.copy()
        if self._before_edits is not None:
            known = words < len(self._before_edits)
            expected[known] = self._before_edits[words[known]]
        # Sums are rounded differently by other processors and libraries, and such differences are no edits.
        edited = ~(np.abs(wanted - expected).max(1) <= 1e-5 * np.abs(expected).max(1))
        if not edited.any() and len(words) == len(vectors.values) and not self.handed_out:
            self._agreed = vectors, vectors.writes
        if edited.any():
            own, (sizes, repeats) = self.scheme.bucket + words[edited], self._sizes(words[edited])
            self.parts.write(own, self.parts.values[own] + (wanted - composed)[edited] * (sizes / repeats)[:, None])

    def show(self, vectors: Rows, words: Array, locks: Array | None = None) -> None:
        """Compute these rows of E. Words share their n-grams, so a lock can only scale the change of their mean."""
        composed = self.compose(words)
        if self._before_edits is not None:
            self._before_edits = self.compose(np.arange(len(self.vocabulary)))
        if locks is not None:
            locked = locks[words] != 1
            before = vectors.values[words[locked]]
            composed[locked] = before + locks[words[locked], None] * (composed[locked] - before)
        whole = len(words) == len(vectors.values)
        agrees = locks is None and (whole or self._agreed == (vectors, vectors.writes))
        vectors.write(slice(None) if whole else words, composed)
        self._agreed = (vectors, vectors.writes) if agrees else None

    def take(self, vocabulary: Vocabulary, words: Array) -> Self:
        """Bags for a vocabulary that holds some of these words."""
        parts, bucket = self._parts, self.scheme.bucket
        if isinstance(parts, Rows):
            parts = Rows(parts.values[np.append(np.arange(bucket), bucket + words)])
        else:
            parts = parts.take(words)
        return type(self)(self.scheme, vocabulary, parts, self.origin)


class NGramBags(Bags[NGrams]):
    """Every string has a vector, which is the mean of its n-grams' rows."""

    def covers(self, key: Any) -> bool:
        return isinstance(key, str) and self.scheme.bucket > 0

    def unseen(self, key: Any) -> Array:
        rows = self.scheme.rows_of([key])[1]
        vector: Array = self.shared(rows).sum(0) / np.float32(max(len(rows), 1))
        return vector

    @property
    def _likely_origin(self) -> Origin:
        """Older files do not say. A wrong guess loses nothing, since each row is compared with what it gives."""
        return self.origin or Origin.of_seed(1)

    def _touched(self, parts: Rows) -> Array | None:
        return self._likely_origin.touched(parts.values[: self.scheme.bucket])

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        parts, origin, bucket = self._parts, self.origin, self.scheme.bucket
        if isinstance(parts, Rows) and (kept := self._touched(parts)) is not None:
            origin = self._likely_origin
            parts = SparseParts(bucket, kept, parts.values[kept], parts.values[bucket:], origin)
        settings = {"subwords": asdict(self.scheme), "origin": origin and list(map(hex, origin))}
        if not isinstance(parts, Rows):
            return settings, parts.sections()
        # Before there is a vocabulary, the n-grams' rows are gigabytes of zeros.
        return settings, {"parts": parts.values if len(self.vocabulary) or parts.values.any() else parts.values[:0]}


class FeatureBags(Bags[Features]):
    """A feature's row is zeros until it is trained. So is the own row of an item that was never seen."""

    def rates(self) -> Array | None:
        """In bags that are filled up, an item's own row moves its vector as fast as in a model without features."""
        if self.scheme.bag_size == 1:
            return None
        sizes, repeats = self._sizes(np.arange(len(self.lists()[0]) - 1))
        return np.append(np.ones(self.scheme.bucket), sizes / repeats**2).astype(np.float32)

    def key_for(self, item: str) -> Key:
        """The key of a listed item, which is an integer where the vocabulary's keys are."""
        integers = self.vocabulary.has_integers() and item not in self.vocabulary
        return int(item) if integers and NUMERAL.fullmatch(item) and str(int(item)) == item else item

    def covers(self, key: Any) -> bool:
        if not (isinstance(key, KEY_TYPES) and key in self.scheme and key == self.key_for(str(key))):
            return False
        return bool(self.shared(self.scheme.own_rows(key)).any())

    def of_features(self, names: list[str]) -> Array:
        """The vector of an unseen item with these distinct features."""
        numbers = self.scheme.numbers
        rows = self.shared(np.array([numbers[name] for name in names if name in numbers], np.int32))
        if not rows.any():
            like = f". The model's features look like {self.scheme.names[0]!r}" if self.scheme.names else ""
            raise KeyError(f"no trained item has any of the features {names!r:.200}{like}")
        vector: Array = rows.sum(0) / np.float32(self.scheme.bag_sizes(len(names)))
        return vector

    def unseen(self, key: Any) -> Array:
        return self.of_features(self.scheme[key])

    def updated(self, changes: Features, vectors: Rows) -> FeatureBags:
        """Bags in which these items have these features. Only the vectors of items that were never trained follow."""
        scheme, old, parts = self.scheme.updated(changes), self.scheme.bucket, self.parts
        if scheme.bucket > old:
            parts = Rows(np.insert(parts.values, np.full(scheme.bucket - old, old), 0, axis=0))
        bags, index = FeatureBags(scheme, self.vocabulary, parts), self.vocabulary.index
        words = np.unique(np.array([index.get(self.key_for(item), -1) for item in changes], np.int64))
        words = words[words >= 0]
        trained = parts.values[scheme.bucket + words].any(1)
        if trained.any():
            bags.take_in(vectors, words[trained])
        if not trained.all():
            bags.show(vectors, words[~trained])
        return bags

    def saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        parts = self._parts
        return {}, ({"parts": parts.values} if isinstance(parts, Rows) else parts.sections()) | self.scheme.sections()


type AnyBags = NGramBags | FeatureBags


def bags_for(scheme: NGrams | Features, vocabulary: Vocabulary, parts: Parts, origin: Origin | None = None) -> AnyBags:
    if isinstance(scheme, NGrams):
        return NGramBags(scheme, vocabulary, parts, origin)
    return FeatureBags(scheme, vocabulary, parts)


def saved_bags(meta: dict[str, Any], sections: dict[str, Any], vocabulary: Vocabulary, size: int) -> AnyBags | None:
    """The bags that `Bags.saved` described, if a file has any. Its vectors have `size` dimensions."""
    if "parts" not in sections and "kept" not in sections:
        return None
    listed = [sections[name] for name in SECTIONS if name in sections]
    scheme = Features(*listed) if listed else NGrams(**meta["subwords"])
    origin = Origin(*(int(number, 16) % 2**128 for number in meta["origin"])) if meta.get("origin") else None
    if "favoured" in sections:
        return bags_for(scheme, vocabulary, CodedParts.from_sections(sections, scheme.bucket, size))
    parts: Rows | SparseParts
    if origin and "kept" in sections:
        parts = SparseParts.from_sections(sections, scheme.bucket, origin)
    elif len(sections["parts"]) or len(vocabulary):
        parts = Rows(sections["parts"])
    else:
        parts = Rows(np.zeros((scheme.bucket, size), np.float32))
    if (parts.values if isinstance(parts, Rows) else parts).shape != (scheme.bucket + len(vocabulary), size):
        raise ValueError("its rows for n-grams or features do not fit its keys")
    return bags_for(scheme, vocabulary, parts, origin)
