"""Opening files and URLs: reads whose errors name the file, and writes that replace it whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from . import limits
from .bzip2 import all_blocks_read
from .errors import FormatError
from .hints import Path, Source

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4")
HTTP_HEADERS = {"User-Agent": "fastw2v (word vector trainer)", "Accept-Encoding": "identity"}


def is_url(path: Source) -> bool:
    return isinstance(path, str) and re.match(r"[a-zA-Z][\w+.-]+://", path) is not None


def name_of(source: Source) -> str:
    """For messages and logs, so without the secrets that a URL may hold."""
    if not isinstance(source, str | os.PathLike):
        return str(getattr(source, "name", "the open file"))
    name = os.fspath(source)
    if not is_url(name):
        return name
    return re.sub(r"://.*@", "://", re.split(r"[?#]", name)[0] if name.startswith("http") else name)


def compression_of(path: Source) -> str | None:
    suffix = os.path.splitext(name_of(path))[1].lower()
    return suffix if suffix in COMPRESSED else None


def local_size(source: Source) -> int | None:
    """The bytes on disk, if it is a regular local file."""
    if isinstance(source, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(source)):
        return os.path.getsize(path)
    return None


def may_exist(path: Path) -> bool:
    """A URL is taken to, since only opening it would tell."""
    return is_url(path) or os.path.exists(os.path.expanduser(path))


def _open_raw(path: Path, mode: str) -> IO[bytes]:
    if not is_url(path):
        return open(os.path.expanduser(path), mode)
    import smart_open

    options = {"timeout": limits.HTTP_TIMEOUT, "headers": HTTP_HEADERS} if str(path).startswith("http") else {}
    try:
        return smart_open.open(str(path), mode, compression="disable", transport_params=options)
    except OSError as error:
        # The library's message repeats the whole URL.
        status = getattr(getattr(error, "response", None), "status_code", type(error).__name__)
        raise OSError(f"cannot open {name_of(path)}: {status if options else error}") from None


def _through_codec(raw: IO[bytes], mode: str, suffix: str) -> IO[bytes]:
    from smart_open.compression import compression_wrapper

    return compression_wrapper(raw, mode, suffix)


class Reader:
    """An input, decompressed as its extension says. An open file is read from where it stands, and left open."""

    def __init__(self, source: Source, threads: int = 0) -> None:
        """With `threads`, a local bz2 file is read by a library that is faster, but slower to start."""
        self.name = name_of(source)
        self.stored_size = local_size(source)
        self._given = self._reported = 0
        self._parallel = False
        self.stream: Any
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                self.raw = self.stream = stack.enter_context(_open_raw(source, "rb"))
                suffix = compression_of(source)
                self._parallel = suffix == ".bz2" and threads > 0 and bool(self.stored_size)
                if self._parallel:
                    import indexed_bzip2

                    self.stream = stack.enter_context(indexed_bzip2.open(os.path.expanduser(source), threads))
                elif suffix:
                    self.stream = stack.enter_context(_through_codec(self.raw, "rb", suffix))
            else:
                self.raw = self.stream = source
            self._closer = stack.pop_all()
        # Known only for a plain local file, which can also be mapped and sought.
        self.size = self.stored_size if self.stream is self.raw else None
        if headers := getattr(getattr(self.raw, "response", None), "headers", None):
            self.stored_size = int(headers.get("Content-Length", 0)) or None

    def read(self, size: int) -> Any:
        """Up to `size` bytes, or characters from a file in text mode."""
        try:
            data = self.stream.read(size)
            # bz2 and lzma take a damaged later stream for the end of the file.
            if size and not data and self.stream is not self.raw and self._unread():
                raise EOFError("part of the compressed data could not be read")
        except MemoryError:
            raise
        except Exception as error:  # each codec and transport has its own
            raise FormatError(f"{self.name} is cut short or damaged: {error}") from error
        self._given += len(data)
        return data

    def _position(self) -> int:
        if self._parallel:
            return int(self.stream.tell_compressed()) // 8
        return self._given if self.stored_size is None else self.raw.tell()

    def _unread(self) -> bool:
        if self._parallel:
            return not all_blocks_read(self.raw, self.stored_size or 0, self.stream.block_offsets())
        return bool(self.raw.read(1))

    def newly_read(self) -> int:
        """How many of the stored bytes were read since the last call."""
        before, self._reported = self._reported, self._position()
        return self._reported - before

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *error: object) -> None:
        self._closer.close()


def check_writable(target: Path) -> None:
    """Fail before hours of work, and not at the save after them."""
    if is_url(target):
        return
    path = os.path.realpath(os.path.expanduser(target))
    if os.path.isdir(path):
        raise IsADirectoryError(f"cannot write {name_of(target)}: it is a directory")
    if (os.path.isfile(path) or not os.path.exists(path)) and not os.access(os.path.dirname(path), os.W_OK):
        raise OSError(f"cannot write {name_of(target)}: its directory is missing or read-only")


@contextmanager
def _replacing(path: str, append: bool) -> Iterator[IO[bytes]]:
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                shutil.copymode(path, temporary)
                if append:
                    with open(path, "rb") as old:
                        shutil.copyfileobj(old, file)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.errno and error.filename in (None, temporary):
            error.filename = path
        raise
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def writing(target: Source, append: bool = False) -> Iterator[IO[bytes]]:
    """A binary file that takes the target's place if the block ends well."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    local = os.path.expanduser(target)
    with ExitStack() as stack:
        if is_url(target) or (os.path.exists(local) and not os.path.isfile(local)):
            # Object stores commit on a clean exit. Pipes and devices must not be replaced.
            file = stack.enter_context(_open_raw(target, "ab" if append else "wb"))
        else:
            file = stack.enter_context(_replacing(os.path.realpath(local), append))
        if suffix := compression_of(target):
            file = stack.enter_context(_through_codec(file, "wb", suffix))
        yield file
