"""The one rule that splits a raw string into the words of a model, for one text and for millions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import Any

import numpy as np

from .._native.text.encode import encode_sentences, encode_text, substitute, take_lines
from ..corpus.cells import ALL
from ..corpus.encoded import END, EncodedCorpus, Piece
from ..corpus.tokenizer import Tokenizer
from ..phrases.rules import Rules
from ..support import tuning
from ..support.machine import usable_cpus
from ..support.threads import ordered_map
from .vocabulary import Vocabulary

Segmenter = Callable[[str], Iterable[str]]
OUTER_PUNCTUATION = re.compile(r"^[\W_]+|(?<![\W_])[\W_]+$")
OLDEST = Tokenizer(lower=False, version=1)
FOLDING = Tokenizer(lower=False), Tokenizer()  # These drop decorations and find clusters, as today's rules have it.


def _bare(chunk: str, only_word: str | None) -> str:
    """A chunk without the punctuation around it."""
    # Combining marks count as punctuation for the pattern, so a single word is not trimmed by it.
    return OUTER_PUNCTUATION.sub("", chunk) if only_word is None else only_word


@lru_cache(tuning.SPLIT_CACHE)
def _readings(chunk: str) -> tuple[str, list[str]]:
    """A chunk as one word, and the words that a tokeniser finds in it."""
    words = OLDEST(chunk)
    return _bare(chunk, words[0] if len(words) == 1 else None), words


@lru_cache(tuning.SPLIT_CACHE)
def _folded(word: str) -> list[list[str]]:
    return [tokenizer(word) for tokenizer in FOLDING]


def _spaced(tokenizer: Tokenizer, texts: Iterable[Any]) -> bytes:
    return tokenizer.spaced(take_lines(iter(texts), ALL, b"replace")[0])


class _ByVocabulary:
    """The rule for a corpus that came already split. A chunk is what stands between two spaces in the raw text."""

    def __init__(self, vocabulary: Vocabulary, levels: Sequence[Rules]) -> None:
        index, inner = vocabulary.index, [rules.joiner.index for rules in levels]

        def known(word: str) -> bool:  # Some words occur only inside phrases, and so are no keys.
            if word in index:
                return True
            return any(word in words for words in inner)

        self._known, self._vocabulary = known if inner else index.__contains__, vocabulary

    def _spelling(self, word: str) -> str | None:
        """The word as it stands or in lower case, if either is known."""
        return word if self._known(word) else lower if self._known(lower := word.lower()) else None

    def _read(self, word: str, folded: Callable[[str], list[list[str]]]) -> list[str]:
        # Nothing records which rules split such a corpus, if any did. So the oldest come first, and later ones
        # apply only to a word that would be unknown, and only if most of what they make of it is known.
        if found := self._spelling(word):
            return [found]
        for parts in () if word.isascii() else folded(word):
            if 2 * sum(map(self._known, parts)) > len(parts):
                return parts
        return [word if self._vocabulary.is_cased() else word.lower()]

    def split(self, text: str) -> list[str]:
        """A chunk that is a word of the corpus stays whole, also without its capitals and its outer punctuation."""
        tokens = []
        for chunk in text.split():
            if found := self._spelling(chunk) or self._spelling((readings := _readings(chunk))[0]):
                tokens.append(found)
            else:
                tokens += [token for word in readings[1] for token in self._read(word, _folded)]
        return tokens

    def _read_all(self, words: list[Any]) -> Iterator[list[str]]:
        odd = [word for word in words if not (word.isascii() or self._spelling(word))]
        lines = dict(zip(odd, zip(*(_spaced(tokenizer, odd).decode().split("\n") for tokenizer in FOLDING))))
        return map(partial(self._read, folded=lambda word: [line.split() for line in lines[word]]), words)

    def split_each(self, chunks: list[Any]) -> Piece:
        """`split` for distinct chunks, with a sentence for each. Python sees each distinct word only once."""
        found = list(map(self._spelling, chunks))
        rest = [place for place, word in enumerate(found) if word is None]
        words, ids = encode_text(_spaced(OLDEST, map(chunks.__getitem__, rest)))
        keys, ends = words.keys(), np.flatnonzero(ids == END)
        only = np.where(np.diff(ends, prepend=-1) == 2, ids[ends - 1], -1)
        for place, word in zip(rest, only.tolist()):
            found[place] = self._spelling(_bare(chunks[place], None if word < 0 else str(keys[word])))
        # Each chunk is now one known word, or else stands for its sentence of words that are yet to be read.
        lexicon, whole = encode_sentences(iter([list(filter(None, found))]), ALL)
        tokens, read = encode_sentences(self._read_all(keys), ALL)
        lexicon.absorb(tokens, read)
        singles = np.column_stack([whole[:-1], np.full(len(whole) - 1, END, np.int32)]).ravel()
        is_whole = np.fromiter(map(bool, found), bool, len(found))
        choice = np.full((len(chunks), 2), END, np.int32)
        choice[rest, 0] = np.arange(len(rest))
        choice[is_whole, 0] = len(rest) + np.arange(len(whole) - 1)
        return lexicon, substitute(choice.ravel(), np.concatenate([substitute(ids, read), singles]))


class Splitter:
    """The tokeniser and the phrases that a corpus went through. There may be millions of phrases to index."""

    def __init__(self, preprocessing: dict[str, Any]) -> None:
        self.preprocessing = preprocessing
        self._levels = [Rules.from_settings(level) for level in preprocessing.get("phrases", ())]

    def _tokenizer(self, segmenter: Segmenter | None = None) -> Tokenizer | None:
        settings = self.preprocessing.get("tokenizer")
        return Tokenizer.from_settings(settings, segmenter) if settings else None

    def split(self, text: str, vocabulary: Vocabulary, segmenter: Segmenter | None = None) -> list[str]:
        if tokenizer := self._tokenizer(segmenter):
            tokens = tokenizer(text)
        else:
            tokens = _ByVocabulary(vocabulary, self._levels).split(" ".join(segmenter(text)) if segmenter else text)
        for rules in self._levels:
            tokens = rules.joiner.join_words(tokens, rules.names)
        return tokens

    def _joined(self, pieces: Iterable[Piece]) -> EncodedCorpus:
        for rules in self._levels:
            pieces = rules.joined(pieces)
        return EncodedCorpus(pieces)

    def split_chunks(self, chunks: EncodedCorpus, vocabulary: Vocabulary) -> EncodedCorpus:
        """`split` for each sentence of raw text that was cut at white space."""
        if tokenizer := self._tokenizer():
            lexicon, sentences = encode_text(_spaced(tokenizer, chunks.lexicon.keys()))
        else:
            lexicon, sentences = _ByVocabulary(vocabulary, self._levels).split_each(chunks.lexicon.keys())
        parts = (chunks.ids()[start : start + tuning.SCAN_IDS] for start in range(0, chunks.length, tuning.SCAN_IDS))
        return self._joined(lexicon.renumbered(substitute(ids, sentences)) for ids in parts)

    def split_all(self, texts: Iterator[Any], vocabulary: Vocabulary) -> tuple[EncodedCorpus, list[Any]]:
        """`split` for each string or missing text. Any other item ends them, and comes back in a list."""
        tokenizer, other = self._tokenizer(), list[Any]()

        def blocks() -> Iterator[bytes]:
            while not other:
                lines, stopper = take_lines(texts, tuning.TEXT_BLOCK, b"replace" if tokenizer else b"surrogatepass")
                other.extend(stopper)
                if not lines:
                    return
                yield lines

        def encode(lines: bytes) -> Piece:
            return encode_text(tokenizer.spaced(lines) if tokenizer else lines, skip_marks=False)

        with closing(ordered_map(encode, blocks(), min(usable_cpus(), tuning.MOST_READERS))) as pieces:
            return self._joined(pieces) if tokenizer else self.split_chunks(EncodedCorpus(pieces), vocabulary), other
