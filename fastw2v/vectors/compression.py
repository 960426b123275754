"""Fitting vectors into a file of a given size: choosing their codes, and the n-grams and the keys to keep."""

import io
import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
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
HEADROOM = 1536  # The header's entries for the codes, and the padding of their sections, take fewer bytes than this.


def size_in_bytes(size: Any) -> int:
    """A number of bytes, or text such as "10MB" or "1.5 GiB"."""
    if isinstance(size, str):
        if not (found := SIZE.fullmatch(size)):
            raise ValueError(f"a size must be a number of bytes, or look like 10MB or 1.5GiB, not {size!r}")
        size = float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index((found[2] or " ").lower())
    return int(check_number("max_bytes", size, 1, 1e30, False))


class Tier(NamedTuple):
    """Some rows with one coding."""

    coding: Coding
    rows: int


class Shared(NamedTuple):
    """The most useful shared rows are kept in long codes, the next in short ones, and the others not at all."""

    fine: Tier
    coarse: Tier
    bucket: int

    @property
    def kept(self) -> int:
        return self.fine.rows + self.coarse.rows

    def size(self) -> int:
        lists = kept_bytes(self.kept, self.bucket) + kept_bytes(self.fine.rows, self.kept)
        return lists + self.fine.coding.bytes_for(self.fine.rows) + self.coarse.coding.bytes_for(self.coarse.rows + 1)

    @classmethod
    def whole(cls, coding: Coding, count: int, bucket: int) -> Shared:
        return cls(Tier(Coding.choices(coding.size)[1], 0), Tier(coding, count), bucket)

    @classmethod
    def within(cls, room: int, size: int, count: int, bucket: int) -> Shared:
        """The best use of `room` bytes for `count` rows. One plan with fewer rows must be known to fit."""
        fine, coarse = (_products(size, bits) for bits in (tuning.FINE_BITS, tuning.COARSE_BITS))
        wholes = [whole for each in Coding.choices(size) if (whole := cls.whole(each, count, bucket)).size() <= room]
        if wholes and wholes[0].coarse.coding.width >= fine.width:
            return wholes[0]

        def most(plan: Callable[[int], Shared]) -> Shared | None:
            fitting = bisect_right(range(count + 1), room, key=lambda rows: plan(rows).size())
            return plan(fitting - 1) if fitting else None

        def split(kept: int, favoured: int) -> Shared:
            return cls(Tier(fine, favoured), Tier(coarse, kept - favoured), bucket)

        # Each tier gets half of the bytes. Once all rows are kept, what is left over favours more of them.
        plan = most(lambda kept: split(kept, kept * coarse.width // (fine.width + coarse.width)))
        if plan and plan.kept == count:
            return most(lambda favoured: split(count, favoured)) or plan
        single = [most(partial(cls.whole, each, bucket=bucket)) for each in (Coding.choices(size)[1], coarse)]
        if plan and plan.fine.rows >= tuning.FEWEST_FINE:
            return plan
        return max(filter(None, single), key=lambda each: each.kept)


def _products(size: int, bits: float) -> Coding:
    """The product code with about so many bits for each value."""
    return Coding(size, max(1, round(size * bits / 8)), True)


def _plan(spare: int, size: int, words: int, shared: int, bags: AnyBags | None) -> tuple[Coding, Shared | None] | None:
    """Share out the bytes for codes. None means that there are too many words."""

    def needed(coding: Coding, count: int) -> int:
        return Shared.whole(coding, count, bags.scheme.bucket).size() if bags else 0

    bits = tuning.LEAST_BITS_WITH_NGRAMS if isinstance(bags, NGramBags) and shared else tuning.LEAST_BITS
    choices, least = Coding.choices(size), _products(size, bits).width
    fewest = min(shared, words // tuning.WORDS_PER_NGRAM)
    most = spare - min(needed(each, fewest) for each in (choices[1], _products(size, tuning.COARSE_BITS)))
    if not (fitting := [each for each in choices if each.width >= least and each.bytes_for(words) <= most]):
        return None
    # The words get their share, and more if all shared rows can be as exact as they are.
    share = tuning.WORDS_SHARE * spare
    allowed = (each for each in fitting if each.bytes_for(words) <= max(share, spare - needed(each, shared)))
    coding = next(allowed, min(fitting, key=lambda each: each.bytes_for(words)))
    return coding, Shared.within(spare - coding.bytes_for(words), size, shared, bags.scheme.bucket) if bags else None


def _ranked_shared(bags: AnyBags) -> Array:
    """The trained shared rows, the most useful first.

    An unseen word is likeliest to have the n-grams that make up most of the known words, and long rows move it most.
    """
    rows, (starts, listed) = bags.trained_rows(), bags.scheme.rows_of(bags.vocabulary.keys)
    sizes = np.diff(starts)
    uses = np.bincount(listed, np.repeat(1 / np.maximum(sizes, 1), sizes), bags.scheme.bucket)[rows]
    blocks = map(bags.shared, np.array_split(rows, len(rows) // tuning.KEY_BLOCK + 1))
    squares = np.concatenate([np.einsum("ij,ij->i", each, each, dtype=np.float64) for each in blocks])
    order = np.argsort(-np.maximum(uses, tuning.UNUSED_WEIGHT) * squares, kind="stable")
    nonzero: Array = squares[order] != 0
    order = order[nonzero]
    ranked: Array = rows[order].astype(np.int32)
    return ranked


def _coded_parts(bags: AnyBags, ranked: Array, plan: Shared) -> CodedParts:
    fine, coarse, kept = (
        np.sort(rows) for rows in (*np.split(ranked[: plan.kept], [plan.fine.rows]), ranked[: plan.kept])
    )
    rest = np.zeros(plan.coarse.coding.size, np.float32)
    if isinstance(bags, NGramBags) and len(ranked):
        rest = tuning.DROPPED_WEIGHT * bags.shared(ranked[:: len(ranked) // tuning.KMEANS_ROWS + 1]).mean(0)

    def read_coarse(numbers: Array) -> Array:
        stored = numbers < len(coarse)
        return np.vstack([bags.shared(coarse[numbers[stored]]), *[rest] * int((~stored).sum())])

    return CodedParts(
        plan.bucket,
        kept,
        np.searchsorted(kept, fine).astype(np.int32),
        quantized(lambda numbers: bags.shared(fine[numbers]), len(fine), plan.fine.coding),
        quantized(read_coarse, len(coarse) + 1, plan.coarse.coding),
    )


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


def _fitted(
    table: Table, limit: int, shared: int, measure: Callable[[Table], int]
) -> tuple[Array, Coding, Shared | None]:
    """The rows to keep, and their plan. The rarest keys are dropped only if the shortest codes are too long."""
    count, size, bags = len(table.vocabulary), table.size, table.bags
    order = by_frequency(table.vocabulary.counts)
    least, most, best = 0, count + 1, None  # So many keys are known to fit, and so many not to.
    while most - least > 1 + least // 200:
        rows, empty = np.sort(order[:count]), Rows(np.zeros((count, 0), np.float32))
        vocabulary = _vocabulary(table, rows)
        bare = bags and bags_for(bags.scheme, vocabulary, Rows(np.zeros((0, size), np.float32)))
        spare = limit - HEADROOM - measure(Table(vocabulary, empty, bare))
        if plan := _plan(spare, size, count, shared, bags):
            least, best = count, (rows, *plan)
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
        ranked = _ranked_shared(bags) if bags else np.zeros(0, np.int32)
        rows, coding, shared = _fitted(table, limit, len(ranked), measure)
        vocabulary, matrix = _vocabulary(table, rows), table.matrix()
        coded = quantized(lambda numbers: matrix[rows[numbers]], len(rows), coding)
        parts = bags_for(bags.scheme, vocabulary, _coded_parts(bags, ranked, shared)) if bags and shared else None
        result = Table(vocabulary, CodedRows(coded), parts)
        if logger.isEnabledFor(logging.INFO):
            logger.info("kept %d of %d keys, with %s", len(rows), len(matrix), coding)
            if shared:
                kind = "n-grams" if table.subwords else "features"
                tiers = [f"{tier.rows} with {tier.coding}" for tier in (shared.fine, shared.coarse) if tier.rows]
                logger.info("of %d trained %s, kept %s", len(ranked), kind, " and ".join(tiers) or "none")
            same, topn = _neighbours_kept(table, result, rows)
            logger.info("the file takes %d bytes, and a key keeps %.1f of %d neighbours", measure(result), same, topn)
    return wrapped(result)
