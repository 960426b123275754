"""An array that grows in memory up to a limit, and then in a temporary file."""

import mmap
import os
import tempfile
import weakref
from typing import IO, Any

import numpy as np

from . import tuning
from .hints import Array


class Spool:
    def __init__(self, dtype: Any, limit: float) -> None:
        self.limit, self.length = limit, 0
        self._memory: Array = np.empty(0, dtype)
        self._file: IO[bytes] | None = None

    def append(self, values: Array) -> None:
        """`values` must not be changed afterwards."""
        values = np.ascontiguousarray(values, self._memory.dtype)
        end, size = self.length + len(values), values.itemsize
        if end * size > self.limit:
            self._spill(values)
        elif not self.length:
            self._memory = values
        else:
            if end > len(self._memory):
                room = int(min(self.limit, max(tuning.SPOOL_ROOM, 16 * end * size))) // size
                self._memory, held = np.empty(room, values.dtype), self.array()
                self._memory[: self.length] = held
            self._memory[self.length : end] = values
        self.length = end

    def _spill(self, values: Array) -> None:
        try:
            parts = [values] if self._file else [self.array(), values]
            if not self._file:
                # The file has no name, so not even a kill leaves it behind.
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
                self._memory = np.empty(0, values.dtype)
            for part in parts:
                data = part.view(np.uint8).data
                while data:
                    data = data[self._file.write(data) :]
        except OSError as error:
            if self._file:
                self._file.close()
            where = f"a temporary file in {tempfile.gettempdir()}. Point TMPDIR at a larger disk."
            raise OSError(error.errno, f"{os.strerror(error.errno or 0)}: {where}") from error

    def array(self, writable: bool = False) -> Array:
        """All values. From a file they are mapped anew each time, so their pages go with the array."""
        if not self._file:
            return self._memory[: self.length]
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=access), self._memory.dtype)
