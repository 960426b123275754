"""A corpus as ids: in memory while it is small, then in a temporary file."""

from collections.abc import Generator, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from xxhash import xxh3_64

from .._native.text.encode import encode_sentences
from .._native.text.lexicon import END as END
from .._native.text.lexicon import Lexicon
from ..support import tuning
from ..support.hints import Array
from ..support.progress import Progress
from ..support.spool import Spool

# Some ids, with the lexicon that numbers them. A sentence may run on into the next piece.
type Piece = tuple[Lexicon, Array]


def lexicon_of(keys: list[Any]) -> Piece:
    lexicon, ids = encode_sentences(iter([keys]), 1)
    return lexicon, ids[:-1]


def ids_in(lexicon: Lexicon, keys: list[Any], add: bool = False) -> Array:
    """Each key's id. An unknown key is added, or gets -1."""
    own, ids = lexicon_of(keys)
    found: Array = lexicon.translate(own, add)[ids]
    return found


class EncodedCorpus:
    def __init__(self, pieces: Iterable[Piece], preprocessing: dict[str, Any] | None = None) -> None:
        self.preprocessing = preprocessing or {}
        self.lexicon = Lexicon()
        self._spool, self._digest = Spool(np.int32, tuning.SPILL_BYTES), xxh3_64()
        for lexicon, ids in pieces:
            self.lexicon.absorb(lexicon, ids)
            self._digest.update(ids.data)
            self._spool.append(ids)
        self.length, self.on_disk = self._spool.length, self._spool.on_disk

    def ids(self) -> Array:
        """The whole stream. Drop the array soon: pages of a spilled corpus stay resident while it lives."""
        return self._spool.array()

    def read_ahead(self, starts: Array, length: int) -> None:
        """Start reading these ranges of a corpus that is on disk."""
        self._spool.read_ahead(starts, length)

    def lookup(self, ids: Array, rows: Array, chances: Array | float = 1.0) -> Array:
        """For END and then each id: its row, and its chance to stay out of 2 ** 31. Other ids never stay."""
        table = np.zeros((len(self.lexicon) + 1, 2), np.uint32)
        table[0] = END % 2**32, 2**31
        table[ids + 1, 0], table[ids + 1, 1] = rows, np.ceil(chances * 2**31)
        return table

    def known_words(self, ids: Array, rows: Array) -> tuple[Array, Array]:
        """Where each sentence starts among the tokens with these ids, and those tokens as their rows."""
        table = np.full(len(self.lexicon) + 1, END - 1, np.int32)
        table[ids], table[END] = rows, END
        ends, parts, done = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)], 0
        for start in range(0, self.length, tuning.SCAN_IDS):
            found = table[self.ids()[start : start + tuning.SCAN_IDS]]
            ends.append(done + np.cumsum(found >= 0)[found == END])
            parts.append(found[found >= 0])
            done += len(parts[-1])
        return np.concatenate(ends), np.concatenate(parts)

    def pieces(self, progress: Progress) -> Generator[Piece]:
        progress.expect(self.length, " words")
        for start in range(0, self.length, tuning.SCAN_IDS):
            progress.advance(min(tuning.SCAN_IDS, self.length - start))
            yield self.lexicon.renumbered(self.ids()[start : start + tuning.SCAN_IDS])

    @cached_property
    def counts(self) -> Array:
        return self.lexicon.frequencies()

    @cached_property
    def words(self) -> int:
        return int(self.counts.sum())

    @property
    def sentences(self) -> int:
        return self.length - self.words

    @property
    def fingerprint(self) -> str:
        return self._digest.hexdigest() + xxh3_64(self.lexicon.text()).hexdigest()
