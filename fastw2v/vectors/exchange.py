"""Vectors to and from word2vec's files and gensim's classes."""

import warnings
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from ..formats import word2vec
from ..support.files import name_of
from ..support.hints import Array, File, Key
from ..support.rows import Rows
from .table import Table
from .vocabulary import Vocabulary, plain_keys


def retype_keys(vocabulary: Vocabulary, key_type: Callable[[Any], Key]) -> None:
    vocabulary.rename(plain_keys(map(key_type, vocabulary.keys)))
    if len(vocabulary.index) < len(vocabulary):
        raise ValueError("key_type gives the same key for two rows")


def table_of(keys: list[Any], vectors: Array, index: dict[str, int] | None, key_type: Callable[[str], Key]) -> Table:
    """A table for the rows of a file. As in gensim, the counts fall with the row."""
    vocabulary = Vocabulary(keys, {"count": np.arange(len(keys), 0, -1)})
    vocabulary.built_index = index
    if key_type is not str:
        retype_keys(vocabulary, key_type)
    return Table(vocabulary, Rows(vectors))


def counts_from(file: File, keys: list[str], encoding: str, errors: str) -> Array:
    known = word2vec.read_counts(file, encoding, errors)
    if missing := [key for key in keys if key not in known]:
        warnings.warn(f"{len(missing)} keys, such as {missing[0]!r}, get count 0: fvocab lacks them", stacklevel=3)
    return np.array([known.get(key, 0) for key in keys], np.int64)


def intersect(table: Table, file: File, keys: list[str], vectors: Array, lock: float) -> None:
    if vectors.shape[1] != table.size:
        raise ValueError(f"incompatible vector size: {name_of(file)} has {vectors.shape[1]}, not {table.size}")
    # A file holds only text, so an integer key matches its digits, unless those are a key themselves.
    index = {str(key): row for key, row in table.vocabulary.index.items()} | table.vocabulary.index
    rows = np.array([index.get(key, -1) for key in keys], np.int64)
    table.rows.write(rows[rows >= 0], vectors[rows >= 0])
    table.set_locks(rows[rows >= 0], lock)


def vectors_for(table: Table, keys: Any, allow_inference: bool, copy_attributes: bool) -> Table:
    keys = list(dict.fromkeys(plain_keys(keys)))
    rows = table.vocabulary.rows(keys, -1, numbered=True)
    kept = table.have_vectors(keys) if allow_inference else rows >= 0
    # A row number stands for its key.
    named = zip(keys, table.vocabulary.keys_at(rows.tolist()), rows.tolist())
    found = {key if row < 0 else own: row for key, own, row in compress(named, kept)}
    result, rows = (
        table_of(list(found), table.vectors(list(found)), None, str),
        np.array(list(found.values()), np.int64),
    )
    if copy_attributes:
        attributes = table.vocabulary.attributes.items()
        result.vocabulary.attributes = {name: np.where(rows >= 0, values[rows], 0) for name, values in attributes}
    result.diverged = table.diverged
    return result


def to_gensim(table: Table) -> Any:
    from gensim.models import KeyedVectors, fasttext

    vocabulary, bags = table.vocabulary, table.subwords
    theirs = KeyedVectors(table.size)
    if bags:
        if "é".encode(bags.scheme.encoding, "replace") != "é".encode():
            raise ValueError(f"gensim hashes n-grams in UTF-8, but these were hashed in {bags.scheme.encoding}")
        table.reconcile()
        theirs = fasttext.FastTextKeyedVectors(table.size, bags.scheme.min_n, bags.scheme.max_n, bags.scheme.bucket)
        theirs.vectors_ngrams, theirs.vectors_vocab = map(np.copy, np.split(bags.parts.values, [bags.scheme.bucket]))
    theirs.vectors, theirs.next_index = table.matrix().copy(), table.next_index
    theirs.index_to_key, theirs.key_to_index = list(vocabulary.keys), dict(vocabulary.index)
    theirs.expandos = {name: values.copy() for name, values in vocabulary.attributes.items()}
    if bags:
        theirs.recalc_char_ngram_buckets()
    theirs.vectors_lockf = np.array(table.locks, np.float32)
    return theirs
