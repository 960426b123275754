"""Reaching gensim's own classes while `patch_gensim` is in force."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

GENSIMS_OWN = ContextVar("GENSIMS_OWN", default=False)


@contextmanager
def gensims_own() -> Iterator[None]:
    """In this block and this thread, gensim's names give gensim's classes."""
    with GENSIMS_OWN.set(True):
        yield
