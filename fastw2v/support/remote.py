"""Files on servers, through smart_open. Whatever its transports raise becomes an OSError."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from .extras import require
from .http import Download
from .paths import name_of
from .transport import carrying, params_of, using

__all__ = ["check_upload", "list_prefix", "open_url", "url_exists", "using"]

NO_CREDENTIALS = (
    "no AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, "
    "or pass a client in transport_params"
)


def _status(error: Any) -> Any:
    """Find the HTTP status, which requests, boto3, Azure and Google each keep in another place."""
    response = getattr(getattr(error, "backend_error", error), "response", None)
    if isinstance(response, dict):
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(response, "status_code", None) or getattr(error, "code", None)


def _failure(url: str, error: Exception) -> OSError:
    """Put a transport's error into one line."""
    if url.startswith("http"):  # The library's message repeats the whole URL with its secrets.
        why = str(_status(error) or type(error).__name__)
    else:
        why = NO_CREDENTIALS if type(error).__name__ == "NoCredentialsError" else " ".join(str(error).split())
    missing = _status(error) == 404 or isinstance(error, FileNotFoundError)
    return (FileNotFoundError if missing else OSError)(f"cannot open {name_of(url)}: {why}")


def _open(url: str, mode: str) -> Any:
    import smart_open

    def open_with(params: dict[str, Any]) -> Any:
        return smart_open.open(str(url), mode, compression="disable", transport_params=params)

    if url.startswith("s3"):
        require("boto3", "s3")
    try:
        if url.startswith("http"):
            return io.BufferedReader(Download(open_with, params_of(url)))
        return open_with(params_of(url))
    except ImportError:
        raise
    except Exception as error:
        raise _failure(url, error) from None


def list_prefix(url: str) -> list[str] | None:
    """List the objects below an S3 prefix as a folder's files are listed. None means that the URL is no prefix."""
    if not url.startswith("s3"):
        return None
    import smart_open

    boto3, params = require("boto3", "s3"), params_of(url)
    folder = url.removesuffix("/") + "/"
    place: Any = smart_open.parse_uri(folder)
    options, login = params.get("client_kwargs") or {}, {}
    if place.access_id:
        login = {"aws_access_key_id": place.access_id, "aws_secret_access_key": place.access_secret}
    try:
        client = params.get("client") or boto3.client("s3", **options.get("S3.Client", {}) | login)
        if place.key_id and not url.endswith("/"):
            head = partial(client.head_object, **options.get("S3.Client.head_object", {}))
            try:
                head(Bucket=place.bucket_id, Key=place.key_id[:-1])
                return None
            except client.exceptions.ClientError as error:
                if _status(error) != 404:  # Opening it will tell whether it can be read.
                    return None
        pages = client.get_paginator("list_objects_v2").paginate(
            Bucket=place.bucket_id, Prefix=place.key_id, **options.get("S3.Client.list_objects_v2", {})
        )
        keys = [item["Key"].removeprefix(place.key_id) for page in pages for item in page.get("Contents", ())]
    except Exception as error:
        raise _failure(url, error) from None
    if not keys:
        raise FileNotFoundError(f"cannot open {name_of(url)}: there is no such object or prefix")
    paths = sorted(key.split("/") for key in keys)
    visible = [path for path in paths if path[-1] and not any(part.startswith(".") for part in path)]
    return [carrying(folder + "/".join(path), params) for path in visible]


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
    except OSError, ValueError, TypeError, MemoryError, ImportError, Warning:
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
