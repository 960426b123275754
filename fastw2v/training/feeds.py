"""What a run trains on: a corpus that is encoded once, or one that is read again for each epoch."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from .._native.text.lexicon import Lexicon
from ..corpus.encoded import EncodedCorpus
from ..corpus.selection import TrimRule
from ..corpus.source import Source
from ..corpus.sources import encode, segments
from ..support.hints import Array
from ..support.progress import Progress
from .learner import Learner, Stretch
from .position import Position, Trained
from .settings import Settings


class Feed:
    """A corpus that has been counted. A subclass says where its ids are, and a cluster is one too."""

    OTHER = "this is not the corpus that the run was training on"
    length: int  # The ids in one epoch: one for each word, and one for each sentence.
    fingerprint: str | None = None  # A resumed run compares it, to refuse another corpus.
    preprocessing: dict[str, Any]
    trim_rule: TrimRule | None = None  # It applies where the user gives none.
    _found: tuple[tuple[Any, ...], Array] | None = None

    def counts(self) -> tuple[Lexicon, Array]:
        """Its distinct words, and how often each occurs."""
        raise NotImplementedError

    def parts(self) -> Iterable[Any]:
        """The corpora of one epoch. Each has a `length` in ids and a number of `words`."""
        raise NotImplementedError

    def parts_at(self, position: Position) -> Iterable[Any]:
        """The corpora of the epoch that a run is in."""
        return self.parts()

    def train(
        self, part: Any, offset: int, learner: Learner, position: Position, record: Callable[[Trained], bool]
    ) -> None:
        """Train from the position to the end of a part that starts `offset` ids into the epoch, or until paused."""
        learner.train(self.stretch(part, offset, learner), position, record)

    def stretch(self, part: Any, offset: int, learner: Learner) -> Stretch:
        """A whole part, with the rows that its words have now."""
        vocabulary = learner.table.vocabulary
        state = part, vocabulary, len(vocabulary), id(vocabulary.index)
        if self._found is None or self._found[0] != state:  # A callback may have changed the keys.
            self._found = state, vocabulary.find(part.lexicon)
        return Stretch(part, self._found[1], offset, part.length)


class EncodedFeed(Feed):
    def __init__(self, source: Source, settings: Settings, show: bool | None) -> None:
        self._corpus: EncodedCorpus = encode(source, settings.threads, show=show)
        self.length, self.fingerprint = self._corpus.length, self._corpus.fingerprint
        self.preprocessing = self._corpus.preprocessing

    def counts(self) -> tuple[Lexicon, Array]:
        return self._corpus.lexicon, self._corpus.counts

    def parts(self) -> Iterable[Any]:
        return [self._corpus]


class RereadFeed(Feed):
    def __init__(self, source: Source, settings: Settings, show: bool | None) -> None:
        if source.one_shot:
            raise TypeError("reread=True needs a corpus that can be read again, not a generator or an open file")
        self._source, self._settings, self._lexicon, self.length = source, settings, Lexicon(), 0
        with Progress("Counting", "B", show=show) as bar, closing(source.pieces(settings.threads, bar)) as pieces:
            for lexicon, ids in pieces:
                self._lexicon.absorb(lexicon, ids)
                self.length += len(ids)
        self.preprocessing = source.preprocessing()

    def counts(self) -> tuple[Lexicon, Array]:
        return self._lexicon, self._lexicon.frequencies()

    def parts(self) -> Iterable[Any]:
        return segments(self._source, self._settings.threads, self._settings.encoding)
