"""Checking a job's outputs before its work, so that a write neither fails late nor destroys something else."""

import io
import os
import re
import stat
import tempfile
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from .files import through_codec
from .hints import File
from .paths import compression_of, is_folder, is_url, local_path, name_of, replaceable_path, walk
from .remote import check_upload


def identity(file: File) -> Hashable:
    """Give a value that is equal for all names of one file or folder, and for an open file of it.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    Hashable
        Its device and inode if it exists, and otherwise its resolved path or URL.
    """
    if is_url(file):
        return re.sub(r"^s3[anu]:", "s3:", name_of(file))
    path = local_path(file)
    try:
        status = os.stat(file.fileno() if path is None else path)  # type: ignore[union-attr]
    except OSError, ValueError, AttributeError:
        return id(file) if path is None else os.path.normcase(os.path.realpath(path))
    # Nothing is lost in a terminal or in /dev/null, so such a device equals nothing.
    return object() if stat.S_ISCHR(status.st_mode) else (status.st_dev, status.st_ino)


def _nearest_folder(path: str) -> tuple[Path, tuple[str, ...]]:
    """Split a path into the last folder that exists and the names below it."""
    folder = next(parent for parent in Path(path).parents if parent.exists())
    return folder, Path(path).relative_to(folder).parts


def _check_writable(output: File, make_folders: bool) -> None:
    if not isinstance(output, str | os.PathLike):
        if hasattr(output, "writable") and not output.writable():
            raise OSError(f"cannot write {name_of(output)}: it is open only for reading")
        return
    if suffix := compression_of(output):
        through_codec(io.BytesIO(), "wb", suffix).close()  # Its library may be missing.
    path = local_path(output)
    if path is None:
        check_upload(os.fspath(output))
    elif os.path.isdir(path or "."):
        raise IsADirectoryError(f"cannot write {name_of(output)}: it is a directory")
    elif real := replaceable_path(output):
        with suppress(FileNotFoundError):
            os.stat(real)  # This fails for a name that is too long, or a loop of links.
        try:
            tempfile.TemporaryFile(dir=_nearest_folder(real)[0] if make_folders else os.path.dirname(real)).close()
        except OSError:
            raise OSError(f"cannot write {name_of(output)}: its directory is missing or read-only") from None


def _in_input_folder(name: str, folder: str) -> ValueError:
    return ValueError(f"{name} is in the input folder {folder}, and would be read as corpus: put it outside")


def check_outputs(
    outputs: Iterable[File | None], inputs: Iterable[File | None] = (), *, make_folders: bool = False
) -> None:
    """Refuse outputs that cannot be written, or whose writing would destroy something. Nothing is changed.

    Parameters
    ----------
    outputs
        The paths, URLs and open files that the job writes. None is ignored.
    inputs
        The paths, folders, URLs and open files that it reads. None is ignored.
    make_folders
        Whether missing folders will be made, and so are no error.

    Raises
    ------
    ValueError
        If an output is an input under any name, lies where an input folder is read, or comes twice.
    OSError
        If an output cannot be written, or a local input is missing.
    ImportError
        If an output's URL or compression needs a library that is missing.
    """
    targets = [output for output in outputs if output is not None]
    if not targets:
        return
    read = {identity(file): file for file in walk([file for file in inputs if file is not None])}
    prefixes = [str(key) for key, file in read.items() if is_url(file) and is_folder(file)]
    written: dict[Hashable, File] = {}
    for output in targets:
        name, key = name_of(output), identity(output)
        if key in read:
            raise ValueError(f"{name} is also an input, and would be lost")
        if key in written:
            raise ValueError(f"two outputs are one file: {name_of(written[key])} and {name}")
        written[key] = output
        if is_url(output):
            for prefix in prefixes:
                if str(key).startswith(prefix) and "/." not in str(key)[len(prefix) - 1 :]:
                    raise _in_input_folder(name, prefix)
        elif path := replaceable_path(output):
            folder, names = _nearest_folder(path)
            if identity(folder) in read and not any(part.startswith(".") for part in names):
                raise _in_input_folder(name, name_of(read[identity(folder)]))
        _check_writable(output, make_folders)
