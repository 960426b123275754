"""Splitting new text as a model's corpus was split."""

from collections.abc import Callable, Iterable
from typing import Any

from ..corpus.tokenizer import Tokenizer
from .joining import Rules

Segmenter = Callable[[str], Iterable[str]]


def splitter(preprocessing: dict[str, Any], segmenter: Segmenter | None = None) -> Callable[[str], list[str]]:
    """Without a segmenter, text for a model that had one must come with spaces between its words."""
    split: Callable[[str], list[str]] = str.split
    if settings := preprocessing.get("tokenizer"):
        split = Tokenizer(**settings | {"segmenter": segmenter or (str.split if settings["segmenter"] else None)})
    levels = [Rules.from_settings(level) for level in preprocessing.get("phrases", ())]

    def tokens_of(text: str) -> list[str]:
        tokens = split(text)
        for rules in levels:
            tokens = rules.joiner.join_words(tokens, rules.names)
        return tokens

    return tokens_of


class Tokenizing:
    wv: Any

    def tokenize(self, text: str, segmenter: Segmenter | None = None) -> list[str]:
        """Split text as the corpus was split, and join its phrases. Pass the corpus's segmenter, if it had one."""
        tokens: list[str] = self.wv._splitter(segmenter)(text)
        return tokens
