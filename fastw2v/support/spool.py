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
    """A growing 1-D array.

    Parameters
    ----------
    dtype
        The type of its values.
    limit
        The bytes above which it moves to a temporary file.

    Attributes
    ----------
    length
        How many values it holds.
    """

    def __init__(self, dtype: Any, limit: float) -> None:
        self.limit, self.length = limit, 0
        self._memory: Array = np.empty(0, dtype)
        self._file: IO[bytes] | None = None

    def append(self, values: Array) -> None:
        """Add values at the end.

        Parameters
        ----------
        values
            A 1-D array. It may be kept without a copy, so do not change it afterwards.

        Raises
        ------
        OSError
            If the temporary file's disk is full.
        """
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
                    data = data[self._file.write(data[: tuning.SPOOL_WRITE]) :]
        except OSError as error:
            if self._file:
                self._file.close()
            where = f"a temporary file in {tempfile.gettempdir()}. Point TMPDIR at a larger disk."
            raise OSError(error.errno, f"{os.strerror(error.errno or 0)}: {where}") from error

    def array(self, writable: bool = False) -> Array:
        """Give all values. A file is mapped anew for each call, so its pages are freed with the array.

        Parameters
        ----------
        writable
            Whether a mapped array may be changed.

        Returns
        -------
        Array
            The values, without a copy.
        """
        if not self._file:
            return self._memory[: self.length]
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=access), self._memory.dtype)

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def read_ahead(self, starts: Array, length: int) -> None:
        """Ask the system to read these ranges of values from the file, each in one piece."""
        if self._file and hasattr(os, "posix_fadvise"):
            size = self._memory.itemsize
            for start in sorted(starts.tolist()):
                os.posix_fadvise(self._file.fileno(), start * size, length * size, os.POSIX_FADV_WILLNEED)
