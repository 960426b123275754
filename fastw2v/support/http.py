"""Downloads that wait for a busy server, and go on after a dropped connection."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from . import limits, tuning
from .version import __version__

HEADERS = {
    "User-Agent": f"fastw2v/{__version__} (Python library that trains word vectors)",
    "Accept-Encoding": "identity",
}


def _pause_asked(response: Any, attempt: int) -> float | None:
    """The seconds to wait, if the server says that it is only busy."""
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    status = getattr(response, "status_code", None)
    if status in (429, 503) and "Retry-After" in response.headers:
        with suppress(InvalidHeader):
            return Retry().parse_retry_after(response.headers["Retry-After"])
    return tuning.FIRST_HTTP_WAIT * 2**attempt if status == 429 else None


def _version(response: Any) -> tuple[str | None, ...]:
    """What stays the same in all answers for as long as the file does."""
    headers = response.headers
    length = headers.get("Content-Range", "").partition("/")[2] or headers.get("Content-Length")
    return headers.get("ETag"), headers.get("Last-Modified"), length


class Download(io.RawIOBase):
    """The body of an HTTP URL. `open_with` opens it through smart_open, given the transport parameters."""

    def __init__(self, open_with: Callable[[dict[str, Any]], Any], params: dict[str, Any]) -> None:
        self._open_with = open_with
        self._params: dict[str, Any] = {"timeout": limits.HTTP_TIMEOUT, **params}
        self._position = 0
        self._file: Any = None  # It must be set before the request, since `close` also runs if that fails.
        self._file = self._request({})
        self._version = _version(self._file.response)
        length = self._version[-1] or ""
        self.length = int(length) if length.isdecimal() else None
        self._ranges = self._file.response.headers.get("Accept-Ranges") == "bytes"

    def _request(self, more: dict[str, str]) -> Any:
        headers = HEADERS | dict(self._params.get("headers") or {}) | more
        for attempt in count():
            try:
                return self._open_with(self._params | {"headers": headers})
            except OSError as error:
                pause = _pause_asked(getattr(error, "response", None), attempt)
                if pause is None or pause > limits.LONGEST_HTTP_WAIT or attempt == limits.HTTP_RETRIES:
                    raise
            time.sleep(pause)

    def _reconnect(self, cause: str) -> None:
        self._file = self._request({"Range": f"bytes={self._position}-"})
        response = self._file.response
        (*marks, length), (*old_marks, old_length) = _version(response), self._version
        if marks != old_marks or (old_length and length != old_length):
            raise ValueError(f"{cause}the file has changed on the server")
        if self._position and not response.headers.get("Content-Range", "").startswith(f"bytes {self._position}-"):
            raise ValueError(f"{cause}the server cannot resume a download")

    def readinto(self, buffer: Any) -> int:
        from urllib3.exceptions import HTTPError

        if self.length is not None and self._position >= self.length:
            return 0
        cause = ""
        for attempt in range(limits.HTTP_RETRIES + 1):
            time.sleep(tuning.FIRST_HTTP_WAIT * 2 ** (attempt - 2) if attempt > 1 else 0)
            try:
                if self._file is None:
                    self._reconnect(cause and f"{cause}, and ")
                size: int = self._file.response.raw.readinto(buffer)
                if size or self.length is None:
                    self._position += size
                    return size
                cause = f"it ended after {self._position} of {self.length} bytes"
            except HTTPError as error:
                cause = str(error.args[0] if error.args else error)
            except OSError as error:  # The message of a failed request would repeat the URL with its secrets.
                cause = str(getattr(getattr(error, "response", None), "status_code", type(error).__name__))
            except ValueError:
                self._disconnect()
                raise
            self._disconnect()
        raise OSError(f"the download failed {limits.HTTP_RETRIES + 1} times: {cause}")

    def _disconnect(self) -> None:
        if self._file is not None:
            self._file.response.close()
            self._file = None

    def seek(self, offset: int, whence: int = 0) -> int:
        target = max(offset + (0, self._position, self.length or 0)[whence], 0)
        if target != self._position:
            self._disconnect()
            self._position = target
        return target

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return self._ranges and self.length is not None

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._disconnect()
        super().close()
