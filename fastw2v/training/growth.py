"""From the counts of a corpus to a vocabulary with starting vectors, and from later counts to a larger one."""

import logging

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.selection import TrimRule, by_frequency, least_count, retained_ids
from ..support import limits
from ..support.hints import Array, Key
from ..support.rows import Rows, randomize
from ..vectors import rare
from ..vectors.bags import NGrams, bags_for
from ..vectors.features import Features
from ..vectors.stored_parts import Origin
from ..vectors.table import Table
from ..vectors.vocabulary import Vocabulary
from .settings import Settings

logger = logging.getLogger(__name__)


def start_table(settings: Settings, keys: list[Key], counts: Array, scheme: NGrams | Features | None) -> Table:
    """Untrained vectors for these keys."""
    settings.require_room(len(keys), None if scheme is None else scheme.bucket)
    vocabulary, size, threads = Vocabulary(keys, {"count": counts}), settings.vector_size, settings.threads
    table = Table(vocabulary, Rows.zeros(len(keys), size, threads))
    if isinstance(scheme, Features):  # Skip-gram trains one item at a time, so its bags need not have one size.
        scheme = scheme.filled_up(not settings.sg)
    if scheme is not None:
        parts = Rows.zeros(scheme.bucket + len(keys), size, threads)
        table.bags = bags_for(scheme, vocabulary, parts, Origin.of_seed(settings.seed))
    first = scheme.bucket if isinstance(scheme, Features) else 0  # Features stay zeros until they are trained.
    randomize((table.bags.parts if table.bags else table.rows).values[first:], settings.seed, threads)
    if table.bags:
        table.bags.show(table.rows, np.arange(len(keys)))
    return table


def _check_overlap(features: Features, keys: list[Key]) -> None:
    listed = sum(key in features for key in keys)
    if keys and not listed:
        example = f"such as {next(iter(features))!r}" if features else "of which there are none"
        raise ValueError(
            f"no item of the corpus, such as {keys[0]!r}, is among the items with features, {example}. "
            "Pass {item: [feature, ...]}, or a table with a column named item."
        )
    logger.info("%d of %d items are listed with features", listed, len(keys))


def threshold(settings: Settings, counts: Array, earlier: float = 0) -> float:
    """The count that a word needs. A cap on the vocabulary raises it, and keeps it raised for later updates."""
    caps = [cap for cap in (settings.max_vocab_size, settings.max_final_vocab) if cap is not None]
    return least_count(counts, max(settings.min_count, earlier), min(caps)) if caps else settings.min_count


def first_table(
    settings: Settings, lexicon: Lexicon, counts: Array, trim_rule: TrimRule | None, scheme: NGrams | Features | None
) -> tuple[Table, float]:
    """Untrained vectors for the frequent words of a corpus, and the count that they needed."""
    least = threshold(settings, counts)
    ids, waiting = retained_ids(lexicon, counts, least, trim_rule), (counts < least) & (counts > 0)
    ids = ids[by_frequency(counts[ids])] if settings.sorted_vocab else ids
    keys, kept, waiting[ids] = lexicon.keys(ids), counts[ids], False
    if settings.null_word and "\0" not in keys:
        keys, kept = [*keys, "\0"], np.append(kept, 1)
    if isinstance(scheme, Features):
        _check_overlap(scheme, keys)
    table = start_table(settings, keys, kept, scheme)
    sections = rare.pack(lexicon, np.flatnonzero(waiting), counts[waiting], limits.MOST_RARE_KEYS)
    table.vocabulary.rare = rare.RareCounts(sections)
    logger.info("kept %d of %d distinct words in %d tokens", len(ids), len(counts), counts.sum())
    return table, least


def grow_table(
    table: Table, settings: Settings, lexicon: Lexicon, counts: Array, trim_rule: TrimRule | None, earlier: float
) -> float:
    """Add a corpus's counts, and append the words that now reach the threshold, which is returned.

    `earlier` is the threshold of the vocabulary so far. The cost follows the corpus, and not the vocabulary.
    """
    with table.editing:
        vocabulary, old, bags = table.vocabulary, len(table.matrix()), table.bags
        rows, totals = vocabulary.find(lexicon), counts + vocabulary.rare.counts_of(lexicon)
        least = threshold(settings, totals, earlier)
        ids = retained_ids(lexicon, totals, least, trim_rule)
        new = ids[rows[ids] < 0]
        settings.require_room(old + len(new), bags.scheme.bucket if bags else None)
        table.append(lexicon.keys(new))
        rows[new] = np.arange(old, old + len(new))
        vocabulary.attribute("count", totals.dtype)[rows[rows >= 0]] += totals[rows >= 0]
        vocabulary.rare.remember(lexicon, np.where((rows < 0) & (totals < least), totals, 0))
        if len(new):
            start = np.empty((len(new), table.size), np.float32)
            randomize(start, [settings.seed, old])
            if bags:  # A new word starts near what its n-grams or its features say.
                bags.parts.write(bags.scheme.bucket + rows[new], start)
            table.rows.write(rows[new], bags.compose(rows[new]) if bags else start)
    logger.info("added %d of %d distinct words in %d tokens", len(new), len(counts), counts.sum())
    return least
