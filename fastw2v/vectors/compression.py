"""Fitting vectors into a file of a given size: choosing their codes, and the n-grams and the keys to keep."""

import io
import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..corpus.selection import by_frequency
from ..support import tuning
from ..support.checks import check_number
from ..support.errors import refuse_diverged
from ..support.hints import Array
from ..support.rows import Rows, unit
from . import search
from .bags import AnyBags, NGramBags, bags_for
from .codes import CodedRows, Coding
from .quantizing import quantized
from .stored_parts import CodedParts, kept_bytes
from .table import Table
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .keyed import KeyedVectors

logger = logging.getLogger(__name__)

SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
HEADROOM = 1024  # The header's entries for the codes, and the padding of their sections, take fewer bytes than this.


def size_in_bytes(size: Any) -> int:
    """A number of bytes, or text such as "10MB" or "1.5 GiB"."""
    if isinstance(size, str):
        if not (found := SIZE.fullmatch(size)):
            raise ValueError(f"a size must be a number of bytes, or look like 10MB or 1.5GiB, not {size!r}")
        size = float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index((found[2] or " ").lower())
    return int(check_number("max_bytes", size, 1, 1e30, False))


class Plan(NamedTuple):
    words: Coding
    shared: Coding
    kept: int  # This many of the shared rows are kept.


def _least(size: int, bits: float) -> int:
    """The width of a product code with so many bits for each value."""
    return max(1, round(size * bits / 8))


def _plan(spare: int, size: int, words: int, shared: int, bucket: int | None) -> Plan | None:
    """Share out the bytes for codes. `bucket` is None without bags. None means that there are too many words."""
    choices, fewest = Coding.choices(size), min(shared, words // tuning.WORDS_PER_NGRAM)
    for_words = [each for each in choices if each.width >= _least(size, tuning.LEAST_WORD_BITS)]
    for_shared = [each for each in choices if each.width >= _least(size, tuning.LEAST_SHARED_BITS)]

    def shared_bytes(coding: Coding, count: int) -> int:
        return 0 if bucket is None else coding.bytes_for(count + 1) + kept_bytes(count, bucket)

    most = spare - min(shared_bytes(each, fewest) for each in for_shared)
    if not (fitting := [each for each in for_words if each.bytes_for(words) <= most]):
        return None
    # The words get their share, and more if all shared rows can be as exact as they are.
    allowed = (
        each
        for each in fitting
        if each.bytes_for(words) <= max(tuning.WORDS_SHARE * spare, spare - shared_bytes(each, shared))
    )
    coding = next(allowed, fitting[-1])
    left = spare - coding.bytes_for(words)

    def room(each: Coding) -> int:
        return bisect_right(range(shared + 1), left, key=lambda count: shared_bytes(each, count)) - 1

    best = max(for_shared, key=room)  # Among codings that hold equally many rows, the first is the most exact.
    return Plan(coding, best, room(best))


def _ranked_shared(bags: AnyBags) -> tuple[Array, Array]:
    """The trained shared rows, the most useful first, and how many keys have each.

    An unseen word is likeliest to have the n-grams that many known words have, and long rows move it most.
    """
    rows = bags.trained_rows()
    uses = np.bincount(bags.scheme.rows_of(bags.vocabulary.keys)[1], minlength=bags.scheme.bucket)[rows]
    blocks = map(bags.shared, np.array_split(rows, len(rows) // tuning.KEY_BLOCK + 1))
    lengths = np.concatenate([np.sqrt(np.einsum("ij,ij->i", each, each, dtype=np.float64)) for each in blocks])
    order = np.argsort(-np.maximum(uses, tuning.UNUSED_WEIGHT) * lengths**tuning.LENGTH_POWER, kind="stable")
    order = order[lengths[order] != 0]
    return rows[order], uses[order]


def _coded_parts(bags: AnyBags, ranked: Array, size: int, plan: Plan) -> CodedParts:
    kept, rest = np.sort(ranked[: plan.kept]).astype(np.int32), np.zeros(size, np.float32)
    if isinstance(bags, NGramBags) and len(ranked):
        # A short row in the usual direction stands for the others, so that no word is left with zeros.
        others = ranked[plan.kept :] if plan.kept < len(ranked) else ranked
        weight = tuning.DROPPED_WEIGHT if plan.kept < len(ranked) else tuning.DROPPED_WEIGHT / 100
        rest = weight * bags.shared(others[:: len(others) // tuning.KMEANS_ROWS + 1]).mean(0)

    def read(numbers: Array) -> Array:
        stored = numbers < len(kept)
        return np.vstack([bags.shared(kept[numbers[stored]]), *[rest] * int((~stored).sum())])

    return CodedParts(bags.scheme.bucket, kept, quantized(read, len(kept) + 1, plan.shared))


def _vocabulary(table: Table, rows: Array) -> Vocabulary:
    vocabulary = table.vocabulary.take(rows)
    counts = vocabulary.attributes.get("count")
    if counts is not None and counts.dtype == np.int64 and np.abs(counts).max(initial=0) < 2**31:
        vocabulary.attributes["count"] = counts.astype(np.int32)
    return vocabulary


def _neighbours_kept(before: Table, after: Table, rows: Array) -> tuple[float, int]:
    """For a sample of the kept keys, how many of their neighbours are the same, and of how many."""
    places, topn = np.arange(0, len(rows), len(rows) // tuning.CHECKED_KEYS + 1), min(10, len(before.vocabulary) - 1)

    def nearest(table: Table, own: Array) -> Array:
        queries = unit(table.matrix()[own], np.float32)
        return search.nearest(table.rows, queries, topn, own[:, None], range(len(table.vocabulary)))[0]

    old, new = nearest(before, rows[places]), np.append(rows, -1)[nearest(after, places)]
    return float((old[:, :, None] == new[:, None, :]).sum() / len(places)), topn


def _fitted(table: Table, limit: int, shared: int, measure: Callable[[Table], int]) -> tuple[Array, Plan]:
    """The rows to keep, and their plan. The rarest keys are dropped only if the shortest codes are too long."""
    count, size, bags = len(table.vocabulary), table.size, table.bags
    order = by_frequency(table.vocabulary.counts)
    least, most, best = 0, count + 1, None  # So many keys are known to fit, and so many not to.
    while most - least > 1 + least // 200:
        rows, empty = np.sort(order[:count]), Rows(np.zeros((count, 0), np.float32))
        vocabulary = _vocabulary(table, rows)
        bare = bags and bags_for(bags.scheme, vocabulary, Rows(np.zeros((0, size), np.float32)))
        spare = limit - HEADROOM - measure(Table(vocabulary, empty, bare))
        if plan := _plan(spare, size, count, shared, bags.scheme.bucket if bags else None):
            least, best = count, (rows, plan)
        else:
            most = count
        count = min((least + most) // 2, limit)
    if best is None:
        raise ValueError(
            f"{limit:,} bytes cannot hold even one vector. Features, phrases and your own attributes are kept whole"
        )
    return best


def compress[Vectors: KeyedVectors](wv: Vectors, max_bytes: Any) -> Vectors:
    """`KeyedVectors.compress`."""
    limit, table = size_in_bytes(max_bytes), wv.table

    def wrapped(data: Table) -> Vectors:
        result = wv.from_table(data, wv.preprocessing)
        vars(result).update(vars(wv))
        return result

    def measure(data: Table) -> int:
        wrapped(data).save(file := io.BytesIO())
        return file.tell()

    with table.editing:
        refuse_diverged(table.diverged)
        if not len(table.matrix()) or not table.size:
            raise ValueError("there are no vectors to compress")
        if (bags := table.bags) and bags.handed_out:
            table.reconcile(locked_too=False)
        ranked = _ranked_shared(bags)[0] if bags else np.zeros(0, np.int32)
        rows, plan = _fitted(table, limit, len(ranked), measure)
        vocabulary, matrix = _vocabulary(table, rows), table.matrix()
        coded = quantized(lambda numbers: matrix[rows[numbers]], len(rows), plan.words)
        parts = bags and bags_for(bags.scheme, vocabulary, _coded_parts(bags, ranked, table.size, plan))
        result = Table(vocabulary, CodedRows(coded), parts)
        if logger.isEnabledFor(logging.INFO):
            logger.info("kept %d of %d keys, with %s", len(rows), len(matrix), plan.words)
            if bags:
                kind = "n-grams" if table.subwords else "features"
                logger.info("kept %d of %d trained %s, with %s", plan.kept, len(ranked), kind, plan.shared)
            same, topn = _neighbours_kept(table, result, rows)
            logger.info("the file takes %d bytes, and a key keeps %.1f of %d neighbours", measure(result), same, topn)
    return wrapped(result)
