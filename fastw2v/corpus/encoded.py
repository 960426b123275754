"""A corpus as ids: in memory while it is small, then in a temporary file."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Generator, Iterable
from functools import cached_property
from typing import IO, Any, TypeAlias

import numpy as np
from xxhash import xxh3_64

from .._native.encode import encode_sentences
from .._native.lexicon import Lexicon
from ..hints import Array
from ..progress import Progress

END = -1  # follows each sentence
SPILL_BYTES = 128 << 20
PIECE_IDS = 1 << 21

# Some ids, with the lexicon that numbers them. A sentence may run on into the next piece.
Piece: TypeAlias = tuple[Lexicon, Array]


def lexicon_of(keys: list[Any]) -> Piece:
    lexicon, ids = encode_sentences(iter([keys]), 1)
    return lexicon, ids[:-1]


class EncodedCorpus:
    def __init__(self, pieces: Iterable[Piece], preprocessing: dict[str, Any] | None = None) -> None:
        self.preprocessing = preprocessing or {}
        self.lexicon = Lexicon()
        self.length = 0
        self._memory = np.empty(0, np.int32)
        self._file: IO[bytes] | None = None
        self._digest = xxh3_64()
        try:
            for lexicon, ids in pieces:
                self.lexicon.absorb(lexicon, ids)
                self._digest.update(ids.data)
                self._store(ids)
                self.length += len(ids)
        except BaseException:
            if self._file:
                self._file.close()
            raise

    def _store(self, ids: Array) -> None:
        end = self.length + len(ids)
        if 4 * end > SPILL_BYTES:
            self._spill(ids)
        elif not self.length:
            self._memory = ids
        else:
            if end > len(self._memory):  # pages cost nothing until they are written
                self._memory, first = np.empty(SPILL_BYTES // 4, np.int32), self._memory
                self._memory[: self.length] = first
            self._memory[self.length : end] = ids

    def _spill(self, ids: Array) -> None:
        try:
            if not self._file:
                # The file has no name, so not even a kill leaves it behind.
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
                self._spill(self._memory[: self.length])
                self._memory = np.empty(0, np.int32)
            data = ids.view(np.uint8).data
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise OSError(
                error.errno,
                f"{os.strerror(error.errno or 0)}: the encoded corpus takes 4 bytes a token "
                f"in {tempfile.gettempdir()}. Point TMPDIR at a larger disk, or pass reread=True.",
            ) from error

    def ids(self) -> Array:
        """The whole stream. Drop the array soon: pages of a spilled corpus stay resident while it lives."""
        if not self._file:
            return self._memory[: self.length]
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), np.int32)

    def pieces(self, progress: Progress) -> Generator[Piece, None, None]:
        progress.expect(self.length, " words")
        for start in range(0, self.length, PIECE_IDS):
            progress.advance(min(PIECE_IDS, self.length - start))
            yield self.lexicon.renumbered(self.ids()[start : start + PIECE_IDS])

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
