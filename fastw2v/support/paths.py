"""What the name of a file stands for: a local file, a folder of them, a stream or a URL."""

import os
import pathlib
import re
from collections.abc import Iterator, Sequence

from .hints import File
from .transport import carrying, params_of

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4")
SHORT_FORMS = {".tgz": ".gz", ".tbz2": ".bz2", ".txz": ".xz"}
SCHEME = re.compile(r"[a-zA-Z][\w+.-]+://")
FILE_SCHEME = re.compile(r"file://(localhost(?=/))?", re.IGNORECASE)
DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")


def is_url(file: File) -> bool:
    """Whether a file is on a server. A ``file://`` URL is a local path, and so does not count.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    bool
        False for a path or an open file.
    """
    return isinstance(file, str) and bool(SCHEME.match(file)) and not FILE_SCHEME.match(file)


def local_path(file: File) -> str | None:
    """Resolve ``~`` and ``file://``, so that every spelling of a local path is treated alike.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    str | None
        The path, or None for a remote URL or an open file.
    """
    if not isinstance(file, str | os.PathLike) or is_url(file):
        return None
    path = os.fspath(file)
    if scheme := FILE_SCHEME.match(path):
        from urllib.request import url2pathname

        path = url2pathname(path[scheme.end() :])
    return os.path.expanduser(path)


def name_of(file: File) -> str:
    """Name a file in a message or a log.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    str
        Its name, without the password or the signature that a URL may hold.
    """
    if not isinstance(file, str | os.PathLike):
        return str(getattr(file, "full_name", None) or getattr(file, "name", "the open file"))
    name = os.fspath(file)
    if not is_url(name):
        return name
    return re.sub(r"://.*@", "://", re.split(r"[?#]", name)[0] if name.startswith("http") else name)


def compression_of(file: File) -> str | None:
    """Tell from a file's name how it is compressed.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    str | None
        The extension, such as ``".gz"``, or None for a plain file.
    """
    suffix = os.path.splitext(name_of(file))[1].lower()
    return suffix if suffix in COMPRESSED else SHORT_FORMS.get(suffix)


def local_size(file: File) -> int | None:
    """Measure a regular local file.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    int | None
        The bytes on disk, or None for anything else.
    """
    path = local_path(file)
    return os.path.getsize(path) if path and os.path.isfile(path) else None


def replaceable_path(file: File) -> str | None:
    """Find the local file that a write to this name creates or replaces.

    Parameters
    ----------
    file
        A path, a URL or an open file.

    Returns
    -------
    str | None
        Its absolute path with links resolved. None for a URL, an open file, a folder, a pipe or a device.
    """
    path = local_path(file)
    # /dev/stdout may lead to a regular file, which the shell holds open and may be appending to.
    if path is None or DESCRIPTOR.fullmatch(path) or (os.path.exists(path) and not os.path.isfile(path)):
        return None
    return os.path.realpath(path)


def walk(files: File | Sequence[File]) -> Iterator[File]:
    """Go through some inputs and all below them, in order of name, but for hidden files and folders.

    Parameters
    ----------
    files
        A path, a folder, a URL, an open file, or a list of those.

    Yields
    ------
    File
        Each folder before its contents. Local ones come as `pathlib.Path`, and an S3 prefix ends with a slash. URLs
        carry the transport parameters that are in force.

    Raises
    ------
    FileNotFoundError
        If a local path or an S3 URL is missing.
    """
    if isinstance(files, Sequence) and not isinstance(files, str):
        for file in files:
            yield from walk(file)
    elif isinstance(files, str) and is_url(files):
        from .remote import list_prefix  # That module imports this one.

        below = list_prefix(files)
        yield carrying(files if below is None else files.removesuffix("/") + "/", params_of(files))
        yield from below or ()
    elif (name := local_path(files)) is None:
        yield files
    else:
        path = pathlib.Path(name)
        path.stat()  # A missing file fails now, and not after the files before it were read.
        yield path
        if path.is_dir():
            yield from walk(sorted(child for child in path.iterdir() if not child.name.startswith(".")))


def is_folder(file: File) -> bool:
    """Whether something that `walk` has found is a folder or an S3 prefix."""
    if isinstance(file, str):
        return file.startswith("s3") and file.endswith("/")
    return isinstance(file, pathlib.Path) and file.is_dir()


def list_files(files: File | Sequence[File]) -> list[File]:
    """List the files that some inputs stand for: all that `walk` finds, but for the folders themselves.

    Parameters
    ----------
    files
        A path, a folder, a URL, an open file, or a list of those.

    Returns
    -------
    list[File]
        The files, in the order of reading.

    Raises
    ------
    FileNotFoundError
        If a local path is missing.
    """
    return [file for file in walk(files) if not is_folder(file)]
