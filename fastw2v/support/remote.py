"""Files on servers, through smart_open. Whatever its transports raise becomes an OSError."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from . import limits
from .paths import name_of

HTTP_HEADERS = {"User-Agent": "fastw2v (word vector trainer)", "Accept-Encoding": "identity"}


def _status(error: Any) -> Any:
    """Find the HTTP status, which requests, boto3, Azure and Google each keep in another place."""
    response = getattr(getattr(error, "backend_error", error), "response", None)
    if isinstance(response, dict):
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(response, "status_code", None) or getattr(error, "code", None)


def _open(url: str, mode: str) -> Any:
    import smart_open

    options = {"timeout": limits.HTTP_TIMEOUT, "headers": HTTP_HEADERS} if url.startswith("http") else {}
    try:
        return smart_open.open(url, mode, compression="disable", transport_params=options)
    except ImportError:
        raise
    except Exception as error:
        # For HTTP, the library's message repeats the whole URL with its secrets.
        why = (_status(error) or type(error).__name__) if options else error
        missing = _status(error) == 404 or isinstance(error, FileNotFoundError)
        raise (FileNotFoundError if missing else OSError)(f"cannot open {name_of(url)}: {why}") from None


@contextmanager
def open_url(url: str, mode: str) -> Iterator[IO[bytes]]:
    """Open a URL for a block. An object store keeps what was written only if the block ends well.

    Parameters
    ----------
    url
        The URL.
    mode
        ``"rb"``, ``"wb"`` or ``"ab"``.

    Yields
    ------
    IO[bytes]
        The stored bytes, without decompression.

    Raises
    ------
    FileNotFoundError
        If the server has no such file.
    OSError
        For any other failure of the transfer.
    ImportError
        If the library for this kind of URL is missing.
    """
    try:
        with _open(url, mode) as file:
            yield file
    except (OSError, ValueError, TypeError, MemoryError, ImportError, Warning):
        raise
    except Exception as error:  # An upload fails with the transport's own class of error.
        raise OSError(f"cannot transfer {name_of(url)}: {error}") from error


def url_exists(url: str) -> bool:
    """Ask the server whether it has a file.

    Parameters
    ----------
    url
        The URL.

    Returns
    -------
    bool
        False only if the server says that the file is missing.

    Raises
    ------
    OSError
        If the server cannot be reached, or refuses to answer.
    """
    with suppress(FileNotFoundError), open_url(url, "rb"):
        return True
    return False


def check_upload(url: str) -> None:
    """Find out whether a URL can be written, and leave what is there as it is.

    Parameters
    ----------
    url
        The URL.

    Raises
    ------
    OSError
        If it cannot be written. Only S3 can be asked for certain, so other servers' failures are warnings.
    """
    import smart_open

    try:
        smart_open.parse_uri(url)
    except NotImplementedError:
        raise OSError(f"cannot write {name_of(url)}: this kind of URL is not known") from None
    if url.startswith("http"):
        raise OSError(f"cannot write {name_of(url)}: HTTP can only be read")
    if url.startswith("s3"):
        upload = _open(url, "wb")
        with suppress(Exception):  # Cancelling needs a permission of its own, which writing does not.
            upload.terminate()
        return
    # Other servers may empty a file that is opened for writing. A read tests the address and the login.
    try:
        url_exists(url)
    except OSError as error:
        warnings.warn(f"the output may not be writable: {error}", stacklevel=2)
