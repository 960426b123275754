"""Opening files and URLs: reads whose errors name the file, and writes that replace it whole or not at all."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import IO, Any, BinaryIO

from . import limits, tuning
from .bzip2 import all_blocks_read
from .errors import FormatError
from .hints import File, Path
from .http import Download
from .paths import compression_of, local_path, local_size, name_of, replaceable_path
from .remote import open_url, url_exists
from .replacing import appending, replacing

__all__ = ["Member", "Reader", "check_expansion", "may_exist", "name_of", "through_codec", "writing"]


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
    return url_exists(os.fspath(path)) if local is None else os.path.exists(local)


def _open_raw(path: Path, mode: str) -> AbstractContextManager[IO[bytes]]:
    local = local_path(path)
    return open_url(os.fspath(path), mode) if local is None else open(local, mode)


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
        from compression import zstd

        file: Any = zstd.ZstdFile(raw, "wb", options={zstd.CompressionParameter.checksum_flag: 1})
        return file  # type: ignore[no-any-return]
    from smart_open.compression import compression_wrapper

    return compression_wrapper(raw, mode, suffix)


def check_expansion(name: str, unpacked: int, stored: int | None) -> None:
    """Refuse a small file that would fill the disk or the memory."""
    if stored and unpacked > max(limits.FREE_EXPANSION, limits.MOST_EXPANSION * stored):
        raise FormatError(
            f"{name} unpacks to over {limits.MOST_EXPANSION} times its size: if that is right, unpack it first"
        )


class Member(io.BufferedIOBase, BinaryIO):
    """A file in an archive. `name` is its path in there, `full_name` adds the archive's, and `size` is its bytes."""

    name = ""

    def __init__(self, archive: str, name: str, size: int, opener: Callable[[], Any]) -> None:
        self.name, self.full_name, self.size = name, f"{archive}/{name}", size
        self._opener, self._start, self._position = opener, bytearray(), 0
        self._file: Any = None

    def rewind(self) -> None:
        """Go back to the start. A tar can only be read forwards, so the first bytes are kept for this."""
        if self._position > len(self._start):
            raise OSError(f"{self.full_name} can be read only once")
        self._position = 0

    def read(self, size: int | None = -1) -> bytes:
        if self.closed:
            raise ValueError(f"{self.full_name} is no longer the current member")
        self._file = self._file or self._opener()
        size = self.size if size is None or size < 0 else size
        again = bytes(self._start[self._position : self._position + size])
        fresh: bytes = self._file.read(size - len(again))
        self._position += len(again) + len(fresh)
        if self._position <= tuning.REREAD_BYTES:
            self._start += fresh
        return again + fresh

    def tell(self) -> int:
        return self._position

    def readable(self) -> bool:
        return True


class Reader:
    """An input, decompressed as its extension says. An open file is read from where it stands, and left open.

    Parameters
    ----------
    source
        A path, a URL, an open file or a member of an archive.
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
        self._ahead: Any = None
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
                if isinstance(source, Member):
                    source.rewind()
                    if suffix := compression_of(source):
                        self.stream = stack.enter_context(through_codec(source, "rb", suffix))
            self._closer = stack.pop_all()
        # The size is known only for a plain local file, which can also be mapped and sought.
        self.size = self.stored_size if self.stream is self.raw else None
        if isinstance(source, Member):
            self.stored_size = source.size
        elif isinstance(download := getattr(self.raw, "raw", None), Download):
            self.stored_size = download.length or None

    def peek(self, size: int) -> Any:
        """Look at the next part, which `read` will still return. It is shorter than `size` only at the end."""
        data = self.read(size)
        while len(data) < size and (more := self.read(size - len(data))):
            data += more
        self._ahead = data + self._ahead if self._ahead else data
        return data

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Give the whole input as a file that can seek, which a zip and Parquet need. A stream is copied to disk."""
        at_start = self._bytes_returned == len(self._ahead or b"")
        if self.stream is self.raw and self.raw.seekable() and at_start and self.raw.tell() == self._bytes_returned:
            yield self.raw
            return
        with tempfile.TemporaryFile() as copy:
            while data := self.read(tuning.FILE_BLOCK):
                copy.write(data)
                check_expansion(self.name, copy.tell(), self.stored_size)
            yield copy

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
        if self._ahead:
            data, self._ahead = self._ahead[:size], self._ahead[size:]
            return data if len(data) == size else data + self.read(size - len(data))
        try:
            data = self.stream.read(size)
            # bz2 and lzma take a damaged later stream for the end of the file.
            if size and not data and self.stream is not self.raw and self._has_unread_data():
                raise EOFError("part of the compressed data could not be read")
        except MemoryError, FormatError:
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

    def __enter__(self) -> Reader:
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
        if local_path(target):  # A full device must fail now, before the other files of a commit take effect.
            raw.flush()
        if path:
            os.fsync(raw.fileno())
