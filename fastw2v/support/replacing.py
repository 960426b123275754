"""Changing local files so that a failure leaves them as they were."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from .hints import File
from .paths import replaceable_path


def _beside(path: str, ending: str) -> str:
    """Name a hidden neighbour, which no reader of the folder takes for corpus."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[:40]}.{ending}")


def _sync_folder(folder: str) -> None:
    with suppress(OSError), ExitStack() as stack:  # Windows and some network file systems cannot do it.
        handle = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, handle)
        os.fsync(handle)


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """Write under a temporary name, and rename the file if the block ends well. Permissions are kept.

    Parameters
    ----------
    path
        The file to create or replace, with links resolved.

    Yields
    ------
    IO[bytes]
        The temporary file.

    Raises
    ------
    OSError
        If it cannot be written. The error names `path`.
    """
    temporary = _beside(path, f"{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                shutil.copymode(path, temporary)
            yield file
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.errno and error.filename in (None, temporary):
            error.filename = path
        raise
    _sync_folder(os.path.dirname(path))


@contextmanager
def appending(path: str) -> Iterator[IO[bytes]]:
    """Add to a file in place, and take the addition back if the block fails.

    Parameters
    ----------
    path
        The file to add to or create.

    Yields
    ------
    IO[bytes]
        The file, open at its end.
    """
    size = os.path.getsize(path) if os.path.exists(path) else None
    try:
        with open(path, "ab") as file:
            yield file
    except BaseException:
        with suppress(OSError):
            os.unlink(path) if size is None else os.truncate(path, size)
        raise


@contextmanager
def locked(files: Iterable[File | None]) -> Iterator[None]:
    """Wait until no other thread or process holds these files, and hold them for a block.

    Parameters
    ----------
    files
        The files. None and anything but a local file is passed over. The lock is a hidden file beside each.
    """
    from filelock import FileLock

    paths = filter(None, (replaceable_path(file) for file in files if file is not None))
    with ExitStack() as stack:
        for lock in sorted({_beside(path, "lock") for path in paths}):  # One order for all prevents a deadlock.
            stack.enter_context(FileLock(lock))
        yield


def _move(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        os.replace(source, target)


@contextmanager
def replacing_in(folder: str) -> Iterator[Path]:
    """Put several files into a folder, all or none. Its other files stay.

    The old files all leave before the first new one comes, so not even a kill leaves a mixture.

    Parameters
    ----------
    folder
        A local folder, which is made if it is missing.

    Yields
    ------
    Path
        An empty hidden folder in which to write the new files.

    Raises
    ------
    OSError
        If a file cannot be put in place. The old ones are then put back.
    """
    is_new = not os.path.exists(folder)
    os.makedirs(folder, exist_ok=True)
    new, old = (Path(tempfile.mkdtemp(".tmp", prefix, folder)) for prefix in (".new.", ".old."))
    try:
        yield new
        files = [Path(folder, name) for name in os.listdir(new)]
        for file in filter(Path.exists, files):
            shutil.copymode(file, new / file.name)
        with ExitStack() as undo:
            for source, target in [(f, old / f.name) for f in files] + [(new / f.name, f) for f in files]:
                undo.callback(_move, target, source)
                _move(source, target)
            undo.pop_all()
        _sync_folder(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(new, ignore_errors=True)
        for leftover in [old, Path(folder)] if is_new else [old]:
            with suppress(OSError):  # It is removed only if it is empty.
                os.rmdir(leftover)
