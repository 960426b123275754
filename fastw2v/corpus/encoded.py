"""A corpus as ids: in memory while it is small, then in a temporary file."""

import io
import mmap
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from typing import IO, TypeAlias

import numpy as np
from xxhash import xxh3_64

from .._native.lexicon import Lexicon
from ..hints import Array

END = -1  # follows each sentence
SPILL_BYTES = 128 << 20

# Some ids, with the lexicon that numbers them. A sentence may run on into the next piece.
Piece: TypeAlias = tuple[Lexicon, Array]


class EncodedCorpus:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.lexicon = Lexicon()
        self.length = 0
        self._file: IO[bytes] = io.BytesIO()
        self._digest = xxh3_64()
        self._closer: weakref.finalize[[], EncodedCorpus] | None = None
        try:
            for lexicon, ids in pieces:
                self.lexicon.absorb(lexicon, ids)
                self._write(ids)
        except BaseException:
            if self._closer:
                self._closer()
            raise

    def _write(self, ids: Array) -> None:
        self.length += len(ids)
        self._digest.update(ids.data)
        try:
            if isinstance(memory := self._file, io.BytesIO) and 4 * self.length > SPILL_BYTES:
                # The file has no name, so not even a kill leaves it behind.
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                self._closer = weakref.finalize(self, self._file.close)
                self._write_all(memory.getbuffer())
            self._write_all(ids.view(np.uint8).data)
        except OSError as error:
            raise OSError(
                error.errno,
                f"{error.strerror}: the encoded corpus takes 4 bytes a token in {tempfile.gettempdir()}. "
                "Point TMPDIR at a larger disk, or pass reread=True.",
            ) from error

    def _write_all(self, data: memoryview) -> None:
        while data:
            data = data[self._file.write(data) :]

    def ids(self) -> Array:
        """The whole stream. Drop the array soon: pages of a spilled corpus stay resident while it lives."""
        if isinstance(self._file, io.BytesIO):
            return np.frombuffer(self._file.getbuffer(), np.int32)
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), np.int32)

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
