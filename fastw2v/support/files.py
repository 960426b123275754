"""Opening files and URLs: reads whose errors name the file, and writes that replace it whole or not at all."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import IO, Any

from .bzip2 import all_blocks_read
from .errors import FormatError
from .hints import File, Path
from .paths import compression_of, local_path, local_size, name_of, replaceable_path
from .remote import open_url, url_exists
from .replacing import appending, replacing

__all__ = ["Reader", "may_exist", "name_of", "through_codec", "writing"]


def may_exist(path: Path) -> bool:
    """Whether a file exists. For a URL, this asks its server.

    Parameters
    ----------
    path
        A path or a URL.

    Returns
    -------
    bool
        False if it is known to be missing.

    Raises
    ------
    OSError
        If a server cannot be reached, or refuses to answer.
    """
    local = local_path(path)
    return url_exists(str(path)) if local is None else os.path.exists(local)


def _open_raw(path: Path, mode: str) -> AbstractContextManager[IO[bytes]]:
    local = local_path(path)
    return open_url(str(path), mode) if local is None else open(local, mode)


def through_codec(raw: IO[bytes], mode: str, suffix: str) -> IO[bytes]:
    """Compress what is written to a file, or decompress what is read from it.

    Parameters
    ----------
    raw
        The stored bytes. Closing the result leaves it open.
    mode
        ``"rb"`` or ``"wb"``.
    suffix
        The compression's extension, such as ``".gz"``.

    Returns
    -------
    IO[bytes]
        The plain bytes.
    """
    if (suffix, mode) == (".zst", "wb"):  # Unlike the other codecs, zstd adds a checksum only if asked.
        zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        file: IO[bytes] = zstd.open(raw, mode, options={zstd.CompressionParameter.checksum_flag: 1})
        return file
    from smart_open.compression import compression_wrapper

    return compression_wrapper(raw, mode, suffix)


class Reader:
    """An input, decompressed as its extension says. An open file is read from where it stands, and left open.

    Parameters
    ----------
    source
        A path, a URL or an open file.
    threads
        If not 0, a local bz2 file is read on this many threads by a library that is faster, but slower to start.

    Attributes
    ----------
    name
        The name for messages.
    raw
        The file as it is stored.
    stream
        The file after decompression.
    size
        Its bytes if it is a plain local file, and otherwise None.
    stored_size
        Its bytes before decompression, if they are known.

    Raises
    ------
    OSError
        If it cannot be opened.
    """

    def __init__(self, source: File, threads: int = 0) -> None:
        self.name = name_of(source)
        self.stored_size = local_size(source)
        self._bytes_returned = self._reported = 0
        self._parallel = False
        self.stream: Any
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                self.raw = self.stream = stack.enter_context(_open_raw(source, "rb"))
                suffix = compression_of(source)
                self._parallel = suffix == ".bz2" and threads > 0 and bool(self.stored_size)
                if self._parallel:
                    import indexed_bzip2

                    self.stream = stack.enter_context(indexed_bzip2.open(local_path(source), threads))
                elif suffix:
                    self.stream = stack.enter_context(through_codec(self.raw, "rb", suffix))
            else:
                self.raw = self.stream = source
            self._closer = stack.pop_all()
        # The size is known only for a plain local file, which can also be mapped and sought.
        self.size = self.stored_size if self.stream is self.raw else None
        if headers := getattr(getattr(self.raw, "response", None), "headers", None):
            self.stored_size = int(headers.get("Content-Length", 0)) or None

    def read(self, size: int) -> Any:
        """Read the next part.

        Parameters
        ----------
        size
            The most bytes to read, or characters from a file in text mode.

        Returns
        -------
        object
            The data, which is empty at the end.

        Raises
        ------
        FormatError
            If the file is cut short or damaged.
        """
        try:
            data = self.stream.read(size)
            # bz2 and lzma take a damaged later stream for the end of the file.
            if size and not data and self.stream is not self.raw and self._has_unread_data():
                raise EOFError("part of the compressed data could not be read")
        except MemoryError:
            raise
        except Exception as error:  # Each codec and transport has its own class of error.
            raise FormatError(f"{self.name} is cut short or damaged: {error}") from error
        self._bytes_returned += len(data)
        return data

    def _position(self) -> int:
        if self._parallel:
            return int(self.stream.tell_compressed()) // 8
        return self._bytes_returned if self.stored_size is None else self.raw.tell()

    def _has_unread_data(self) -> bool:
        if self._parallel:
            return not all_blocks_read(self.raw, self.stored_size or 0, self.stream.block_offsets())
        return bool(self.raw.read(1))

    def newly_read(self) -> int:
        """Measure the progress since the last call.

        Returns
        -------
        int
            How many of the stored bytes were read.
        """
        before, self._reported = self._reported, self._position()
        return self._reported - before

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *error: object) -> None:
        self._closer.close()


@contextmanager
def writing(target: File, append: bool = False, commit: ExitStack | None = None) -> Iterator[IO[bytes]]:
    """Open an output, compressed as its extension says. If the block fails, the old file stays as it was.

    Parameters
    ----------
    target
        A path, a URL, or an open binary file, which is written as it is and left open.
    append
        Whether to add to the file, and not replace it.
    commit
        If given, the file takes effect only when this stack closes without an error. Files that share a stack are then
        all written before the first one is replaced.

    Yields
    ------
    IO[bytes]
        The file to write to.

    Raises
    ------
    OSError
        If it cannot be written.
    """
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    path, suffix = replaceable_path(target), compression_of(target)
    opening: AbstractContextManager[IO[bytes]]
    if path:
        opening = appending(path) if append else replacing(path)
    else:  # Appending to a pipe or a device keeps what the shell has redirected there.
        opening = _open_raw(target, "ab" if append or local_path(target) else "wb")
    with ExitStack() as own:
        raw = (commit or own).enter_context(opening)
        with through_codec(raw, "wb", suffix) if suffix else nullcontext(raw) as file:
            yield file
        if path:
            raw.flush()
            os.fsync(raw.fileno())
