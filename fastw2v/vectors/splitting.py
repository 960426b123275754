"""The one rule that splits a raw string into the words of a model."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from ..corpus.tokenizer import Tokenizer
from ..phrases.rules import Rules
from ..support import tuning
from .vocabulary import Vocabulary

Segmenter = Callable[[str], Iterable[str]]
OUTER_PUNCTUATION = re.compile(r"^[\W_]+|(?<![\W_])[\W_]+$")


@lru_cache(tuning.SPLIT_CACHE)
def _readings(chunk: str) -> tuple[list[str], list[str]]:
    """Some text without white space: its spellings as one word, and the words that a tokeniser finds in it."""
    words = Tokenizer(lower=False, version=1)(chunk)
    # Combining marks count as punctuation for the pattern, so a single word is not trimmed by it.
    bare = words[0] if len(words) == 1 else OUTER_PUNCTUATION.sub("", chunk)
    return [chunk.lower(), bare, bare.lower()], words


@lru_cache(tuning.SPLIT_CACHE)
def _folded(word: str) -> tuple[list[str], list[str]]:
    """A word without its decorations or in clusters, as today's rules have it: in its own case, and in lower case."""
    return Tokenizer(lower=False)(word), Tokenizer()(word)


class Splitter:
    """The tokeniser and the phrases that a corpus went through. There may be millions of phrases to index."""

    def __init__(self, preprocessing: dict[str, Any]) -> None:
        self.preprocessing = preprocessing
        self._levels = [Rules.from_settings(level) for level in preprocessing.get("phrases", ())]

    def _by_vocabulary(self, text: str, vocabulary: Vocabulary) -> list[str]:
        """For a corpus that came already split. A word of it stays as it is, and anything else is tokenised."""
        index, tokens = vocabulary.index, []

        def known(word: str) -> bool:  # Some words occur only inside phrases, and so are no keys.
            return word in index or any(word in rules.joiner.index for rules in self._levels)

        def read(word: str) -> list[str]:
            # Nothing records which rules split such a corpus, if any did. So the oldest come first, and later ones
            # apply only to a word that would be unknown, and only if most of what they make of it is known.
            if found := next(filter(known, (word, word.lower())), None):
                return [found]
            for parts in () if word.isascii() else _folded(word):
                if 2 * sum(map(known, parts)) > len(parts):
                    return parts
            return [word if vocabulary.is_cased() else word.lower()]

        for chunk in text.split():
            if chunk in index or known(chunk):
                tokens.append(chunk)
                continue
            spellings, words = _readings(chunk)
            if found := next(filter(known, spellings), None):
                tokens.append(found)
            else:
                tokens += [token for word in words for token in read(word)]
        return tokens

    def split(self, text: str, vocabulary: Vocabulary, segmenter: Segmenter | None = None) -> list[str]:
        if settings := self.preprocessing.get("tokenizer"):
            tokens = Tokenizer.from_settings(settings, segmenter)(text)
        else:
            tokens = self._by_vocabulary(" ".join(segmenter(text)) if segmenter else text, vocabulary)
        for rules in self._levels:
            tokens = rules.joiner.join_words(tokens, rules.names)
        return tokens
