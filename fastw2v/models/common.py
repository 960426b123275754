"""Small things that all models do alike."""

from dataclasses import fields
from typing import Any

from ..formats.native import Contents
from ..vectors.keyed import KeyedVectors


def one_corpus(corpus: Any, corpus_file: Any) -> Any:
    if (corpus is None) == (corpus_file is None):
        raise TypeError("pass one corpus: either the first argument or corpus_file")
    return corpus_file if corpus is None else corpus


def record_of[Record](kind: type[Record], values: dict[str, Any]) -> Record:
    """A dataclass from a file's values. What the file lacks takes its default, and what is unknown is skipped."""
    return kind(**{field.name: values[field.name] for field in fields(kind) if field.name in values})  # type: ignore[arg-type]


def vectors_of(contents: Contents) -> KeyedVectors:
    """A pickle holds a model's vectors as an object, and a file as sections."""
    wv: KeyedVectors = KeyedVectors.from_file(contents) if contents.wv is None else contents.wv
    return wv
