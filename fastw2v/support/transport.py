"""How smart_open's ``transport_params`` get from the user to the place where a URL is opened."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

_CURRENT: ContextVar[Mapping[str, Any] | None] = ContextVar("transport_params", default=None)


class Url(str):
    """A URL that carries its parameters, so that a generator, a thread or a cluster's worker can open it later."""

    __slots__ = ("transport_params",)
    transport_params: Mapping[str, Any]


def params_of(url: str | None = None) -> dict[str, Any]:
    """The parameters in force, overridden by those that the URL carries."""
    return {**(_CURRENT.get() or {}), **getattr(url, "transport_params", {})}


def carrying(url: str, transport_params: Mapping[str, Any]) -> Url:
    """Attach parameters to a URL."""
    result = Url(url)
    result.transport_params = transport_params
    return result


@contextmanager
def using(transport_params: Mapping[str, Any] | None) -> Iterator[None]:
    """Add to the parameters in force for a block. Do not yield inside it, or the caller would get them too."""
    token = _CURRENT.set(params_of() | dict(transport_params or {}))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def storage_options(**transport_params: Any) -> AbstractContextManager[None]:
    """Give credentials and other options to every URL that this thread reads or writes in a ``with`` block.

    Parameters
    ----------
    **transport_params
        smart_open's options for that kind of URL, such as ``client`` for S3, or ``headers`` and ``timeout`` for HTTP.
        An inner block, or a ``transport_params`` argument, overrides the options that it names.

    Returns
    -------
    context manager
        The options hold until it ends. A wrong option fails when a URL is opened, with `OSError`.
    """
    return using(transport_params)
