"""The rows of a Doc2Vec model's tags: which rows there are, and which of them each document trains."""

import numpy as np

from .._native.text.lexicon import Lexicon
from ..corpus.documents import EncodedDocuments
from ..corpus.encoded import EncodedCorpus
from ..corpus.source import Source
from ..support.hints import Array, Key
from ..support.machine import require_memory
from ..vectors.table import Table
from .feeds import Feed
from .learner import Learner, Stretch, Tags
from .settings import Settings


class DocumentFeed(Feed):
    """Documents that are encoded once. Those without tags are numbered from `first_number` on."""

    def __init__(self, source: Source, settings: Settings, show: bool | None) -> None:
        self._documents = documents = EncodedDocuments(source, settings.threads, show)
        self.length, self.preprocessing = documents.words.length, documents.words.preprocessing
        self.fingerprint = documents.words.fingerprint + (documents.tags.fingerprint if documents.tags else "")
        self.has_tags, self.first_number = documents.tags is not None, 0
        self._tags: tuple[object, Tags] | None = None

    def __len__(self) -> int:
        return len(self._documents)

    def counts(self) -> tuple[Lexicon, Array]:
        return self._documents.words.lexicon, self._documents.words.counts

    def parts(self) -> list[EncodedCorpus]:
        return [self._documents.words]

    def keys(self) -> list[Key]:
        """Its distinct tags."""
        tags = self._documents.tags
        return tags.lexicon.keys() if tags else [*range(self.first_number, self.first_number + len(self))]

    def tags_in(self, table: Table) -> Tags:
        """Each document's rows. A tag that the table lacks is left out."""
        vocabulary, documents = table.vocabulary, self._documents
        state = vocabulary, len(vocabulary), id(vocabulary.index), self.first_number
        if self._tags is None or self._tags[0] != state:  # A callback may have changed the keys.
            rows = np.array([vocabulary.index.get(key, -1) for key in self.keys()], np.int64)
            known = rows >= 0
            if documents.tags:
                starts, rows = documents.tags.known_words(np.flatnonzero(known), rows[known])
            else:
                starts, rows = np.append(0, np.cumsum(known)), rows[known].astype(np.int32)
            self._tags = state, Tags(documents.starts, starts, rows)
        return self._tags[1]

    def stretch(self, part: EncodedCorpus, offset: int, learner: Learner) -> Stretch:
        assert learner.documents
        return super().stretch(part, offset, learner)._replace(tags=self.tags_in(learner.documents))


def in_row_order(keys: list[Key], rows: int) -> list[Key]:
    """Integers first and rising, and then strings as they come. `rows` counts the rows that hold their own number.

    Programs for gensim read the vector of the tag i from row i. So where the integers fill at least half of the
    rows up to the last of them, the numbers between them get rows too. Sparser ids would waste the memory.
    """
    numbers = sorted(key for key in keys if isinstance(key, int))
    if numbers and 0 <= rows <= numbers[0] and numbers[-1] - rows < 2 * len(numbers):
        numbers = [*range(rows, numbers[-1] + 1)]
    return [*numbers, *(key for key in keys if isinstance(key, str))]


def add_tags(table: Table, feed: DocumentFeed, count: bool) -> None:
    """Append the feed's new tags. With `count`, its documents add to the counts of the old tags too.

    New rows are zero. So a document without a known word stays zero, where random values would pass for a meaning.
    """
    with table.editing:
        vocabulary, old, keys = table.vocabulary, len(table.vocabulary), feed.keys()
        if new := [key for key in keys if key not in vocabulary.index]:
            for key in new if old else ():
                vocabulary.check_new(key)
            require_memory(4 * table.size * (old + len(new)), f"the vectors of {len(new):,} tags", "Lower vector_size.")
            table.append(in_row_order(new, old if vocabulary.keys == [*range(old)] else -1))
        sentences, starts, rows = feed.tags_in(table)
        words, first = np.repeat(np.diff(sentences) - 1, np.diff(starts)), 0 if count else old
        for name, weights in (("doc_count", None), ("word_count", words)):
            added = np.bincount(rows, weights, len(vocabulary)).astype(np.int64)
            vocabulary.attribute(name, added.dtype)[first:] += added[first:]
